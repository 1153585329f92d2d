"""Read text that the user pastes or types at the terminal.

A terminal normally holds each line until Enter is pressed, so that the user can edit it. In that
mode it silently drops the end of a long line, so this module turns the mode off. Long lines do
occur: an input that lost its line breaks when it was copied is one long line.
"""

import codecs
import os
import re
import select
import signal
import sys
import termios
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from judge import log
from judge.model.errors import JudgeError
from judge.output.text import printable, width_of

_LOCAL_MODES, _INPUT_MODES, _SPECIAL_KEYS = 3, 0, 6
_CTRL_D, _ERASE, _ERASE_WORD, _ERASE_LINE = b"\x04", "\x7f\b", "\x17", "\x15"
_TERMINAL_LINE_BYTES = 4095 if sys.platform == "linux" else 1023
_READ_BYTES = 2**16
# Arrow keys, and the markers that a terminal may put around a paste.
_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-9;]*[~A-Za-z]|O[A-Z])")
_UNFINISHED_ESCAPE = re.compile(r"\x1b(?:\[[0-9;]*|O)?\Z")


def read_pastes(parts: Sequence[str]) -> dict[str, bytes]:
    """Prompt for each part (the input or the answer), and read it from stdin until Ctrl-D."""
    pastes = {}
    with line_editing_off() as keys:
        for part in parts:
            _echo(f"Paste or type the {part}, then press Ctrl-D:\n")
            pastes[part], keys = _read_to_end(keys)
            # Ignore a second Ctrl-D. Users often press it twice, because other programs need two to
            # end the input in the middle of a line.
            keys = keys.removeprefix(_CTRL_D)
    return pastes


def typed_lines(key_chunks: Iterable[bytes], echo: Callable[[str], None]) -> Iterator[bytes]:
    """Turn the keys that the user presses into text, and yield the lines as they are finished.

    Stop at Ctrl-D. `echo` is called with the text to show on the terminal.
    """
    editor = _LineEditor()
    for chunk in key_chunks:
        keys, end, _ = chunk.partition(_CTRL_D)
        echo(editor.press(keys))
        if end:
            break
        yield editor.take_finished_lines()
    echo("\n" * editor.is_mid_line)
    yield _encoded(editor.typed)


@contextmanager
def line_editing_off() -> Iterator[bytes]:
    """Turn off the terminal's line editing and echo, and restore them afterwards.

    The `with` statement gets the keys that were pressed before that.
    """
    usual, direct = termios.tcgetattr(0), termios.tcgetattr(0)
    direct[_LOCAL_MODES] &= ~(termios.ICANON | termios.ECHO)
    direct[_INPUT_MODES] &= ~termios.ICRNL
    direct[_SPECIAL_KEYS][termios.VMIN], direct[_SPECIAL_KEYS][termios.VTIME] = 1, 0

    def switch(*_: object) -> None:
        if not is_background_job():
            termios.tcsetattr(0, termios.TCSANOW, direct)

    # After Ctrl-Z and `fg`, the terminal has the shell's settings, so switch it again.
    handler = signal.signal(signal.SIGCONT, switch)
    try:
        switch()
        yield _typed_ahead()
    finally:
        signal.signal(signal.SIGCONT, handler)
        # In a pipeline, a program such as `less` may have set the terminal before us, and restored
        # it since. Our `usual` settings are then those of that program, and must not come back.
        with log.ignoring("cannot restore the terminal", termios.error):
            if not (is_background_job() or termios.tcgetattr(0)[_LOCAL_MODES] & termios.ICANON):
                termios.tcsetattr(0, termios.TCSANOW, usual)


def is_background_job() -> bool:
    """Return whether the system would stop the judge for using the terminal, as after `&`."""
    try:
        return os.tcgetpgrp(0) != os.getpgrp()
    except OSError:
        # The terminal is not the one that controls the judge, so job control does not apply.
        return False


def _typed_ahead() -> bytes:
    """Return the keys that arrived before the prompt, while line editing was still on."""
    keys = os.read(0, _READ_BYTES) if select.select([0], [], [], 0)[0] else b""
    # If Ctrl-D was pressed while line editing was on, Linux gives it to us as a NUL byte.
    keys = keys.replace(b"\0", _CTRL_D)
    if len(keys.partition(b"\n")[0]) >= _TERMINAL_LINE_BYTES:
        termios.tcflush(0, termios.TCIFLUSH)
        raise JudgeError("the terminal cut a long line; wait for the prompt, then paste again")
    return keys


def _read_to_end(keys: bytes) -> tuple[bytes, bytes]:
    """Read from stdin until Ctrl-D. Return the text, and any bytes that came after the Ctrl-D.

    `keys` holds bytes that were already read from stdin. They are handled first.
    """
    editor = _LineEditor()
    try:
        while True:
            keys, end, rest = keys.partition(_CTRL_D)
            _echo(editor.press(keys))
            if end or not (keys := os.read(0, _READ_BYTES)):
                return _encoded(editor.typed), rest
    finally:
        _echo("\n" * editor.is_mid_line)


class _LineEditor:
    """A minimal line editor, in which Backspace, Ctrl-W and Ctrl-U edit the last line."""

    def __init__(self) -> None:
        self.typed: list[str] = []
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._unfinished_escape = ""
        self._last_key = ""
        # The index in `typed` at which the last line starts.
        self._line_start = 0

    @property
    def is_mid_line(self) -> bool:
        return self.typed[-1:] not in ([], ["\n"])

    def press(self, data: bytes) -> str:
        """Apply the keys in `data`, and return the text to echo for them."""
        keys = _ESCAPE_SEQUENCE.sub("", self._unfinished_escape + self._decoder.decode(data))
        unfinished = _UNFINISHED_ESCAPE.search(keys)
        self._unfinished_escape = unfinished[0] if unfinished else ""
        return "".join(map(self._press_key, keys.removesuffix(self._unfinished_escape)))

    def take_finished_lines(self) -> bytes:
        """Remove all lines from `typed` except the one that is being edited, and return them."""
        finished = self.typed[: self._line_start]
        del self.typed[: self._line_start]
        self._line_start = 0
        return _encoded(finished)

    def _press_key(self, key: str) -> str:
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
        if key in "\r\n":
            self._line_start = len(self.typed)
        return _shown(self.typed[-1])

    def _erase(self) -> str:
        return "\b \b" * max(1, width_of(_shown(self.typed.pop()))) if self.is_mid_line else ""

    def _erase_all(self, *, spaces: bool) -> str:
        shown = ""
        while self.is_mid_line and self.typed[-1].isspace() == spaces:
            shown += self._erase()
        return shown


def _encoded(characters: list[str]) -> bytes:
    return "".join(characters).encode(errors="surrogateescape")


def _shown(character: str) -> str:
    if character == "\n":
        return character
    return " " if character in "\t\xa0" else printable(character)


def _echo(text: str) -> None:
    if sys.stderr is not None:
        sys.stderr.write(text)
        sys.stderr.flush()
