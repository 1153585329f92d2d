"""Measure the start-up cost of each language, by timing an empty program."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import mkdtemp

from judge.commands.compare.result import Sample
from judge.execution.helper_programs import NO_INPUT
from judge.judging.attempt import attempt
from judge.judging.plan import PlannedRun
from judge.judging.session import Session
from judge.model.problem import Solution
from judge.model.program import Program
from judge.model.verdict import Verdict


class StartUpTimer:
    """Times an empty program in each of the variants' languages."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._runs: dict[str, PlannedRun] = {}
        self._cpu_s: dict[str, list[float]] = {}

    def prepare(self, solutions: Iterable[Solution]) -> None:
        """Build the empty programs, and run each once as a warm-up."""
        by_language = {each.program.language.name: each for each in solutions}
        empties = [empty for each in by_language.values() if (empty := self._write_empty(each))]
        self._session.build(empties)
        case = self._session.problem.make_case("start-up", NO_INPUT, NO_INPUT)
        for empty in empties:
            language = empty.program.language.name
            self._runs[language] = self._session.plan(empty, case)._replace(grader=None)
            self._cpu_s[language] = []
        self.measure()
        for cpu_s in self._cpu_s.values():
            cpu_s.clear()

    def measure(self, times: int = 1) -> None:
        """Time each empty program `times` times. If one fails, stop measuring its language."""
        for language, run in list(self._runs.items()):
            for each in self._session.pool.map(attempt, [run] * times, alone=True):
                result = each.result
                # No output is checked here, so WA only means that it wrote no output file.
                if result.verdict not in (Verdict.AC, Verdict.WA) or result.execution is None:
                    reason = f"an empty program gets {result.verdict}: {result.message}"
                    self._session.note(f"cannot time the start-up of {language}: {reason}")
                    del self._runs[language], self._cpu_s[language]
                    break
                self._cpu_s[language].append(result.execution.cpu_s)

    @property
    def start_ups(self) -> dict[str, Sample]:
        """The times of each empty program, by the name of its language."""
        return {name: Sample(tuple(cpu_s)) for name, cpu_s in self._cpu_s.items() if cpu_s}

    def _write_empty(self, solution: Solution) -> Solution | None:
        language = solution.program.language
        if language.empty_program is None:
            return None
        path = Path(mkdtemp(dir=self._session.pool.workspace), f"empty{language.extensions[0]}")
        path.write_text(f"{language.empty_program}\n")
        return Solution(Program(str(path), path, language, (path,)), pypy=solution.pypy)
