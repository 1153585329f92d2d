"""Fill a template, and put the page's own styles and script into it under a strict policy."""

import base64
import hashlib
from datetime import datetime
from pathlib import Path

import jinja2
from markupsafe import Markup

from judge import __version__
from judge.model import quantities
from judge.reports.text import printable

_FOLDER = Path(__file__).parent
_STYLES = ("page.css", "explorer.css", "plots.css")
# The scripts are joined into one module, in this order.
_SCRIPTS = ("elements.js", "choices.js", "theme.js")
_GRID_SCRIPTS = ("data.js", "command.js", "panel.js", "filters.js", "grid.js", "controls.js")


def fill(template: str, *, has_grid: bool, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(duration=quantities.duration, limit=quantities.exact_duration)
    environment.filters.update(percent="{:.1%}".format)
    style, script = _joined(_STYLES), _joined(_SCRIPTS + _GRID_SCRIPTS * has_grid)
    # Were any text to get past the escaping, it could still neither run nor fetch.
    policy = (
        f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    values |= {"has_grid": has_grid, "made": datetime.now().astimezone()}
    return environment.get_template(template).render(
        values, style=style, script=script, policy=Markup(policy), version=__version__
    )


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _joined(names: tuple[str, ...]) -> Markup:
    return Markup("\n".join((_FOLDER / "static" / name).read_text("utf-8") for name in names))


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
