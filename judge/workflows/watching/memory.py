"""What the last round found, and how much of it holds for the next."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from judge.engine.session import Session
from judge.model.problem import Problem
from judge.model.result import Result
from judge.model.verdict import Verdict
from judge.workflows.blame import Findings
from judge.workflows.ledger import Ledger
from judge.workflows.watching.grounds import Grounds


class Memory:
    def __init__(self) -> None:
        self._grounds = Grounds(None, {}, {}, None, None)
        self._results: list[Result] = []
        self._findings: Findings = {}
        self._time_s = 0.0
        self._outputs: tempfile.TemporaryDirectory[str] | None = None

    def close(self) -> None:
        if self._outputs:
            self._outputs.cleanup()

    def with_known_limit(self, problem: Problem, now: Grounds) -> Problem:
        """Spare a package the runs that derive its time limit, where they would be the same."""
        if not (now.timing and now.timing == self._grounds.timing):
            return problem
        limits = problem.limits._replace(time_s=self._time_s)
        return problem._replace(limits=limits, timing=None)

    def recall(
        self, problem: Problem, now: Grounds, on_result: Callable[[Result], None]
    ) -> tuple[Ledger, Findings]:
        """Return what still stands."""
        then = self._grounds
        solutions = {
            each.name: each
            for each in (problem.solutions if now.setting == then.setting else ())
            if now.solutions[each.name] == then.solutions.get(each.name)
        }
        cases = {
            each.name: each
            for each in problem.cases
            if now.cases[each.name] == then.cases.get(each.name)
        }
        ledger = Ledger()
        for old in self._results:
            solution, case = solutions.get(old.solution.name), cases.get(old.case.name)
            # A JE may be mended by what no file shows, such as installing a compiler.
            if solution and case and old.verdict is not Verdict.JE:
                result = old._replace(solution=solution, case=case)
                ledger.add(result)
                on_result(result)
            elif old.output:
                old.output.unlink(missing_ok=True)
        examined = cases if now.validators == then.validators else {}
        return ledger, {name: why for name, why in self._findings.items() if name in examined}

    def store(self, session: Session, grounds: Grounds, ledger: Ledger, findings: Findings) -> None:
        problem = session.problem
        found = (ledger.get(each, case) for each in problem.solutions for case in problem.cases)
        self._results = [self._outliving(each, session.pool.workspace) for each in found if each]
        self._grounds, self._findings, self._time_s = grounds, findings, problem.limits.time_s

    def _outliving(self, result: Result, workspace: Path) -> Result:
        """Give a kept output a name that lasts after the session."""
        if not (result.output and result.output.is_relative_to(workspace)):
            return result
        self._outputs = self._outputs or tempfile.TemporaryDirectory(prefix="judge-")
        kept = Path(self._outputs.name, f"{workspace.name}-{result.output.name}")
        with suppress(OSError):
            kept.hardlink_to(result.output)
        return result._replace(output=kept)
