"""The patterns of submissions.yaml: `*` within a name, and `{a,b}`."""

import re
from collections.abc import Callable

# Each one multiplies the time that a match can take.
_MAX_CHOICES = 8


def parse_glob(pattern: str) -> Callable[[str], object]:
    """Return a test of whether a path, or a folder above it, matches. Raises ValueError."""
    if "**" in pattern or "[" in pattern:
        raise ValueError("the format has no `**` or `[...]`; use `*` and `{a,b}`")
    if pattern.count("*") + pattern.count("{") > _MAX_CHOICES:
        raise ValueError(f"has over {_MAX_CHOICES} of `*` and `{{`; split it into several")
    pieces = []
    depth = 0
    # No name in a package has a space, so one in `{a, b}` only sets the choices apart.
    for character in re.sub(r"\s*([{,}])\s*", r"\1", pattern).rstrip("/"):
        depth += (character == "{") - (character == "}")
        if depth < 0:
            break
        special = {"*": "[^/]*", "{": "(?:", "}": ")", ",": "|" if depth else ","}
        pieces.append(special.get(character) or re.escape(character))
    if depth:
        raise ValueError("its braces do not pair up; close each `{` with a `}`")
    return re.compile("".join(pieces) + r"(?:/|\Z)").match
