"""The status line that shows how far the timing has come."""

from judge.commands.compare.result import CompareProgress
from judge.output.progress import bar


def timing_line(progress: CompareProgress, budget_s: float) -> str:
    rounds, elapsed_s = progress.rounds, progress.elapsed_s
    if elapsed_s > budget_s and rounds < 1:
        return f"timing {bar(rounds)} finishing the first round, {elapsed_s:.0f}s"
    spent = f"{elapsed_s:.1f}s of {budget_s:g}s"
    return f"timing {bar(elapsed_s / budget_s)} round {int(rounds) + 1:,}, {spent}"
