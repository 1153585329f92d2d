"""`judge try` with a real terminal as its stdin, stdout and stderr."""

import os
import pty
import select
import termios
import time

import pytest
from support import PATIENCE_S, skip_without_sandbox

from judge.output.terminal_filter import TerminalFilter

slow = pytest.mark.slow


class Terminal:
    def __init__(self, problem):
        self._problem = problem
        self._keyboard, self.device = pty.openpty()
        self.screen = b""
        problem.environment["TERM"] = "xterm"

    def start(self, *arguments, **options):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.device)
        self.process = self._problem.start("try", "main", *arguments, **streams | options)

    def type(self, keys):
        os.write(self._keyboard, keys)

    def wait_for(self, text):
        while text not in self.screen:
            assert select.select([self._keyboard], [], [], PATIENCE_S)[0], self.screen
            self.screen += os.read(self._keyboard, 2**16).replace(b"\r", b"")

    def finish(self):
        self.wait_for(b"memory ")
        return self.process.wait(PATIENCE_S)

    def close(self):
        self.process.kill()
        os.close(self._keyboard)
        os.close(self.device)


@pytest.fixture
def terminal(problem):
    opened = Terminal(problem)
    usual = termios.tcgetattr(opened.device)
    try:
        yield opened
        assert termios.tcgetattr(opened.device) == usual
    finally:
        opened.close()


@slow
@pytest.mark.parametrize("sandbox", [(), ("--sandbox",)])
def test_user_can_talk_to_the_program_slowly(problem, terminal, sandbox):
    if sandbox:
        skip_without_sandbox()
    problem.solution("import sys\nfor line in sys.stdin: print('length', len(line), flush=True)")
    terminal.start("--time-limit", "500ms", *sandbox)
    terminal.wait_for(b"Ctrl-D")
    terminal.type(b"7" * 5000 + b"\r")
    terminal.wait_for(b"length 5001\n")
    time.sleep(1)
    terminal.type(b"abc\x7f\x04")
    assert terminal.finish() == 0 and b"length 3\n" in terminal.screen


@slow
def test_lines_are_in_order_and_survive_a_crash(problem, terminal):
    problem.solution(
        """
        import os, sys
        for n in range(500):
            print(n, file=sys.stderr if n % 2 else sys.stdout)
        print('\\x1b[31mred\\x1b[2J')
        os.abort()"""
    )
    terminal.start()
    assert terminal.finish() == 1
    lines = b"".join(b"%d\n" % n for n in range(500))
    end = b"\x1b[31mred\\x1b[2J\n\x1b[0mjudge: RTE: killed by SIGABRT"
    assert lines + end in terminal.screen


@slow
@pytest.mark.parametrize(("size", "is_terminal"), [(100, True), (100_000, False)])
def test_only_a_small_input_is_printed_line_by_line(problem, terminal, size, is_terminal):
    problem.solution("import os; print('x' * 200_000, os.isatty(1))")
    terminal.start("--input", problem.write("given", "1" * size))
    assert terminal.finish() == 0 and f"x {is_terminal}\n".encode() in terminal.screen
    assert (b"to see the real time" in terminal.screen) == is_terminal


@slow
def test_redirected_stdout_gets_no_prompt_and_no_echo(problem, terminal):
    problem.solution("print(input() * 2, end='')")
    with (problem.path / "saved").open("wb") as saved:
        terminal.start(stdout=saved)
    terminal.wait_for(b"Ctrl-D")
    terminal.type(b"ab\rnot read\r")
    assert terminal.finish() == 0
    assert (problem.path / "saved").read_bytes() == b"abab"


@slow
def test_typed_input_becomes_the_input_file(problem, terminal):
    problem.solution("open('a.out', 'w').write(open('a.in').read().upper())")
    terminal.start("--file-io", "a")
    terminal.wait_for(b"a.in, then press Ctrl-D")
    terminal.type(b"one\rtwo\x04")
    assert terminal.finish() == 0 and b"ONE\nTWO\n" in terminal.screen


@pytest.mark.parametrize("piece_bytes", [1, 3, 100])
@pytest.mark.parametrize(
    ("keeps_colour", "start", "end"), [(True, "\x1b[1;31m", "\x1b[0m"), (False, "", "")]
)
def test_only_text_and_colours_reach_the_terminal(piece_bytes, keeps_colour, start, end):
    data = "\x1b[1;31mλ\t\r\n\x1b]0;title\x07\x9b\x0e".encode() + b"\xff\x1b[3"
    terminal_filter = TerminalFilter(keeps_colour)
    pieces = (data[index : index + piece_bytes] for index in range(0, len(data), piece_bytes))
    shown = b"".join(map(terminal_filter.convert, pieces)) + terminal_filter.finish()
    assert shown.decode() == f"{start}λ\t\r\n" + r"\x1b]0;title\x07\u009b\x0e\xff\x1b[3" + end
