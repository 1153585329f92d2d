"""Run generate.py so that the judge cannot record its random choices, as if it were compiled."""

import os
import random

assert random.Random.randint.__module__ == "random"
with open(os.path.join(os.path.dirname(__file__), "generate.py")) as source:
    exec(source.read())
