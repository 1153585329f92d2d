"""Read a package in the Kattis/ICPC format, as Kattis/problem-package-format specifies it."""
