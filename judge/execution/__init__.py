"""Start, limit, measure and kill programs.

This is the only package that starts processes. It reports facts about a run and gives no verdicts.
A `Pool` has one `Runner` for each job, and each runner controls a launcher process, which starts
the programs.
"""
