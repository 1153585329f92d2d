"""Provide the hash function for code that is imported when a command starts.

`hashlib` has this same function, but it also loads OpenSSL, which takes several milliseconds.
"""

from _blake2 import blake2b as blake2b
