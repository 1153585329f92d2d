"""Guess the alphabet, the length and the rules of one field of strings."""

import re
import string
from collections import Counter
from itertools import accumulate, product
from math import perm, prod

from judge.specs.guess.evidence import Purpose, distinct_bits, order_of
from judge.specs.guess.fields import Column, GuessedField, escaped, quoted
from judge.specs.guess.formulas import INDEX, Formula, constant, formulas_for
from judge.specs.guess.numbers import Roles, guess_range

_CLASSES = {
    "a-z": string.ascii_lowercase,
    "A-Z": string.ascii_uppercase,
    "0-9": string.digits,
}
_MAX_WORDS, _MAX_COMBINATIONS = 8, 30


def are_digit_strings(column: Column) -> bool:
    """Return whether tokens that look like whole numbers are strings, such as 1101."""
    tokens = column.all_tokens
    if max(map(len, tokens)) < 3 or not all(map(str.isdigit, tokens)):
        return False
    if not "".join(tokens).strip("01"):
        # 1, 10 and 1000 are numbers.
        return sum(len(each) for each in tokens if each.count("1") > 1) >= 5
    formula = None if column.is_array else _length_formula(column)
    return formula is not None and formula.cost <= 1 and (len(tokens) > 1 or len(tokens[0]) > 4)


def guess_strings(column: Column, purpose: Purpose, roles: Roles) -> GuessedField:
    guessed, tokens = GuessedField(column), column.all_tokens
    lengths = list(map(len, tokens))
    formula = _length_formula(column)
    if formula is None and (words := _words(tokens)):
        guessed.words = words
        return guessed
    guessed.alphabet = _alphabet(_characters(column, roles))
    if formula:
        guessed.low = guessed.high = formula
        roles.add_size(formula)
    elif len(set(lengths)) == 1 and _has_constant_length(tokens, purpose):
        guessed.low = guessed.high = constant(lengths[0])
    else:
        guessed.low, guessed.high = guess_range(column, lengths, purpose, roles, is_size=True)
        is_long_number = all(re.fullmatch(r"[1-9][0-9]*", each) for each in tokens)
        if is_long_number and guessed.alphabet == "0-9":
            guessed.conditions.append('{0}[0] != "0"')
    is_grid = guessed.low is guessed.high and lengths[0] > 1
    if not column.is_single and not (is_grid and formula):
        lists = column.lists(tokens)
        choices = len(set("".join(tokens))) ** min(*lengths, 20)
        bits = distinct_bits(lists, [choices] * len(lists))
        if len(tokens) >= len(lists) + 3 and purpose.keeps(bits, 0, 5):
            guessed.options.append("distinct")
        if order := order_of(lists, purpose):
            guessed.options.append(order)
    guessed.conditions += _character_rules(tokens, guessed.alphabet, purpose)
    if column.count and not column.is_array and is_grid:
        _add_grid_rules(guessed, purpose)
    return guessed


def _character_rules(tokens: list[str], alphabet: str, purpose: Purpose) -> list[str]:
    """Return the conditions that each string has distinct characters, or balanced brackets.

    The generator tries random strings until one obeys them, so they are only for short strings.
    """
    rules = []
    letters = set("".join(tokens)).union(*(v for name, v in _CLASSES.items() if name in alphabet))
    shortest = min(map(len, tokens))
    if shortest <= len(letters) and perm(len(letters), shortest) > len(letters) ** shortest / 20:
        bits = distinct_bits(tokens, [len(letters)] * len(tokens))
        if purpose.keeps(bits, 2.5, 4):
            rules.append("len(set({0})) == len({0})")
    has_pairs = sum(each.count("(") for each in tokens) >= 4
    if has_pairs and max(map(len, tokens)) <= 200 and all(map(_is_balanced, tokens)):
        rules.append('{0}.count("(") == {0}.count(")")')
        rules.append('all({0}[:n].count("(") >= {0}[:n].count(")") for n in range(len({0})))')
    return rules


def _is_balanced(text: str) -> bool:
    depths = list(accumulate((each == "(") - (each == ")") for each in text))
    return min(depths) >= 0 and depths[-1] == 0


def _add_grid_rules(guessed: GuessedField, purpose: Purpose) -> None:
    """Add the rules about cells that are the same in every grid: the diagonal, or a corner."""
    column = guessed.column
    grids = column.lists(column.all_tokens)
    if not all(grids) or len(set("".join(column.all_tokens))) < 2:
        return
    guessed.totals += _marker_rules(column)
    if all(len(row) == len(grid) for grid in grids for row in grid):
        diagonal = [row[index] for grid in grids for index, row in enumerate(grid)]
        if len(set(diagonal)) == 1 and purpose.keeps(len(diagonal), 4, 7):
            guessed.conditions.append(f"{{0}}[i-1] == {_in_template(diagonal[0])}")
            return
    # A path through a grid usually starts and ends in a corner, which is then never a wall.
    for corner in (0, -1):
        if {grid[corner][corner] for grid in grids} == {"."} and purpose.keeps(len(grids), 2, 4):
            guessed.totals.append(f'{{0}}[{corner}][{corner}] == "."')


def _in_template(character: str) -> str:
    """Return a character in quotes, for a text that `str.format` will be called on."""
    return quoted(character).replace("{", "{{").replace("}", "}}")


def _characters(column: Column, roles: Roles) -> Counter[str]:
    """Count the field's characters. Single strings such as S and T share theirs, to have more."""
    own = Counter("".join(column.all_tokens))
    if not column.is_single:
        return own
    roles.characters[column.key] = own
    classes = set(map(_class_of, own))
    similar = (each for each in roles.characters.values() if set(map(_class_of, each)) == classes)
    return sum(similar, Counter())


def _length_formula(column: Column) -> Formula | None:
    """Return the formula of earlier numbers that gives the length of every string."""
    if any(len(set(map(len, row))) != 1 for row in column.tokens):
        return None
    lengths = [len(row[0]) for row in column.tokens]
    if max(lengths) == 1:
        return None
    # With one length only, an unusual formula fits too easily.
    max_cost = 1 if len(set(lengths)) == 1 else 5
    formulas = [
        each
        for each in formulas_for(column.scope, lengths)
        if each.cost <= max_cost
        and (INDEX not in each.keys or (column.count and not column.is_array))
    ]
    # In a grid whose height and width are equal in every sample, the width is the other number.
    counted = column.count.keys if column.count else ()
    return min(formulas, key=lambda each: each.cost + 0.5 * (each.keys == counted), default=None)


def _has_constant_length(tokens: list[str], purpose: Purpose) -> bool:
    if purpose is Purpose.SHRINKING:
        # A generator usually prints strings of one length. A long one is a size, and not a format.
        return len(tokens[0]) <= 3
    return len(tokens[0]) == 1 or purpose.keeps(len(tokens), 2, 3)


def _words(tokens: list[str]) -> tuple[str, ...]:
    """Return the words that the field chooses from, or nothing if it holds any string."""
    different = sorted(set(tokens))
    if len(different) <= _MAX_WORDS and len(tokens) >= max(4, 2.5 * len(different)):
        return tuple(different)
    if len(set(map(len, different))) > 1 or len(tokens) < 2:
        return ()
    # Tokens such as H3 and 12:30 have their own class of character at each position.
    positions = [sorted(set(each)) for each in zip(*different, strict=True)]
    classes = [{_class_of(character) for character in each} for each in positions]
    if any(len(each) > 1 for each in classes) or len(set.union(*classes)) == 1:
        return ()
    if prod(map(len, positions)) <= _MAX_COMBINATIONS:
        return tuple(map("".join, product(*positions)))
    return tuple(different) if len(different) <= _MAX_COMBINATIONS else ()


def _class_of(character: str) -> str:
    return next((name for name, members in _CLASSES.items() if character in members), "")


def _alphabet(seen: Counter[str]) -> str:
    """Return the text of an alphabet. It has all of a-z if unseen letters are likely."""
    text = ""
    for name, members in _CLASSES.items():
        counts = {each: seen[each] for each in members if each in seen}
        total, once = sum(counts.values()), sum(count == 1 for count in counts.values())
        # The share of characters that were seen only once estimates the chance of a new one.
        is_open = len(counts) >= 4 and (once > total / 8 or total < 3 * len(counts))
        if is_open or (len(counts) >= min(8, len(members) // 2) and total < 30 * len(counts)):
            text += "1-9" if name == "0-9" and "0" not in counts else name
        else:
            text += _with_ranges("".join(counts), members)
    others = sorted(each for each in seen if not _class_of(each))
    # A dash comes first, where it cannot make a range.
    return "-" * ("-" in others) + text + escaped("".join(others).replace("-", ""))


def _with_ranges(characters: str, members: str) -> str:
    is_run = len(characters) > 3 and characters in members
    return f"{characters[0]}-{characters[-1]}" if is_run else characters


def _marker_rules(column: Column) -> list[str]:
    """Return the rules for characters that each grid has exactly once, such as its start."""
    grids = [Counter("".join(rows)) for rows in column.lists(column.all_tokens)]
    if sum(grid.total() for grid in grids) < 12 or len(grids[0]) > 10:
        return []
    once = [each for each in sorted(grids[0]) if all(grid[each] == 1 for grid in grids)]
    return [
        f"sum(row.count({_in_template(each)}) for row in {{0}}) == 1"
        for each in once
        if (len(grids) > 1 or each.isupper()) and len(once) <= 3
    ]
