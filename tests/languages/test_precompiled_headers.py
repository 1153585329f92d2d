"""The judge precompiles `bits/stdc++.h` in the background, and no program changes because of it."""

import marshal
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import PATIENCE_S, finish, is_alive, linux_only, needs, skip_without_sandbox

from judge.languages.building import cache

pytestmark = [pytest.mark.slow, linux_only, needs("g++")]

INCLUDE = "#include <bits/stdc++.h>\n"
BUILD = "languages: {cpp: {build: 'g++ %s -o {binary} {sources}'}}"


def wait_until(condition):
    """Wait longer than usual, because the header is made at a low priority."""
    deadline = time.monotonic() + 5 * PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


class Edits:
    """Judges versions of one solution, with precompiling turned on and an empty cache."""

    def __init__(self, problem):
        self.problem = problem
        self.cache = problem.path.parent / "cache" / "judge"
        problem.environment |= {"XDG_CACHE_HOME": str(self.cache.parent), "JUDGE_LOG": "debug"}
        del problem.environment["JUDGE_PRECOMPILE"]
        self.set_flags("")
        self._count = 0
        self.log = ""

    def use_small_library(self):
        """Give g++ a tiny `bits/stdc++.h`, which defines N as 3. g++ first runs the file `hook`."""
        toolchain = self.problem.path.parent / "toolchain"
        self.library, self.hook = toolchain / "lib", toolchain / "hook"
        (self.library / "bits").mkdir(parents=True)
        (self.library / "bits/stdc++.h").write_text("#include <stdio.h>\n#include <number>\n")
        (self.library / "number").write_text("#ifndef N\n#define N 3\n#endif\n")
        self.hook.touch()
        (toolchain / "bin").mkdir()
        (toolchain / "bin/g++").write_text(
            f'#!/bin/sh\n. {self.hook}\nexec {shutil.which("g++")} -isystem {self.library} "$@"\n'
        )
        (toolchain / "bin/g++").chmod(0o755)
        self.problem.environment["PATH"] = f"{toolchain / 'bin'}:{os.environ['PATH']}"

    def set_flags(self, flags):
        self.problem.configure("time_limit: 20s", BUILD % flags)

    def edit(self, start=INCLUDE):
        """Write a new version of a solution that prints N."""
        self._count += 1
        source = f'{start}int main() {{ printf("%d\\n", N); }} // {self._count}\n'
        self.problem.write("solutions/a.cpp", source)

    def judge(self, *arguments):
        """Return whether the solution got AC, and whether the compiler was given the header."""
        done = self.problem.judge(*arguments)
        self.log = done.stderr
        assert done.returncode == 0 or "WA" in done.stdout, done.stdout
        return done.returncode == 0, "judge-precompiled.h" in done.stderr

    def judge_edit(self, start=INCLUDE, *arguments):
        self.edit(start)
        return self.judge(*arguments)

    def workers(self):
        """Return the ids of the processes that make headers for this test's cache."""
        found = []
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            try:
                words = path.read_bytes()
            except OSError:
                continue
            if b"precompiled.worker\0" + bytes(self.cache) in words:
                found.append(int(path.parent.name))
        return found

    def wait(self):
        """Wait for the background processes to end, and return the headers that are ready."""
        # Look twice, because a process has no command line for a moment while it starts.
        for _ in range(2):
            time.sleep(0.05)
            wait_until(lambda: not self.workers())
        return [each.parent for each in self.cache.glob("headers/*/record")]

    def precompile(self):
        assert self.judge_edit() == (True, False)
        (folder,) = self.wait()
        return folder


@pytest.fixture
def real_edits(problem):
    if "clang" in subprocess.run(["g++", "--version"], capture_output=True, text=True).stdout:
        pytest.skip("needs GCC")
    edits = Edits(problem)
    yield edits
    for pid in edits.workers():
        os.kill(pid, signal.SIGKILL)


@pytest.fixture
def edits(real_edits):
    real_edits.use_small_library()
    return real_edits


def test_real_header_gives_the_same_program_and_the_same_errors(real_edits):
    edits, problem = real_edits, real_edits.problem
    # An old standard has a much smaller header.
    edits.set_flags("-std=gnu++11 -O1")
    start = '// A\n#pragma GCC optimize("Ofast")\n' + INCLUDE
    start += "#ifdef __RECIPROCAL_MATH__\nint fast;\n#endif\n"
    start += "int N = std::set<int>{1, 2, 3, 3}.size();\n"

    def build():
        shutil.rmtree(edits.cache / "builds", ignore_errors=True)
        is_accepted, has_header = edits.judge_edit(start)
        (entry,) = (edits.cache / "builds").iterdir()
        _, files = marshal.loads(cache.without_checksum(entry.name, entry.read_bytes()))
        edits.edit(start + "bool b = std::cout << std::set<int>();\n")
        errors = re.sub(r"// \d+", "", problem.judge("-v").stdout)
        assert is_accepted and "from a.cpp:3" in errors.replace("solutions/", "")
        return has_header, files, errors

    problem.environment["JUDGE_PRECOMPILE"] = "off"
    has_header, *without = build()
    assert not has_header and not (edits.cache / "headers").exists()
    del problem.environment["JUDGE_PRECOMPILE"]
    edits.judge_edit(start)
    assert len(edits.wait()) == 1, [each.read_text() for each in edits.cache.glob("*/*/tries")]
    assert build() == (True, *without)


def test_judge_does_not_wait_and_a_killed_worker_leaves_nothing(edits, tmp_path):
    edits.hook.write_text(
        f'case "$*" in *c++-header*) echo $$ $(nice) > {tmp_path}/pid; exec sleep 100;; esac'
    )
    assert edits.judge_edit() == (True, False)
    assert edits.log.index("in the background") > edits.log.rindex("exit status")
    wait_until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
    compiler, niceness = map(int, (tmp_path / "pid").read_text().split())
    assert niceness >= 10 and not list(edits.problem.temporary.iterdir())
    (first,) = edits.workers()
    # A second process for the same header ends at once.
    edits.judge_edit()
    wait_until(lambda: edits.workers() == [first])
    os.kill(first, signal.SIGKILL)
    wait_until(lambda: not is_alive(compiler) and not list(edits.cache.glob("headers/temporary/*")))
    assert [each.name for each in edits.cache.glob("headers/*/*")] == ["tries"]

    edits.hook.write_text("")
    edits.precompile()
    assert edits.judge_edit() == (True, True)


def test_header_that_cannot_be_made_is_not_tried_forever(edits):
    edits.hook.write_text('case "$*" in *c++-header*) echo "error: no" >&2; exit 1;; esac')
    for _ in range(4):
        assert edits.judge_edit() == (True, False)
        assert not edits.wait()
    (tries,) = edits.cache.glob("headers/*/*")
    assert tries.read_text().count("failed: error: no") == 3 and str(tries) in edits.log


def test_changed_system_header_invalidates_the_header_and_the_build(edits):
    edits.precompile()
    assert edits.judge_edit() == (True, True)
    edits.judge()
    assert "a.cpp" not in edits.log
    (edits.library / "number").write_text("#define N 4\n")
    assert edits.judge() == (False, False)
    edits.wait()
    assert edits.judge_edit() == (False, True)


def test_files_and_macros_of_the_user_are_never_hidden_by_the_header(edits):
    problem = edits.problem
    edits.set_flags("-I{problem}/include")
    edits.precompile()
    assert edits.judge_edit("#define N 4\n" + INCLUDE) == (False, False)

    assert edits.judge_edit() == (True, True)
    own = problem.write("include/number", "#define N 4\n")
    assert edits.judge() == (False, False)
    own.unlink()

    assert edits.judge_edit('#include "bits/stdc++.h"\n') == (True, True)
    problem.write("solutions/bits/stdc++.h", "#include <stdio.h>\n#define N 4\n")
    assert edits.judge() == (False, False)

    problem.write("include/more.h", "")
    assert edits.judge_edit(INCLUDE * 2 + "#include <more.h>\n") == (True, True)
    problem.write("include/more.h", "#undef N\n#define N 4\n")
    assert edits.judge() == (False, True)
    assert len(edits.wait()) == 1


def test_damaged_or_removed_header_never_changes_the_verdict(edits):
    folder = edits.precompile()
    compiled = folder / "judge-precompiled.h.gch"
    with compiled.open("r+b") as file:
        file.seek(compiled.stat().st_size // 2)
        file.write(b"\xff" * 4096)
    assert edits.judge_edit() == (True, False)
    for damage in (f"truncate -s 2000 {compiled}", f"rm -r {folder}"):
        assert edits.wait() == [folder]
        edits.hook.write_text(f'case "$*" in *-t,-t\\ -include*) {damage};; esac')
        assert edits.judge_edit() == (True, True)
        assert "again, without the precompiled header" in edits.log
        edits.judge_edit()


def test_sandbox_can_only_read_the_header_and_gets_none_for_pragmas(edits):
    skip_without_sandbox()
    edits.judge_edit('#pragma GCC optimize("O3")\n' + INCLUDE, "--sandbox")
    assert "in the background" not in edits.log
    assert edits.judge_edit(INCLUDE, "--sandbox") == (True, False)
    (folder,) = edits.wait()
    # The judge also asks for the compiler's version, and does that outside the sandbox.
    edits.hook.write_text(f'[ "$1" = --version ] || touch {folder}/written 2>/dev/null')
    assert edits.judge_edit(INCLUDE, "--sandbox") == (True, True)
    assert "without the precompiled" not in edits.log and not (folder / "written").exists()


def test_header_is_made_and_used_during_watch(edits, tmp_path):
    edits.edit()
    with (tmp_path / "log").open("w") as log:
        process = edits.problem.start("--watch", stderr=log)
    try:
        wait_until(lambda: list(edits.cache.glob("headers/*/record")))
        edits.edit()
        wait_until(lambda: "judge-precompiled.h" in (tmp_path / "log").read_text())
    finally:
        process.send_signal(signal.SIGINT)
        finish(process)


def test_headers_and_builds_share_the_size_limit(edits, monkeypatch):
    folder = edits.precompile()
    (old_build,) = (edits.cache / "builds").iterdir()
    for age, path in enumerate((folder, old_build)):
        os.utime(path, (age, age))
    edits.judge_edit()
    monkeypatch.setenv("XDG_CACHE_HOME", str(edits.cache.parent))
    header_bytes = sum(max(each.stat().st_size, 4096) for each in (folder, *folder.iterdir()))
    build_bytes = old_build.stat().st_size
    monkeypatch.setattr(cache, "MAX_BYTES", header_bytes + build_bytes * 3 // 2)
    cache.BuildCache().evict()
    assert folder.exists() and not old_build.exists()
    monkeypatch.setattr(cache, "MAX_BYTES", header_bytes)
    cache.BuildCache().evict()
    assert not folder.exists() and len(list((edits.cache / "builds").iterdir())) == 1
