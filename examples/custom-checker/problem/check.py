"""A checker in the testlib protocol: check.py INPUT OUTPUT ANSWER."""

import re
import sys
from pathlib import Path

ACCEPTED, WRONG, FAULTY_CASE = 0, 1, 3


def rule(given, output, answer):
    n = int(given)
    if output == "prime":
        return (ACCEPTED, "") if answer == "prime" else (WRONG, f"{answer} divides {n}")
    if not re.fullmatch(r"[0-9]{1,5}", output):
        return WRONG, "expected one divisor, or `prime`"
    if not 1 < int(output) < n or n % int(output):
        return WRONG, f"{output} is no divisor of {n} other than 1 and {n}"
    if answer == "prime":
        return FAULTY_CASE, f"the answer says prime, but {output} divides {n}"
    return ACCEPTED, ""


# The output may hold any bytes, and must not crash the checker.
status, message = rule(*(Path(name).read_text(errors="replace").strip() for name in sys.argv[1:4]))
print(message, file=sys.stderr)
sys.exit(status)
