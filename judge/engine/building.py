"""Turn programs into commands."""

from collections.abc import Sequence

from judge.execution.pool import Pool
from judge.model.execution import Confinement
from judge.model.problem import Problem
from judge.model.program import Build, Program
from judge.problem.languages import command_for


def build_programs(
    pool: Pool, problem: Problem, programs: Sequence[Program], *, confined: bool
) -> list[Build]:
    """Return a build for each program, in order. `confined` puts builds and runs in the sandbox."""
    return [
        command_for(program.path, program.language, problem.root)._replace(
            confinement=Confinement((program.path,)) if confined else None
        )
        for program in programs
    ]
