"""Report what `judge add` saved and how the answer was confirmed, or why it saved nothing."""

from collections.abc import Iterator, Sequence

from judge.commands.add.result import Addition, SavedFile
from judge.model.quantities import MB, count, short_list, size
from judge.model.result import Result
from judge.model.verdict import ExitStatus, Verdict
from judge.output.failure import explain
from judge.output.text import ELLIPSIS, clip_end, printable
from judge.output.view import GREEN, RED, View

_MAX_EXPLAINED_FAILURES = 5
_INDENT = " " * 12


def render(addition: Addition, view: View) -> str:
    """Return the report for one case: any failures, and then a summary."""
    failures = addition.agreement.failures
    blocks = [explain(result, view) for result in failures[:_MAX_EXPLAINED_FAILURES]]
    lines = [_title(addition, view)]
    lines += [view.wrap(text, f"  {label:<10}", _INDENT) for label, text in _rows(addition)]
    if addition.saved and _is_unconfirmed(addition) and not addition.answer_given:
        lines += _quoted(addition.saved[1], view)
    if addition.duplicates:
        warning = f"duplicate: the same input as {short_list([*addition.duplicates])}"
        lines.append(view.wrap(warning, f"  {'warning':<10}", _INDENT))
    return "\n\n".join([*blocks, "\n".join(lines)]) + "\n"


def missing_conclusion(statuses: Sequence[ExitStatus]) -> str:
    """Return the last line of `judge add --missing`, given the status of each input."""
    if not statuses:
        return "Every input has an answer.\n"
    answered = statuses.count(ExitStatus.OK)
    return f"{max(statuses).name}: answered {answered:,} of {count(len(statuses), 'input')}\n"


def _title(addition: Addition, view: View) -> str:
    if addition.saved is None:
        return f"{view.paint('Not added:', RED)} {printable(addition.name)}"
    word = "Replaced" if addition.replaced else "Added"
    files = " and ".join(f"{file.label} ({_size(file)})" for file in addition.saved)
    return view.labelled(word, GREEN, f" {files}")


def _rows(addition: Addition) -> Iterator[tuple[str, str]]:
    """Yield the label and the text of each row of the summary."""
    for part, repairs in (("input", addition.input_repairs), ("answer", addition.answer_repairs)):
        if repairs:
            yield "repaired", f"the {part}: {'; '.join(repairs)}"
    if addition.validators:
        yield "input", f"validated by {short_list([*addition.validators])}"
    else:
        yield "input", "not validated: the problem has no validator"
    if addition.agreement.failures:
        yield from _disagreement(addition)
    else:
        yield "answer", _answer_origin(addition)


def _answer_origin(addition: Addition) -> str:
    """Say where the answer came from, and which solutions confirmed it."""
    passes = addition.agreement.passes
    solutions = f"{count(len(passes), 'solution')}: {_names(passes)}"
    if not passes:
        return "as given; nothing confirmed it, because there is no solution that must pass"
    if addition.interactive:
        origin = "as given" if addition.answer_given else "empty"
        return f"{origin}; the interactor accepts {solutions}"
    if addition.answer_given:
        return f"as given, and confirmed by {solutions}"
    if _is_unconfirmed(addition):
        return f"from {_names(passes)} alone; nothing confirmed it, so check it:"
    return f"agreed by {solutions}"


def _disagreement(addition: Addition) -> Iterator[tuple[str, str]]:
    agreement = addition.agreement
    if agreement.source and any(result.verdict is Verdict.WA for result in agreement.failures):
        yield "answer", f"no agreement; the expected output above is from {agreement.source.name}"
    if agreement.passes:
        yield "pass", _names(agreement.passes)
    yield "fail", short_list([f"{r.solution.name} ({r.verdict})" for r in agreement.failures], 20)
    yield "next", _advice(addition)


def _advice(addition: Addition) -> str:
    """Say what the user can do next, after a solution has failed."""
    agreement = addition.agreement
    if addition.interactive and not (addition.answer_given or agreement.passes):
        return (
            "no solution passes, so check the input; the answer was empty, so if the interactor "
            "or checker reads one, give it with --answer"
        )
    if addition.saved:
        return "the case was saved; fix the solution, and judge it again"
    if agreement.status is ExitStatus.ERROR:
        return "fix the cause of the JE, or name the solutions that can run with --solution"
    if addition.answer_given:
        return (
            "if the answer is wrong, fix it, or leave out --answer to use the solutions' output; "
            "if it is right, save it with --force"
        )
    if any(r.solution == agreement.source and r.verdict is Verdict.WA for r in agreement.failures):
        return (
            f"{_names([r for r in agreement.failures if r.solution == agreement.source])} fails "
            "against its own output: the checker rejects it, or it is not in the form of a "
            "saved answer (UTF-8, with LF after every line); `checker: tokens` ignores whitespace"
        )
    first = "" if agreement.passes else "no solution passes, so check the input; then "
    return f"{first}fix the solutions, or save the correct answer with --answer FILE --force"


def _is_unconfirmed(addition: Addition) -> bool:
    """Return whether only one solution was run, so that no other could confirm its output."""
    return len(addition.agreement.results) == 1 and not addition.interactive


def _names(results: Sequence[Result]) -> str:
    return short_list([result.solution.name for result in results], 5)


def _size(file: SavedFile) -> str:
    return size(file.byte_count) if file.byte_count >= MB else count(file.byte_count, "byte")


def _quoted(file: SavedFile, view: View) -> list[str]:
    """Return the first lines of a file, indented and cut to the width of the terminal."""
    lines = [*file.head, *[ELLIPSIS] * (not file.head_is_all)]
    width = view.width - len(_INDENT) - 2
    quoted = [f"{_INDENT}| {clip_end(printable(line), width)}" for line in lines]
    return quoted or [f"{_INDENT}(it is empty)"]
