"""Judge a class in one session, which keeps what --student and the HTML page show of each run."""

import os
from argparse import Namespace
from functools import partial

from judge.cli.html_page import collect_evidence
from judge.cli.shared_options import options_to_repeat, view
from judge.cli.shell import judge_command, option, path_argument
from judge.commands.grade.batch import as_solutions, grade_of, judge_solutions
from judge.commands.grade.problems import GradedProblem
from judge.commands.grade.result import GradeReport
from judge.commands.grade.submission import Submission, row_of
from judge.judging.session import open_session
from judge.model.errors import JudgeError
from judge.model.result import ProblemResult, Result, SolutionResult
from judge.model.verdict import ExitStatus
from judge.output.failure import failure_blocks
from judge.output.progress import RunCounter
from judge.output.status_line import StatusLine


def grade_in_detail(
    options: Namespace,
    submissions: list[Submission],
    problem: GradedProblem,
    grades: GradeReport,
    status: StatusLine,
) -> bool:
    """Add the rows and the details to `grades`, and write the page.

    Return False, and add nothing, if an error stops the judging. It may concern only one student.
    """
    assert grades.problem
    codes = {str(each.id): each.work[1] for each in submissions if each.work}
    counter = RunCounter(len(codes) * problem.case_count)

    def on_result(result: Result) -> None:
        options.page.add(result)
        counter.add(result)
        status.show(str(counter))

    status.show(str(counter))
    with (
        open_session(grades.problem, options.jobs, problem.note) as session,
        as_solutions(codes, session.problem, problem.languages) as solutions,
    ):
        students = {each.name: name for name, each in zip(codes, solutions, strict=True)}
        keep = options.page.keep(session.problem)
        try:
            problem_result = judge_solutions(session, solutions, on_result, keep=keep)
        except (JudgeError, OSError) as error:
            problem.note(f"the report has no single runs, because of an error: {error}")
            return False
        problem_result = _with_student_paths(problem_result)
        by_name = dict(zip(codes, map(grade_of, problem_result.solution_results), strict=True))
        for submission in submissions:
            grades.add(row_of(submission, by_name.get(str(submission.id))))
        shown = (
            view(options)
            .keeping_paths()
            ._replace(
                rerun=lambda run: _rerun_command(
                    options, students[run.solution.name], run.case.name
                )
            )
        )
        # This needs the students' files, to name them in stack traces.
        grades.details = list(failure_blocks(problem_result, shown)) if options.student else []
        if options.html:
            from judge.commands.grade.page import Runs, render

            evidence, problem_result = collect_evidence(session, problem_result)
            if problem_result.status is ExitStatus.INTERRUPTED:
                raise KeyboardInterrupt
            runs = Runs(problem_result, evidence, shown, students)
            options.page.write_results(render(grades, runs if solutions else None))
    return True


def _with_student_paths(problem_result: ProblemResult) -> ProblemResult:
    """Return the results, changed so that stderr names the student and not a temporary folder."""

    def load(stored: Result, result: Result) -> Result:
        loaded = stored.with_details()
        if not (execution := loaded.execution):
            return loaded
        program = result.solution.program
        student = os.fsencode(program.name.partition("/")[0])
        stderr = execution.stderr_tail.replace(bytes(program.folder), student)
        return loaded._replace(execution=execution._replace(stderr_tail=stderr))

    def changed(own: SolutionResult) -> SolutionResult:
        results = (each._replace(load_spilled=partial(load, each)) for each in own.results)
        return own._replace(results=tuple(results))

    solution_results = tuple(map(changed, problem_result.solution_results))
    return problem_result._replace(solution_results=solution_results)


def _rerun_command(options: Namespace, student: str, case_name: str) -> str:
    arguments = ["grade", path_argument(str(options.submissions))]
    arguments += option("--student", student) + option("--case", case_name)
    arguments += option("--main", options.main) if options.main else []
    arguments += ["--no-sandbox"] * options.no_sandbox
    return judge_command(arguments + options_to_repeat(options))
