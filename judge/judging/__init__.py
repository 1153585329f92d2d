"""Run solutions on cases, and give each run a verdict.

A run goes through these steps:

1. session.py normalizes the cases and builds the programs. `Session.plan` then describes one
   solution on one case as a `PlannedRun` (plan.py).
2. scheduler.py gives each planned run to a free runner. If a time is close to the limit, it
   repeats that run later, while nothing else is running.
3. attempt.py runs the program and makes a `Result`. verdicts.py finds a crash or an exceeded limit.
   If there is none, the checker or the interactor (interaction.py) gives the verdict.
4. result_store.py stores the result. invalid_inputs.py turns a failure into JE if a validator
   rejects the input.
5. expectations.py compares each solution's results with its expectation, and sets the exit status.

judge_problem.py does steps 2 to 5 for a whole problem. This package does not know how a problem's
files are arranged on disk.
"""
