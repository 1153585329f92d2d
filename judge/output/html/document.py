"""Render an HTML page from a template, as one file that includes its styles and scripts.

Its Content Security Policy tells the browser to run no other script and to load no other file.
"""

import base64
import hashlib
from datetime import datetime
from pathlib import Path

import jinja2
from markupsafe import Markup

from judge import __version__
from judge.model import quantities
from judge.model.evidence import Evidence
from judge.model.result import ProblemResult
from judge.output.html.explorer import explorer
from judge.output.summary import heading
from judge.output.text import printable
from judge.output.view import View, short_names

_FOLDER = Path(__file__).parent
_STYLES = ("page.css", "explorer.css", "plots.css")
# The scripts are joined into one module, in this order.
_SCRIPTS = ("elements.js", "choices.js", "theme.js")
_GRID_SCRIPTS = ("data.js", "command.js", "panel.js", "filters.js", "grid.js", "controls.js")


def results_values(
    problem_result: ProblemResult,
    evidence: Evidence,
    view: View,
    labels: dict[str, str] | None = None,
) -> dict[str, object]:
    """Return the values that every page of results needs: its heading and its verdict grid.

    `labels` has the text to show for each solution. By default, that is its short name.
    """
    name = problem_result.problem.name
    return {
        "name": name,
        "scope": heading(problem_result.problem).removeprefix(f"{name}: "),
        "status": problem_result.status.name.lower(),
        "time_limit_s": problem_result.problem.limits.time_s,
        "explorer": explorer(problem_result, evidence, view, labels or short_names(problem_result)),
    }


def render_page(folder: Path, page: str, /, **values: object) -> str:
    """Return the page that the template `folder/templates/PAGE.html` makes from `values`.

    The template can use the shared templates. If `folder/static/` has PAGE.css or PAGE.js, they
    are added after the shared styles and scripts.
    """
    has_grid = "explorer" in values
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder / "templates", _FOLDER / "templates"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_printable_value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(duration=quantities.duration, limit=quantities.exact_duration)
    environment.filters.update(percent="{:.1%}".format)
    style = _join_files(_STYLES, folder / "static" / f"{page}.css")
    script = _join_files(_SCRIPTS + _GRID_SCRIPTS * has_grid, folder / "static" / f"{page}.js")
    # This Content Security Policy is a second defence. If a bug left a user's text unescaped, that
    # text still could not run a script or load anything.
    policy = (
        f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    values |= {"has_grid": has_grid, "made": datetime.now().astimezone()}
    return environment.get_template(f"{page}.html").render(
        values, style=style, script=script, policy=Markup(policy), version=__version__
    )


def _printable_value(value: object) -> object:
    """Escape the control characters in a value that a template shows, unless it is markup."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _join_files(shared_names: tuple[str, ...], own_file: Path) -> Markup:
    """Concatenate the shared static files, and the page's own file if it exists."""
    files = [_FOLDER / "static" / name for name in shared_names] + [own_file] * own_file.exists()
    return Markup("\n".join(file.read_text("utf-8") for file in files))


def _hash(text: str) -> str:
    """Return the hash of a style or script, in the form that a Content Security Policy uses.

    The browser uses a style or script in the page only if the policy lists its hash.
    """
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
