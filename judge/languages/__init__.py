"""Define the languages, find the source files of a program, and build the program."""
