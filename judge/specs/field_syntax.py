"""Parse one field of a spec, such as `A[N] 1..1e9 distinct`, `S "a-z"{1..N}` or `C L/R`."""

import keyword
import re

from judge.specs.expressions import Expression
from judge.specs.model import INDEX, Field, Numbers, Range, Strings, Words
from judge.specs.source import Span
from judge.specs.values import bounds

_MAX_DECIMALS, _MAX_ALPHABET = 30, 10**4
_NAME = re.compile(r"([^\W\d_]\w*)(?:\s*\[([^\]]*)\]\s*|\s+)(?=[^\s/])")
_OPTION = re.compile(r"\s(distinct|sorted|descending|decimals\s+(\d{1,9}))$")
_STRING = re.compile(r'"(_*)"\s*\{(.*)\}')
_TRAILING_WORD = re.compile(r"[\w)}\"]\s+([^\W\d]\w*)")
_EXAMPLES = 'write a field such as `N 1..100`, `A[N] 1..1e9`, `S "a-z"{1..N}` or `C L/R`'


def parse_field(text: Span, known: frozenset[str], *, may_be_a_word: bool) -> Field:
    """Parse a field whose bounds may use the `known` names.

    A word without quotes is usually a name whose range was forgotten. So it is fixed text only with
    `may_be_a_word`, which is for the start of a query such as `ADD, x 1..9 | POP`.
    """
    if not text.text:
        raise text.error(f"a field is missing here; {_EXAMPLES}")
    if re.search(r"\w\s*(<=?|\u2264)\s*\w", text.masked):
        raise text.error("write a range as `N 1..100`, or start a condition with `where`")
    match = _NAME.match(text.masked)
    if not match:
        return Field("", _fixed_text(text, may_be_a_word))
    if keyword.iskeyword(match[1]):
        raise text.error(f"`{match[1]}` has a meaning in expressions; use another name")
    length = None
    if match[2] is not None:
        if text.text[match.start(2) : match.end(2)].strip() == INDEX and INDEX not in known:
            raise text.error(f"write the array's length in the brackets, as in `{match[1]}[N]`")
        length = parse_range(text[match.start(2) : match.end(2)].unmasked(), known)
        known |= {INDEX}
    rest, options, decimals = text[match.end() :], set(), 0
    while option := _OPTION.search(rest.masked):
        options.add(option[1])
        decimals = int(option[2] or decimals)
        rest = rest[: option.start()]
    if {"sorted", "descending"} <= options:
        options.remove("sorted")
    domain = _domain(rest, known, decimals)
    if decimals and not (isinstance(domain, Numbers) and decimals <= _MAX_DECIMALS):
        raise rest.error(f"`decimals` needs a range of numbers, and is at most {_MAX_DECIMALS}")
    flags = {name: name in options for name in ("distinct", "sorted", "descending")}
    return Field(match[1], domain, length, flags["distinct"], flags["sorted"], flags["descending"])


def parse_range(text: Span, known: frozenset[str], decimals: int = 0) -> Range:
    """Parse `LOW..HIGH`, or one expression that is both bounds."""
    parts = text.split("..")
    if (word := _TRAILING_WORD.search(text.masked)) and not re.search(
        r"\b(if|and|or)\b", text.text
    ):
        raise text[word.start(1) :].error(
            f"unexpected `{word[1]}`; put a comma between two fields, or write `distinct`, "
            "`sorted`, `descending` or `decimals K`"
        )
    if len(parts) > 2 or "..." in text.masked or re.fullmatch(r"\d+\s*[-~]\s*[\de^]+", text.text):
        raise text.error("write a range with two dots, as in `1..100`")
    for part in parts:
        if not decimals and re.fullmatch(r"-?\d*\.\d+", part.text):
            raise part.error("for real numbers, say how many digits: `X 0..1 decimals 3`")
    expressions = [Expression(*part.parts, known) for part in parts]
    result = Range(expressions[0], expressions[-1])
    if not result.names:
        low, high = bounds(result, {}, decimals)
        if low > high:
            raise text.error(f"there is no number in `{text.text}`; write the lower bound first")
    return result


def _domain(text: Span, known: frozenset[str], decimals: int) -> Numbers | Strings | Words:
    if match := _STRING.fullmatch(text.masked):
        length = parse_range(text[match.start(2) : match.end(2)].unmasked(), known)
        return Strings(_alphabet(text[: match.end(1) + 1]), length)
    if re.fullmatch(r'"_*-?_*"', text.masked) and re.search(r"\w-\w", text.text):
        raise text.error(f"a string needs a length, as in `{text.text}{{1..100}}`")
    if "{" in text.masked or text.masked.startswith("["):
        raise text.error(f"cannot read `{text.text}`; {_EXAMPLES}")
    has_range = re.search(r"[\w)\s]\.\.", text.masked) or re.match(r"\.\.\w", text.masked)
    # `N/2` and `N*(N-1)/2` are expressions. `L/R` is two words, even if L is a name.
    has_name = not known.isdisjoint(re.findall(r"\w+", text.text))
    is_formula = has_name and re.search(r"[(*+-]|\b\d", text.masked)
    if not has_range and ('"' in text.masked or ("/" in text.masked and not is_formula)):
        return _words(text)
    return Numbers(parse_range(text, known, decimals), decimals)


def _fixed_text(text: Span, may_be_a_word: bool) -> Words:
    """Parse a field that has no name: fixed text, or one of some words."""
    if first := re.match(r"(\S+)\s+[^\W\d]\w*[\s\[]", text.masked):
        raise text[first.end(1) :].error("put a comma between two fields")
    if re.search(r"\w\s*\.\.|\.\.\w|[\[{(]", text.masked):
        raise text.error(f"a field needs a name, a space and its values; {_EXAMPLES}")
    if text.text.isidentifier() and not may_be_a_word:
        raise text.error(
            f"`{text.text}` needs a range, as in `{text.text} 1..100`; if it is fixed text, put it "
            "in quotes"
        )
    return _words(text)


def _words(text: Span) -> Words:
    words = []
    for part in text.split("/"):
        is_quoted = re.fullmatch(r'"_*"', part.masked)
        word = re.sub(r"\\(.)", r"\1", part.text[1:-1]) if is_quoted else part.text
        if re.search(r"\s", word) or not (word or text.text == '""'):
            raise part.error(
                "expected one word; put `/` between choices, and a comma between fields"
            )
        words.append(word)
    return Words(tuple(dict.fromkeys(words)))


def _alphabet(quoted: Span) -> str:
    r"""Return the characters of an alphabet such as `"a-z0-9_"`.

    A `-` makes a range only between two letters or two digits, so `"+-*"` has three characters.
    """
    characters = []
    for match in re.finditer(r"([^\W_])-([^\W_])|\\?(.)", quoted.text[1:-1]):
        if match[3]:
            characters.append(match[3])
        elif 0 <= ord(match[2]) - ord(match[1]) < _MAX_ALPHABET:
            characters += map(chr, range(ord(match[1]), ord(match[2]) + 1))
        else:
            raise quoted[match.start() + 1 :].error(f"`{match[0]}` is not a range such as `a-z`")
    if not "".join(characters).strip():
        raise quoted.error('the alphabet is empty; write one such as `"a-z"`')
    return "".join(dict.fromkeys(characters))
