"""A checker in the testlib protocol: check.py INPUT OUTPUT ANSWER."""

import re
import sys
from pathlib import Path

ACCEPTED, WRONG, BAD_CASE = 0, 1, 3


def check(input_text, output, answer):
    n = int(input_text)
    if output == "prime":
        return (ACCEPTED, "") if answer == "prime" else (WRONG, f"{answer} divides {n}")
    if not re.fullmatch(r"[0-9]{1,5}", output):
        return WRONG, "expected one divisor, or `prime`"
    if not 1 < int(output) < n or n % int(output):
        return WRONG, f"{output} is not a divisor of {n} other than 1 and {n}"
    if answer == "prime":
        return BAD_CASE, f"the answer says prime, but {output} divides {n}"
    return ACCEPTED, ""


# A solution can print invalid UTF-8, and that must not crash the checker.
status, message = check(*(Path(name).read_text(errors="replace").strip() for name in sys.argv[1:4]))
print(message, file=sys.stderr)
sys.exit(status)
