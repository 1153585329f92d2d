"""Turn a change to the expanded code into an edit of the text that the user wrote.

Reports show this edit. It is checked by expanding the edited text again, so a user who types the
edit gets exactly the mutant that was judged.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from judge.commands.mutate.cpp.macros import expand
from judge.commands.mutate.cpp.preprocessed import Block, Origin, OutputToken, SourceFile
from judge.commands.mutate.cpp.tokens import Span, Token, joined, tokenize, words_of
from judge.commands.mutate.result import Edit, Kind


class Change(NamedTuple):
    """A replacement of the tokens `old` with the text `new`, the tokens `kept` and `after`.

    The ranges are positions in `Preprocessed.tokens`, and `kept` is a part of `old`.
    """

    old: range
    new: str
    kind: Kind
    kept: range = range(0)
    after: str = ""
    # If this is not empty, the change makes sense only if these tokens are a 64-bit integer.
    must_be_long: range = range(0)
    # The change is made at each of these distances from `old`. There are several if `old` is in a
    # macro's argument that the macro uses more than once.
    shifts: tuple[int, ...] = (0,)


class SourceEdit(NamedTuple):
    """An edit of one of the solution's files. Each such edit is one mutant."""

    file: SourceFile
    edit: Edit


def distinct_edits(
    tokens: Sequence[OutputToken], within: range, changes: Iterable[Change]
) -> Iterator[tuple[Change, SourceEdit]]:
    """Yield each change to the tokens `within` with its edit, if it has one and gives new code."""
    seen = {tuple(tokens[index].text for index in within)}
    for single in changes:
        for change in dict.fromkeys([_with_repeats(tokens, within, single), single]):
            words = tuple(changed_words(tokens, within, change))
            if words in seen:
                break
            if edit := _source_edit(tokens, change):
                seen.add(words)
                yield change, edit
                break


def _with_repeats(tokens: Sequence[OutputToken], within: range, change: Change) -> Change:
    """Return the change, made also at each other copy of the same macro argument in `within`.

    After `#define SQ(x) x * x`, an edit of `SQ(a + 1)` changes both copies of `a + 1`.
    """

    def places(shift: int) -> list[object]:
        found = tokens[change.old.start + shift : change.old.stop + shift]
        return [each.origin and (each.file, each.text, each.origin.token.span) for each in found]

    origin = tokens[change.old.start].origin
    if not origin or origin.token.span == origin.token.outer_span:
        return change
    own, last = places(0), within.stop - change.old.stop
    shifts = range(within.start - change.old.start, last + 1)
    return change._replace(shifts=tuple(each for each in shifts if places(each) == own))


def _source_edit(tokens: Sequence[OutputToken], change: Change) -> SourceEdit | None:
    """Return the edit that has the same effect as `change`, or None if there is none."""
    first, last = tokens[change.old[0]].origin, tokens[change.old[-1]].origin
    if not (first and last and first.block is last.block):
        return None
    if last.position - first.position + 1 != len(change.old):
        return None
    block, shift = first.block, first.position - change.old.start
    old = block.expanded[first.position : last.position + 1]
    kept = block.expanded[change.kept.start + shift : change.kept.stop + shift]
    before, after = _neighbours(first, -1)[::-1], _neighbours(last, 1)
    new = [*tokenize(change.new), *kept, *tokenize(change.after)]
    new[0] = new[0]._replace(has_space_before=old[0].has_space_before)
    wanted = [*before, *old, *after]
    for each in reversed(change.shifts):
        place = len(before) + each
        wanted[place : place + len(old)] = new
    start, end = (before or old)[0].outer_span[0], (after or old)[-1].outer_span[1]

    def has_wanted_effect(edit: Edit) -> bool:
        text = block.file.text
        edited = text[start : edit.start] + edit.new + text[edit.end : end]
        words = [token.text for token in expand(list(tokenize(edited)), block.macros)]
        return start <= edit.start < edit.end <= end and words == [each.text for each in wanted]

    edits = [*_direct_edits(block, change, old, kept)]
    # The change may be in the body of a macro, or in an argument that the body uses twice. Then
    # the use of the macro is replaced with its changed expansion.
    outer = old[0].outer_span[0], old[-1].outer_span[1]
    expansion = [
        *(each for each in before if each.outer_span == old[0].outer_span),
        *new,
        *(each for each in after if each.outer_span == old[-1].outer_span),
    ]
    is_once = change.shifts == (0,)
    if is_once and not any(each.macro and block.macros[each.macro].is_system for each in expansion):
        edits.append(Edit(*outer, joined(expansion), change.kind))
    for edit in edits:
        # In `a-0`, a plain `-1` for the `0` would give `a--1`.
        for text in (edit.new, f" {edit.new}", f"{edit.new} "):
            if has_wanted_effect(edit._replace(new=text)):
                return SourceEdit(block.file, edit._replace(new=text))
    return None


def changed_words(tokens: Sequence[OutputToken], within: range, change: Change) -> list[str]:
    """Return the text of the tokens in the range `within`, after the change."""
    words = [tokens[index].text for index in within]
    kept = (tokens[index].text for index in change.kept)
    new = [*words_of(change.new), *kept, *words_of(change.after)]
    for shift in reversed(change.shifts):
        start = change.old.start + shift - within.start
        words[start : start + len(change.old)] = new
    return words


def _neighbours(origin: Origin, step: int) -> list[Token]:
    """Return the tokens on one side of a token, the nearest first.

    They are the rest of its own macro, if it has one, and then one more token or whole macro.
    """
    tokens, found = origin.block.expanded, []
    spans, position = {origin.token.outer_span}, origin.position + step
    while 0 <= position < len(tokens):
        spans.add(tokens[position].outer_span)
        if len(spans) > 2:
            break
        found.append(tokens[position])
        position += step
    return found


def _direct_edits(
    block: Block, change: Change, old: list[Token], kept: list[Token]
) -> Iterator[Edit]:
    """Yield the edits that may make the change without writing out any macro."""
    for kept_start, kept_end in _possible_spans(kept) if kept else [(0, 0)]:
        new = change.new + block.file.text[kept_start:kept_end] + change.after
        yield from (Edit(*span, new, change.kind) for span in _possible_spans(old))


def _possible_spans(tokens: list[Token]) -> list[Span]:
    """Return the parts of the source that may expand to exactly these tokens."""
    starts = tokens[0].span[0], tokens[0].outer_span[0]
    ends = tokens[-1].span[1], tokens[-1].outer_span[1]
    return list(dict.fromkeys((start, end) for start in starts for end in ends))
