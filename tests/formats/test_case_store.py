"""Naming and saving new cases, and normalizing the text that users give for them."""

import os
import resource
import signal
import threading

import pytest

from judge.files.chunks import CHUNK_BYTES
from judge.files.new_text import MAX_FILE_BYTES, copy_chunks, lost_line_breaks, normalize_new_text
from judge.formats.case_store import case_name, save_case, unanswered_inputs, unused_name
from judge.formats.load import Selection, load_problem
from judge.formats.native import NativeFormat
from judge.model.errors import JudgeError
from judge.model.execution import Limits
from judge.model.problem import Problem

TEXT = "λ 1\n22\n"


@pytest.fixture
def loaded(problem):
    return Problem("p", problem.path, NativeFormat(), Limits())


def contents(problem):
    return {path: path.is_dir() or path.read_bytes() for path in problem.path.glob("cases/**/*")}


@pytest.mark.parametrize(
    "name",
    ["", " ", "..", "a/../../b", "/a", "a//b", "a/", ".a", "b~/a", "a\n", "a" * 300, "out/a"],
)
def test_bad_name_is_refused(problem, loaded, name):
    (problem.path / "cases/out").symlink_to(problem.temporary)
    with pytest.raises(JudgeError, match="cannot name a case"):
        case_name(loaded, name)


def test_name_is_taken_if_any_file_has_it(problem, loaded):
    problem.write("cases/1-2.ANS", "")
    assert unused_name(loaded, "1") == "1-3"
    assert case_name(loaded, "./cases/v1.5 é.in") == "v1.5 é"


def test_package_keeps_new_cases_in_its_judged_groups(problem):
    root = problem.write("package/problem.yaml", "name: p\n").parent
    (root / "data").mkdir()
    package = load_problem(Selection(root, unfinished=True, solutions_optional=True), print)
    names = [case_name(package, name) for name in ("a", "sample/a", "invalid_input/a")]
    assert names == ["secret/a", "sample/a", "secret/invalid_input/a"]
    for name in ("sample/a.in", "sample/a.out", "invalid_input/b.in", "secret/c.files/d.in"):
        problem.write(f"package/data/{name}", "")
    assert list(unanswered_inputs(package)) == ["sample/a"]


@pytest.mark.parametrize("name", ["1", "new/folder/x"])
def test_write_that_fails_changes_nothing(problem, loaded, name):
    large, small = problem.write("large", "x" * 2**21), problem.write("small", "x")
    before = contents(problem)
    previous = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, previous[1]))
    try:
        with pytest.raises(JudgeError, match="nothing was changed"):
            save_case(loaded, name, large, small, replace=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, previous)
    assert contents(problem) == before


def test_interrupt_while_saving_waits_for_both_files(problem, loaded):
    slow = problem.path / "slow"
    os.mkfifo(slow)

    def interrupt_then_feed():
        with slow.open("w") as pipe:
            os.kill(os.getpid(), signal.SIGINT)
            pipe.write("late\n")

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt_then_feed, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        save_case(loaded, "1", slow, None, replace=True)
    signal.signal(signal.SIGINT, previous)
    assert sorted(contents(problem).values()) == [b"", b"late\n"]


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        TEXT.encode("utf-16-le"),
        TEXT.encode("utf-16-be"),
        TEXT[:-1].encode("utf-8-sig"),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", "\r\r\n").encode(),
    ],
)
def test_every_encoding_and_line_ending_is_normalized(problem, saved):
    path, repairs = normalize_new_text(problem.write("given", saved), "given")
    assert repairs and path.read_bytes() == TEXT.encode()


def test_cr_ends_lines_only_if_the_whole_file_has_no_lf(problem):
    text = b"a\rb" + b"c" * CHUNK_BYTES + b"\nd"
    path, repairs = normalize_new_text(problem.write("given", text), "given")
    assert (path.read_bytes(), repairs) == (text + b"\n", ["added the last newline"])


def test_stream_over_the_limit_is_refused(tmp_path):
    with pytest.raises(JudgeError, match="is over 256MB"):
        copy_chunks([b"a", bytes(MAX_FILE_BYTES)], tmp_path / "copy", "the piped input")


@pytest.mark.parametrize(
    ("given", "agreed", "spaces_too", "lost"),
    [
        ("a 1bc\n", "a 1\nb\nc\n", False, True),
        ("a 1b\nc\n", "a 1\nb\nc\n", False, True),
        ("ab\n", "a\n\nb\n", False, True),
        ("a b\n", "a\nb\n", True, True),
        ("a b\n", "a\nb\n", False, False),
        ("a\nb\n", "a\n\nb\n", False, False),
        ("a\n", "a\n\n", False, False),
        ("a\nbc\n", "ab\nc\n", False, False),
        ("abx\n", "a\nb\nc\n", False, False),
        ("ab\n", "a\nb\nc\n", False, False),
        ("", "\n", False, False),
    ],
)
def test_only_lost_line_breaks_are_restored(problem, given, agreed, spaces_too, lost):
    paths = problem.write("given", given), problem.write("agreed", agreed)
    assert lost_line_breaks(*paths, spaces_too=spaces_too) is lost
