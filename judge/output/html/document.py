"""Fill a template, and put the page's own styles and script into it under a strict policy."""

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
from judge.output.view import View

_FOLDER = Path(__file__).parent
_STYLES = ("page.css", "explorer.css", "plots.css")
# The scripts are joined into one module, in this order.
_SCRIPTS = ("elements.js", "choices.js", "theme.js")
_GRID_SCRIPTS = ("data.js", "command.js", "panel.js", "filters.js", "grid.js", "controls.js")


def results_values(
    problem_result: ProblemResult, evidence: Evidence, view: View
) -> dict[str, object]:
    """Return the values that every page of results needs: its heading and its verdict grid."""
    name = problem_result.problem.name
    return {
        "name": name,
        "scope": heading(problem_result).removeprefix(f"{name}: "),
        "status": problem_result.status.name.lower(),
        "time_limit_s": problem_result.problem.limits.time_s,
        "explorer": explorer(problem_result, evidence, view),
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
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(duration=quantities.duration, limit=quantities.exact_duration)
    environment.filters.update(percent="{:.1%}".format)
    style = _joined(_STYLES, folder / "static" / f"{page}.css")
    script = _joined(_SCRIPTS + _GRID_SCRIPTS * has_grid, folder / "static" / f"{page}.js")
    # Were any text to get past the escaping, it could still neither run nor fetch.
    policy = (
        f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    values |= {"has_grid": has_grid, "made": datetime.now().astimezone()}
    return environment.get_template(f"{page}.html").render(
        values, style=style, script=script, policy=Markup(policy), version=__version__
    )


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _joined(shared_names: tuple[str, ...], own_file: Path) -> Markup:
    files = [_FOLDER / "static" / name for name in shared_names] + [own_file] * own_file.exists()
    return Markup("\n".join(file.read_text("utf-8") for file in files))


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
