"""The small, long-lived process that starts each run.

Linux counts a process's size at exec into its peak memory, so a run started by the judge would
read as large as the judge. Every import here raises that floor: keep to
built-in modules, and leave out typing, re, dataclasses and the rest of this package.
"""
