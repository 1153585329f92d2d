"""Parse the patterns of submissions.yaml, which may use `*` within a name, and `{a,b}`."""

import re
from collections.abc import Callable

# Each `*` or `{` multiplies the time that a match can take.
_MAX_WILDCARDS = 8


def parse_glob(pattern: str) -> Callable[[str], object]:
    """Return a function that tests whether a path, or one of its parent folders, matches.

    Raise ValueError if the pattern is not valid.
    """
    if "**" in pattern or "[" in pattern:
        raise ValueError("the format has no `**` or `[...]`; use `*` and `{a,b}`")
    if pattern.count("*") + pattern.count("{") > _MAX_WILDCARDS:
        raise ValueError(f"uses `*` and `{{` over {_MAX_WILDCARDS} times; split the pattern")
    pieces = []
    depth = 0
    # A name in a package cannot contain a space, so the space in `{a, b}` is ignored.
    for character in re.sub(r"\s*([{,}])\s*", r"\1", pattern).rstrip("/"):
        depth += (character == "{") - (character == "}")
        if depth < 0:
            break
        special = {"*": "[^/]*", "{": "(?:", "}": ")", ",": "|" if depth else ","}
        pieces.append(special.get(character) or re.escape(character))
    if depth:
        raise ValueError("its braces do not match; close each `{` with a `}`")
    return re.compile("".join(pieces) + r"(?:/|\Z)").match
