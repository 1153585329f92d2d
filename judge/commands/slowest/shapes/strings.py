"""Patterns for several strings at once, such as a list of words or the rows of a grid."""

from collections.abc import Callable, Sequence
from functools import cache
from random import Random

from judge.specs import patterns

# The arguments are the source of randomness, the alphabet, and the length of each string.
Texts = Callable[[Random, str, Sequence[int]], list[str]]

# An alphabet with at most this many letters may be that of a grid, with walls and open cells.
MAX_GRID_LETTERS = 6


def _each(pattern: Callable[[Random, str, int], str]) -> Texts:
    return lambda random, alphabet, lengths: [pattern(random, alphabet, each) for each in lengths]


def _equal(random: Random, alphabet: str, lengths: Sequence[int]) -> list[str]:
    text = patterns.STRINGS["random"](random, alphabet, max(lengths, default=0))
    return [text[:length] for length in lengths]


def _common_prefix(random: Random, alphabet: str, lengths: Sequence[int]) -> list[str]:
    """Return distinct strings that differ only in their last few letters."""
    texts = []
    for number, length in enumerate(lengths):
        end = ""
        while number and len(end) < length and len(alphabet) > 1:
            number, digit = divmod(number, len(alphabet))
            end = alphabet[digit] + end
        texts.append(end.rjust(length, alphabet[0]))
    return texts


def _in_turn(random: Random, alphabet: str, lengths: Sequence[int]) -> list[str]:
    """Repeat the alphabet, starting one letter later in each row. Two letters give a chessboard."""
    return [
        (alphabet * (length // len(alphabet) + 2))[row % len(alphabet) :][:length]
        for row, length in enumerate(lengths)
    ]


def _only(letter: str) -> Texts:
    return lambda random, alphabet, lengths: [letter * length for length in lengths]


def _mostly(letter: str) -> Texts:
    return lambda random, alphabet, lengths: _each(patterns.STRINGS["random"])(
        random, letter * 9 * len(alphabet) + alphabet, lengths
    )


def _corridor(letter: str) -> Texts:
    """Return the pattern of one long path of `letter`, which winds through all the rows."""

    def rows(random: Random, alphabet: str, lengths: Sequence[int]) -> list[str]:
        wall = "#" if "#" in alphabet and letter != "#" else alphabet.replace(letter, "")[:1]
        texts = []
        for row, length in enumerate(lengths):
            text = letter.rjust(length, (wall or letter) if row % 2 else letter)[:length]
            texts.append(text[::-1] if row % 4 == 3 else text)
        return texts

    return rows


@cache
def string_patterns(alphabet: str, *, several: bool) -> dict[str, Texts]:
    """Return the patterns by their name in words, with the most useful ones first.

    `several` says whether the field has more than one string.
    """
    texts = {name: _each(pattern) for name, pattern in patterns.STRINGS.items()}
    texts["the letters in turn"] = _in_turn
    if several:
        texts |= {"all equal": _equal, "distinct, with a long common prefix": _common_prefix}
    for letter in alphabet if len(alphabet) <= MAX_GRID_LETTERS else alphabet[0]:
        texts[f"mostly `{letter}`"] = _mostly(letter)
        if letter not in (alphabet[0], alphabet[-1]):
            texts[f"only `{letter}`"] = _only(letter)
        if several and len(alphabet) <= MAX_GRID_LETTERS:
            texts[f"one winding corridor of `{letter}`"] = _corridor(letter)
    return texts
