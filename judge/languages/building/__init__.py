"""Turn programs into commands, compiling those that need it. See docs/reference/languages.md."""

from collections.abc import Sequence
from pathlib import Path

from judge.execution.helper_programs import HELPER_LIMITS, HelperError
from judge.execution.pool import Pool
from judge.execution.runner import Runner
from judge.languages.building.commands import Job, run_command
from judge.model.problem import Problem
from judge.model.program import Build, BuildFailure, Helper, Program

_HELPER_LINES = 30


def build_programs(
    pool: Pool,
    problem: Problem,
    programs: Sequence[Program],
    *,
    confined: bool,
    helpers: Sequence[Program] = (),
) -> list[Build]:
    """Return a build for each program, then for each helper. It lasts as long as the pool.

    `confined` puts the programs' builds and runs in the sandbox, and never the helpers'.
    """
    jobs = [Job(each, problem, problem.limits.memory_bytes, confined) for each in programs]
    jobs += [Job(each, problem, HELPER_LIMITS.memory_bytes, False) for each in helpers]
    if not any(job.confined or job.program.language.build for job in jobs):
        return [run_command(job) for job in jobs]
    # A problem that is all in Python does not pay for these imports.
    from judge.languages.building.builder import Builder

    builder = Builder()

    def build(runner: Runner, index: int) -> tuple[int, Build]:
        return index, builder.build(runner, jobs[index])

    # Helpers first: one with testlib is the longest build.
    builds = dict(pool.map(build, [*range(len(programs), len(jobs)), *range(len(programs))]))
    return [builds[index] for index in range(len(jobs))]


def watched_files(problem: Problem, program: Program) -> list[Path]:
    """Return the program's own files, and all that its latest build in this process used."""
    from judge.languages.building.watched_files import files_to_watch

    return files_to_watch(Job(program, problem, problem.limits.memory_bytes, False))


def as_helper(program: Program, build: Build) -> Helper:
    """Nothing can be judged without a helper, so its failure to build is an error."""
    if not isinstance(build, BuildFailure):
        return Helper(program.name, build)
    error = HelperError(program.name, f"does not build: {build.message}")
    for line in build.compiler_output.decode(errors="surrogateescape").splitlines()[:_HELPER_LINES]:
        error.add_note(line)
    raise error
