"""Provide the module `signal` without its enums.

Importing `enum` would take a quarter of the launcher's start-up time, and would make it larger. The
built-in module `_signal` has the same functions and constants, as plain numbers.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal

__all__ = ["signal"]
