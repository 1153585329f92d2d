"""A forked program behaves as it does with `python FILE`.

Most tests use a runner directly, so that no second run in a fresh process can hide a difference.
"""

import json
import sys
from pathlib import Path

import pytest
from support import ADD

from judge.execution.pool import Pool
from judge.model.execution import Command, Limits

ENVIRONMENT = (("PYTHONUNBUFFERED", ""), ("PYTHONDONTWRITEBYTECODE", "1"))
DEPTH = """
def down(n):
    try:
        return down(n + 1)
    except RecursionError:
        return n
"""
PROGRAMS = {
    "globals": "print(sorted(globals()), __name__, __file__, __spec__, type(__loader__), __doc__)",
    "main module": "import __main__, pickle\nclass A: pass\nprint(pickle.dumps(A()), __main__.A)",
    "arguments": "import sys; print(sys.argv, sys.orig_argv, sys.path, sys.flags)",
    "modules": "import sys; print(*sorted(set(sys.modules) - {'linecache'}), sep=chr(10))",
    "imported ahead": "import sys, re, collections.abc as c; print(c.Sized, 'json' in sys.modules)",
    "descriptor 0": "print(open(0).read())",
    "raw streams": "import os, sys; os.write(1, sys.stdin.buffer.read()); print(sys.stdin.read())",
    "open descriptors": "import os; print(len(os.listdir('/dev/fd')))",
    "signals": "import signal; print([signal.getsignal(n) for n in (1, 2, 3, 13, 15, 17, 25)])",
    "folder": "import os; print(os.listdir(), os.path.samefile('.', os.environ['TMPDIR']))",
    "status": "print(1); exit(7)",
    "large status": "raise SystemExit(256)",
    "negative status": "raise SystemExit(-1)",
    "true as status": "raise SystemExit(True)",
    "string as status": "raise SystemExit('')",
    "no flush": "import os; print(1); os._exit(0)",
    "traceback": "def f(): 1 / 0\nprint(1); f()",
    "own hook": "import sys; sys.excepthook = lambda *_: sys.exit(5); 1 / 0",
    "syntax error": "print(",
    "backslash at the end": "print(1)\\\r",
    "return outside a function": "return",
    "atexit": "import atexit; atexit.register(print, 'last'); print('first')",
    "atexit after a crash": "import atexit; atexit.register(print, 'last'); 1 / 0",
    "flush before atexit": "import atexit, os; atexit.register(os._exit, 0); print('first')",
    "no stdout": "import sys; print(1); del sys.stdout",
    "thread": "import threading; threading.Timer(0.05, print, ['late']).start()",
    "daemon": "import threading, time\nthreading._start_new_thread(time.sleep, (9,))",
    "finalizer": "class A:\n def __del__(self): print('gone')\na = A()",
    "frozen finalizer": "import gc\nout = open(1, 'w'); out.write('x'); gc.freeze()",
    "unclosed file": "out = open(1, 'w'); out.write('kept')",
    "replaced stdout": "import io, sys; print(1); sys.stdout = io.StringIO(); print(2)",
    "closed stdout": "import os; print(1); os.close(1)",
    "C's buffer": "import ctypes; ctypes.CDLL(None).puts(b'from C')",
    "depth": DEPTH + "import sys; print(down(0), sys.getrecursionlimit())",
    "set depth": DEPTH + "import sys; sys.setrecursionlimit(5000); print(down(0))",
    "largest depth": "import sys; sys.setrecursionlimit(2**31 - 1); print(sys.getrecursionlimit())",
    "thread's depth": DEPTH
    + "import threading; threading.Timer(0, lambda: print(down(0))).start()",
    "import beside": "import beside; print(beside.__file__)",
    "annotations": "x: int = 1\ndef f(a: int): pass\nprint(__annotations__, f.__annotations__)",
    "fork": "import os; pid = os.fork(); pid and os.wait(); print(bool(pid))",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    input_path = tmp_path_factory.mktemp("input") / "in"
    input_path.write_text("1 2\n")
    with Pool(1) as pool:

        def run(path, forked, output_bytes=2**20):
            def work(runner, _):
                command = Command((sys.executable, str(path), "a b"), ENVIRONMENT)
                limits = Limits(20, output_bytes=output_bytes)
                execution = runner.execute(command, input_path, limits, 20, forked=forked)
                assert execution.forked is (forked and b"SyntaxError" not in execution.stderr_tail)
                ending = execution.exit_status, execution.signal
                return ending, runner.stdout_path.read_text(), execution.stderr_tail

            return next(pool.map(work, [None]))

        yield run


def program(folder, source):
    (folder / "beside.py").touch()
    (folder / "main.py").write_text(source + "\n")
    return folder / "main.py"


@pytest.mark.parametrize("name", PROGRAMS)
def test_forked_run_is_like_a_fresh_one(run, tmp_path, name):
    path = program(tmp_path, PROGRAMS[name])
    assert run(path, True) == run(path, False)


@pytest.mark.parametrize("module", ["heapq", "signal", "resource"])
def test_file_beside_the_program_comes_before_a_standard_module(run, tmp_path, module):
    (tmp_path / f"{module}.py").write_text("print('mine')")
    path = program(tmp_path, f"import {module}")
    assert run(path, True) == run(path, False)


def test_nothing_is_carried_from_run_to_run(run, tmp_path):
    source = """
import builtins, math, os, sys
print('seen' in globals(), hasattr(builtins, 'seen'), math.pi, os.listdir(), input())
seen = builtins.seen = math.pi = 1
open('seen', 'w')"""
    path = program(tmp_path, source)
    assert run(path, True) == run(path, True) == run(path, False)


def test_unseeded_randomness_differs_from_run_to_run(run, tmp_path):
    path = program(tmp_path, "import random; print(random.random())")
    assert len({run(path, True) for _ in range(3)}) == 3


def test_one_fork_server_handles_many_output_limits(run, tmp_path):
    path = program(tmp_path, "import os; print(os.getppid())")
    assert len({run(path, True, size) for size in (100, 5000, 2**20)}) == 1


def test_edited_file_is_compiled_again(run, tmp_path):
    assert [run(program(tmp_path, f"print({n})"), True)[1] for n in (1, 2)] == ["1\n", "2\n"]


@pytest.mark.only("fast")
def test_failure_is_confirmed_in_a_fresh_process(problem):
    log = problem.path / "log"
    forked = "sys._getframe().f_back is not None"
    problem.solution(f"import sys; print({forked}, file=open({str(log)!r}, 'a')); print(4)")
    assert problem.result()["verdict"] == "WA"
    assert Path(log).read_text().split() == ["True", "False"]


@pytest.mark.only("fast")
def test_thread_is_waited_for_if_a_site_hook_imported_threading(problem):
    hook = problem.write("site/sitecustomize.py", "import threading")
    problem.environment["PYTHONPATH"] = str(hook.parent)
    source = "import threading; print(3); threading.Timer(0.05, print, ['late']).start()"
    assert problem.result(source)["verdict"] == "WA"


@pytest.mark.only("fast")
def test_programs_with_more_sets_of_imports_than_fork_servers(problem):
    modules = "array bisect cmath copy enum gc heapq itertools math numbers operator".split()  # noqa: SIM905
    for module in modules:
        problem.solution(f"import {module}\n{ADD}", f"with_{module}")
    report = problem.report("-j1")
    assert (report["ok"], report["fast"], len(report["results"])) == (True, True, len(modules))


@pytest.mark.only("fast")
def test_fast_works_without_linux_features(problem):
    problem.environment["JUDGE_PORTABLE"] = "1"
    problem.solution("import sys; print(3 * (sys._getframe().f_back is not None))")
    assert json.loads(problem.judge("run", "--fast", "--format", "json").stdout)["ok"]
