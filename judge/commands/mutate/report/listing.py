"""List mutants by file and line. Each changed line is shown under the original line."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from judge.commands.mutate.result import Mutant, Survivor
from judge.model.quantities import count
from judge.output.text import ELLIPSIS, clip_end, clip_middle, printable, tail, width_of
from judge.output.view import DIM, RED, View

_MAX_PER_LINE = 4
_INDENT = "    "


def listing(survivors: Sequence[Survivor], view: View) -> Iterator[str]:
    for (file, line), group in groupby(survivors, lambda s: (s.mutant.file, s.mutant.line)):
        on_line = list(group)
        shown = on_line if view.verbose else on_line[:_MAX_PER_LINE]
        yield f"  {view.path(file)}:{line}"
        previous = None
        for survivor in shown:
            note = f"  input {survivor.killing_input.number}" if survivor.killing_input else ""
            room = view.width - len(f"{_INDENT}+ ") - (len("  input 00") if note else 0)
            prefix, old, new, suffix = _fit_to_line(survivor.mutant, room)
            original = clip_end(prefix + old + suffix, room)
            if original != previous:
                yield view.paint(f"{_INDENT}- {original}", DIM)
            previous = original
            rest = clip_end(suffix, max(1, room - width_of(prefix + new)))
            yield f"{_INDENT}+ {prefix}{view.paint(new, RED)}{rest}{note and view.paint(note, DIM)}"
            if survivor.error:
                yield view.wrap(survivor.error, _INDENT + "  ", _INDENT + "  ")
        if hidden := len(on_line) - len(shown):
            yield view.paint(f"{_INDENT}and {count(hidden, 'more mutant')}; -v shows all", DIM)


def _fit_to_line(mutant: Mutant, room: int) -> tuple[str, str, str, str]:
    """Return the text before a mutant's change, the old text, the new text and the text after.

    Each is made ready to show on one line. The start of the line is cut off if the change would not
    be visible within `room` columns.
    """
    parts = (mutant.prefix.lstrip(), mutant.old, mutant.new, mutant.suffix.rstrip())
    prefix, old, new, suffix = (printable(re.sub(r"\s*\n\s*", " ", part)) for part in parts)
    new = clip_middle(new, room * 2 // 3)
    max_prefix = room - width_of(new) - min(width_of(suffix), room // 6)
    if width_of(prefix) > max_prefix:
        prefix = ELLIPSIS + tail(prefix, max_prefix - 1)
    return prefix, old, new, suffix
