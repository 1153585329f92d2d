"""The paths that messages show."""

import pytest

from judge.files.shown_paths import shown_path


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
