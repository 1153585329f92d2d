"""Name the fields of a guessed spec with the letters that problem statements use."""

from collections.abc import Sequence
from itertools import chain, count

from judge.specs.guess.fields import GuessedField
from judge.specs.guess.formulas import INDEX, Key
from judge.specs.guess.numbers import Roles


class Names:
    """The names given so far. No two fields of a spec get the same one."""

    def __init__(self, roles: Roles) -> None:
        self._roles = roles
        self._names: dict[Key, str] = {}
        self._taken: set[str] = set()
        # How a formula refers to each field: by its name, or by `len(S)` for a string.
        self.expressions: dict[Key, str] = {INDEX: "i"}

    def of(self, guessed: GuessedField) -> str:
        return self._names[guessed.column.key]

    def give(self, fields: Sequence[GuessedField], *, is_edge: bool) -> None:
        """Name the fields of one line, or of one kind of query."""
        reserved = self._roles.letters
        for position, each in enumerate(fields):
            key, letters = each.column.key, self._usual_letters(fields, position, is_edge)
            choices = chain(
                reserved.get(key, ""),
                (letter for letter in letters if letter not in reserved.values()),
                (f"{letters[0]}{number}" for number in count(2)),
            )
            name = next(choice for choice in choices if choice not in self._taken)
            self._taken.add(name)
            self._names[key] = name
            self.expressions[key] = f"len({name})" if each.alphabet else name

    def _usual_letters(self, fields: Sequence[GuessedField], position: int, is_edge: bool) -> str:
        """Return the letters that suit a field, the most usual one first."""
        guessed, roles = fields[position], self._roles
        column = guessed.column
        if guessed.alphabet:
            return "STUV"
        if guessed.words:
            return "cdef" if column.count else "CDEF"
        if column.is_array or (column.count and len(fields) == 1 and column.key[1] == 0):
            length = column.length or column.count
            is_permutation = "distinct" in guessed.options and guessed.high.is_same(length)
            return "P" * (is_permutation or guessed.high.keys == (INDEX,)) + "ABCDEFG"
        if column.is_single:
            if column.key in roles.sizes | roles.bounds:
                return "NMQKL"
            if roles.sizes - roles.test_counts:
                return "KXYZLRDE"
            return "N" * (len(fields) == 1 and not self._taken - {"T"}) + "ABCDEFGXYZ"
        if column.key in roles.sizes:
            return "kmn"
        if is_edge and position < 3:
            return "uvw"[position]
        if any(each.low.keys == (column.key,) for each in fields[position + 1 :]):
            return "l"
        if any(guessed.low.keys == (each.column.key,) for each in fields[:position]):
            return "r"
        # `x` is left out, because it would be confused with the `x` of a repeat.
        return "abcdefgh"
