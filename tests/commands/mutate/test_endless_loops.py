"""Detection of endless loops, which must never stop a loop that would end."""

import subprocess
import sys

import pytest

from judge.commands.mutate.edits.endless_loops import WATCH_SETUP, with_watched_loops
from judge.commands.mutate.edits.loop_watch import ENDLESS_LOOP_MESSAGE

ENDLESS = {
    "stuck": "i = 0\nwhile i < 5: pass",
    "with a running total": "i = s = 0\nwhile i < 5: s += i + 1",
    "moving away from its bound": "i = s = 0\nwhile i < 5:\n s += i\n i -= 1",
    "in a long cycle": "def f(a, i):\n while a[i]: i = (i + 7) % len(a)\nf([1] * 300, 0)",
    "changing a list back": "a = [0, 1]\nwhile sum(a): a.append(a.pop(0))",
    "inside another": "for k in 1, 2:\n while k:\n  while k == 2: print(end='')\n  k = 0",
}
# Each of these loops runs for hundreds of iterations and then ends, although a simple check of its
# condition would see no progress.
ENDING = {
    "fed by a counter": "k = i = 0\nwhile i < 1:\n k += 1\n i = k // 500",
    "by a break": "k = 0\nwhile True:\n k += 1\n if k == 500: break",
    "by an iterator": "it = iter(range(500, -1, -1))\nwhile next(it): pass",
    "by its input": "while input() != 'end': pass",
    "by a function": "k = [0]\ndef f():\n k[0] += 1\n return k[0] < 500\nwhile f(): pass",
    "through an alias": "a = b = [0]\nk = 0\nwhile not a[0]:\n k += 1\n b[0] = k // 500",
    "by adding to an alias": "a = b = []\nk = 0\nwhile not a:\n k += 1\n b += [1] * (k // 500)",
    "by a caught error": "k = 0\ntry:\n while True:\n  k += 1\n  x = 1 / (500 - k)\nexcept: pass",
    "by exit": "k = 0\nwhile True:\n k += 1\n k < 500 or exit()",
    "by a bound that moves faster": "i, n = 0, 500\nwhile i < n:\n i -= 1\n n -= 2",
    "by a check on the counter": "i = 0\nwhile i < 5:\n i -= 1\n if i < -500: break",
    "in a generator": "a = [1]\ndef g():\n while a: yield\nfor k, _ in enumerate(g()):\n"
    " if k == 500: a.pop()",
    "in a class": "class A:\n k = 0\n while k < 500: k += 1",
    "again and again": "for _ in range(9):\n k = 0\n while k < 100: k += 1",
}


def run_watched(text):
    watched = with_watched_loops(text, whole_program=True) or text
    program = f"import signal; signal.alarm(20)\n{WATCH_SETUP}\n{watched}"
    stdin = b"go\n" * 500 + b"end\n"
    done = subprocess.run([sys.executable, "-I", "-c", program], input=stdin, capture_output=True)
    return done.returncode, done.stderr


@pytest.mark.parametrize("name", ENDLESS)
def test_endless_loop_is_proved(name):
    assert run_watched(ENDLESS[name]) == (1, ENDLESS_LOOP_MESSAGE)


@pytest.mark.parametrize("name", ENDING)
def test_loop_that_ends_is_not_stopped(name):
    assert run_watched(ENDING[name]) == (0, b"")
