"""Repair a pasted input with the problem's `tidy` program."""

from pathlib import Path

from judge.execution.endings import ending, last_line
from judge.execution.helper_programs import HelperError, call_helper
from judge.execution.runner import Runner
from judge.files.chunks import same_bytes
from judge.model.program import Helper

_MAX_REPAIRS, _LONGEST_REPAIR = 10, 200


def tidy_input(runner: Runner, tidy: Helper, given: Path) -> tuple[Path, list[str]]:
    """Return the repaired input and the repairs, which are the program's lines on stderr."""
    execution = call_helper(runner, tidy, stdin=given, any_status=True)
    said = execution.stderr_tail.decode(errors="surrogateescape")
    if execution.exit_status:
        reason = last_line(execution.stderr_tail) or f"{ending(execution)}, with no reason given"
        raise HelperError(tidy.name, f"cannot repair it: {reason}")
    if same_bytes(given, runner.stdout_path):
        return given, []
    if not execution.output_bytes:
        raise HelperError(tidy.name, "printed nothing; it must print the repaired input")
    repairs = [line.strip()[:_LONGEST_REPAIR] for line in said.splitlines() if line.strip()]
    return runner.keep_stdout(), repairs[:_MAX_REPAIRS] or [f"changed by {tidy.name}"]
