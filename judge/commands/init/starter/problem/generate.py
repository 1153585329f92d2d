"""Print one random input. The first argument is the random seed.

Use the `random` module, so that `judge stress` can make a failing input smaller.
"""

import random
import sys

random.seed(int(sys.argv[1]))
largest = random.choice((10, 1000, 10**9))
a, b = (random.randint(0, largest) * random.choice((1, -1)) for _ in range(2))
print(a, b)
