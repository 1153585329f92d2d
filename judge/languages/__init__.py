"""The table of languages, and how a program in each of them is found and built."""
