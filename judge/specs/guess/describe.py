"""Write the text of a spec for a layout, with one guessed field for each column."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, count, pairwise

from judge.specs.guess.evidence import Purpose
from judge.specs.guess.fields import Column, GuessedField, range_text, word_text
from judge.specs.guess.formulas import INDEX, Formula, Key, Scope, constant
from judge.specs.guess.layout import FIRST_NUMBER, UNTIL_THE_END, Block, Layout, Lines, lines_of
from judge.specs.guess.numbers import (
    REAL_NUMBER,
    Roles,
    add_list_rules,
    guess_real_numbers,
    guess_whole_numbers,
    round_up,
)
from judge.specs.guess.relations import PairRules, add_order, guess_pair
from judge.specs.guess.rows import WHOLE_NUMBER, Form, Row, group_by_kind
from judge.specs.guess.strings import are_digit_strings, guess_strings

_MAX_KINDS_OF_ONE_LENGTH = 4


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
        # How an expression refers to each number: by its name, or by `len(S)` for a string.
        self._names: dict[Key, str] = {INDEX: "i"}
        self._taken = {"i"}
        # The field before this one, if both are single numbers.
        self._previous: GuessedField | None = None

    def body(self, body: Layout, scope: Scope) -> Iterator[str]:
        is_end_line = False
        for part in body:
            prefix = f"{self._count_text(part.count, part.counts)} x" if part.count else ""
            if isinstance(part, Block):
                self._previous = None
                yield prefix
                yield from (
                    f"  {line}" for line in self.body(part.body, scope.repeated(part.counts))
                )
            elif is_end_line and len(set(map(tuple, part.rows))) == 1:
                yield ", ".join(word_text(each, alone=True) for each in part.rows[0])
            elif part.count:
                self._previous = None
                first, *others = self._repeated_line(part, scope.repeated(part.counts))
                yield from (f"{prefix} {first}", *others)
            else:
                fields = self._fields(part, part.fit.forms[""], part.rows, part.counts, scope)
                self._name_fields(fields, PairRules())
                yield self._line_text([("", fields)], part, [])
                yield from self._totals(fields)
                scope = scope.extended({k: v for each in fields for k, v in _numbers_of(each)})
            is_end_line = part.count is UNTIL_THE_END

    def _count_text(self, formula: Formula, counts: list[int]) -> str:
        if formula is UNTIL_THE_END:
            return f"1..{round_up(max(counts))}"
        return formula.text(self._names)

    def _repeated_line(self, lines: Lines, scope: Scope) -> list[str]:
        forms = _split_into_kinds(lines) or lines.fit.forms
        if "" in forms:
            fields = self._fields(lines, forms[""], lines.rows, lines.counts, scope)
            own_rules = self._relate(fields, may_be_graph=True)
            self._note_grid(lines, fields)
            return [self._line_text([("", fields)], lines, own_rules), *self._totals(fields)]
        if lines.count and lines.count.keys:
            self._roles.letters[lines.count.keys[0]] = "Q"
        kinds, taken_before = [], set(self._taken)
        rules: list[str] = []
        taken: set[str] = set()
        starts = list(accumulate(lines.counts, initial=0))
        for head, indexes in group_by_kind(lines.rows).items():
            rows, chosen = [lines.rows[n] for n in indexes], set(indexes)
            counts = [len(chosen.intersection(range(a, b))) for a, b in pairwise(starts)]
            fields = self._fields(lines, forms[head], rows, counts, scope.only(indexes), skip=1)
            # Kinds share names, except that a condition applies to every kind that has its names.
            self._taken = set(taken_before) | (taken if rules else set())
            own_rules = self._relate(fields, may_be_graph=False, avoid=taken)
            rules += own_rules
            kinds.append((head, self._fields_text(fields, lines)))
            taken |= self._taken
        self._taken = taken
        text = " | ".join(", ".join([word_text(head), *texts]) for head, texts in kinds)
        return [" ; ".join([text, *rules])]

    def _fields(
        self,
        lines: Lines,
        form: Form,
        rows: list[Row],
        counts: list[int],
        scope: Scope,
        skip: int = 0,
    ) -> list[GuessedField]:
        """Guess each field of these rows, except the first `skip`."""
        parts = [slice(n, n + 1) for n in range(form.before)]
        if form.has_array:
            parts.append(slice(form.before, -form.after or None))
            parts += [slice(-1, None)] * form.after
        fields = []
        for position, part in list(enumerate(parts))[skip:]:
            is_array = form.has_array and position == form.before
            column = Column(
                (lines.number, position),
                [row[part] for row in rows],
                scope,
                is_array,
                form.length if is_array else None,
                lines.count,
                counts,
            )
            guessed = self._field(column)
            if column.is_single and guessed.numbers:
                if self._previous and not {column.key} & self._roles.sizes:
                    self._order_singles(self._previous, guessed)
                self._previous = guessed
            elif is_array:
                self._previous = None
                if guessed.numbers and guessed.high.keys != (INDEX,):
                    add_list_rules(guessed, self._purpose, is_alone=True)
            scope = scope.extended(dict(_numbers_of(guessed)))
            fields.append(guessed)
        return fields

    def _field(self, column: Column) -> GuessedField:
        different = set(column.all_tokens)
        if all(map(WHOLE_NUMBER.fullmatch, different)):
            if column.key in self._roles.sizes or not are_digit_strings(column):
                return guess_whole_numbers(column, self._purpose, self._roles)
        elif all(map(REAL_NUMBER.fullmatch, different)) and any("." in each for each in different):
            return guess_real_numbers(column, self._purpose)
        return guess_strings(column, self._purpose, self._roles)

    def _order_singles(self, earlier: GuessedField, later: GuessedField) -> None:
        if not later.high.keys or later.high.keys != (earlier.column.key,):
            add_order(earlier, later, self._purpose, self._roles)

    def _relate(
        self, fields: list[GuessedField], *, may_be_graph: bool, avoid: set[str] | None = None
    ) -> list[str]:
        """Relate and name the fields of a repeated line. Return the rules that follow its `;`."""
        purpose, roles = self._purpose, self._roles
        free = [
            each
            for each in fields
            if each.numbers and not each.column.is_array and each.column.key not in roles.sizes
        ]
        pair = PairRules()
        if len(free) >= 2 and free[0] is fields[0] and free[1] is fields[1]:
            pair = guess_pair(free[0], free[1], purpose, roles)
        related = {id(each) for each in free[:2] if pair.are_indexes}
        for index, later in enumerate(free):
            if pair.is_graph and index >= 2:
                break
            for earlier in reversed(free[max(index - 2, 0) : index]):
                if add_order(earlier, later, purpose, roles):
                    related |= {id(earlier), id(later)}
                    break
        for each in free:
            if may_be_graph and id(each) not in related and each.high.keys != (INDEX,):
                add_list_rules(each, purpose, is_alone=len(fields) == 1)
        rules = list(pair.rules) if may_be_graph else []
        if rules == ["distinct"] and any("distinct" in each.options for each in free[:2]):
            rules = []
        is_ordered = pair.are_indexes and fields[0].column.key in _keys_of(fields[1])
        must_differ = pair.must_differ or (not may_be_graph and pair.is_graph)
        must_differ = must_differ and not is_ordered and len(fields[0].numbers) >= 3
        if not may_be_graph:
            for each in fields:
                each.conditions.clear()
            if must_differ and avoid:
                self._taken |= avoid
        self._name_fields(fields, pair)
        if must_differ:
            rules.append("where {} != {}".format(*(self._names[e.column.key] for e in fields[:2])))
        return rules

    def _note_grid(self, lines: Lines, fields: list[GuessedField]) -> None:
        """Record the height and the width, if the lines are the rows of a grid."""
        if len(fields) != 1 or not lines.count:
            return
        (row,) = fields
        width = row.column.length or (row.low if row.alphabet and row.low is row.high else None)
        is_plain = width and width.template == lines.count.template == "{0}"
        if width and is_plain and len({*width.keys, *lines.count.keys, INDEX}) == 3:
            self._roles.letters |= {lines.count.keys[0]: "H", width.keys[0]: "W"}

    def _line_text(
        self, kinds: list[tuple[str, list[GuessedField]]], lines: Lines, rules: list[str]
    ) -> str:
        ((_, fields),) = kinds
        for each in fields if self._conditions else ():
            name = self._name_of(each)
            for condition in each.conditions:
                if each.column.is_array:
                    rules.append(f"where all({condition.format('item')} for item in {name})")
                else:
                    rules.append(f"where {condition.format(name)}")
        return " ; ".join([", ".join(self._fields_text(fields, lines)) or '""', *rules])

    def _totals(self, fields: list[GuessedField]) -> list[str]:
        return [
            f"where {rule.format(self._name_of(each))}"
            for each in fields
            for rule in each.totals
            if self._conditions
        ]

    def _fields_text(self, fields: list[GuessedField], lines: Lines) -> list[str]:
        texts = []
        for each in fields:
            name, column = self._name_of(each), each.column
            if column.length:
                name += f"[{column.length.text(self._names)}]"
            elif column.is_array:
                lengths = list(map(len, column.tokens))
                low = min(lengths) if self._purpose is Purpose.LIKE_SAMPLES else 1
                name += f"[{range_text(constant(low), constant(round_up(max(lengths))), {})}]"
            texts.append(f"{name} {each.values_text(self._names)}")
        return texts

    def _name_of(self, guessed: GuessedField) -> str:
        return self._names[guessed.column.key].removeprefix("len(").removesuffix(")")

    def _name_fields(self, fields: list[GuessedField], pair: PairRules) -> None:
        reserved = set(self._roles.letters.values())
        for position, each in enumerate(fields):
            own = self._roles.letters.get(each.column.key, "")
            letters = _usual_letters(fields, position, pair, self._roles)
            numbered = (f"{letters[0]}{number}" for number in count(2))
            choices = chain(own, (letter for letter in letters if letter not in reserved), numbered)
            name = next(choice for choice in choices if choice not in self._taken)
            self._taken.add(name)
            self._names[each.column.key] = f"len({name})" if each.alphabet else name


def _usual_letters(fields: list[GuessedField], position: int, pair: PairRules, roles: Roles) -> str:
    """Return the letters that statements use for such a field, the most usual one first."""
    guessed = fields[position]
    column = guessed.column
    if guessed.alphabet:
        return "STUV"
    if guessed.words:
        return "cdef" if column.count else "CDEF"
    if column.is_array or (column.count and len(fields) == 1 and column.key[1] == 0):
        is_permutation = (
            "distinct" in guessed.options
            and guessed.high[:2] == (column.length or column.count or guessed.low)[:2]
        )
        return "P" * (is_permutation or guessed.high.keys == (INDEX,)) + "ABCDEFG"
    if column.is_single:
        if column.key in roles.sizes | roles.bounds:
            return "NMQKL"
        if roles.sizes - roles.test_counts:
            return "KXYZLRDE"
        return "N" * (len(fields) == 1 and position == column.key[0] == 0) + "ABCDEFGXYZ"
    if column.key in roles.sizes:
        return "kmn"
    is_interval = [later.low.keys == (earlier.column.key,) for earlier, later in pairwise(fields)]
    if pair.is_graph and column.key[1] == position:
        return "uvwabcd"[min(position, 2) :]
    if is_interval[position : position + 1] == [True]:
        return "lacs"
    if position and is_interval[position - 1]:
        return "rbdt"
    return "xyzabcdefgh" if len(fields) <= 3 else "abcdefghxyz"


def _keys_of(guessed: GuessedField) -> tuple[Key, ...]:
    return guessed.low.keys + guessed.high.keys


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
    return dict.fromkeys(different, form)
