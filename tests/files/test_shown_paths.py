"""The paths that messages show."""

import pytest

from judge.files.shown_paths import shown_path, with_shown_locations, with_shown_paths


@pytest.mark.parametrize(
    ("here", "shown"),
    [
        ("sum", "solutions/a.cpp"),
        (".", "sum/solutions/a.cpp"),
        ("sum/solutions", "a.cpp"),
        ("sum/cases", "../solutions/a.cpp"),
    ],
)
def test_a_path_is_shown_from_the_current_folder(tmp_path, monkeypatch, here, shown):
    root = tmp_path / "sum"
    (tmp_path / here).mkdir(parents=True, exist_ok=True)
    monkeypatch.chdir(tmp_path / here)
    assert shown_path("solutions/a.cpp", root) == shown
    assert shown_path(root / "solutions/a.cpp", root) == shown
    assert shown_path("/usr/include/stdio.h", root) == "/usr/include/stdio.h"


def test_a_problem_folder_that_is_reached_through_a_link(tmp_path, monkeypatch):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    monkeypatch.chdir(tmp_path / "link")
    assert shown_path(tmp_path / "link/a.cpp", tmp_path / "link") == "a.cpp"


@pytest.fixture
def root(tmp_path):
    for name in ("judge.yaml", "solutions/my a.cpp", "cases/1.in", "tests.zip"):
        (tmp_path / "sum" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "sum" / name).touch()
    return tmp_path / "sum"


@pytest.mark.parametrize(
    "message",
    [
        "@judge.yaml:3: fix @judge.yaml.",
        "WA @solutions/my a.cpp on cases (and 2 more cases)",
        "not judged: @cases/1.in, @solutions/ (@tests.zip/1.in)",
        "@cases/1.in has no answer; add @cases/1.out",
        'expected "a judge.yaml", off by 0.5 in 1/2 of a.cpp; write `validator: cases/1.in`',
        "--input cases/2.in: no such file; see @judge.yaml",
        "sum/judge.yaml and /usr/include/stdio.h already open",
    ],
)
def test_the_paths_in_a_message(root, monkeypatch, message):
    for here, prefix in ((root.parent, "sum/"), (root, "")):
        monkeypatch.chdir(here)
        assert with_shown_paths(message.replace("@", ""), root) == message.replace("@", prefix)


def test_the_paths_in_a_message_from_a_subfolder(root, monkeypatch):
    monkeypatch.chdir(root / "solutions")
    shown = with_shown_paths("solutions/my a.cpp, cases/1.in, cases/ and solutions/", root)
    assert shown == "my a.cpp, ../cases/1.in, ../cases/ and ./"


def test_only_locations_are_changed_in_a_program_s_output(root, monkeypatch):
    monkeypatch.chdir(root.parent)
    line = "main: @solutions/my a.cpp:2: cannot open judge.yaml (other.cpp:3)"
    assert with_shown_locations(line.replace("@", ""), root) == line.replace("@", "sum/")
