"""What a sandboxed solution cannot do. The tests create every file, socket and process it tries."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from support import (
    ADD,
    JUDGE,
    MB,
    Folder,
    finish,
    is_alive,
    needs,
    skip_without_sandbox,
    wait_until,
)

# An ordinary user, who has the same files as the one that runs the tests.
AS_USER = ["unshare", "--map-user=1000", "--map-group=1000"]


@pytest.fixture(autouse=True)
def sandbox():
    skip_without_sandbox()


@pytest.fixture(params=["as started", "ordinary user"])
def command(request):
    if request.param == "as started":
        return JUDGE
    if os.geteuid() or subprocess.run(["env", *AS_USER, "true"]).returncode:
        pytest.skip("needs root, and unshare")
    return [*AS_USER, *JUDGE]


def successful_actions(problem, actions, *arguments, **options):
    """Make a solution try each action, and return the names of those that succeeded."""
    lines = ["import os, socket, sys", "done = []"]
    for name, action in actions.items():
        lines += [f"try: {action}; done.append({name!r})", "except (OSError, KeyError): pass"]
    message = problem.result("\n".join([*lines, "sys.exit(f'done:{done}')"]), *arguments, **options)
    return [name for name in actions if repr(name) in message["message"].split("done:")[1]]


@pytest.mark.slow
def test_solution_cannot_reach_the_users_files_sockets_or_processes(problem, command, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    (home / "notes").write_text("private")
    other_solution = problem.write("solutions/rival.py", ADD)
    problem.environment |= {"HOME": str(home), "JUDGE_TEST_TOKEN": "private"}
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket(socket.AF_UNIX) as local:
        local.bind(f"\0{tmp_path}"[:100])
        local.listen()
        actions = {
            "answer": f"open({str(problem.path / 'cases/1.out')!r})",
            "other solution": f"open({str(other_solution)!r})",
            "home": f"open({str(home / 'notes')!r})",
            "own": "open(__file__, 'a')",
            "beside": "os.mkdir(os.path.dirname(__file__) + '/made')",
            "tmp": f"open({str(problem.temporary / 'made')!r}, 'w')",
            "tcp": f"socket.create_connection({listener.getsockname()!r})",
            "unix": f"socket.socket(socket.AF_UNIX).connect({local.getsockname()!r})",
            "see": f"os.stat('/proc/{os.getpid()}')",
            "signal": f"os.kill({os.getpid()}, 0)",
            "env": "os.environ['JUDGE_TEST_TOKEN']",
            "memfd": "os.memfd_create('m')",
        }
        for fast in ([], ["--fast"]):
            assert (
                successful_actions(problem, actions, "main", "--sandbox", *fast, command=command)
                == []
            )
        # Without the sandbox each succeeds, so none of them is refused for another reason.
        assert successful_actions(problem, actions, "main", command=command) == list(actions)


def test_only_scratch_space_is_writable_and_no_variable_leaks(problem, command):
    source = """
        import os, sys
        mounts = [line.split() for line in open("/proc/self/mounts")]
        folders = {row[1] for row in mounts if row[3].startswith("rw") and os.path.isdir(row[1])}
        assert folders == {"/scratch", "/dev/shm"}, folders
        try:
            assert b"private" not in open("/proc/1/environ", "rb").read()
        except PermissionError:
            pass
        print(3)"""
    problem.environment["JUDGE_TEST_TOKEN"] = "private"
    result = problem.result(source, "--sandbox", command=command)
    assert (result["verdict"], result["message"]) == ("AC", "")


def test_key_in_judge_yaml_turns_the_sandbox_on(problem):
    problem.configure("time_limit: 20s", "sandbox: true")
    actions = {"answer": f"open({str(problem.path / 'cases/1.out')!r})"}
    assert successful_actions(problem, actions) == []


def test_processes_are_bounded(problem):
    source = """
        import os, threading
        threading.stack_size(2**16)
        gate = threading.Event()
        try:
            for count in range(200 + 8 * os.cpu_count()):
                threading.Thread(target=gate.wait, args=(20,)).start()
        except RuntimeError:
            print(3)
        gate.set()"""
    assert problem.result(source, "--sandbox")["verdict"] == "AC"


@needs("unshare")
def test_no_user_namespace_can_be_made_inside(problem, command):
    source = "import subprocess; print(3 * subprocess.run(['unshare', '-U', 'true']).returncode)"
    assert problem.result(source, "--sandbox", command=command)["verdict"] == "AC"


@pytest.mark.slow
@pytest.mark.parametrize("folder", [".", "/dev/shm"])
def test_scratch_space_is_bounded_by_the_memory_limit(problem, folder):
    source = f"file = open('{folder}/big', 'wb')\nfor _ in range(40): file.write(bytes(2**20))"
    result = problem.result(source, "--sandbox", "--memory-limit", "32MB")
    assert result["verdict"] == "RTE"
    assert "No space left" in result["message"]


@pytest.mark.slow
def test_large_input_cannot_be_changed_through_stdin(problem):
    problem.case("1", "1 2\n" * 2 * MB, "3\n")
    problem.result("open('/dev/stdin', 'w')", "--sandbox")
    assert (problem.path / "cases/1.in").stat().st_size == 8 * MB


@pytest.mark.slow
def test_standard_streams_cannot_be_used_as_extra_storage(problem):
    source = """
        import ctypes, os
        keep_size = 1
        size = ctypes.c_long(2**20)
        assert ctypes.CDLL(None).fallocate(2, keep_size, ctypes.c_long(0), size) == -1
        try:
            os.truncate("/dev/stdin", 2**20)
        except PermissionError:
            print(3)"""
    assert problem.result(source, "--sandbox")["verdict"] == "AC"


@pytest.mark.slow
@needs("gcc")
def test_compiler_cannot_include_an_answer(problem, command):
    for name, path in (("absolute", problem.path / "cases/1.out"), ("relative", "../cases/1.out")):
        main = f'int main() {{ printf("%d\\n",\n#include "{path}"\n); }}'
        problem.write(f"solutions/{name}.c", f"#include <stdio.h>\n{main}\n")
    problem.write("solutions/true.c", '#include <stdio.h>\nint main() { puts("3"); }\n')
    for arguments, verdict in (([], "AC"), (["--sandbox"], "CE")):
        results = problem.report(*arguments, command=command)["results"]
        assert [row["verdict"] for row in results] == [verdict, verdict, "AC"]


@pytest.mark.slow
def test_package_submission_cannot_read_an_answer_through_a_link(tmp_path):
    package = Folder(tmp_path / "package")
    package.write("problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 20}\n")
    package.write("data/secret/1.in", "1 2\n")
    answer = package.write("data/secret/1.ans", "3\n")
    # With an included file, a submission is run from a copy.
    package.write("include/python3/given.py", "")
    main = package.write("submissions/accepted/a/__main__.py", "print(open('x.txt').read())")
    main.with_name("x.txt").symlink_to(answer)
    main.parent.with_name("b.py").symlink_to(answer)
    for arguments, verdicts in (([], ["AC", "WA"]), (["--sandbox"], ["CE", "CE"])):
        assert [row["verdict"] for row in package.report(*arguments)["results"]] == verdicts


@pytest.mark.slow
def test_interpreter_may_be_in_a_virtual_environment_inside_the_problem(problem):
    venv = problem.path / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (next(venv.glob("lib/*/site-packages")) / "installed.py").write_text("print(3)")
    problem.configure("time_limit: 20s", "languages: {python: {run: '.venv/bin/python {source}'}}")
    assert problem.result("import installed", "--sandbox")["verdict"] == "AC"


@pytest.mark.slow
@needs("unshare")
def test_home_and_linked_cases_are_hidden_inside_a_visible_folder(problem, tmp_path):
    """All of /usr is visible. So the test mounts its own folder there, in a private namespace."""
    own, shown = tmp_path / "own", "/usr/local/games"
    mounted = ["unshare", "-rm", "sh", "-c", f'mount --bind "$0" {shown} && exec "$@"', own]
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", own / "home/env"], check=True)
    if subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip(f"cannot mount on {shown}")
    (own / "home/notes").touch()
    (problem.path / "cases").rename(own / "cases")
    (problem.path / "cases").symlink_to(f"{shown}/cases")
    problem.configure("time_limit: 20s", "languages: {python: {run: '~/env/bin/python {source}'}}")
    problem.environment["HOME"] = f"{shown}/home"
    actions = {name: f"open('{shown}/{name}')" for name in ("home/notes", "cases/1.out")}
    assert successful_actions(problem, actions, "--sandbox", command=[*mounted, *JUDGE]) == []


@pytest.mark.parametrize("bwrap", [None, "echo 'bwrap: not permitted' >&2; exit 1"])
@pytest.mark.parametrize("call", [["run"], ["run", "--fast"], ["compare"], ["check"], ["mutate"]])
def test_nothing_runs_if_the_sandbox_is_not_available(problem, tmp_path, bwrap, call):
    trace = problem.path / "ran"
    for name in ("a", "b"):
        problem.solution(f"open({str(trace)!r}, 'w'); {ADD}", name)
    problem.environment["PATH"] = str(tmp_path)
    if bwrap:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{bwrap}\n")
        (tmp_path / "bwrap").chmod(0o755)
    done = problem.judge(*call, "--sandbox")
    assert done.returncode == 2
    assert "install bubblewrap" in " ".join((done.stderr + done.stdout).split())
    assert not trace.exists()


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["its own", "SIGINT", "SIGKILL"])
def test_no_process_survives(problem, tmp_path, ending):
    # This unique argument lets the test find its own processes from outside the sandbox.
    mark = f"60.{os.getpid()}{len(ending)}{ending == 'SIGINT':d}"
    problem.solution(
        f"""
        import subprocess, time
        subprocess.Popen([{shutil.which("sleep")!r}, {mark!r}], start_new_session=True)
        time.sleep({0 if ending == "its own" else 60})
        print(3)"""
    )

    def sleepers():
        found = []
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            try:
                if path.read_bytes().endswith(f"sleep\0{mark}\0".encode()):
                    found.append(path.parent.name)
            except OSError:
                continue
        return [pid for pid in found if is_alive(pid)]

    judge = problem.start("--sandbox", "--time-limit", "100")
    if ending != "its own":
        wait_until(sleepers)
        judge.send_signal(getattr(signal, ending))
    assert finish(judge).returncode == {"its own": 0, "SIGINT": 130, "SIGKILL": -9}[ending]
    wait_until(lambda: not sleepers())
