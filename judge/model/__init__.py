"""Frozen values that the layers pass to each other.

They are named tuples: a dataclass takes a millisecond to define, at every start of the judge.
"""
