"""Start, limit, measure and kill programs.

It reports facts about a run and gives no verdicts. A `Pool` has one `Runner` for each parallel job
(-j). Each runner controls a launcher: a small separate process that starts the programs.
"""
