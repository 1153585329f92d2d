"""Prepare a problem for running: start the runners, normalize the cases and build the programs.

Every command that runs programs opens a session.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from judge.checkers.grader import Grader
from judge.execution.capabilities import measurement_warnings, usable_cores
from judge.execution.pool import Pool
from judge.execution.run_files import with_run_files
from judge.files.normalize import is_normalized, normalize_cases
from judge.formats.config import CONFIG_NAME
from judge.judging.plan import Keep, PlannedRun, PyPyBuild
from judge.judging.result_store import ResultStore, RunMode
from judge.languages.building import build_programs
from judge.languages.user_files import build_error
from judge.model.checker import ProtocolProgram, Tokens
from judge.model.execution import Command
from judge.model.problem import Case, Problem, Solution, TimeLimitRule
from judge.model.program import Build, BuildFailure, Helper, Program

if TYPE_CHECKING:
    from judge.judging.diagnosis.debug_builds import DebugBuilds


class EarlierWork:
    """What is known before a session opens. This base class knows nothing.

    `--watch` and `--changed` have subclasses, so that the session does not repeat their work.
    """

    def is_normalized(self, path: Path) -> bool:
        """Return whether a case's file is already normalized."""
        return is_normalized(path)

    def timings(self, session: "Session") -> ResultStore:
        """Return the known results of the runs that a time limit is derived from.

        The session calls this after its builds, and adds the missing results to the store.
        """
        return ResultStore()


@contextmanager
def open_session(
    problem: Problem,
    jobs: int | None,
    note: Callable[[str], None],
    earlier: EarlierWork | None = None,
) -> Iterator["Session"]:
    """Open a session that runs `jobs` programs at once, or one for each core if `jobs` is None.

    From then on, use `session.problem` instead of `problem`. It has the normalized cases and the
    final time limit.
    """
    earlier = earlier or EarlierWork()
    for warning in measurement_warnings(problem.limits):
        note(warning)
    with Pool(jobs or usable_cores()) as pool:
        if problem.sandbox:
            from judge.execution.sandbox_check import check_sandbox

            check_sandbox(pool)
        if not problem.raw_cases:
            problem = _with_normalized_cases(problem, pool.workspace, note, earlier)
        yield Session(problem, pool, note, earlier)


def _with_normalized_cases(
    problem: Problem, folder: Path, note: Callable[[str], None], earlier: EarlierWork
) -> Problem:
    """Return the problem with its cases normalized in `folder`, and tell the user what changed."""
    has_settings = (problem.root / CONFIG_NAME).exists()
    # Downloaded samples often have CRLF. That is not worth a note on every run of a loose file,
    # whose checker ignores line ends. But the author of a problem may need to know.
    is_harmless = isinstance(problem.checker, Tokens) and not (
        has_settings or problem.format.validates_saved_inputs
    )
    cases, repairs = normalize_cases(
        problem.cases, folder, reports_line_ends=not is_harmless, check=earlier.is_normalized
    )
    if repairs:
        advice = f". `raw_cases: true` in {CONFIG_NAME} reads them byte for byte"
        note(repairs + advice if has_settings else repairs)
    return problem._replace(cases=cases)


class Session:
    """A problem that is ready to run, with its pool of runners, its builds and its results.

    A build uses the whole pool. So only the thread that opened the session may call a method that
    builds.
    """

    def __init__(
        self, problem: Problem, pool: Pool, note: Callable[[str], None], earlier: EarlierWork
    ) -> None:
        self.problem = problem
        self.pool = pool
        self.note = note
        self.results = ResultStore()
        self._builds: dict[str, Build] = {}
        # With --debug: the normal build of each solution that has its debug build in `_builds`.
        self._normal_builds: dict[str, Build] = {}
        self._programs: dict[str, Program] = {}
        self._helpers: dict[str, Helper] = {}
        time_limit_rule = problem.time_limit_rule
        graders = (problem.checker, problem.interactor)
        self.build(
            (*problem.solutions, *(time_limit_rule.solutions if time_limit_rule else ())),
            [each.program for each in graders if isinstance(each, ProtocolProgram)],
        )
        self.grader = self._grader()
        if time_limit_rule:
            self._derive_time_limit(time_limit_rule, earlier)

    def select(self, solutions: Sequence[Solution]) -> None:
        """Build these solutions, and make them the problem's solutions."""
        self.problem = self.problem._replace(solutions=tuple(solutions))
        self.build(solutions)

    def build(self, solutions: Iterable[Solution], helpers: Sequence[Program] = ()) -> None:
        """Build these helper programs, and the solutions that are not built yet.

        The selected solutions are already built.
        """
        versions = (version for each in solutions for version in (each, each.on_pypy) if version)
        new = {each.name: each for each in versions if each.name not in self._builds}
        self._builds |= {
            name: failure
            for name, each in new.items()
            if (failure := self._failure_before_build(each))
        }
        to_build = (each.program for name, each in new.items() if name not in self._builds)
        programs = self._copies_of(to_build, are_solutions=True)
        helpers = self._copies_of(helpers, are_solutions=False)
        variants = []
        if self.problem.debug:
            # A solution that only gives an answer or a time limit keeps its normal build.
            selected = {each.name for each in self.problem.solutions}
            variants = self._debug_builds().variants([p for p in programs if p.name in selected])
        builds = self.build_programs([*variants, *programs], helpers)
        for program, build in zip(programs, builds[len(variants) :], strict=False):
            self._programs[program.name] = program
            self._builds[program.name] = build
        for name, build in zip((each.name for each in variants), builds, strict=False):
            normal = self._normal_builds[name] = self._builds[name]
            self._builds[name] = self._debug_builds().usable(self._programs[name], build, normal)

    def build_programs(
        self, programs: Sequence[Program], helpers: Sequence[Program] = ()
    ) -> list[Build]:
        """Build programs as solutions, and return their builds without storing them.

        Each program comes from `as_built`, perhaps with other compiler flags. `helpers` are built
        at the same time, and are stored.
        """
        builds = build_programs(
            self.pool, self.problem, programs, sandboxed=self.problem.sandbox, helpers=helpers
        )
        for program, build in zip(helpers, builds[len(programs) :], strict=True):
            self._helpers[program.name] = _as_helper(program, self._with_data_files(program, build))
        return [
            self._with_data_files(program, self._with_file_io(build))
            for program, build in zip(programs, builds, strict=False)
        ]

    def build_of(self, solution: Solution) -> Build:
        return self._builds[solution.name]

    def as_built(self, solution: Solution) -> Program:
        """Return the program that is run: a copy, to which the format may have added files."""
        return self._programs.get(solution.name, solution.program)

    def helper(self, program: Program) -> Helper:
        """Return a helper program that is ready to run. Build it if this is its first use."""
        if program.name not in self._helpers:
            self.build((), [program])
        return self._helpers[program.name]

    def plan(
        self, solution: Solution, case: Case, *, forked: bool = False, keep: Keep = "none"
    ) -> PlannedRun:
        """Describe a run of a built solution on a case. This does not run anything."""
        run = self.plan_build(solution, case, self.build_of(solution), forked=forked, keep=keep)
        if on_pypy := solution.on_pypy:
            return run._replace(pypy=PyPyBuild(run.build, self.plan(on_pypy, case).build))
        if (normal := self._normal_builds.get(solution.name)) and isinstance(run.build, Command):
            return run._replace(normal_build=self.plan_build(solution, case, normal).build)
        return run

    def plan_build(
        self,
        solution: Solution,
        case: Case,
        build: Build,
        *,
        forked: bool = False,
        keep: Keep = "none",
    ) -> PlannedRun:
        """Describe a run of one particular build of a solution."""
        if isinstance(build, Command) and (case.arguments or case.files):
            build = with_run_files(build.followed_by(*case.arguments), case.files)
        return PlannedRun(solution, case, self.problem.limits, build, self.grader, forked, keep)

    def plan_answer(self, solution: Solution, case: Case, *, forked: bool = False) -> PlannedRun:
        """Plan a run whose output is kept and not checked. The problem must not be interactive."""
        return self.plan(solution, case, forked=forked, keep="all")._replace(grader=None)

    def _plan_normal_build(self, solution: Solution, case: Case) -> PlannedRun:
        """Plan a run as it would be without --debug."""
        normal = self._normal_builds.get(solution.name)
        return self.plan_build(solution, case, normal) if normal else self.plan(solution, case)

    def _debug_builds(self) -> "DebugBuilds":
        from judge.judging.diagnosis.debug_builds import DebugBuilds

        return DebugBuilds(self.problem.root, self.pool.workspace, self.note, self.build_programs)

    def _failure_before_build(self, solution: Solution) -> BuildFailure | None:
        """Return why the solution must not be built, or None if it may be built."""
        if self.problem.graders and not solution.load_failure:
            from judge.languages.graders import grader_failure

            if failure := grader_failure(solution.program, self.problem.graders):
                return failure
        if solution.load_failure or not self.problem.sandbox:
            return solution.load_failure
        from judge.languages.building.sandbox_access import unsafe_link_failure

        return unsafe_link_failure(solution.program, self.problem)

    def _copies_of(self, programs: Iterable[Program], *, are_solutions: bool) -> list[Program]:
        """Prepare programs for building, and copy those that run directly from their sources.

        Compiled programs are not copied here, because the build makes its own copy.
        """
        workspace, tree, copies = self.pool.workspace, None, []
        for program in programs:
            copy = self.problem.format.prepare_program(
                program, workspace, is_solution=are_solutions
            )
            if are_solutions and self.problem.graders:
                from judge.languages.graders import with_grader

                copy = with_grader(copy, self.problem, workspace)
            if not (copy.language.build or copy.path.is_relative_to(workspace)):
                from judge.languages.source_copy import SourceTree

                tree = tree or SourceTree(workspace)
                # The sandbox hides the user's folder, so data files must be copied and not linked.
                copy = tree.add_program(copy, with_data=are_solutions and self.problem.sandbox)
                if not are_solutions:
                    # Make the source read-only. A checker that emptied its own source would accept
                    # every later output.
                    copy.sources[0].chmod(copy.sources[0].stat().st_mode & 0o500)
            copies.append(copy if copy is program else copy._replace(original=program.path))
        return copies

    def _with_data_files(self, program: Program, build: Build) -> Build:
        """Return the build with the data files that the program needs in its working folder."""
        if not isinstance(build, Command):
            return build
        return with_run_files(build, self.problem.format.data_folder(program, build))

    def _with_file_io(self, build: Build) -> Build:
        """Return a solution's build with the names of the problem's input and output files."""
        return build._replace(file_io=self.problem.file_io) if isinstance(build, Command) else build

    def _grader(self) -> Grader:
        checker, interactor = self.problem.checker, self.problem.interactor
        return Grader(
            checker,
            self.helper(checker.program) if isinstance(checker, ProtocolProgram) else None,
            (self.helper(interactor.program), interactor) if interactor else None,
        )

    def _derive_time_limit(self, time_limit_rule: TimeLimitRule, earlier: EarlierWork) -> None:
        """Set the time limit by timing the solutions.

        The results of runs that were well within the new limit are stored, so they are not run
        again.
        """
        from judge.judging.time_limit import derive_time_limit

        limit_s, results = derive_time_limit(
            self.problem,
            time_limit_rule,
            self.pool,
            self._plan_normal_build,
            self.note,
            earlier.timings(self),
            earlier.is_normalized,
        )
        self.problem = self.problem._replace(limits=self.problem.limits._replace(time_s=limit_s))
        for result in results:
            if result.solution.name not in self._normal_builds:
                self.results.add(result, RunMode())


def _as_helper(program: Program, build: Build) -> Helper:
    """Return a built helper program, or raise HelperError if its build failed.

    The failure is an error and not a verdict, because nothing can be judged without the helper.
    """
    if not isinstance(build, BuildFailure):
        return Helper(program.name, build)
    raise build_error(program, build, "does not build")
