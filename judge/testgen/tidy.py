"""Repair a pasted input with the problem's `tidy` program."""

from pathlib import Path

from judge.execution.endings import ending, last_line
from judge.execution.helper_programs import HelperError, call_helper
from judge.execution.runner import Runner
from judge.files.chunks import same_bytes
from judge.model.program import Helper

_MAX_REPAIRS, _MAX_REPAIR_LENGTH = 10, 200


def tidy_input(runner: Runner, tidy: Helper, input_file: Path) -> tuple[Path, list[str]]:
    """Run the tidy program, and return the repaired input and a list of the repairs.

    The program describes each repair in one line on stderr.
    """
    execution = call_helper(runner, tidy, stdin=input_file, any_status=True)
    stderr = execution.stderr_tail.decode(errors="surrogateescape")
    if execution.exit_status:
        reason = last_line(execution.stderr_tail) or f"{ending(execution)}, with no reason given"
        raise HelperError(tidy.name, f"cannot repair the input: {reason}")
    if same_bytes(input_file, runner.stdout_path):
        return input_file, []
    if not execution.output_bytes:
        raise HelperError(tidy.name, "printed nothing; it must print the repaired input")
    repairs = [line.strip()[:_MAX_REPAIR_LENGTH] for line in stderr.splitlines() if line.strip()]
    return runner.keep_stdout(), repairs[:_MAX_REPAIRS] or [f"changed by {tidy.name}"]
