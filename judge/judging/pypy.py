"""Run a Python solution on PyPy first, if the problem's format asks for that.

problemtools and BAPCtools use PyPy too. But PyPy lacks some libraries and newer features, and uses
more memory. So a run that fails on PyPy is repeated on CPython, unless its WA or TLE is expected.
Installing PyPy therefore cannot make a correct solution fail.
"""

from collections.abc import Callable

from judge.judging.plan import Attempt, PlannedRun
from judge.model.program import Build, BuildFailure
from judge.model.verdict import Verdict

_INSTALL_HINT = "it ran on CPython, but this problem format is usually timed on PyPy; install pypy3"


def attempt_with_pypy(
    run: PlannedRun, pypy: Build, run_once: Callable[[PlannedRun], Attempt]
) -> Attempt:
    """Try the run on PyPy, then on CPython if needed, and return the attempt that counts.

    `run` is planned for CPython. `run_once` carries out a single run.
    """
    if isinstance(pypy, BuildFailure):
        # PyPy is not available.
        on_cpython = run_once(run)
        result = on_cpython.result
        is_too_slow = result.verdict is Verdict.TLE and not result.is_expected
        return _with_remark(on_cpython, _INSTALL_HINT) if is_too_slow else on_cpython

    on_pypy = run_once(run._replace(build=pypy))._replace(run=run)
    verdict = on_pypy.result.verdict
    if verdict is Verdict.AC:
        # PyPy may be the reason why a must-fail solution passes, so mention it.
        must_pass = run.solution.expectation.must_pass
        return on_pypy if must_pass else _with_remark(on_pypy, "ran on PyPy")
    # An expected WA or TLE is final. An expected crash is still repeated on CPython, because PyPy
    # may have crashed only for lack of a module.
    if verdict in (Verdict.WA, Verdict.TLE) and on_pypy.result.is_expected:
        return _with_remark(on_pypy, "ran on PyPy")

    on_cpython = run_once(run)
    # Keep PyPy's verdict if CPython ran out of time before it could reach the same bug.
    if on_cpython.result.verdict is Verdict.TLE and (
        verdict is Verdict.WA or on_pypy.result.is_required
    ):
        return _with_remark(on_pypy, "ran on PyPy, and gets TLE on CPython")
    if on_cpython.result.verdict is verdict:
        return on_cpython
    if verdict is Verdict.WA and on_cpython.result.verdict is Verdict.AC:
        # It may have passed by luck, so reports point it out.
        on_cpython = on_cpython._replace(result=on_cpython.result._replace(varies=True))
    reason = f" ({on_pypy.result.message})" if on_cpython.result.verdict is not Verdict.AC else ""
    return _with_remark(on_cpython, f"ran on CPython, after {verdict} on PyPy{reason}")


def _with_remark(attempt: Attempt, remark: str) -> Attempt:
    return attempt._replace(result=attempt.result.with_remark(remark))
