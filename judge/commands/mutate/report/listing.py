"""Surviving mutants by file and line, each as its changed line under the original."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from judge.commands.mutate.result import Mutant, Survivor
from judge.model.quantities import count
from judge.output.text import ELLIPSIS, clip_end, clip_middle, printable, tail, width_of
from judge.output.view import DIM, RED, View

_MAX_ON_A_LINE = 4
_INDENT = "    "


def listing(survivors: Sequence[Survivor], view: View) -> Iterator[str]:
    for (file, line), group in groupby(survivors, lambda s: (s.mutant.file, s.mutant.line)):
        alike = list(group)
        shown = alike if view.verbose else alike[:_MAX_ON_A_LINE]
        yield f"  {printable(file)}:{line}"
        previous = None
        for survivor in shown:
            note = f"  input {survivor.witness.number}" if survivor.witness else ""
            room = view.width - len(f"{_INDENT}+ ") - (len("  input 00") if note else 0)
            lead, old, new, trail = _fitted(survivor.mutant, room)
            original = clip_end(lead + old + trail, room)
            if original != previous:
                yield view.paint(f"{_INDENT}- {original}", DIM)
            previous = original
            rest = clip_end(trail, max(1, room - width_of(lead + new)))
            yield f"{_INDENT}+ {lead}{view.paint(new, RED)}{rest}{note and view.paint(note, DIM)}"
            if survivor.error:
                yield view.wrap(survivor.error, _INDENT + "  ", _INDENT + "  ")
        if hidden := len(alike) - len(shown):
            yield view.paint(f"{_INDENT}and {count(hidden, 'more mutant')}; -v shows all", DIM)


def _fitted(mutant: Mutant, room: int) -> tuple[str, str, str, str]:
    """Put it on one line, and cut the start where the change would be out of sight."""
    parts = (mutant.lead.lstrip(), mutant.old, mutant.new, mutant.trail.rstrip())
    lead, old, new, trail = (printable(re.sub(r"\s*\n\s*", " ", part)) for part in parts)
    new = clip_middle(new, room * 2 // 3)
    most = room - width_of(new) - min(width_of(trail), room // 6)
    if width_of(lead) > most:
        lead = ELLIPSIS + tail(lead, most - 1)
    return lead, old, new, trail
