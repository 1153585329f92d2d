"""The build cache reuses builds, and never returns an outdated binary."""

import os
import shutil
import signal

import pytest
from sums import c_printing, put_on_path, verdicts, write_solutions
from support import finish, needs, wait_until

from judge.languages.building import cache
from judge.languages.building.dependencies import Dependencies

pytestmark = needs("gcc")
GCC = shutil.which("gcc")
BUILD = "languages: {c: {build: 'gcc %s -o {binary} {sources}'}}"


@pytest.fixture
def compiles(problem, tmp_path):
    """Return a function that counts the compilations. The test gets an empty cache of its own."""
    log = tmp_path / "log"
    log.touch()
    (tmp_path / "version").write_text("1")
    (tmp_path / "hook").touch()
    put_on_path(
        problem,
        "gcc",
        f'[ "$1" = --version ] && exec cat {tmp_path}/version\n'
        f'case "$*" in *" -###"|*" -M "*) exec {GCC} "$@";; esac\n'
        f'echo >> {log}; . {tmp_path}/hook; exec {GCC} "$@"',
    )
    problem.environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    problem.configure("time_limit: 20s", BUILD % "")
    return lambda: len(log.read_text())


def verdict(problem):
    return problem.result()["verdict"]


@pytest.mark.slow
def test_source_flags_and_version_each_cause_one_build(problem, compiles, tmp_path):
    source = problem.write("solutions/main.c", c_printing("3"))
    assert (verdict(problem), verdict(problem), compiles()) == ("AC", "AC", 1)
    before = source.stat()
    source.write_text(c_printing("N"))
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert verdict(problem) == "CE"
    problem.configure("time_limit: 20s", BUILD % "-DN=3")
    assert verdict(problem) == "AC"
    problem.configure("time_limit: 20s", BUILD % "-DN=4")
    assert (verdict(problem), compiles()) == ("WA", 4)
    (tmp_path / "version").write_text("2")
    assert (verdict(problem), compiles()) == ("WA", 5)


@pytest.mark.slow
def test_changed_header_in_any_folder_causes_a_build(problem, compiles):
    problem.configure("time_limit: 20s", BUILD % "-I{problem}/include")
    problem.write("solutions/main.c", c_printing("A + B", '"../lib/a.h"', '"b.h"'))
    problem.write("lib/a.h", '#pragma once\n#include "../lib/a.h"\n#include "inner.h"')
    problem.write("lib/inner.h", "#define A 1")
    problem.write("include/b.h", "#define B 2")
    assert (verdict(problem), verdict(problem), compiles()) == ("AC", "AC", 1)
    problem.write("lib/inner.h", "#define A 2")
    assert verdict(problem) == "WA"
    problem.write("solutions/b.h", "#define B 1")
    done = problem.judge()
    assert (done.returncode, done.stderr) == (0, "")
    problem.write("include/stdio.h", "#error shadowed")
    assert "include/stdio.h:1:2: error: #error shadowed" in problem.result()["message"]


def test_header_named_by_a_macro_is_never_stale(problem, compiles):
    problem.write("solutions/main.c", '#define NAME "n.h"\n' + c_printing("N", "NAME"))
    for number, expected in ((3, "AC"), (4, "WA")):
        problem.write("solutions/n.h", f"#define N {number}")
        assert verdict(problem) == expected


@pytest.mark.slow
def test_build_is_not_cached_if_a_header_is_edited_meanwhile(problem, compiles, tmp_path):
    problem.write("solutions/main.c", c_printing("N", '"n.h"'))
    header = problem.write("solutions/n.h", "#define N 4\n")
    (tmp_path / "hook").write_text(
        f'echo "#define N 3" > {header}; {GCC} "$@"; echo "#define N 4" > {header}; exit'
    )
    assert verdict(problem) == "AC"
    (tmp_path / "hook").write_text("")
    assert verdict(problem) == "WA"


@pytest.mark.parametrize(
    "build",
    [
        """[sh, -c, 'cat {problem}/grader "$0" > "$1"', '{source}', '{build}/script']""",
        "./join {source} {build}/script",
    ],
    ids=["shell", "script"],
)
def test_file_that_only_a_build_script_names_is_never_stale(problem, build):
    problem.configure(
        "time_limit: 20s",
        "languages:",
        "  joined:",
        "    extensions: .part",
        f"    build: {build}",
        "    run: sh {build}/script",
    )
    problem.write("join", '#!/bin/sh\ncat "${0%/*}/grader" "$1" > "$2"').chmod(0o755)
    problem.write("solutions/main.part", "echo $n")
    for number, expected in ((3, "AC"), (4, "WA")):
        problem.write("grader", f"n={number}\n")
        assert verdict(problem) == expected


@pytest.mark.slow
@needs("rustc")
def test_changed_rust_module_causes_a_build(problem):
    problem.write("solutions/main.rs", "mod lib { pub mod a; } fn main() { lib::a::b::f() }")
    problem.write("solutions/lib/a.rs", "pub mod b;")
    for number, expected in ((3, "AC"), (4, "WA")):
        problem.write("solutions/lib/a/b/mod.rs", f'pub fn f() {{ println!("{number}") }}')
        assert verdict(problem) == expected


@pytest.mark.slow
def test_cache_survives_an_interrupt_two_judges_and_damage(problem, compiles, tmp_path):
    problem.write("solutions/main.c", c_printing("3"))
    (tmp_path / "hook").write_text("sleep 20")
    process = problem.start()
    wait_until(compiles)
    process.send_signal(signal.SIGINT)
    assert finish(process).returncode == 130
    assert not list(problem.temporary.iterdir())

    (tmp_path / "hook").write_text("")
    assert [finish(each).returncode for each in [problem.start(), problem.start()]] == [0, 0]
    (entry,) = (tmp_path / "cache/judge/builds").iterdir()
    entry.write_bytes(entry.read_bytes()[:-100])
    before = compiles()
    assert (verdict(problem), verdict(problem), compiles()) == ("AC", "AC", before + 1)


@pytest.mark.slow
def test_builds_run_in_parallel_without_a_cache(problem, compiles, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    both_started = f'[ "$(wc -l < {tmp_path}/log)" -eq 2 ]'
    (tmp_path / "hook").write_text(
        f"for i in $(seq 400); do {both_started} && break; sleep 0.05; done; {both_started} || exit"
    )
    write_solutions(problem, {"a.c": c_printing("3"), "b.c": c_printing("4")})
    assert verdicts(problem, "-j", "2") == {"a.c": "AC", "b.c": "WA"}


def test_least_recently_used_entries_are_evicted(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(cache, "MAX_BYTES", 25_000)
    built = tmp_path / "built"
    built.mkdir()
    (built / "main").write_bytes(bytes(10_000))
    entries, store = tmp_path / "judge/builds", cache.BuildCache()
    nothing = Dependencies({}, {}, {}, {}, is_reliable=True)
    for age, key in enumerate("ab"):
        store.store(key, nothing, built)
        os.utime(entries / key, (age, age))
    assert store.restore("a", tmp_path, tmp_path / "copy")
    store.store("c", nothing, built)
    assert sorted(os.listdir(entries)) == ["a", "c"]

    entries.chmod(0o777)
    assert not store.restore("a", tmp_path, tmp_path / "planted")


def test_the_executables_of_a_new_build_are_written_again(tmp_path):
    output = tmp_path / "build"
    output.mkdir()
    (tmp_path / "linked").write_bytes(b"program")
    (tmp_path / "linked").chmod(0o750)
    (output / "program").hardlink_to(tmp_path / "linked")
    cache.rewrite_executables(output)
    assert not (output / "program").samefile(tmp_path / "linked")
    assert (output / "program").read_bytes() == b"program"
    assert (output / "program").stat().st_mode & 0o777 == 0o750
    assert sorted(os.listdir(tmp_path)) == ["build", "linked"]


@pytest.mark.slow
def test_a_run_does_not_use_the_file_that_the_linker_wrote(problem, compiles, tmp_path):
    # The hook runs the compiler itself, and gives the linker's file a second name.
    (tmp_path / "hook").write_text(
        f'{GCC} "$@" || exit\n'
        'while [ "$1" != -o ]; do shift; done\n'
        f'ln "$2" {tmp_path}/linked; exit\n'
    )
    problem.write(
        "solutions/main.c",
        "#include <stdio.h>\n#include <sys/stat.h>\n"
        "int main(int n, char **names) {\n"
        '    struct stat file; stat(names[0], &file); puts(file.st_nlink == 1 ? "3" : "linked");\n'
        "}\n",
    )
    assert (verdict(problem), compiles()) == ("AC", 1)
    assert (tmp_path / "linked").exists()
