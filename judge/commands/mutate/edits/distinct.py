"""All the edits of one file that give a program of their own."""

import hashlib
import warnings
from collections.abc import Iterator
from types import CodeType

from judge.commands.mutate.edits.operators import slips_at
from judge.commands.mutate.edits.similar_names import mix_ups
from judge.commands.mutate.edits.source import Edit, Source
from judge.commands.mutate.result import Mutant
from judge.model.problem import Solution


def distinct_edits(source: Source) -> Iterator[Edit]:
    """Yield them in the order of the text, but none that compiles to code seen before."""
    slips = (edit for node in source.working_nodes() for edit in slips_at(source, node))
    seen = {None, _fingerprint(source.text)}
    for edit in sorted({*slips, *mix_ups(source)}):
        fingerprint = _fingerprint(source.edited(edit))
        if fingerprint not in seen:
            seen.add(fingerprint)
            yield edit


def describe(solution: Solution, file: str, source: Source, edit: Edit) -> Mutant:
    before, after = source.text[: edit.start], source.text[edit.end :]
    lead, trail = before.rpartition("\n")[2], after.partition("\n")[0]
    line, old = before.count("\n") + 1, source.text[edit.start : edit.end]
    return Mutant(
        solution=solution,
        file=file,
        kind=edit.kind,
        line=line,
        column=len(lead) + 1,
        lead=lead,
        old=old,
        new=edit.new,
        trail=trail,
    )


def _fingerprint(text: str) -> bytes | None:
    """Return None for text that does not compile."""
    try:
        with warnings.catch_warnings(action="ignore"):
            code = compile(text, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return None
    return hashlib.blake2b(ascii(_essence(code)).encode()).digest()


def _essence(constant: object) -> object:
    """Leave out positions, which every edit shifts."""
    match constant:
        case CodeType():
            names = (constant.co_names, constant.co_varnames, constant.co_freevars)
            return constant.co_code, constant.co_exceptiontable, names, _essence(constant.co_consts)
        case tuple():
            return [*map(_essence, constant)]
        case frozenset():
            return "set", sorted(map(ascii, constant))
        case int() if not isinstance(constant, bool):
            # Python refuses to write a huge number in decimal.
            return "int", hex(constant)
    return constant
