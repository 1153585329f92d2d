"""Load a problem, judge it once and print the report, even after an interrupt."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

from judge.cli.html_page import HtmlPage, collect_evidence
from judge.cli.shared_options import view
from judge.cli.signals import InterruptDelay
from judge.execution.capabilities import usable_cores
from judge.judging.expectations import evaluate_results
from judge.judging.judge_problem import judge_problem
from judge.judging.session import EarlierWork, Session, open_session
from judge.model.problem import Problem
from judge.model.result import ProblemResult, Result
from judge.model.verdict import ExitStatus, Verdict
from judge.output import console
from judge.output.progress import RunCounter
from judge.output.status_line import StatusLine
from judge.output.summary import FAST_REMARK
from judge.output.view import View

# These formats are read by programs, not people. So the note about --fast goes to stderr.
_FORMATS_FOR_PROGRAMS = ("json", "junit")
_FAST_HAD_NO_EFFECT = (
    "--fast: these times include start-up; it is left out only for Python runs that pass, "
    "and never with another interpreter, in the sandbox or in an interactive problem"
)


def judge_and_report(
    options: Namespace,
    load: Callable[[], Problem],
    interrupt_delay: InterruptDelay,
    judge: Callable[..., ProblemResult] = judge_problem,
    earlier: EarlierWork | None = None,
) -> ExitStatus:
    """Judge the problem that `load` returns, print the report, and return the exit status.

    When the judging ends, `interrupt_delay` is started. It delays Ctrl-C, so that the whole report
    is printed.
    """
    problem_result = judge_once(options, load, interrupt_delay, judge, earlier)
    console.write_all(import_report(options.format)(problem_result, view(options)))
    return problem_result.status


def judge_once(
    options: Namespace,
    load: Callable[[], Problem],
    interrupt_delay: InterruptDelay,
    judge: Callable[..., ProblemResult] = judge_problem,
    earlier: EarlierWork | None = None,
) -> ProblemResult:
    """Judge the problem as `judge_and_report` does, but return the result and print only notes."""
    try:
        problem_result = _judge(options, load, interrupt_delay, judge, earlier)
    finally:
        interrupt_delay.begin()
    if problem_result.fast and options.format in _FORMATS_FOR_PROGRAMS:
        console.note(FAST_REMARK)
    elif options.fast and not problem_result.fast and problem_result.results:
        console.note(_FAST_HAD_NO_EFFECT)
    return problem_result


def _judge(
    options: Namespace,
    load: Callable[[], Problem],
    interrupt_delay: InterruptDelay,
    judge: Callable[..., ProblemResult],
    earlier: EarlierWork | None,
) -> ProblemResult:
    page: HtmlPage = options.page
    page.begin()
    problem = load()
    counter = RunCounter(problem.run_count)
    jobs = min(options.jobs or usable_cores(), problem.run_count)
    # -v shows the transcripts of accepted runs.
    keep = "all" if options.verbose and problem.interactor else page.keep(problem)
    run_options = {
        "fast": options.fast,
        "first_failure": options.first_failure,
        "quick": options.quick,
    }

    def on_result(result: Result) -> None:
        page.add(result)
        counter.add(result)
        status.show(str(counter))

    problem_result = None
    try:
        with StatusLine() as status, ExitStack() as cleanup:
            status.show(str(counter))
            if options.changed:
                from judge.commands.run.changed import ChangedRuns

                earlier = changed = cleanup.enter_context(ChangedRuns(problem, status.note))
                judge = partial(changed.judge, judge)
            with open_session(problem, jobs, status.note, earlier) as session:
                diagnose = partial(_diagnose_crashes, session, bool(options.solutions), status)
                problem_result = judge(
                    session, on_result, keep=keep, diagnose=diagnose, **run_options
                )
                if options.html:
                    from judge.commands.run.page import render

                    evidence, problem_result = collect_evidence(session, problem_result)
                    page.write_results(render(problem_result, evidence, view(options)))
                interrupt_delay.begin()
    except KeyboardInterrupt as interrupt:
        page.write_failure(interrupt)
        problem_result = problem_result or evaluate_results(problem, (), interrupted=True)
        problem_result = problem_result._replace(
            status=ExitStatus.INTERRUPTED,
            first_failure=options.first_failure,
            quick=options.quick,
            changed_only=options.changed,
        )
    return problem_result


def _diagnose_crashes(
    session: Session, are_named: bool, status: StatusLine, results: list[Result]
) -> list[Result]:
    """Find the lines of the crashes that the report explains. Return the results that changed.

    `are_named` says whether the user named the solutions. If not, the report gives each must-fail
    solution only one line.
    """
    shown = [each for each in results if are_named or not each.solution.expectation.must_fail]
    crashes = [
        each
        for each in shown
        if each.verdict in (Verdict.RTE, Verdict.MLE) and each.solution.program.language.build
    ]
    if not crashes:
        return []
    from judge.judging.crash_reruns import are_few_solutions, diagnose

    if not are_few_solutions(each.solution for each in shown):
        return []
    diagnosed = diagnose(session, crashes, status.show_now)
    return [new for new, old in zip(diagnosed, crashes, strict=True) if new is not old]


def import_report(name: str) -> Callable[[ProblemResult, View], Iterator[str]]:
    """Return the function that renders the format `name`, without importing the other formats."""
    if name == "json":
        from judge.output.json import render
    elif name == "junit":
        from judge.commands.run.junit import render
    elif name == "markdown":
        from judge.output.markdown import render
    else:
        from judge.output.table import render
    return render
