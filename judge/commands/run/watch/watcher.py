"""Judge one state of a problem after another, keeping the verdicts that still stand."""

import tempfile
import threading
from collections.abc import Callable, Container, Iterator
from pathlib import Path
from typing import Any, Self

from judge import log
from judge.commands.run.watch.monitor import Monitor
from judge.commands.run.watch.snapshot import Snapshot, take_snapshot
from judge.execution.pool import Pool
from judge.formats.load import Selection, find_root
from judge.judging.fingerprint import Fingerprints, fingerprint_problem
from judge.judging.invalid_inputs import Findings
from judge.judging.judge_problem import judge_problem
from judge.judging.result_store import ResultStore, RunMode
from judge.judging.session import Session
from judge.model.problem import Problem
from judge.model.result import ProblemResult, Result
from judge.model.verdict import ExitStatus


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
        # What the last round found. All three are indexed by fingerprints.
        self._results = ResultStore()
        self._findings: Findings = {}
        self._time_limits: dict[str, float] = {}
        self._outputs: tempfile.TemporaryDirectory[str] | None = None
        # Since the last round that was seen through.
        self.changed: list[str] = []
        self.new_runs = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._monitor.close()
        if self._outputs:
            self._outputs.cleanup()

    def load(self, note: Callable[[str], None]) -> Problem:
        snapshot = self._snapshot
        self._monitor.follow(frozenset(snapshot.folders))
        for each in snapshot.notes:
            note(each)
        problem = snapshot.problem
        if not isinstance(problem, Problem):
            raise problem
        # Do not derive the time limit again if the timed runs would be the same.
        time_s = problem.timing and self._time_limits.get(_fingerprints(snapshot, 0).time_limit)
        if time_s:
            return problem._replace(limits=problem.limits._replace(time_s=time_s), timing=None)
        return problem

    def judge(
        self, session: Session, on_result: Callable[[Result], None], **options: Any
    ) -> ProblemResult:
        """Work as `judge_problem` does, but raise Outdated rather than give a stale verdict."""
        before, time_s = self._learn_dependencies(), session.problem.limits.time_s
        mode, fingerprints = (
            RunMode(options["fast"], options["keep"]),
            _fingerprints(before, time_s),
        )
        reused = session.results.reuse(self._results, fingerprints, session.problem, mode)
        keys, known = fingerprints.validations, self._findings
        findings = {name: known[key] for name, key in keys.items() if key in known}
        self._pool = session.pool
        try:
            # It may have changed during the builds.
            self._on_stir(True)
            problem_result = judge_problem(session, on_result, findings=findings, **options)
        except Outdated:
            problem_result = None
        finally:
            self._pool = None
        if problem_result and problem_result.status is ExitStatus.INTERRUPTED:
            if before.is_outdated():
                raise KeyboardInterrupt
            return problem_result
        # A validator that is still under way must not add to them after the look.
        findings = dict(findings)
        # The validators are built only when a run fails.
        before = self._learn_dependencies()
        self._look()
        written = self._snapshot.written_since(before)
        results = session.results.get_all(session.problem, mode)
        self.new_runs += len(results) - reused
        # A run may have seen a `written` file in any state, so its result must never match again.
        fingerprints = _fingerprints(before, time_s, doubtful=written)
        self._results = ResultStore(fingerprints)
        for result in self._keep_outputs(results, session.pool.workspace):
            self._results.add(result, mode)
        self._findings = {fingerprints.validations[name]: why for name, why in findings.items()}
        self._time_limits = {fingerprints.time_limit: time_s}
        if not problem_result or written or not self._snapshot.means_same_as(before):
            raise Outdated
        return problem_result

    def wait(self) -> None:
        """Return once the problem is no longer as it was judged."""
        judged = self._learn_dependencies()
        self.changed, self.new_runs = [], 0
        while self._snapshot.means_same_as(judged):
            self._monitor.follow(frozenset(self._snapshot.folders))
            self._stirred.wait()
            self._stirred.clear()
            self._look()

    def _keep_outputs(self, results: list[Result], workspace: Path) -> Iterator[Result]:
        """Give the results' outputs paths that outlast the session, and delete older outputs."""
        if self._outputs:
            for path in {*Path(self._outputs.name).glob("*")} - {each.output for each in results}:
                path.unlink(missing_ok=True)
        for result in results:
            if result.output and result.output.is_relative_to(workspace):
                self._outputs = self._outputs or tempfile.TemporaryDirectory(prefix="judge-")
                kept = Path(self._outputs.name, f"{workspace.name}-{result.output.name}")
                with log.ignoring("cannot keep an output for the next round", OSError):
                    kept.hardlink_to(result.output)
                result = result._replace(output=kept)
            yield result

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


def _fingerprints(taken: Snapshot, time_s: float, doubtful: Container[Path] = ()) -> Fingerprints:
    """Fingerprint the snapshot's problem. Anything that uses a `doubtful` file matches nothing."""
    assert isinstance(taken.problem, Problem)
    digests = {path: state.digest for path, state in taken.files.items() if path not in doubtful}
    return fingerprint_problem(taken.problem, time_s, taken.uses, digests)
