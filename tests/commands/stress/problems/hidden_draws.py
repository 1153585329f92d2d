"""Run the generator beside it, but not while its draws are watched: it is then like a binary."""

import os
import random

assert random.Random.randint.__module__ == "random"
with open(os.path.join(os.path.dirname(__file__), "generate.py")) as source:
    exec(source.read())
