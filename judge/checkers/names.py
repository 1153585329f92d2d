"""Read the name of a built-in checker, as it is written after `--checker` or in judge.yaml."""

from judge.files.units import parse_tolerance
from judge.model.checker import Exact, Tokens

CHECKER_NAMES = "exact, tokens, tokens-nocase, float=1e-6 or float-nocase=1e-6"
_WITHOUT_VALUE: dict[str, Exact | Tokens] = {
    "exact": Exact(),
    "tokens": Tokens(),
    "tokens-nocase": Tokens(ignore_case=True),
}


def parse_checker(text: str, advice: str = f"write {CHECKER_NAMES}") -> Exact | Tokens:
    """Return the checker with this name, such as `tokens` or `float=1e-6`.

    Raise ValueError for any other text. `advice` ends the message for an unknown name.
    """
    name, equals, value = (part.strip() for part in text.lower().partition("="))
    if name in _WITHOUT_VALUE and not equals:
        return _WITHOUT_VALUE[name]
    if name not in ("float", "float-nocase") or not value:
        raise ValueError(f"cannot read `{text}`; {advice}")
    tolerance = parse_tolerance(value)
    if tolerance >= 1:
        raise ValueError(
            f"`{text}` would accept the output 0 for any number; write the allowed error, "
            f"such as {name}=1e-6 for 6 decimal places"
        )
    return Tokens(absolute=tolerance, relative=tolerance, ignore_case=name == "float-nocase")
