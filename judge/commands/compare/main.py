"""The options and the entry point of `judge compare`."""

from argparse import Namespace
from collections.abc import Callable

from judge.cli.html_page import HtmlPage, PageCommandParser, add_html_option, collect_evidence
from judge.cli.parser import argument_type
from judge.cli.shared_options import add_running_options, load_selected, view
from judge.cli.signals import InterruptDelay
from judge.commands.compare.compare import compare_variants, without_must_fail
from judge.commands.compare.report.progress import timing_line
from judge.commands.compare.result import CompareProgress, Comparison
from judge.execution.capabilities import usable_cores
from judge.files.units import parse_duration
from judge.judging.session import open_session
from judge.model.result import Result
from judge.model.verdict import ExitStatus
from judge.output import console
from judge.output.progress import RunCounter
from judge.output.status_line import StatusLine
from judge.output.view import View

_BUDGET_S = 10.0
_DESCRIPTION = """\
Measure which solution is fastest, by how much, and on which cases. Solutions
that pass every case are timed in turns, one run at a time, until the result is
clear or the budget is used up. A winner must be faster by more than the noise."""
_EXAMPLES = """\
examples:
  judge compare                      every solution that must pass
  judge compare old new              only these two
  judge compare --case 'large-*'     only on these cases
  judge compare --budget 1min        run longer, to find a small difference
  judge compare --html times.html    also write a page with plots

exit status:
  0    every solution did what was expected, whether or not one is fastest
  1    a solution did not do what was expected
  2    an error in the command line or the problem, or a run could not be judged
  130  interrupted"""


def build_parser() -> PageCommandParser:
    parser = PageCommandParser("compare", "[SOLUTION...] [OPTION...]", _DESCRIPTION, _EXAMPLES)
    add_running_options(parser, jobs=False)
    add = parser.add_argument
    budget_help = f"spend about this long on timing (default: {_BUDGET_S:g}s)"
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
    return parser


def parse(arguments: list[str]) -> Namespace:
    return build_parser().parse_with_page(arguments)


def run(options: Namespace) -> ExitStatus:
    render = _import_report(options.format)
    page: HtmlPage = options.page
    page.begin()
    problem = load_selected(options)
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
            # Only the report is left to print, and an interrupt must not cut it short.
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
