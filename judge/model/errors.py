"""The errors that the user sees as a message, with exit status 2."""


class JudgeError(Exception):
    """An error in the command line, the problem folder or the machine.

    Its message says how to fix the error.
    """

    def reason_for(self, program: str) -> str:
        """Return the message. If it starts with the name `program`, leave that name out."""
        return str(self)


class ProgramError(JudgeError):
    """An error that makes one program unusable. Its message starts with the program's name."""

    _separator = ": "

    def __init__(self, program: str, reason: str) -> None:
        super().__init__(program + self._separator + reason)
        self.program, self.reason = program, reason

    def reason_for(self, program: str) -> str:
        return self.reason if program == self.program else str(self)
