"""Parse the text of a spec. Every mistake is a SpecError that names the line and the column."""

import re
from pathlib import Path

from judge.files.normalize import read_settings_file
from judge.specs.expressions import Expression, SpecError
from judge.specs.field_syntax import parse_field, parse_range
from judge.specs.model import (
    INDEX,
    Block,
    Field,
    Kind,
    Lines,
    Numbers,
    Part,
    Range,
    Spec,
    Sum,
    Where,
)
from judge.specs.source import Span, split_lines

_MAX_DEPTH = 8
_PAIR_RULES = ("distinct", "simple", "connected")
_REPEAT = re.compile(r"[^,|]*?[^,|\s](\s+[x\u00d7])(?=\s|$)")
_WHERE = re.compile(r"where\b\s*")
_SUM = re.compile(r"sum\b\s*(?:of\s+)?(.+?)\s*<=\s*(.+)")
_WHERE_SUM = re.compile(r"sum\((\w+)\)\s*<=\s*([\d.e*^ ]+)")


def read_spec(path: Path, name: str) -> Spec:
    """Read and parse a spec file. `name` is its name in messages."""
    return parse_spec(read_settings_file(path, name), name)


def parse_spec(text: str, name: str) -> Spec:
    return Spec(name, text, _Parser(split_lines(text, name)).parse_all())


class _Parser:
    def __init__(self, lines: list[Span]) -> None:
        self._lines = lines[::-1]
        # The fields that each name stands for. Kinds of a line may use the same name.
        self._fields: dict[str, list[Field]] = {}
        # The names that were known when each field was parsed.
        self._known_at: dict[Field, frozenset[str]] = {}
        self._depth = 0

    def parse_all(self) -> tuple[Part, ...]:
        first = self._lines[-1]
        body = self._body(first.place.column)
        if self._lines:
            raise self._lines[-1].error("this line is indented less than the first; align them")
        if not self._known_at:
            raise first.error("the spec describes no input; write a line such as `N 1..100`")
        return body

    def _body(self, column: int) -> tuple[Part, ...]:
        """Parse the lines that start in this column."""
        parts: list[Part] = []
        while self._lines and self._lines[-1].place.column >= column:
            line = self._lines.pop()
            if line.place.column > column:
                raise line.error(
                    "unexpected indent; align this line with an earlier one, or put a line such "
                    "as `T x` above it"
                )
            if match := _WHERE.match(line.masked):
                parts.append(self._where(line[match.end() :], self._known()))
            elif _SUM.fullmatch(line.masked):
                self._add_sum(line)
            else:
                parts.append(self._lines_or_block(line))
        return tuple(parts)

    def _known(self, *, in_repeat: bool = False) -> frozenset[str]:
        return frozenset(self._fields) | ({INDEX} if in_repeat or self._depth else set())

    def _lines_or_block(self, line: Span) -> Lines | Block:
        content, *rules = line.split(";")
        count = None
        if match := _REPEAT.match(content.masked):
            count = parse_range(content[: match.start(1)], self._known())
            self._mark_length(count)
            content = content[match.end() :]
        if count and not content.text:
            if rules:
                raise rules[0].error("a rule after `;` is for one repeated line, not for a block")
            return Block(line.place.line, count, self._block_body(line))
        before = dict(self._fields)
        kinds, parts = [], content.split("|")
        for part in parts:
            self._fields = dict(before)
            kinds.append(self._kind(part, in_repeat=bool(count), has_kinds=len(parts) > 1))
        lines = Lines(line.place.line, tuple(kinds), count)
        for name in {field.name for field in lines.fields} - {""}:
            self._fields[name] = [field for field in lines.fields if field.name == name]
        for rule in rules:
            self._add_rule(lines, rule)
        return lines

    def _block_body(self, header: Span) -> tuple[Part, ...]:
        column = self._lines[-1].place.column if self._lines else 0
        if self._depth == _MAX_DEPTH:
            raise header.error(f"blocks can be only {_MAX_DEPTH} levels deep")
        self._depth += 1
        body = self._body(column) if column > header.place.column else ()
        self._depth -= 1
        if all(isinstance(part, Where) for part in body):
            raise header.error("nothing is repeated; indent the lines below this one")
        return body

    def _kind(self, text: Span, *, in_repeat: bool, has_kinds: bool) -> Kind:
        if thousands := re.search(r"\.\.-?\d{1,3},\d{3}\b", text.masked):
            raise text[thousands.start() + 2 :].error("write a number without commas, such as 1e6")
        fields: list[Field] = []
        parts = text.split(",")
        for part in parts:
            known = self._known(in_repeat=in_repeat)
            field = parse_field(part, known, may_be_a_word=has_kinds and not fields)
            if field.name and any(each.name == field.name for each in fields):
                raise part.error(f"this line already has a `{field.name}`; use another name")
            if (field.distinct or field.sorted or field.descending) and not (
                field.length or in_repeat
            ):
                raise part.error(
                    "`distinct`, `sorted` and `descending` need an array such as `A[N]`, or a "
                    "repeated line such as `N x A 1..9`"
                )
            if field.has_spaces and (field.length or part is not parts[-1]):
                raise part.error("a string with spaces must be the last thing on its line")
            self._mark_length(field.length)
            if not isinstance(field.domain, Numbers):
                self._mark_length(field.range)
            hides_index = field.length or (in_repeat and all(e.name != INDEX for e in fields))
            if INDEX in field.names and INDEX in self._fields and hides_index:
                raise part.error("here `i` counts the items; give your own `i` another name")
            self._known_at[field] = known
            if field.name:
                self._fields[field.name] = [field]
            fields.append(field)
        return Kind(tuple(fields))

    def _mark_length(self, length: Range | None) -> None:
        """Record which numbers a count or a length depends on."""
        if length is None:
            return
        for name in sorted(length.names):
            if any(field.decimals for field in self._fields.get(name, ())):
                raise SpecError(length.low.place, f"`{name}` has decimals, so it cannot be a count")
        self._mark_sizes(length.names)

    def _mark_sizes(self, names: frozenset[str]) -> None:
        """Record that a count or a length depends on these names."""
        for field in (field for name in names for field in self._fields.get(name, ())):
            if field.is_whole_number and not field.is_size:
                field.is_size = True
                # In `N 1..100, M N..100`, a large N makes the size M large too.
                assert isinstance(field.domain, Numbers)
                self._mark_sizes(field.domain.range.low.names)

    def _add_rule(self, lines: Lines, rule: Span) -> None:
        """Add one of the rules that follow a `;`."""
        if match := _WHERE.match(rule.masked):
            known = self._known(in_repeat=bool(lines.count))
            where = Where(Expression(*rule[match.end() :].parts, known))
            lines.conditions += (where,)
            if not any(where.condition in lines.conditions_of(kind) for kind in lines.kinds):
                raise rule.error("this uses names from different kinds of line; use only one kind")
            return
        if _SUM.fullmatch(rule.masked):
            self._add_sum(rule)
            return
        for match in re.finditer(r"[^\s,]+", rule.text):
            word = rule[match.start() : match.end()]
            if word.text not in _PAIR_RULES:
                raise word.error(
                    f"unknown rule `{word.text}`; after `;` write `simple`, `connected`, "
                    "`distinct`, `where ...` or `sum ... <= ...`"
                    + " (a tree is `N-1 x u 1..N, v 1..N ; connected`)"
                    * (word.text == "tree")
                )
            if not lines.count:
                raise word.error(
                    f"`; {word.text}` needs a repeated line, such as `M x u 1..N, ...`"
                )
            pair = lines.kinds[0].pair
            is_edge = len(lines.kinds) == 1 and sum(each.is_whole_number for each in pair) == 2
            if word.text != "distinct" and not is_edge:
                raise word.error(
                    f"`; {word.text}` needs one kind of line that starts with two whole numbers"
                )
            if word.text != "distinct":
                self._mark_sizes((pair[0].names | pair[1].names) - lines.own_names)
            setattr(lines, word.text, True)

    def _where(self, text: Span, known: frozenset[str]) -> Where:
        where = Where(Expression(*text.parts, known))
        # The generator can plan for a `sum` rule, but can only try again after a failed `where`.
        if (match := _WHERE_SUM.fullmatch(text.text)) and not self._depth:
            fields = self._fields.get(match[1], [])
            if len(fields) == 1 and isinstance(fields[0].domain, Numbers):
                self._attach_sum(text[match.start(1) : match.end(1)], text[match.start(2) :])
        return where

    def _add_sum(self, text: Span) -> None:
        match = _SUM.fullmatch(text.masked)
        assert match
        self._attach_sum(text[match.start(1) : match.end(1)], text[match.start(2) :])

    def _attach_sum(self, term_text: Span, limit_text: Span) -> None:
        if "," in term_text.masked:
            raise term_text.error("write a separate `sum` for each total")
        term = Expression(*term_text.parts, self._fields)
        if not term.names:
            raise term_text.error("a sum needs a name, as in `sum N <= 2e5`")
        if any(len(self._fields[name]) > 1 for name in term.names):
            raise term_text.error("several kinds of line use this name; give each its own name")
        used = {self._fields[name][0] for name in term.names}
        fields = tuple(field for field in self._known_at if field in used)
        limit = Expression(*limit_text.parts, self._known_at[fields[0]] - {INDEX})
        if not all(term.names <= {*self._known_at[each], each.name} for each in fields[-1:]):
            raise SpecError(term.place, "this uses names from different kinds of line")
        rule = Sum(term, limit, fields)
        for field in fields:
            field.sums += (rule,)
