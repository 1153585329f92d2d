"""The wrapper that runs a command and prints its errors."""

from argparse import Namespace
from collections.abc import Callable

from judge.model.errors import JudgeError
from judge.model.verdict import ExitStatus
from judge.output import console


def run_command(run: Callable[[Namespace], ExitStatus], options: Namespace) -> ExitStatus:
    """Call `run` and return its exit status. If an error or an interrupt ends it, report that.

    The report also goes where the results would have gone, such as the HTML page or the JSON
    output. See `CommandParser`.
    """
    try:
        for note in options.notes.values():
            console.note(note)
        return run(options)
    except (JudgeError, OSError, KeyboardInterrupt) as error:
        status, message = ExitStatus.INTERRUPTED, "interrupted"
        if not isinstance(error, KeyboardInterrupt):
            status, message = ExitStatus.ERROR, console.report_error(error)
        if options.page:
            options.page.write_failure(error, message)
        if options.format == "json":
            from judge.output.json import error_document

            console.write(error_document(status, message, options.empty_json))
        elif render := options.error_reports.get(options.format):
            console.write(render(options, message))
        return status
