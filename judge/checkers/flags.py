"""Apply the flags of the Kattis format's default output validator to the token checker."""

from collections.abc import Sequence

from judge.files.units import parse_tolerance
from judge.model.checker import Tokens

_TOLERANCES = {
    "float_tolerance": ("absolute", "relative"),
    "float_absolute_tolerance": ("absolute",),
    "float_relative_tolerance": ("relative",),
}


def with_flags(checker: Tokens, flags: Sequence[str], *, once: bool = False) -> Tokens:
    """Return the checker with Kattis flags applied, such as `float_tolerance 1e-6`.

    A bad flag raises ValueError, whose message says how to fix it. If a tolerance is set twice, the
    later value is used. With `once`, setting it twice is an error.
    """
    tolerances: dict[str, float] = {}
    remaining = iter(flags)
    for flag in remaining:
        if flag == "case_sensitive":
            checker = checker._replace(ignore_case=False)
        elif flag == "space_change_sensitive":
            checker = checker._replace(exact_spacing=True)
        elif flag in _TOLERANCES:
            if once and tolerances.keys() & _TOLERANCES[flag]:
                raise ValueError(f"`{flag}` sets a tolerance that is already set; remove one")
            tolerances |= dict.fromkeys(_TOLERANCES[flag], parse_tolerance(next(remaining, flag)))
        else:
            raise ValueError(
                f"the default output validator has no flag `{flag}`; its flags are "
                f"case_sensitive, space_change_sensitive, {', '.join(_TOLERANCES)}"
            )
    return checker._replace(
        absolute=tolerances.get("absolute", checker.absolute),
        relative=tolerances.get("relative", checker.relative),
    )
