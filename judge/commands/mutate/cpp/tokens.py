"""Split C or C++ source code into tokens, as the preprocessor does."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

# A start and an end, as character offsets in a text.
Span = tuple[int, int]

_CONTINUATION = r"\\[ \t]*\n"
RAW_STRING = r'R"(?P<delimiter>[^\s()\\]{0,16})\((?s:.*?)\)(?P=delimiter)"'
_TOKEN = re.compile(
    rf"""
    (?P<space>(?:[^\S\n]|{_CONTINUATION}|/\*.*?\*/|//(?:{_CONTINUATION}|[^\n])*+)++)
    |(?:u8|[uUL])?
     (?:{RAW_STRING}
       |"(?:\\.|[^"\\\n])*+"
       |'(?:\\.|[^'\\\n])*+'
     )\w*
    |\.?[0-9](?:[eEpP][-+]|'\w|[\w.])*+
    |(?:[\w$]|[^\x00-\x7f]|\\[uU])++
    |<=>|->\*?|\.\.\.|\.\*|::|\+\+|--|&&|\|\||\#\#|(?:<<|>>|[-+*/%&|^<>=!])=?
    |.
    """,
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    """A token, and the place in the user's source that it comes from."""

    text: str
    # Where the token is written. For a token from the body of a macro, this is the use of that
    # macro, such as all of `sz(v)`.
    span: Span = (0, 0)
    # The outermost use of a macro that gave this token. It equals `span` if there is no macro.
    outer_span: Span = (0, 0)
    # The macro whose body has this token. It is empty if the token is written outside any macro's
    # body, also if that is in an argument of a macro.
    macro: str = ""
    has_space_before: bool = False
    # The macros that must not be expanded here, because the token comes from their own expansion.
    disabled: frozenset[str] = frozenset()


def tokenize(text: str, *, newlines: bool = False) -> Iterator[Token]:
    """Yield the tokens of `text`. With `newlines`, the end of each line is a token too."""
    has_space = False
    for match in _TOKEN.finditer(text):
        if match["space"] or (match[0] == "\n" and not newlines):
            has_space = True
        else:
            yield Token(match[0], match.span(), match.span(), has_space_before=has_space)
            has_space = match[0] == "\n"


def words_of(text: str) -> list[str]:
    """Return the text of each token in `text`."""
    return [token.text for token in tokenize(text)]


def joined(tokens: Iterable[Token]) -> str:
    """Return the tokens as one line of code, with spaces where their author put them."""
    parts: list[str] = []
    for token in tokens:
        # Without a space, `-` and `-` would become `--`.
        if parts and (token.has_space_before or words_of(parts[-1] + token.text)[0] != parts[-1]):
            parts.append(" ")
        parts.append(token.text)
    return "".join(parts)


def is_name(word: str) -> bool:
    """Return whether a token is a name or a keyword."""
    return re.fullmatch(r"(?![0-9])(?:[\w$\\]|[^\x00-\x7f])+", word) is not None


def is_string(word: str) -> bool:
    return re.match(r'\w*"', word) is not None


def is_character(word: str) -> bool:
    return re.match(r"(?:u8|[uUL])?'", word) is not None
