"""generate.py SEED LAYOUT N: N numbers on one line, in a column or as edges, or N letters."""

import random
import sys

random.seed(int(sys.argv[1]))
layout, n = sys.argv[2], int(sys.argv[3])
if layout == "string":
    print("".join(random.choice("abcdefghij") for _ in range(n)))
elif layout == "edges":
    print(1000, n // 2)
    for _ in range(n // 2):
        print(random.randint(1, 1000), random.randint(1, 1000))
else:
    print(n)
    print(*(random.randint(1, 10**8) for _ in range(n)), sep=" " if layout == "line" else "\n")
