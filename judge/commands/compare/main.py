"""judge compare"""

from argparse import Namespace
from collections.abc import Callable

from judge.cli.html_page import HtmlPage, PageCommandParser, add_html_option, collect_evidence
from judge.cli.parser import argument_type
from judge.cli.shared_options import add_running_options, selection, view
from judge.cli.signals import InterruptDelay
from judge.commands.compare.compare import compare_variants, without_must_fail
from judge.commands.compare.report.progress import timing_line
from judge.commands.compare.result import CompareProgress, Comparison
from judge.execution.capabilities import usable_cores
from judge.files.units import parse_duration
from judge.formats.load import load_problem
from judge.judging.session import open_session
from judge.model.result import Result
from judge.model.verdict import ExitStatus
from judge.output import console
from judge.output.progress import RunCounter
from judge.output.status_line import StatusLine
from judge.output.view import View

_BUDGET_S = 10.0
_DESCRIPTION = """\
Measure which solution is fastest, by how much, on which cases, and whether that
is more than noise. Those that pass every case are timed in turns, one run at a
time, until the answer is clear or the budget is spent."""
_EXAMPLES = """\
examples:
  judge compare                      every solution that must pass
  judge compare old new              two of them
  judge compare --case 'large-*'     on some cases
  judge compare --budget 1min        look for a small difference
  judge compare --html times.html    with plots

exit status:
  0    every solution did what was expected of it, with or without a fastest
  1    one did not
  2    the call, judge.yaml or a case is at fault, or a run could not be judged
  130  interrupted"""


def parse(arguments: list[str]) -> Namespace:
    parser = PageCommandParser("compare", "[SOLUTION...] [OPTION...]", _DESCRIPTION, _EXAMPLES)
    add_running_options(parser, jobs=False)
    add = parser.add_argument
    budget_help = f"about how long timing may take (default: {_BUDGET_S:g}s)"
    add(
        "--budget",
        type=argument_type(parse_duration),
        default=_BUDGET_S,
        metavar="T",
        help=budget_help,
    )
    parser.add_format_option(
        "markdown", empty_json={"fastest": None, "solutions": [], "cases": [], "failures": []}
    )
    add_html_option(parser)
    add("-v", "--verbose", action="store_true", help="show every case and every failure")
    return parser.parse_with_page(arguments)


def run(options: Namespace) -> ExitStatus:
    render = _import_report(options.format)
    page: HtmlPage = options.page
    page.begin()
    problem = load_problem(selection(options), console.note)
    if not options.solutions:
        problem = without_must_fail(problem)
    counter = RunCounter(problem.run_count)

    def on_result(result: Result) -> None:
        page.add(result)
        counter.add(result)
        status.show(f"checking {counter}")

    def on_progress(progress: CompareProgress) -> None:
        status.show(timing_line(progress, options.budget))

    with StatusLine() as status:
        status.show(f"checking {counter}")
        with open_session(problem, min(usable_cores(), problem.run_count), status.note) as session:
            keep = page.keep(problem)
            comparison = compare_variants(
                session, options.budget, on_result, on_progress, keep=keep
            )
            if options.html:
                from judge.commands.compare.report.page import render as render_page

                evidence, problem_result = collect_evidence(session, comparison.problem_result)
                comparison = comparison._replace(problem_result=problem_result)
                page.write_results(render_page(comparison, evidence, view(options)))
            # Only the report is left, and it must not be cut short.
            InterruptDelay().begin()
    console.write(render(comparison, view(options)))
    return comparison.problem_result.status


def _import_report(name: str) -> Callable[[Comparison, View], str]:
    """Return the function that renders the format `name`, without importing the other formats."""
    if name == "json":
        from judge.commands.compare.report.json import render
    elif name == "markdown":
        from judge.commands.compare.report.markdown import render
    else:
        from judge.commands.compare.report.table import render
    return render
