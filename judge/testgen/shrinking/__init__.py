"""Shrink a failing input to a small one that is still valid and still fails.

Start reading at shrink.py, which chooses among four methods:

1. Simplify the generator's random choices: choices.py, with replay.py, driver.py and loops.py.
2. Run the generator with smaller sizes or other seeds: regenerating.py and arguments.py.
3. Edit the text of the input: text.py, with deletions.py and layout.py.
4. Edit the values of an input that has a spec: by_spec.py.

Each method proposes "candidates", which search.py tests. A "try" is one candidate that is generated
or tested, and budget.py limits the tries and the time. See also docs/internals/shrinking.md.
"""
