"""Give each crash that has no diagnosis yet a diagnosis, if possible."""

from collections.abc import Callable, Sequence

from judge.judging.diagnosis.stack_traces import read_stack_trace
from judge.judging.diagnosis.user_files import UserFiles
from judge.judging.session import Session
from judge.model.result import Result
from judge.model.verdict import Verdict


def diagnose(
    session: Session,
    results: Sequence[Result],
    show_progress: Callable[[str], None] = lambda text: None,
) -> list[Result]:
    """Return the results in the same order, with a diagnosis for each crash whose line was found.

    Any result may be passed. Its verdict, time and memory never change. The input of its case must
    still exist, because the run may be repeated. `show_progress` is called with the text for the
    status line. Only the thread that opened the session may call this.
    """
    diagnosed = []
    for result in results:
        execution = result.with_details().execution
        if execution and result.verdict is Verdict.RTE and not result.diagnosis:
            files = UserFiles(result.solution.program, session.pool.workspace)
            stderr = execution.stderr_tail.decode(errors="surrogateescape")
            result = result._replace(diagnosis=read_stack_trace(stderr, files))
        diagnosed.append(result)
    return diagnosed
