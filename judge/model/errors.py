"""The errors that reach users as a message and exit status 2."""


class JudgeError(Exception):
    """The call, the problem folder or the machine is at fault. The text says how to mend it."""

    def reason_for(self, program: str) -> str:
        """Return the message for a report that has already named `program`."""
        return str(self)


class ProgramError(JudgeError):
    """One program cannot be used."""

    _separator = ": "

    def __init__(self, program: str, reason: str) -> None:
        super().__init__(program + self._separator + reason)
        self.program, self.reason = program, reason

    def reason_for(self, program: str) -> str:
        return self.reason if program == self.program else str(self)
