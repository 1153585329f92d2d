"""Find the line of the user's code at which a run crashed. See docs/reference/debugging.md.

Most languages print a stack trace, which `stack_traces.py` reads after every crash. C and C++ print
none, so `judging/crash_reruns.py` repeats their crashes with sanitizers. With `--debug`, the first
run already has sanitizers, and `debug_run.py` judges it.
"""
