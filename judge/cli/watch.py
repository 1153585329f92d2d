"""judge run --watch"""

import sys
import time
from argparse import Namespace

from judge.cli import console
from judge.cli.html_page import HtmlPage
from judge.cli.interrupts import Grace
from judge.cli.judging import judge_and_report, report_failure
from judge.cli.selecting import selection
from judge.model.errors import JudgeError
from judge.model.quantities import count, some
from judge.model.verdict import Status
from judge.workflows.watching.watcher import Outdated, Watcher

_CLEAR_SCREEN = "\x1b[H\x1b[2J"


def watch(options: Namespace) -> Status:
    page = HtmlPage(options, "run")
    try:
        # A FILE that cannot be written ends the command here, because no save would fix it.
        page.begin()
        watcher = Watcher(selection(options))
    except (JudgeError, OSError, KeyboardInterrupt) as error:
        return report_failure(options, page, error)
    with watcher:
        while True:
            # An old report must not stay on the screen as if it still held.
            if console.is_terminal(sys.stdout):
                console.write(_CLEAR_SCREEN)
            if watcher.changed:
                console.note(f"{some(watcher.changed)} changed")
            grace = Grace()
            try:
                status = judge_and_report(
                    options, lambda: watcher.load(console.note), grace, watcher.judge
                )
            except Outdated:
                continue
            grace.end()
            if status is Status.INTERRUPTED or console.reader_has_left():
                return status
            judged = f"{count(watcher.new_runs, 'run')} judged at {time.strftime('%X')}"
            console.note(f"{judged}; watching for changes until Ctrl-C")
            watcher.wait()
