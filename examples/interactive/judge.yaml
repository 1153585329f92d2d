# Find a number from 1 to 1000 in at most 10 guesses.
# Each is answered with `higher`, `lower` or `correct`.
name: Guess
interactor: {program: problem/interact.py, protocol: kattis}
generator: problem/generate.py
