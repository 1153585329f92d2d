"""Read a problem folder into a `Problem`, and save new cases in it. Nothing here runs a program."""
