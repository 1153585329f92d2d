"""Make a program's output safe for a terminal, while keeping its layout and its colours."""

import codecs
import re

from judge.output.text import printable

# The escape sequence that sets the colour or the style of text (SGR in ECMA-48).
_COLOUR = r"\x1b\[[0-9;:]{0,64}m"
_UNFINISHED_COLOUR = re.compile(r"\x1b(?:\[[0-9;:]{0,64})?\Z")
_NOT_PLAIN_ASCII = re.compile(rf"({_COLOUR})|\x1b|[^\t\n\r\x1b -~]+")
_RESET_COLOUR = b"\x1b[0m"


class TerminalFilter:
    """Converts output that arrives in pieces. A piece may end in the middle of a character.

    Text, tabs, line ends and colours pass. Everything else is shown as an escape such as `\\x1b`,
    so the output cannot clear the screen, change the terminal's settings or make it type a reply.
    """

    def __init__(self, keeps_colour: bool) -> None:
        self.is_mid_line = False
        self._keeps_colour = keeps_colour
        self._has_set_colour = False
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._unfinished = ""

    def convert(self, data: bytes) -> bytes:
        text = self._unfinished + self._decoder.decode(data)
        unfinished = _UNFINISHED_COLOUR.search(text)
        self._unfinished = unfinished[0] if unfinished else ""
        return self._converted(text.removesuffix(self._unfinished))

    def finish(self) -> bytes:
        """Return what was still held back, followed by the return to the normal colour."""
        rest = self._converted(self._unfinished + self._decoder.decode(b"", final=True))
        reset = _RESET_COLOUR * self._has_set_colour
        self._unfinished, self._has_set_colour = "", False
        return rest + reset

    def _converted(self, text: str) -> bytes:
        if visible := re.sub(_COLOUR, "", text):
            self.is_mid_line = not visible.endswith("\n")
        return _NOT_PLAIN_ASCII.sub(self._replacement, text).encode()

    def _replacement(self, match: re.Match[str]) -> str:
        if not match[1]:
            return printable(match[0])
        self._has_set_colour = self._keeps_colour
        return match[1] if self._keeps_colour else ""
