"""The flags of the Kattis format's default output validator."""

from collections.abc import Sequence

from judge.files.units import parse_tolerance
from judge.model.checker import Tokens

_TOLERANCES = {
    "float_tolerance": ("absolute", "relative"),
    "float_absolute_tolerance": ("absolute",),
    "float_relative_tolerance": ("relative",),
}


def with_flags(rules: Tokens, flags: Sequence[str], *, once: bool = False) -> Tokens:
    """Raise ValueError with the mend. A later tolerance replaces an earlier, unless `once`."""
    tolerances: dict[str, float] = {}
    words = iter(flags)
    for flag in words:
        if flag == "case_sensitive":
            rules = rules._replace(ignore_case=False)
        elif flag == "space_change_sensitive":
            rules = rules._replace(exact_spacing=True)
        elif flag in _TOLERANCES:
            if once and tolerances.keys() & _TOLERANCES[flag]:
                raise ValueError(f"`{flag}` sets a tolerance that is already set; remove one")
            tolerances |= dict.fromkeys(_TOLERANCES[flag], parse_tolerance(next(words, flag)))
        else:
            raise ValueError(
                f"the default output validator has no flag `{flag}`; its flags are "
                f"case_sensitive, space_change_sensitive, {', '.join(_TOLERANCES)}"
            )
    return rules._replace(
        absolute=tolerances.get("absolute", rules.absolute),
        relative=tolerances.get("relative", rules.relative),
    )
