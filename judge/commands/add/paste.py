"""Read a paste or typed text at the terminal.

The terminal's own line editing is turned off, as it drops in silence the end of a long line, and
an input that lost its line breaks is one long line.
"""

import codecs
import os
import re
import select
import signal
import sys
import termios
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from judge.model.errors import JudgeError
from judge.output.text import printable, width_of

_LOCAL_MODES, _INPUT_MODES, _SPECIAL_KEYS = 3, 0, 6
_END, _ERASE, _ERASE_WORD, _ERASE_LINE = b"\x04", "\x7f\b", "\x17", "\x15"
_TERMINAL_LINE_BYTES = 4095 if sys.platform == "linux" else 1023
_READ_BYTES = 2**16
# Arrow keys, and the brackets that a terminal may put round a paste.
_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-9;]*[~A-Za-z]|O[A-Z])")
_UNFINISHED = re.compile(r"\x1b(?:\[[0-9;]*|O)?\Z")


def read_pastes(parts: Sequence[str]) -> dict[str, bytes]:
    """Ask for each part in turn, and read stdin up to Ctrl-D."""
    pastes = {}
    with _keys_unedited():
        keys = _typed_ahead()
        for part in parts:
            _echo(f"Paste or type the {part}, then press Ctrl-D:\n")
            pastes[part], keys = _read_to_end(keys)
            # Other programs need Ctrl-D twice in the middle of a line.
            keys = keys.removeprefix(_END)
    return pastes


@contextmanager
def _keys_unedited() -> Iterator[None]:
    usual, direct = termios.tcgetattr(0), termios.tcgetattr(0)
    direct[_LOCAL_MODES] &= ~(termios.ICANON | termios.ECHO)
    direct[_INPUT_MODES] &= ~termios.ICRNL
    direct[_SPECIAL_KEYS][termios.VMIN], direct[_SPECIAL_KEYS][termios.VTIME] = 1, 0

    def switch(*_: object) -> None:
        termios.tcsetattr(0, termios.TCSANOW, direct)

    # After Ctrl-Z and `fg`, the terminal is as the shell left it.
    handler = signal.signal(signal.SIGCONT, switch)
    try:
        switch()
        yield
    finally:
        signal.signal(signal.SIGCONT, handler)
        termios.tcsetattr(0, termios.TCSANOW, usual)


def _typed_ahead() -> bytes:
    """Return what came while the terminal still edited lines."""
    keys = os.read(0, _READ_BYTES) if select.select([0], [], [], 0)[0] else b""
    # That is how Linux holds a Ctrl-D.
    keys = keys.replace(b"\0", _END)
    if len(keys.partition(b"\n")[0]) >= _TERMINAL_LINE_BYTES:
        termios.tcflush(0, termios.TCIFLUSH)
        raise JudgeError("the terminal cut a long line that came before the prompt; paste after it")
    return keys


def _read_to_end(keys: bytes) -> tuple[bytes, bytes]:
    """Go on from `keys`. Return the text, and the keys that followed its Ctrl-D."""
    editor = _Editor()
    try:
        while True:
            keys, end, rest = keys.partition(_END)
            _echo(editor.press(keys))
            if end or not (keys := os.read(0, _READ_BYTES)):
                return "".join(editor.typed).encode(errors="surrogateescape"), rest
    finally:
        _echo("\n" * editor.is_mid_line)


class _Editor:
    """Backspace, Ctrl-W and Ctrl-U edit the last line."""

    def __init__(self) -> None:
        self.typed: list[str] = []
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
        return "".join(map(self._press, keys.removesuffix(self._held)))

    def _press(self, key: str) -> str:
        last_key, self._last_key = self._last_key, key
        if key in _ERASE:
            return self._erase()
        if key == _ERASE_WORD:
            return self._erase_all(spaces=True) + self._erase_all(spaces=False)
        if key == _ERASE_LINE:
            return "".join(iter(self._erase, ""))
        if (last_key, key) == ("\r", "\n"):
            return ""
        self.typed.append("\n" if key == "\r" else key)
        return _shown(self.typed[-1])

    def _erase(self) -> str:
        return "\b \b" * max(1, width_of(_shown(self.typed.pop()))) if self.is_mid_line else ""

    def _erase_all(self, *, spaces: bool) -> str:
        shown = ""
        while self.is_mid_line and self.typed[-1].isspace() == spaces:
            shown += self._erase()
        return shown


def _shown(character: str) -> str:
    if character == "\n":
        return character
    return " " if character in "\t\xa0" else printable(character)


def _echo(text: str) -> None:
    if sys.stderr is not None:
        sys.stderr.write(text)
        sys.stderr.flush()
