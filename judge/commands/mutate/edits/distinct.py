"""List the edits of one file, without those that give the same program as another edit."""

import hashlib
import warnings
from collections.abc import Iterator
from types import CodeType

from judge.commands.mutate.edits.operators import edits_at
from judge.commands.mutate.edits.similar_names import similar_name_edits
from judge.commands.mutate.edits.source import Source
from judge.commands.mutate.result import Edit


def distinct_edits(source: Source) -> Iterator[Edit]:
    """Yield the edits to make mutants from, in source order.

    An edit is skipped if the result does not compile, or if it compiles to the same bytecode as the
    original or an earlier edit.
    """
    edits = (edit for node in source.nodes_to_mutate() for edit in edits_at(source, node))
    seen = {None, _fingerprint(source.text)}
    for edit in sorted({*edits, *similar_name_edits(source)}):
        fingerprint = _fingerprint(source.edited(edit))
        if fingerprint not in seen:
            seen.add(fingerprint)
            yield edit


def _fingerprint(text: str) -> bytes | None:
    """Return a hash of the compiled `text`, or None if it does not compile."""
    try:
        with warnings.catch_warnings(action="ignore"):
            code = compile(text, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return None
    return hashlib.blake2b(ascii(_without_positions(code)).encode()).digest()


def _without_positions(constant: object) -> object:
    """Convert compiled code to plain values that can be compared.

    Line and column numbers are left out. An edit can move the code after it, and two programs that
    differ only in that way must compare equal.
    """
    match constant:
        case CodeType():
            names = (constant.co_names, constant.co_varnames, constant.co_freevars)
            return (
                constant.co_code,
                constant.co_exceptiontable,
                names,
                _without_positions(constant.co_consts),
            )
        case tuple():
            return [*map(_without_positions, constant)]
        case frozenset():
            return "set", sorted(map(ascii, constant))
        case int() if not isinstance(constant, bool):
            # Python refuses to write a huge number in decimal.
            return "int", hex(constant)
    return constant
