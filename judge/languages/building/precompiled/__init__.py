"""Precompile `bits/stdc++.h`, the header that takes most of the time of a typical C++ build.

`plan.py` decides which header a build can use. `store.py` keeps the headers in the cache, and
`worker.py` makes a missing one in the background. docs/internals/builds.md explains why a
precompiled header cannot change what a program means.
"""
