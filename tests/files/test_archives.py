"""Unpacking zip files."""

import os
import random
import signal
import stat
import struct
import subprocess
import sys
import zipfile

import pytest

from judge.files import archives
from judge.files.archives import names_in, unpacked
from judge.files.folders import walk_files
from judge.model.errors import JudgeError

# Where the fields of an entry are, in a zip's list of files.
FLAGS, METHOD, SIZE = 8, 10, 24


@pytest.fixture
def make_zip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(*names, text="1 2\n"):
        with zipfile.ZipFile(tmp_path / "tests.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name in names:
                archive.writestr(name, text)
        return tmp_path / "tests.zip"

    return make


def set_field(path, offset, layout, value):
    """Change a field of the first entry in a zip's list of files."""
    data = bytearray(path.read_bytes())
    struct.pack_into(layout, data, data.index(b"PK\1\2") + offset, value)
    path.write_bytes(data)
    return path


def refusal(path, read=unpacked):
    with pytest.raises(JudgeError, match=r"^cannot unpack tests\.zip: .*; ") as error:
        read(path)
    return str(error.value)


def test_the_names_are_those_of_the_unpacked_files(make_zip, tmp_path):
    skipped = ("__MACOSX/._2.in", ".DS_Store", ".git/config", "in/", "out\\", "/")
    path = make_zip("10.in", "./2.in", "in\\é.txt", "more.zip", *skipped)
    assert names_in(path) == ["2.in", "10.in", "in/é.txt", "more.zip"]
    folder = unpacked(path)
    assert sorted(walk_files(folder)) == sorted(names_in(path))
    assert len(list(folder.rglob("*"))) == 5
    assert (folder / "in/é.txt").read_text() == "1 2\n"
    assert os.listdir(tmp_path) == ["tests.zip"]


def test_utf8_names_without_their_flag(make_zip):
    assert names_in(set_field(make_zip("é.in"), FLAGS, "<H", 0)) == ["é.in"]


def test_a_zip_is_unpacked_again_only_if_it_changed(make_zip):
    path = make_zip("1.in")
    first, status = unpacked(path), path.stat()
    assert unpacked(path) == first
    make_zip("1.in", text="3 4\n")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert (unpacked(path) / "1.in").read_text() == "3 4\n"
    assert (first / "1.in").read_text() == "1 2\n"


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("read", [names_in, unpacked])
@pytest.mark.parametrize(
    ("names", "reason"),
    [
        (["../1.in"], "leads out"),
        (["a\\..\\..\\1.in"], "leads out"),
        (["/1.in"], "leads out"),
        (["C:\\1.in"], "leads out"),
        (["1.in", "1.in"], "two files called 1.in"),
        (["a/1.in", "a\\1.in"], "two files called a/1.in"),
        (["a/b/1.in", "a"], "both a file and a folder called a"),
        (["a" * 256], "too long"),
        (["a/" * 256 + "b"], "too long"),
    ],
)
def test_bad_paths_are_refused(make_zip, names, reason, read):
    assert reason in refusal(make_zip(*names), read)


def test_a_link_is_refused(make_zip):
    link = zipfile.ZipInfo("1.in")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert "1.in is a link" in refusal(make_zip(link, text="2.in"))


def test_the_limits(make_zip, monkeypatch):
    large = set_field(make_zip("1.in", "2.in"), SIZE, "<I", archives.MAX_UNPACKED_BYTES - 2)
    assert "the limit is 4096MB" in refusal(large, names_in)
    monkeypatch.setattr(archives, "MAX_FILES", 2)
    assert "files and folders" in refusal(make_zip("a/b/1.in"), names_in)


@pytest.mark.parametrize(
    ("field", "reason"),
    [
        ((FLAGS, "<H", 1), "encrypted"),
        ((METHOD, "<H", 9), "compressed with Deflate64"),
        ((SIZE, "<I", 10), "damaged"),
        ((SIZE, "<I", 10**6), "damaged"),
    ],
)
def test_a_file_that_cannot_be_read(make_zip, field, reason):
    assert reason in refusal(set_field(make_zip("1.in", text="0" * 10**5), *field))


def test_a_file_that_is_not_a_whole_zip(make_zip):
    path = make_zip("1.in")
    path.write_bytes(path.read_bytes()[:-30])
    assert "incomplete" in refusal(path)
    path.write_text("<html>Please log in</html>")
    assert "not a zip file" in refusal(path)
    path.unlink()
    assert "No such file" in refusal(path)


@pytest.mark.slow
def test_a_damaged_zip_never_gives_wrong_contents(make_zip):
    path = make_zip("1.in", "é/1.out")
    original, rng = path.read_bytes(), random.Random(1)
    for position in range(len(original)):
        path.write_bytes(original[:position] + rng.randbytes(1) + original[position + 1 :])
        try:
            folder = unpacked(path)
        except JudgeError:
            continue
        assert {(folder / name).read_text() for name in names_in(path)} <= {"1 2\n"}


def start(path, temporary, before=""):
    """Start a process that unpacks a zip, prints a line and waits for the end of its stdin."""
    script = f"""
import pathlib, resource, sys
from judge.cli.signals import raise_on_signals
from judge.files.archives import unpacked
raise_on_signals()
{before}
try:
    print(unpacked(pathlib.Path({str(path)!r})), flush=True)
except Exception as error:
    print(error, flush=True)
sys.stdin.read()
"""
    temporary.mkdir(exist_ok=True)
    return subprocess.Popen(
        [sys.executable, "-c", script],
        env={**os.environ, "TMPDIR": str(temporary)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )


@pytest.mark.slow
@pytest.mark.parametrize("number", [0, signal.SIGINT, signal.SIGTERM])
def test_the_files_are_removed_at_the_end(make_zip, tmp_path, number):
    with start(make_zip("1.in"), tmp_path / "tmp") as process:
        assert os.listdir(process.stdout.readline().strip()) == ["1.in"]
        process.send_signal(number)
        if number:
            process.wait(30)
    assert not os.listdir(tmp_path / "tmp")


@pytest.mark.slow
def test_the_next_judge_removes_the_files_of_one_that_was_killed(make_zip, tmp_path):
    path, temporary = make_zip("1.in"), tmp_path / "tmp"
    with start(path, temporary) as running, start(path, temporary) as killed:
        in_use, abandoned = (each.stdout.readline().strip() for each in (running, killed))
        killed.kill()
        killed.wait()
        with start(path, temporary) as later:
            later.stdout.readline()
        assert os.path.exists(in_use)
        assert not os.path.exists(abandoned)


@pytest.mark.slow
def test_files_that_cannot_be_written(make_zip, tmp_path):
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    with start(make_zip("1.in", text="0" * 10**5), tmp_path / "tmp", limit) as process:
        assert "set TMPDIR" in process.stdout.readline()
        assert not list(tmp_path.rglob("1.in"))
