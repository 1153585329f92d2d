"""Test pasting and typing at a real terminal."""

import os
import pty
import signal
import termios

import pytest
from support import finish, linux_only, wait_until


@pytest.fixture
def pty_ends(problem):
    problem.solution("import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())")
    keyboard, terminal = pty.openpty()
    yield keyboard, terminal
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.slow
def test_long_line_survives_editing_and_ctrl_z(problem, pty_ends):
    keyboard, terminal = pty_ends
    usual = termios.tcgetattr(terminal)
    process = problem.start("add", "x", stdin=terminal)
    assert "Ctrl-D" in process.stderr.readline()
    # Reset the terminal, as a shell does between Ctrl-Z and `fg`.
    termios.tcsetattr(terminal, termios.TCSANOW, usual)
    process.send_signal(signal.SIGCONT)
    wait_until(lambda: termios.tcgetattr(terminal) != usual)
    os.write(keyboard, b"7" * 5000 + "\r\nwrong\x15aλ\x7f\x1b[Db no \x17c\x04".encode())
    assert finish(process).returncode == 0
    assert (problem.path / "cases/x.in").read_bytes() == b"7" * 5000 + b"\nab c\n"
    assert termios.tcgetattr(terminal) == usual


def test_both_parts_may_be_typed_before_the_prompt(problem, pty_ends):
    keyboard, terminal = pty_ends
    os.write(keyboard, b"a\nb\x04\x04a\nb\n\x04")
    done = problem.judge("add", "x", "--answer", "-", stdin=terminal)
    assert done.returncode == 0 and "as given, and confirmed" in done.stdout
    assert (problem.path / "cases/x.in").read_bytes() == b"a\nb\n"


@linux_only
def test_line_that_the_terminal_cut_before_the_prompt_is_refused(problem, pty_ends):
    keyboard, terminal = pty_ends
    os.write(keyboard, b"7" * 5000 + b"\n\x04")
    done = problem.judge("add", "x", stdin=terminal)
    assert done.returncode == 2 and "the terminal cut a long line" in done.stderr
    assert not (problem.path / "cases/x.in").exists()
