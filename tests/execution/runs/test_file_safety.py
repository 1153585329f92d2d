"""No program can change a problem's files through the stdin or arguments that it gets."""

import os
import sys

import pytest
from support import ADD, JUDGE, MB, linux_only, needs

LARGE = b"1 2\n" + b"0" * (5 * MB) + b"\n"
fresh_only = pytest.mark.only("fresh")
# Tries each way of changing the file at `path`. It is fine if the system refuses.
DAMAGE = """
import contextlib, os, sys
def damage(path):
    # Stdin may be /dev/null, which belongs to the machine and must not be changed.
    if not os.path.isfile(path):
        return
    for change in (
        lambda: open(path, "r+").write("9"),
        lambda: open(path, "w").write("9 9"),
        lambda: os.chmod(path, 0),
        lambda: path.startswith("/dev/") or os.unlink(path),
    ):
        with contextlib.suppress(OSError):
            change()
"""


def files_of(problem):
    paths = (path for path in problem.path.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mode) for path in paths}


def verdicts(problem, *arguments, **options):
    """Judge, and assert that no file changed."""
    before = files_of(problem)
    results = problem.report(*arguments, **options)["results"]
    assert files_of(problem) == before
    assert not list(problem.temporary.iterdir())
    return [row["verdict"] for row in results]


@needs("gcc")
@pytest.mark.only("fresh", "sandbox")
def test_freopen_of_stdin_leaves_a_large_input_unchanged(problem):
    problem.case("1", LARGE, "3\n")
    mistake = 'int main() { freopen("/dev/stdin", "w", stdout); puts("3"); }'
    problem.write("solutions/a.c", f"#include <stdio.h>\n{mistake}")
    problem.solution(ADD, "b")
    assert verdicts(problem, "-j1") == ["WA", "AC"]


@pytest.mark.parametrize("input_data", [b"1 2\n", LARGE], ids=["small", "large"])
def test_damage_to_stdin_reaches_no_other_run(problem, input_data):
    problem.case("1", input_data, "3\n")
    for name in "ac":
        problem.solution(DAMAGE + "damage('/dev/stdin')", name)
    for name in "bd":
        problem.solution(ADD, name)
    assert verdicts(problem, "-j2") == ["WA", "AC", "WA", "AC"]


@needs("ps")
@fresh_only
def test_run_is_repeated_if_another_changed_the_copy_that_they_shared(problem):
    problem.environment["JUDGE_PORTABLE"] = "1"
    problem.case("1", LARGE, "3\n")
    started, damaged = (str(problem.path.parent / name) for name in ("started", "damaged"))
    wait = "import os, time\nwhile not os.path.exists({!r}): time.sleep(0.01)\n"
    problem.solution(
        wait.format(started) + f"open('/dev/stdin', 'w').write('9 9'); open({damaged!r}, 'w')", "a"
    )
    problem.solution(f"open({started!r}, 'w')\n" + wait.format(damaged) + ADD, "b")
    assert verdicts(problem, "-j2") == ["WA", "AC"]


@linux_only
def test_large_input_is_copied_once_and_can_be_mapped(problem):
    problem.configure("time_limit: 20s")
    problem.case("1", LARGE, "never\n")
    for name in "abcd":
        problem.solution(
            "import mmap, os\n"
            "assert mmap.mmap(0, 0, prot=mmap.PROT_READ)[:3] == b'1 2'\n"
            "mmap.mmap(0, 0, mmap.MAP_PRIVATE)[0] = 0\n"
            "raise SystemExit(f'inode {os.fstat(0).st_ino}')",
            name,
        )
    (message,) = {row["message"] for row in problem.report("-j2")["results"]}
    assert "inode" in message
    assert message.split()[-1] != str((problem.path / "cases/1.in").stat().st_ino)


@fresh_only
@pytest.mark.parametrize("input_data", [b"1 2\n", LARGE], ids=["small", "large"])
@pytest.mark.parametrize("role", ["checker", "interactor"])
@pytest.mark.parametrize(("protocol", "accept"), [("testlib", 0), ("kattis", 42)])
def test_helper_that_writes_to_a_case_file_is_je(problem, role, protocol, accept, input_data):
    problem.case("1", input_data, "3\n")
    problem.configure("time_limit: 20s", f"{role}: {{program: h.py, protocol: {protocol}}}")
    problem.write("h.py", f"{DAMAGE}\nfor each in sys.argv[1:]: damage(each)\nsys.exit({accept})")
    problem.solution("print(3)")
    assert verdicts(problem) == ["JE"]


@fresh_only
def test_mistyped_protocol_is_named(problem):
    problem.configure("time_limit: 20s", "interactor: {program: h.py, protocol: kattis}")
    problem.write("h.py", "import sys; open(sys.argv[2], 'w')")
    message = problem.result("pass")["message"]
    assert "h.py wrote to its copy of 1.out" in message and "really kattis?" in message
    assert (problem.path / "cases/1.out").read_text() == "3\n"


@fresh_only
def test_checker_may_open_its_files_for_writing_and_sees_their_names(problem):
    problem.configure("time_limit: 20s", "checker: {program: h.py, protocol: testlib}")
    problem.write("h.py", "import os, sys; print(os.path.basename(open(sys.argv[1], 'r+').name))")
    result = problem.result(ADD)
    assert (result["verdict"], result["message"]) == ("AC", "1.in")


@pytest.mark.slow
@fresh_only
def test_checker_finds_copies_of_the_cases_other_files(problem):
    problem.configure("time_limit: 20s", "checker: {program: h.py, protocol: testlib}")
    problem.write("cases/1.hint", "a hint")
    hint = "sys.argv[1].removesuffix('.in') + '.hint'"
    problem.write("h.py", f"import sys; print(open({hint}).read())")
    assert problem.result(ADD)["message"] == "a hint"
    problem.write("h.py", f"import sys; open({hint}, 'w')")
    assert verdicts(problem) == ["JE"]


@needs("gcc")
@fresh_only
def test_build_command_that_writes_beside_the_source_changes_no_file(problem):
    build = "gcc -MD -MF a.d -Wl,-Map=build.map -o {binary} {source}"
    problem.configure("time_limit: 20s", f"languages: {{c: {{build: '{build}'}}}}")
    problem.write("solutions/a.c", '#include <stdio.h>\nint main() { puts("3"); }')
    problem.write("solutions/a.d", "mine")
    problem.write("solutions/build.map", "mine")
    assert verdicts(problem) == ["AC"]


@pytest.mark.slow
@fresh_only
def test_validator_and_visualizer_change_nothing(problem):
    problem.case("1", LARGE, "3\n")
    problem.configure("time_limit: 20s", "validator: h.py", "visualizer: h.py")
    problem.write("h.py", f"{DAMAGE}\nfor each in ['/dev/stdin', *sys.argv[1:]]: damage(each)")
    problem.solution("print(4)")
    assert verdicts(problem, "--html", problem.path.parent / "page.html") == ["WA"]
    before = files_of(problem)
    problem.judge("check")
    assert files_of(problem) == before


def test_program_cannot_change_its_own_source_or_its_modules(problem):
    problem.write("solutions/folder/lib.py", DAMAGE)
    problem.write(
        "solutions/folder/main.py",
        "import lib, sys; lib.damage(lib.__file__); lib.damage(sys.argv[0]); print(3)",
    )
    problem.solution(DAMAGE + "damage(__file__); print(3)")
    problem.write("kept/real.py", DAMAGE + "damage(__file__); print(3)")
    (problem.path / "solutions/link.py").symlink_to("../kept/real.py")
    assert verdicts(problem) == ["AC"] * 3


@pytest.mark.only("fresh", "fast")
def test_copy_finds_the_files_around_its_original(problem):
    (problem.path.parent / "shared").mkdir()
    (problem.path.parent / "shared/one.py").write_text("one = 1")
    problem.write("two.txt", "2")
    for number in range(600):
        (problem.path.parent / f"other-{number}").touch()
    problem.solution(
        """
        import pathlib, sys
        here = pathlib.Path(__file__).resolve()
        sys.path.insert(0, str(here.parents[2] / "shared"))
        from one import one
        print(one + int(open(f"{here.parent}/../two.txt").read()))"""
    )
    assert verdicts(problem) == ["AC"]


def test_traceback_names_the_users_file(problem):
    path = problem.solution("1 / 0")
    problem.environment["COLUMNS"] = "400"
    assert f'File "{path}", line 1' in problem.judge(*problem.mode_options).stdout


# Starts the judge under a seccomp filter that answers some system calls with ENOSYS, as WSL 1 does.
WITHOUT_CALLS = """
import ctypes, os, struct, sys
steps = [(0x20, 0, 0, 0)]
for number in map(int, sys.argv[1].split(",")):
    steps += [(0x15, 0, 1, number), (0x06, 0, 0, 0x50000 | 38)]
steps += [(0x06, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
program = struct.pack("HP", len(steps), ctypes.addressof(code))
prctl, long = ctypes.CDLL(None).prctl, ctypes.c_ulong
assert prctl(38, long(1), long(0), long(0), long(0)) == 0 and prctl(22, long(2), program) == 0
os.execv(sys.argv[2], sys.argv[2:])
"""
X86_64_CALLS = {"memfd_create": 319, "sendfile": 40, "sched_getaffinity": 204, "prctl": 157}


@linux_only
@pytest.mark.skipif(os.uname().machine != "x86_64", reason="knows only x86-64's system calls")
@pytest.mark.only("fresh", "fast")
@pytest.mark.parametrize("call", X86_64_CALLS)
def test_kernel_that_lacks_a_system_call_still_judges(problem, call):
    problem.case("2", LARGE, "3\n")
    problem.solution(DAMAGE + "damage('/dev/stdin')", "a")
    problem.solution(ADD, "b")
    command = [sys.executable, "-c", WITHOUT_CALLS, str(X86_64_CALLS[call]), *JUDGE]
    assert verdicts(problem, command=command) == ["WA", "WA", "AC", "AC"]


@linux_only
def test_python_that_lacks_memfd_names_still_seals_the_input(problem):
    like_conda = (
        "import fcntl, os, runpy\n"
        "for name in ('memfd_create', 'MFD_CLOEXEC', 'F_ADD_SEALS'):\n"
        "    vars(os).pop(name, None), vars(fcntl).pop(name, None)\n"
        "runpy.run_module('judge')"
    )
    source = "import os; print(3 if 'memfd' in os.readlink('/proc/self/fd/0') else 0)"
    problem.solution(source)
    assert verdicts(problem, command=[sys.executable, "-c", like_conda]) == ["AC"]
