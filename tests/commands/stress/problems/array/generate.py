"""Several arrays, each after its length. The answer to each is its longest rising subsequence."""

import random
import sys

random.seed(int(sys.argv[1]))
tests = random.randint(1, 5)
print(tests)
for _ in range(tests):
    n = random.randint(1, 60)
    print(n)
    print(*(random.randint(-100, 100) for _ in range(n)))
