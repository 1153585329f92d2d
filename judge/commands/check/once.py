"""Load one problem and check it."""

from argparse import Namespace

from judge.cli.shared_options import load_selected
from judge.commands.check.files import check_recipes
from judge.commands.check.problem import check_problem
from judge.commands.check.result import CheckReport
from judge.judging.session import open_session
from judge.model.problem import DefectNote
from judge.output import console
from judge.output.status_line import StatusLine


def check_once(options: Namespace) -> CheckReport:
    """Check the problem that the options select, and return the findings without printing them."""

    def note(message: str) -> None:
        # Skip the notes that the report repeats as findings.
        if not isinstance(message, DefectNote):
            console.note(message)

    problem = load_selected(
        options, note, unfinished=True, solutions_optional=True, keep_load_failures=True
    )
    recipes = check_recipes(problem)
    with StatusLine() as status, open_session(problem, options.jobs, status.note) as session:
        check_report = check_problem(
            session, lambda activity, done, total: status.show(f"{activity} {done:,} of {total:,}")
        )
    sections = (*recipes, *check_report.sections)
    return check_report._replace(sections=sections, strict=options.strict)
