"""All that a verdict rests on, as values that are equal while it stands."""

from collections.abc import Container, Iterable
from pathlib import Path
from typing import NamedTuple

from judge.model.problem import Case, Problem, Solution
from judge.model.program import Program
from judge.workflows.watching.snapshot import Snapshot, case_files, included_files, referees_of


class Grounds(NamedTuple):
    # What every run shares: the limits, the checker and so on.
    setting: object
    solutions: dict[str, object]
    cases: dict[str, object]
    validators: object
    # What a derived time limit rests on.
    timing: object


def grounds_of(snapshot: Snapshot, time_s: float, doubtful: Container[Path] = ()) -> Grounds:
    """Whatever rests on a `doubtful` file is equal to nothing else."""
    problem = snapshot.problem
    assert isinstance(problem, Problem)

    def contents(paths: Iterable[Path]) -> list[object]:
        return [
            (path, object() if path in doubtful or not state else state.digest)
            for path in paths
            for state in [snapshot.files.get(path)]
        ]

    def of_program(program: Program) -> object:
        return program, contents(snapshot.uses[program.name])

    def of_solution(solution: Solution) -> object:
        return of_program(solution.program), solution.refusal

    def of_case(case: Case) -> object:
        return case, contents(case_files(case))

    shared = (
        _without_parts(problem),
        [*map(of_program, referees_of(problem))],
        contents(included_files(problem)),
    )
    timing = problem.timing
    return Grounds(
        setting=(shared, time_s),
        solutions={each.name: of_solution(each) for each in problem.solutions},
        cases={each.name: of_case(each) for each in problem.cases},
        validators=([*map(of_program, problem.validators)], problem.raw_cases),
        timing=timing
        and (shared, timing, [*map(of_solution, timing.solutions)], [*map(of_case, timing.cases)]),
    )


def _without_parts(problem: Problem) -> str:
    """Leave out what is known not to matter, so that a new field counts until it is listed here."""
    rest = problem._replace(
        name="",
        solutions=(),
        cases=(),
        cases_left_out=0,
        validators=(),
        tidy=None,
        generator=None,
        visualizer=None,
        reference=None,
        timing=None,
        # Each case already has the settings that it gets from these.
        groups=(),
        default_group="",
        special_cases=(),
    )
    # As text, since any two named tuples with no fields are equal.
    return repr(rest)
