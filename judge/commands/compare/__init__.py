"""`judge compare`: time several solutions, and report which is measurably fastest.

The solutions that are compared are called variants. They are timed in rounds, and a round runs
every variant once on every case.
"""
