"""Judge one state of a problem after another, keeping the verdicts that still stand."""

import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from judge.engine.session import Session
from judge.execution.pool import Pool
from judge.model.problem import Problem
from judge.model.result import Judgement, Result
from judge.model.verdict import Status, Verdict
from judge.problem.load import Selection, find_root
from judge.workflows.blame import Findings
from judge.workflows.ledger import Ledger
from judge.workflows.run import judge_problem
from judge.workflows.watching.grounds import Grounds, grounds_of
from judge.workflows.watching.monitor import Monitor
from judge.workflows.watching.snapshot import take_snapshot


class Outdated(Exception):
    """The problem changed while it was being judged."""


class Watcher:
    """A context manager. A round is `load`, then `judge`; between rounds comes `wait`."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._snapshot = take_snapshot(find_root(selection.folder), selection, None)
        self._stirred = threading.Event()
        self._monitor = Monitor(self._on_stir)
        self._pool: Pool | None = None
        self._results: list[Result] = []
        self._findings: Findings = {}
        self._grounds = Grounds()
        self._time_s = 0.0
        # Since the last round that was seen through.
        self.changed: list[str] = []
        self.new_runs = 0

    def __enter__(self) -> Self:
        self._outputs = tempfile.TemporaryDirectory(prefix="judge-")
        return self

    def __exit__(self, *_: object) -> None:
        self._monitor.close()
        self._outputs.cleanup()

    def load(self, note: Callable[[str], None]) -> Problem:
        snapshot = self._snapshot
        self._monitor.follow(snapshot.folders)
        for each in snapshot.notes:
            note(each)
        problem = snapshot.problem
        if not isinstance(problem, Problem):
            raise problem
        timing = grounds_of(snapshot, self._time_s).timing
        if problem.package and timing and timing == self._grounds.timing:
            limits = problem.limits._replace(time_s=self._time_s)
            return problem._replace(limits=limits, package=problem.package._replace(timing=None))
        return problem

    def judge(
        self, session: Session, on_result: Callable[[Result], None], **manner: Any
    ) -> Judgement:
        """Work as `judge_problem` does, but raise Outdated rather than give a stale verdict."""
        before, problem = self._snapshot, session.problem
        self._time_s = problem.limits.time_s
        ledger = self._recall(problem, grounds_of(before, self._time_s), on_result)

        def on_new_result(result: Result) -> None:
            self.new_runs += 1
            on_result(result)

        judgement = None
        self._pool = session.pool
        with suppress(Outdated):
            # It may have changed during the builds.
            self._on_stir()
            judgement = judge_problem(
                session, on_new_result, ledger=ledger, findings=self._findings, **manner
            )
        self._pool = None
        if judgement and judgement.status is Status.INTERRUPTED and not before.is_outdated():
            return judgement
        self._look()
        written = frozenset(self._snapshot.written_since(before))
        self._grounds = grounds_of(before, self._time_s, written)
        if judgement and judgement.status is Status.INTERRUPTED:
            raise KeyboardInterrupt
        self._remember(ledger, session)
        if not judgement or written or not self._snapshot.means_same_as(before):
            raise Outdated
        return judgement

    def wait(self) -> None:
        """Return once the problem is no longer as it was judged."""
        judged = self._snapshot
        self.changed, self.new_runs = [], 0
        while self._snapshot.means_same_as(judged):
            self._monitor.follow(self._snapshot.folders)
            self._stirred.wait()
            self._stirred.clear()
            self._look()

    def _look(self) -> None:
        before = self._snapshot
        self._snapshot = take_snapshot(before.root, self._selection, before)
        for path in self._snapshot.changed_since(before):
            name = str(path.relative_to(before.root) if path.is_relative_to(before.root) else path)
            self.changed += [name] * (name not in self.changed)

    def _on_stir(self) -> None:
        self._stirred.set()
        snapshot, pool = self._snapshot, self._pool
        if pool and snapshot.is_outdated():
            pool.abort(Outdated())

    def _recall(self, problem: Problem, now: Grounds, tell: Callable[[Result], None]) -> Ledger:
        """Return the results that still stand, and forget the findings that do not."""
        then = self._grounds
        solutions = {
            each.name: each
            for each in problem.solutions
            if now.setting == then.setting
            and now.solutions[each.name] == then.solutions.get(each.name)
        }
        cases = {
            each.name: each
            for each in problem.cases
            if now.cases[each.name] == then.cases.get(each.name)
        }
        still_valid = cases if now.validators == then.validators else {}
        self._findings = {name: why for name, why in self._findings.items() if name in still_valid}
        ledger = Ledger()
        for old in self._results:
            solution, case = solutions.get(old.solution.name), cases.get(old.case.name)
            # A JE may be mended by what no file shows, such as installing a compiler.
            if solution and case and old.verdict is not Verdict.JE:
                result = old._replace(solution=solution, case=case)
                ledger.add(result)
                tell(result)
            elif old.output:
                old.output.unlink(missing_ok=True)
        return ledger

    def _remember(self, ledger: Ledger, session: Session) -> None:
        problem = session.problem
        found = (ledger.get(each, case) for each in problem.solutions for case in problem.cases)
        self._results = [self._outliving(each, session) for each in found if each]

    def _outliving(self, result: Result, session: Session) -> Result:
        """Give a kept output a name that lasts after the session."""
        if not (result.output and result.output.is_relative_to(session.pool.workspace)):
            return result
        kept = Path(self._outputs.name, f"{session.pool.workspace.name}-{result.output.name}")
        with suppress(OSError):
            kept.hardlink_to(result.output)
        return result._replace(output=kept)
