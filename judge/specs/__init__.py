"""Input specs: short descriptions of an input, such as `N 1..100` followed by `A[N] 1..1e9`.

parse.py turns a spec's text into the classes of model.py. With those, read.py validates an input,
and generate.py makes one. The language is described in docs/reference/specs.md.
"""
