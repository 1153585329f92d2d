"""Hold an output against its case with the problem's checker."""

from pathlib import Path

from judge.engine.plan import Referee
from judge.execution.runner import Runner
from judge.model.problem import Case
from judge.model.result import Ruling
from judge.model.verdict import Verdict
from judge.problem.checking.exact import check_exact


def check_output(runner: Runner, referee: Referee, case: Case, output: Path) -> Ruling:
    """A checker program runs on `runner.partner`, so `output` may be `runner.stdout_path`."""
    wrong = check_exact(case, output)
    return Ruling(Verdict.WA, *wrong) if wrong else Ruling(Verdict.AC)
