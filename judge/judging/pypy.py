"""Run a package's Python submission on PyPy, as problemtools and BAPCtools do.

PyPy lacks some libraries and newer features, and uses more memory. So a run that fails there is
repeated on CPython, and a submission that CPython can run never fails because PyPy is installed.
"""

from collections.abc import Callable

from judge.judging.plan import Attempt, PlannedRun
from judge.model.program import Build, BuildFailure
from judge.model.result import Result
from judge.model.verdict import Verdict

_INSTALL = "it ran on CPython, but packages are usually timed on PyPy; install pypy3"


def attempt_with_pypy(
    run: PlannedRun, pypy: Build, once: Callable[[PlannedRun], Attempt]
) -> Attempt:
    """Return the attempt that counts. `run` is planned for CPython; `once` carries out a run."""
    if isinstance(pypy, BuildFailure):
        only = once(run)
        is_too_slow = only.result.verdict is Verdict.TLE and not _is_expected(only.result)
        return _with_remark(only, _INSTALL) if is_too_slow else only

    first = once(run._replace(build=pypy))._replace(run=run)
    verdict = first.result.verdict
    if verdict is Verdict.AC:
        # This may be why a submission that must fail is not caught.
        return first if run.solution.expectation.must_pass else _with_remark(first, "ran on PyPy")
    # An expected crash proves nothing, because PyPy may only have lacked a module.
    if verdict in (Verdict.WA, Verdict.TLE) and _is_expected(first.result):
        return _with_remark(first, "ran on PyPy")

    second = once(run)
    # CPython was stopped before it could show the fault that PyPy found.
    if second.result.verdict is Verdict.TLE and (
        verdict is Verdict.WA or _is_required(first.result)
    ):
        return _with_remark(first, "ran on PyPy, and gets TLE on CPython")
    if second.result.verdict is verdict:
        return second
    if verdict is Verdict.WA and second.result.verdict is Verdict.AC:
        # It may have passed by luck, so reports point it out.
        second = second._replace(result=second.result._replace(varies=True))
    reason = f" ({first.result.message})" if second.result.verdict is not Verdict.AC else ""
    return _with_remark(second, f"ran on CPython, after {verdict} on PyPy{reason}")


def _is_expected(result: Result) -> bool:
    """Tell whether the submission's rules allow this failure."""
    return result.solution.expectation.expects(result.case.name, result.verdict)


def _is_required(result: Result) -> bool:
    return result.solution.expectation.requires(result.case.name, result.verdict)


def _with_remark(attempt: Attempt, remark: str) -> Attempt:
    return attempt._replace(result=attempt.result.with_remark(remark))
