"""Read a paste or typed text at the terminal.

The terminal's own line editing is turned off, as it drops in silence all of a line past 4,095
bytes (1,024 on macOS), and an input that lost its line breaks is one long line.
"""

import codecs
import os
import re
import sys
import termios

from judge.reports.text import printable, width_of

_LOCAL_MODES, _INPUT_MODES, _SPECIAL_KEYS = 3, 0, 6
_END, _ERASE, _ERASE_LINE = "\x04", "\x7f\b", "\x15"
# Arrow keys, and the brackets that a terminal may put round a paste.
_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-9;]*[~A-Za-z]|O[A-Z])")
_UNFINISHED = re.compile(r"\x1b(?:\[[0-9;]*|O)?\Z")


def read_paste(prompt: str) -> bytes:
    """Read stdin up to Ctrl-D. Backspace and Ctrl-U edit the last line."""
    usual, direct = termios.tcgetattr(0), termios.tcgetattr(0)
    direct[_LOCAL_MODES] &= ~(termios.ICANON | termios.ECHO)
    direct[_INPUT_MODES] &= ~termios.ICRNL
    direct[_SPECIAL_KEYS][termios.VMIN], direct[_SPECIAL_KEYS][termios.VTIME] = 1, 0
    editor = _Editor()
    try:
        termios.tcsetattr(0, termios.TCSANOW, direct)
        _echo(prompt + "\n")
        while not editor.ended and (keys := os.read(0, 2**16)):
            _echo(editor.press(keys))
    finally:
        termios.tcsetattr(0, termios.TCSANOW, usual)
        _echo("\n" * editor.is_mid_line)
    return "".join(editor.typed).encode(errors="surrogateescape")


class _Editor:
    def __init__(self) -> None:
        self.typed: list[str] = []
        self.ended = False
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._held = ""
        self._last_key = ""

    @property
    def is_mid_line(self) -> bool:
        return self.typed[-1:] not in ([], ["\n"])

    def press(self, data: bytes) -> str:
        """Take some keys, and return what to show for them."""
        keys = _ESCAPE_SEQUENCE.sub("", self._held + self._decoder.decode(data))
        unfinished = _UNFINISHED.search(keys)
        self._held = unfinished[0] if unfinished else ""
        keys, end, _ = keys.removesuffix(self._held).partition(_END)
        self.ended = bool(end)
        return "".join(map(self._press, keys))

    def _press(self, key: str) -> str:
        last_key, self._last_key = self._last_key, key
        if key in _ERASE:
            return self._erase()
        if key == _ERASE_LINE:
            return "".join(iter(self._erase, ""))
        if (last_key, key) == ("\r", "\n"):
            return ""
        self.typed.append("\n" if key == "\r" else key)
        return _shown(self.typed[-1])

    def _erase(self) -> str:
        return "\b \b" * max(1, width_of(_shown(self.typed.pop()))) if self.is_mid_line else ""


def _shown(character: str) -> str:
    if character == "\n":
        return character
    return " " if character in "\t\xa0" else printable(character)


def _echo(text: str) -> None:
    if sys.stderr is not None:
        sys.stderr.write(text)
        sys.stderr.flush()
