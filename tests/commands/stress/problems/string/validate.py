import re
import sys

assert re.fullmatch(r"[a-z]+\n[a-z]+\n", sys.stdin.read())
