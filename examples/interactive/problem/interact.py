"""An interactor in the kattis protocol: interact.py INPUT ANSWER FEEDBACK_FOLDER.

It reads the solution's guesses on stdin, and prints its replies on stdout.
"""

import re
import sys
from pathlib import Path

ACCEPTED, WRONG = 42, 43
GUESSES = 10


def play(secret):
    for count in range(1, GUESSES + 1):
        line = sys.stdin.buffer.readline(100)
        if not re.fullmatch(rb"\s*\d+\s*", line):
            return WRONG, f"guess {count} is {'not a number' if line else 'missing'}"
        if int(line) == secret:
            print("correct", flush=True)
            return ACCEPTED, f"found at guess {count}"
        print("higher" if int(line) < secret else "lower", flush=True)
    return WRONG, f"{secret} was not found in {GUESSES} guesses"


status, message = play(int(Path(sys.argv[1]).read_text()))
Path(sys.argv[3], "judgemessage.txt").write_text(message)
sys.exit(status)
