"""The one error that reaches users as a message and exit status 2."""


class JudgeError(Exception):
    """The call, the problem folder or the machine is at fault. The text says how to mend it."""
