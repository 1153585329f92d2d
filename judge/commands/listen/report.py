"""The line and the notes that `judge listen` prints for each problem."""

from judge.cli.shell import judge_command, path_argument
from judge.commands.listen.payload import Payload
from judge.commands.listen.saving import DIALOGUE_FOLDER, Saved
from judge.formats.cases import CASES_FOLDER
from judge.model.quantities import count, exact_duration, exact_size, short_list
from judge.output.text import clip_end, printable

_TITLE_WIDTH = 40


def problem_line(payload: Payload, saved: Saved) -> str:
    """Return the line that says where the problem is, what it has, and how to run its solution."""
    path = str(saved.folder / (saved.solution or ""))
    details = _changes(saved) if saved.is_repeated else _contents(payload)
    title = clip_end(payload.title or saved.folder.name, _TITLE_WIDTH)
    if payload.samples and not payload.interactive:
        action = "Judge it with: " + judge_command(["-C", path_argument(str(saved.folder))])
    else:
        action = "Run it with: " + judge_command(["try", path_argument(path)])
    return printable(f"{path}: {title} ({details}). {action}")


def problem_notes(payload: Payload, saved: Saved) -> list[str]:
    """Return the notes about what the user must check or add."""
    notes = [] if saved.is_repeated else list(payload.notes)
    if saved.why_numbered:
        notes.append(f"the name has a number because {saved.why_numbered}")
    if payload.interactive:
        note = "the problem is interactive, and cannot be judged until you write an interactor"
        if payload.samples:
            note += f"; its samples are in {saved.folder / DIALOGUE_FOLDER}/, and are not cases"
        notes.append(note)
    elif not payload.samples:
        cases = saved.folder / CASES_FOLDER
        notes.append(f"no samples were sent; save them in {cases}/ as 1.in, 1.out and so on")
    elif empty := [
        f"sample-{number}"
        for number, sample in enumerate(payload.samples, 1)
        if not sample.answer.strip()
    ]:
        notes.append(f"the answer of {short_list(empty)} is empty; compare it with the statement")
    if saved.kept:
        notes.append(
            f"kept your {short_list(list(dict.fromkeys(saved.kept)))}; to get the site's "
            "version of a file, delete yours and send the problem again"
        )
    return [f"{saved.folder}: {note}" for note in notes]


def _contents(payload: Payload) -> str:
    limits = payload.limits
    details = [exact_duration(limits.time_s), exact_size(limits.memory_bytes)]
    details.append("interactive" if payload.interactive else count(len(payload.samples), "sample"))
    if payload.file_io.uses_files:
        details.append("reads {}, writes {}".format(*payload.file_io.names))
    return ", ".join(details)


def _changes(saved: Saved) -> str:
    changes = f"updated {short_list(list(saved.updated))}" if saved.updated else "nothing changed"
    return f"received before, {changes}"
