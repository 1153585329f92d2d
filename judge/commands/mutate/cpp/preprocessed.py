"""Read the output of the compiler's preprocessor, and match its tokens to the user's source.

The source cannot be parsed before this step, because code such as `rep(i, 0, n) s += i;` is not C++
until its macros are expanded.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from judge.commands.mutate.cpp.macros import Macro, Macros, expand
from judge.commands.mutate.cpp.tokens import RAW_STRING, Token, is_string, tokenize

# With these options, the compiler only preprocesses, and keeps each #define in its output.
PREPROCESS_OPTIONS = ("-E", "-dD")
# A line marker, such as `# 12 "a.cpp" 2`, gives the file and the number of the next line. Raw
# strings are matched too, because a line inside one is not a directive.
_DIRECTIVE = re.compile(
    r'^#(?: (?P<line>\d+) "(?P<file>.*)"(?P<flags>[ \d]*)'
    r"|(?P<action>define|undef) (?P<name>[^\s(]+)(?P<definition>.*)"
    rf"|pragma\b.*)\n|(?P<raw_string>{RAW_STRING})",
    re.MULTILINE,
)
# The flags of a line marker that starts a system header.
_SYSTEM_HEADER_FLAGS = {"1", "3"}
_ESCAPES = {b"n": b"\n", b"t": b"\t"}


class SourceFile:
    """One of the solution's own files, split into blocks of code by its preprocessor directives."""

    def __init__(self, name: str, content: bytes) -> None:
        # The path from the problem folder.
        self.name = name
        self.text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", "surrogateescape"))
        self._blocks: list[list[Token]] = [[]]
        self._first_lines = [1]
        line_starts = [0, *(match.end() for match in re.finditer("\n", self.text))]
        line: list[Token] = []
        for token in tokenize(self.text + "\n", newlines=True):
            if token.text != "\n":
                line.append(token)
                continue
            if line and line[0].text == "#":
                self._blocks.append([])
                self._first_lines.append(bisect_right(line_starts, token.span[0]) + 1)
            else:
                self._blocks[-1] += line
            line = []

    def block_at(self, line: int) -> list[Token]:
        """Return the tokens between the directive above this line and the directive below it."""
        return self._blocks[max(0, bisect_right(self._first_lines, line) - 1)]


class Block(NamedTuple):
    """The code between two directives of a source file. The macros do not change within it."""

    file: SourceFile
    macros: Macros
    # The block's tokens with the macros expanded.
    expanded: list[Token]


class Origin(NamedTuple):
    """Where a token of the compiler's output comes from: it is `block.expanded[position]`."""

    block: Block
    position: int

    @property
    def token(self) -> Token:
        return self.block.expanded[self.position]


class OutputToken(NamedTuple):
    """A token in the compiler's output that is not from a system header."""

    text: str
    # The offset in `Preprocessed.text`.
    start: int
    # The file and the line, as the compiler's line markers give them.
    file: str
    line: int
    # How many system headers have started before this token.
    headers_before: int
    # None if the token is not in the solution's own files, or if its place there is not known.
    origin: Origin | None = None


class Preprocessed:
    """One source file with all its headers, after the compiler has expanded the macros."""

    def __init__(self, output: str, find_file: Callable[[bytes], SourceFile | None]) -> None:
        """`find_file` returns the solution's own file for a path that the compiler printed."""
        # Only clang marks its built-in macros as an included file.
        self.is_clang = '"<built-in>" 1\n' in output[:10_000]
        self.tokens: list[OutputToken] = []
        self._find_file = find_file
        self._macros: dict[str, Macro] = {}
        # The tokens that `_match_pending` has not handled yet.
        self._pending: list[OutputToken] = []
        # The output without its #define lines, which is ready to be compiled.
        self.text = "".join(self._read(output))

    def _read(self, output: str) -> Iterator[str]:
        """Fill `self.tokens`, and yield the parts of `self.text`."""
        system_files = {"<built-in>"}
        file, line, headers, position, length = "", 1, 0, 0, 0
        output += "\n#pragma\n"
        for directive in _DIRECTIVE.finditer(output):
            if directive["raw_string"]:
                continue
            code, position = output[position : directive.start()], directive.end()
            counted = 0
            for token in tokenize(code) if file not in system_files else ():
                start = token.span[0]
                line, counted = line + code.count("\n", counted, start), start
                self._pending.append(OutputToken(token.text, length + start, file, line, headers))
            line += code.count("\n", counted) + 1
            if directive["line"]:
                file, line = directive["file"], int(directive["line"])
                if _SYSTEM_HEADER_FLAGS.issubset(directive["flags"].split()):
                    system_files.add(file)
                    headers += 1
            elif name := directive["name"]:
                self._match_pending()
                self._macros.pop(name, None)
                if directive["action"] == "define":
                    is_system = file in system_files
                    self._macros[name] = Macro(directive["definition"], is_system=is_system)
            kept = code + ("\n" if directive["action"] or position == len(output) else directive[0])
            length += len(kept)
            yield kept
        self._match_pending()

    def _match_pending(self) -> None:
        """Find the origins of the pending tokens. Call this before the macros change."""
        macros = dict(self._macros) if self._pending else {}
        for name, in_file in groupby(self._pending, lambda token: token.file):
            if not (file := self._find_file(_unescaped(name))):
                self.tokens += in_file
                continue
            for written, group in groupby(in_file, lambda token: file.block_at(token.line)):
                block = Block(file, macros, expand(written, macros))
                self.tokens += _with_origins(list(group), block)
        self._pending = []


def _with_origins(tokens: list[OutputToken], block: Block) -> list[OutputToken]:
    """Return the compiler's tokens for a block, each with its origin if that can be found."""
    theirs = [_comparable(token.text) for token in tokens]
    ours = [_comparable(token.text) for token in block.expanded]
    # Some tokens differ even if the lengths are equal, such as __LINE__ and its value.
    runs = [(0, 0, len(ours))]
    if len(ours) != len(theirs):
        runs = [*SequenceMatcher(None, theirs, ours).get_matching_blocks()]
    for their_start, our_start, size in runs:
        for index, position in enumerate(range(our_start, our_start + size), their_start):
            if theirs[index] == ours[position]:
                tokens[index] = tokens[index]._replace(origin=Origin(block, position))
    return tokens


def _comparable(word: str) -> str:
    """Return a token in a form that is the same in the source and in the compiler's output."""
    if is_string(word):
        return '""'
    # GCC prints the name `é` as `\U000000e9`.
    return re.sub(r"\\U(000[0-9a-f]{5})", lambda match: chr(int(match[1], 16)), word)


def _unescaped(name: str) -> bytes:
    """Return the path in a line marker, where it is written like a string in C."""

    def character(match: re.Match[bytes]) -> bytes:
        return bytes([int(match[1], 8)]) if match[1] else _ESCAPES.get(match[2], match[2])

    return re.sub(rb"\\(?:([0-3][0-7]{2})|(.))", character, name.encode(errors="surrogateescape"))
