"""A problem made ready to run: a pool, clean cases and built programs. Every command opens one."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from judge.engine.building import build_programs
from judge.engine.plan import Keep, PlannedRun, Referee
from judge.execution.facilities import shortfalls, usable_cores
from judge.execution.pool import Pool
from judge.model.checker import ProtocolProgram
from judge.model.errors import JudgeError
from judge.model.problem import Case, Problem, Solution
from judge.model.program import Build, BuildFailure, Helper, Program
from judge.problem.saved_text import clean_cases


@contextmanager
def open_session(
    problem: Problem, jobs: int | None, note: Callable[[str], None]
) -> Iterator["Session"]:
    """Use `jobs` runs at once, or one for each core. Read the problem from the session after."""
    for shortfall in shortfalls(problem.limits):
        note(shortfall)
    with Pool(jobs or usable_cores()) as pool:
        if not problem.raw_cases:
            cases, repairs = clean_cases(problem.cases, pool.workspace)
            problem = problem._replace(cases=cases)
            if repairs:
                note(repairs)
        yield Session(problem, pool, note)


class Session:
    """Building uses the whole pool, so only the thread that opened the session may cause one."""

    def __init__(self, problem: Problem, pool: Pool, note: Callable[[str], None]) -> None:
        self.problem = problem
        self.pool = pool
        self.note = note
        self._builds: dict[str, Build] = {}
        self._helpers: dict[str, Helper] = {}
        self.build(problem.solutions)
        self.referee = self._referee()

    def build(self, solutions: Iterable[Solution]) -> None:
        """Build those that are not yet built; the problem's selected solutions are."""
        new = {each.name: each.program for each in solutions if each.name not in self._builds}
        builds = build_programs(
            self.pool, self.problem, list(new.values()), confined=self.problem.sandbox
        )
        self._builds.update(zip(new, builds, strict=True))

    def build_of(self, solution: Solution) -> Build:
        return self._builds[solution.name]

    def helper(self, program: Program) -> Helper:
        """Build one of the problem's own programs, on first use."""
        if program.name not in self._helpers:
            (build,) = build_programs(self.pool, self.problem, [program], confined=False)
            if isinstance(build, BuildFailure):
                raise JudgeError(f"{program.name} does not build: {build.message}")
            self._helpers[program.name] = Helper(program.name, build)
        return self._helpers[program.name]

    def plan(
        self, solution: Solution, case: Case, *, warm: bool = False, keep: Keep = "none"
    ) -> PlannedRun:
        build = self.build_of(solution)
        return PlannedRun(solution, case, self.problem.limits, build, self.referee, warm, keep)

    def plan_answer(self, solution: Solution, case: Case, *, warm: bool = False) -> PlannedRun:
        """Plan a run whose output is kept and not checked. Not for an interactive problem."""
        return self.plan(solution, case, warm=warm, keep="all")._replace(referee=None)

    def _referee(self) -> Referee:
        checker, interactor = self.problem.checker, self.problem.interactor
        return Referee(
            checker,
            self.helper(checker.program) if isinstance(checker, ProtocolProgram) else None,
            (self.helper(interactor.program), interactor.protocol) if interactor else None,
        )
