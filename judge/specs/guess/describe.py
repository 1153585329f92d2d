"""Write the text of a spec for a layout, with one guessed field for each column."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from judge.specs.guess.evidence import Purpose
from judge.specs.guess.fields import Column, GuessedField, word_text
from judge.specs.guess.formulas import INDEX, Formula, Key, Scope
from judge.specs.guess.layout import FIRST_NUMBER, NO_COUNT, Block, Layout, Lines, lines_of
from judge.specs.guess.names import Names
from judge.specs.guess.numbers import (
    REAL_NUMBER,
    Roles,
    add_list_rules,
    guess_real_numbers,
    guess_whole_numbers,
    round_up,
)
from judge.specs.guess.relations import relate_fields, relate_singles
from judge.specs.guess.rows import WHOLE_NUMBER, Form, group_by_kind
from judge.specs.guess.strings import are_digit_strings, guess_strings

_MAX_KINDS_OF_ONE_LENGTH = 3


def find_roles(layout: Layout, purpose: Purpose) -> Roles:
    """Return what each number is used for.

    A number's bounds and name depend on how later lines use it. So the spec is written once only to
    find that out.
    """
    roles = Roles()
    _add_counts(layout, roles)
    describe(layout, purpose, roles)
    return roles


def _add_counts(body: Layout, roles: Roles) -> None:
    for part in body:
        if part.count:
            roles.add_size(part.count)
        if isinstance(part, Block):
            _add_counts(part.body, roles)
            if part.count.keys == (FIRST_NUMBER,) and len(body) == 2 and _is_lone_number(body[0]):
                roles.test_counts.add(FIRST_NUMBER)
                roles.letters[FIRST_NUMBER] = "T"
            continue
        for form in part.fit.forms.values():
            if form.length:
                roles.add_size(form.length)


def _is_lone_number(part: Lines | Block) -> bool:
    return isinstance(part, Lines) and part.count is None and len(part.rows[0]) == 1


def describe(layout: Layout, purpose: Purpose, roles: Roles, *, conditions: bool = True) -> str:
    """Return the text of the spec. Without `conditions`, it has no `where` about single fields."""
    first = next(lines_of(layout))
    visits = len(layout[0].counts if isinstance(layout[0], Block) else first.counts)
    lines = _Writer(purpose, roles, conditions).body(layout, Scope(visits, {}))
    return "".join(f"{line}\n" for line in lines)


class _Writer:
    def __init__(self, purpose: Purpose, roles: Roles, conditions: bool) -> None:
        self._purpose, self._roles, self._conditions = purpose, roles, conditions
        self._names = Names(roles)
        # The field before this one, if both are single numbers.
        self._previous: GuessedField | None = None

    def body(self, body: Layout, scope: Scope) -> Iterator[str]:
        is_end_line = False
        for part in body:
            if part.count:
                self._previous = None
                yield from self._repeat(part, part.count, scope)
            elif is_end_line:
                assert isinstance(part, Lines)
                yield ", ".join(word_text(each, alone=True) for each in part.rows[0])
            else:
                assert isinstance(part, Lines)
                fields = self._fields(part, part.fit.forms[""], scope, scope)
                self._names.give(fields, is_edge=False)
                yield " ; ".join([self._text(fields) or '""', *self._where(fields)])
                scope = scope.extended({k: v for each in fields for k, v in _numbers_of(each)})
            is_end_line = part.count in NO_COUNT

    def _repeat(self, part: Lines | Block, count: Formula, scope: Scope) -> Iterator[str]:
        times = count.text(self._names.expressions)
        if count in NO_COUNT:
            times = f"{min(1, *part.counts)}..{round_up(max(part.counts))}"
        if isinstance(part, Block):
            yield f"{times} x"
            yield from (f"  {line}" for line in self.body(part.body, scope.repeated(part.counts)))
            self._previous = None
            return
        forms = _split_into_kinds(part) or part.fit.forms
        if "" not in forms:
            self._roles.letters |= dict.fromkeys(count.keys[:1], "Q")
            yield f"{times} x {self._kinds(part, forms, scope)}"
            return
        fields = self._fields(part, forms[""], scope, scope.repeated(part.counts))
        pair = relate_fields(fields, self._purpose, self._roles, is_query=False)
        self._names.give(fields, is_edge=pair.is_graph)
        self._note_grid(count, fields)
        line = self._text(fields) or '""'
        yield " ; ".join([f"{times} x {line}", *pair.rules, *self._where(fields)])
        for each in fields if self._conditions else ():
            yield from (f"where {rule.format(self._names.of(each))}" for rule in each.totals)

    def _kinds(self, lines: Lines, forms: dict[str, Form], scope: Scope) -> str:
        kinds, rules, inner = [], [], scope.repeated(lines.counts)
        starts = list(accumulate(lines.counts, initial=0))
        for head, indexes in group_by_kind(lines.rows).items():
            rows = [lines.rows[index] for index in indexes]
            counts = [
                bisect_left(indexes, b) - bisect_left(indexes, a) for a, b in pairwise(starts)
            ]
            kind = replace(lines, rows=rows, counts=counts)
            fields = self._fields(kind, forms[head], scope, inner.only(indexes), skip=1)
            relate_fields(fields, self._purpose, self._roles, is_query=True)
            self._names.give(fields, is_edge=False)
            kinds.append(", ".join(filter(None, [word_text(head), self._text(fields)])))
            rules += self._where(fields)
        return " ; ".join([" | ".join(kinds), *rules])

    def _fields(
        self, lines: Lines, form: Form, outer: Scope, scope: Scope, skip: int = 0
    ) -> list[GuessedField]:
        """Guess each field of a line, except the first `skip`. `scope` has a visit for each row."""
        parts = [slice(n, n + 1) for n in range(form.before)]
        if form.has_array:
            parts.append(slice(form.before, -form.after or None))
            parts += [slice(-1, None)] * form.after
        fields = []
        for position, part in list(enumerate(parts))[skip:]:
            is_array = form.has_array and position == form.before
            column = Column(
                key=(lines.number, position),
                tokens=[row[part] for row in lines.rows],
                scope=scope,
                is_array=is_array,
                length=form.length if is_array else None,
                count=lines.count,
                counts=lines.counts,
                outer=outer,
            )
            fields.append(self._field(column))
            scope = scope.extended(dict(_numbers_of(fields[-1])))
        return fields

    def _field(self, column: Column) -> GuessedField:
        purpose, roles = self._purpose, self._roles
        previous, self._previous = self._previous, None
        different = set(column.all_tokens)
        if all(map(REAL_NUMBER.fullmatch, different)) and any("." in each for each in different):
            return guess_real_numbers(column, purpose)
        is_size = column.key in roles.sizes
        if not all(map(WHOLE_NUMBER.fullmatch, different)) or (
            not is_size and are_digit_strings(column)
        ):
            return guess_strings(column, purpose, roles)
        guessed = guess_whole_numbers(column, purpose, roles)
        if column.is_array and guessed.high.keys != (INDEX,):
            add_list_rules(guessed, purpose, is_first=True)
        elif column.is_single:
            self._previous = guessed
            if previous and relate_singles(previous, guessed, purpose, roles):
                guessed.differs_from = previous
        return guessed

    def _note_grid(self, count: Formula, fields: list[GuessedField]) -> None:
        """Record the height and the width, if the repeated line is a row of a grid."""
        if len(fields) != 1:
            return
        (row,) = fields
        width = row.column.length or (row.low if row.alphabet and row.low is row.high else None)
        is_plain = width and width.template == count.template == "{0}"
        if width and is_plain and len({*width.keys, *count.keys, INDEX}) == 3:
            self._roles.letters |= {count.keys[0]: "H", width.keys[0]: "W"}

    def _text(self, fields: list[GuessedField]) -> str:
        texts, expressions = [], self._names.expressions
        for each in fields:
            name, column = self._names.of(each), each.column
            if column.length:
                name += f"[{column.length.text(expressions)}]"
            elif column.is_array:
                lengths = list(map(len, column.tokens))
                low = min(lengths) if self._purpose is Purpose.LIKE_SAMPLES else 1
                name += f"[{low}..{round_up(max(lengths))}]"
            texts.append(f"{name} {each.values_text(expressions)}")
        return ", ".join(texts)

    def _where(self, fields: list[GuessedField]) -> list[str]:
        """Return the `where` rules that follow the line's `;`."""
        conditions = []
        for each in fields if self._conditions else ():
            name = self._names.of(each)
            if each.differs_from:
                conditions.append(f"{self._names.of(each.differs_from)} != {name}")
            for condition in each.conditions:
                for_all = f"all({condition.format('item')} for item in {name})"
                conditions.append(for_all if each.column.is_array else condition.format(name))
        return [f"where {each}" for each in conditions]


def _numbers_of(guessed: GuessedField) -> Iterator[tuple[Key, list[int]]]:
    """Yield the number that later fields can use: the field's value, or a string's length."""
    column = guessed.column
    if guessed.numbers and not column.is_array:
        yield column.key, guessed.numbers
    elif guessed.alphabet and not column.is_array and guessed.low is not guessed.high:
        yield column.key, list(map(len, column.all_tokens))


def _split_into_kinds(lines: Lines) -> dict[str, Form] | None:
    """Return kinds for rows of one length, if they are like `1 p x` and `2 l r`."""
    form = lines.fit.forms.get("")
    if form is None or form.has_array or form.before < 2 or not (lines.count and lines.count.keys):
        return None
    heads: Sequence[str] = [row[0] for row in lines.rows]
    different = sorted(set(heads))
    if not 2 <= len(different) <= min(_MAX_KINDS_OF_ONE_LENGTH, len(heads) / 2):
        return None
    if any(map(REAL_NUMBER.fullmatch, different)):
        # The first ends of a small graph's edges can be 1 and 2 too, but are usually in order.
        usual = [str(number) for number in range(len(different) + 1)]
        lists = [heads[a:b] for a, b in pairwise(accumulate(lines.counts, initial=0))]
        if different not in (usual[1:], usual[:-1]) or all(e == sorted(e) for e in lists):
            return None
        if lines.count.cost or all(row[1] in usual for row in lines.rows):
            return None
        if len(different) > 2 and all(row[0] != row[1] for row in lines.rows):
            return None
    return dict.fromkeys(different, form)
