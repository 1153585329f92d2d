"""A text and a pattern. The answer is how often the pattern occurs in the text."""

import sys
from random import choice, choices, randrange, seed

seed(sys.argv[1])
letters = choice(("abcdef", "abc", "ab"))
print("".join(choices(letters, k=randrange(1, 300))))
print("".join(choice(letters) for _ in range(randrange(1, 6))))
