"""Turn a generated input into a case, with the answer that an original gives."""

from collections.abc import Sequence
from pathlib import Path

from judge.engine.attempt import attempt
from judge.engine.helpers import NO_INPUT
from judge.engine.mutants.staging import Stage
from judge.engine.mutants.trial import Exam
from judge.engine.plan import PlannedRun
from judge.engine.session import Session
from judge.execution.runner import Runner
from judge.model.errors import JudgeError
from judge.model.problem import Case, Solution
from judge.model.result import Result
from judge.model.verdict import Verdict

_QUOTED = 200


class Disputed(Exception):
    """An accepted solution fails a valid input, so no answer to that input can be trusted."""

    def __init__(self, message: str, seed: int | None) -> None:
        super().__init__(message)
        self.seed = seed


def draft_exam(
    runner: Runner, session: Session, stages: Sequence[Stage], given: Path, seed: int | None
) -> Exam:
    """Run only these originals, warm. Good enough to search with."""
    case = _case(session, given, seed)
    runs = [stage.plan(stage.control, case)._replace(confirm=True) for stage in stages]
    return _exam(runner, session, runs, seed)


def confirmed_exam(
    runner: Runner, session: Session, solutions: Sequence[Solution], given: Path, seed: int | None
) -> Exam:
    """The first solution answers. Then all of them, and it again, must pass in fresh processes."""
    case = _case(session, given, seed)
    again = () if session.problem.interactor else solutions[:1]
    runs = [session.plan(each, case) for each in (*again, *solutions)]
    return _exam(runner, session, runs, seed)


def discard_answer(exam: Exam) -> None:
    if exam.case.answer != NO_INPUT:
        exam.case.answer.unlink()


def _case(session: Session, given: Path, seed: int | None) -> Case:
    """An edge input has no seed to find it again by, so its name quotes it."""
    name = f"seed {seed}"
    if seed is None:
        text = given.read_text(errors="replace")
        name = f"the edge input {text[:_QUOTED]!r}" + "..." * (len(text) > _QUOTED)
    return session.problem.bare_case(name, given, NO_INPUT)


def _exam(runner: Runner, session: Session, runs: list[PlannedRun], seed: int | None) -> Exam:
    case, author, results = runs[0].case, None, []
    if not session.problem.interactor:
        first, *runs = runs
        results.append(_passed(runner, first._replace(referee=None, keep="all"), None, seed))
        assert results[0].output
        case, author = case._replace(answer=results[0].output), first.solution
    results += [_passed(runner, run._replace(case=case), author, seed) for run in runs]
    return Exam(case, {each.solution.name: each.execution for each in results if each.execution})


def _passed(runner: Runner, run: PlannedRun, author: Solution | None, seed: int | None) -> Result:
    result = attempt(runner, run).result
    if result.verdict is Verdict.AC:
        return result
    if result.verdict is Verdict.JE:
        raise JudgeError(f"{run.solution.name} on {run.case.name}: {result.message}")
    against = f" against {author.name}" if author and result.verdict is Verdict.WA else ""
    raise Disputed(f"{run.solution.name} gets {result.verdict}{against} on {run.case.name}", seed)
