"""Judge one state of a problem after another, keeping the verdicts that still stand."""

import threading
from collections.abc import Callable
from typing import Any, Self

from judge.engine.session import Session
from judge.execution.pool import Pool
from judge.model.problem import Problem
from judge.model.result import Judgement, Result
from judge.model.verdict import Status
from judge.problem.load import Selection, find_root
from judge.workflows.run import judge_problem
from judge.workflows.watching.grounds import grounds_of
from judge.workflows.watching.memory import Memory
from judge.workflows.watching.monitor import Monitor
from judge.workflows.watching.snapshot import Snapshot, take_snapshot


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
        self._memory = Memory()
        # Since the last round that was seen through.
        self.changed: list[str] = []
        self.new_runs = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._monitor.close()
        self._memory.close()

    def load(self, note: Callable[[str], None]) -> Problem:
        snapshot = self._snapshot
        self._monitor.follow(frozenset(snapshot.folders))
        for each in snapshot.notes:
            note(each)
        problem = snapshot.problem
        if not isinstance(problem, Problem):
            raise problem
        return self._memory.with_known_limit(problem, grounds_of(snapshot, 0))

    def judge(
        self, session: Session, on_result: Callable[[Result], None], **manner: Any
    ) -> Judgement:
        """Work as `judge_problem` does, but raise Outdated rather than give a stale verdict."""
        before, time_s = self._learn_dependencies(), session.problem.limits.time_s
        ledger, findings = self._memory.recall(
            session.problem, grounds_of(before, time_s), on_result
        )

        def on_new_result(result: Result) -> None:
            self.new_runs += 1
            on_result(result)

        self._pool = session.pool
        try:
            # It may have changed during the builds.
            self._on_stir(True)
            judgement = judge_problem(
                session, on_new_result, ledger=ledger, findings=findings, **manner
            )
        except Outdated:
            judgement = None
        finally:
            self._pool = None
        if judgement and judgement.status is Status.INTERRUPTED:
            if before.is_outdated():
                raise KeyboardInterrupt
            return judgement
        # A validator that is still under way must not add to them after the look.
        findings = dict(findings)
        # The validators are built only when a run fails.
        before = self._learn_dependencies()
        self._look()
        written = self._snapshot.written_since(before)
        self._memory.store(session, grounds_of(before, time_s, written), ledger, findings)
        if not judgement or written or not self._snapshot.means_same_as(before):
            raise Outdated
        return judgement

    def wait(self) -> None:
        """Return once the problem is no longer as it was judged."""
        judged = self._learn_dependencies()
        self.changed, self.new_runs = [], 0
        while self._snapshot.means_same_as(judged):
            self._monitor.follow(frozenset(self._snapshot.folders))
            self._stirred.wait()
            self._stirred.clear()
            self._look()

    def _learn_dependencies(self) -> Snapshot:
        self._snapshot = self._snapshot.with_dependencies()
        self._monitor.follow(frozenset(self._snapshot.folders))
        return self._snapshot

    def _look(self) -> None:
        before = self._snapshot
        self._snapshot = take_snapshot(before.root, self._selection, before)
        for path in self._snapshot.changed_since(before):
            name = str(path.relative_to(before.root) if path.is_relative_to(before.root) else path)
            self.changed += [name] * (name not in self.changed)

    def _on_stir(self, heard: bool) -> None:
        snapshot, pool = self._snapshot, self._pool
        outdated = (pool or not heard) and snapshot.is_outdated()
        if heard or outdated or snapshot.has_new_names():
            self._stirred.set()
        if pool and outdated:
            pool.abort(Outdated())
