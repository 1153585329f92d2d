"""The immutable values that the other packages pass to each other.

A `Problem` (problem.py) holds solutions and cases. Running one solution on one case gives an
`Execution` (execution.py), which holds measurements but no verdict. Judging turns that into a
`Result` (result.py). The results of a solution are compared with its `Expectation` (expectation.py)
to give a `SolutionResult`, and those together make the `ProblemResult`.

The values are named tuples, because each dataclass would add a millisecond to every start of the
judge.
"""
