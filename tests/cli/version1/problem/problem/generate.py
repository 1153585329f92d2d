"""Prints one input for the seed in its first argument. `judge stress` shrinks its choices."""

import random
import sys

random.seed(int(sys.argv[1]))
largest = random.choice((10, 1000, 10**9))
a, b = (random.randint(0, largest) * random.choice((1, -1)) for _ in range(2))
print(a, b)
