"""Decide whether an output is right, with a built-in checker or a checker program.

The entry point is `check_output` in grader.py. The built-in checkers read files in chunks, so they
take linear time and constant memory.
"""
