"""`judge mutate`: find small bugs that the cases would not catch.

A mutant is a copy of an accepted solution with one small change. A case kills a mutant if the
mutant fails that case. `mutate.py` has the main steps, `edits/` changes Python code, `cpp/` changes
C and C++ code, `search/` finds inputs that kill the surviving mutants, and `report/` prints the
result.
"""
