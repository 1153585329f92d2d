"""Make the mutants of a C or C++ solution, and put them all into one program.

A build takes seconds, and a solution has hundreds of mutants. So they share one "combined program",
in which an environment variable chooses the mutant. The steps, in order:

1. `preprocessed.py` reads the source after the compiler has expanded its macros.
2. `syntax.py` parses it, `sites.py` finds the code that can be switched at run time, and
   `operators.py` makes the small changes to that code.
3. `source_edits.py` turns each change into an edit of the user's own text, for the report.
4. `combined.py` writes the combined program, and `building.py` builds it.
"""
