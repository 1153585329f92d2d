"""An interactor in the kattis protocol: interact.py INPUT ANSWER FEEDBACK_FOLDER.

The solution's output is its stdin, and its stdout is the solution's input.
"""

import re
import sys
from pathlib import Path

ACCEPTED, WRONG = 42, 43
GUESSES = 10


def converse(secret):
    for count in range(1, GUESSES + 1):
        line = sys.stdin.buffer.readline(100)
        if not re.fullmatch(rb"\s*\d+\s*", line):
            return WRONG, f"guess {count} is {'no number' if line else 'missing'}"
        if int(line) == secret:
            print("correct", flush=True)
            return ACCEPTED, f"found at guess {count}"
        print("higher" if int(line) < secret else "lower", flush=True)
    return WRONG, f"{secret} was not found in {GUESSES} guesses"


status, message = converse(int(Path(sys.argv[1]).read_text()))
Path(sys.argv[3], "judgemessage.txt").write_text(message)
sys.exit(status)
