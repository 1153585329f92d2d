"""The pages without results, which say that judging has started, failed or was interrupted."""

from collections.abc import Sequence
from pathlib import Path

from judge.output.html.document import render_page


def render_started(command: str) -> str:
    explanation = (
        "This page reloads by itself when the results are ready. If the command is no longer "
        "running, it was killed or it crashed: run it again."
    )
    return _render(command, "started", "Judging has started and has not finished", explanation)


def render_interrupted(command: str) -> str:
    explanation = "The command was stopped before it could write its results. Run it again."
    return _render(command, "interrupted", "INTERRUPTED: there are no results", explanation)


def render_error(command: str, message: str, details: Sequence[str]) -> str:
    return _render(command, "error", "ERROR: there are no results", message, details)


def _render(
    command: str, status: str, conclusion: str, explanation: str, details: Sequence[str] = ()
) -> str:
    return render_page(
        Path(__file__).parent,
        "notice",
        name="No results yet" if status == "started" else "No results",
        command=command,
        status=status,
        conclusion=conclusion,
        explanation=explanation,
        details=[line.expandtabs(4) for line in details],
    )
