"""Start `judge listen`, and send problems to it as Competitive Companion does."""

import http.client
import json
import re
import signal
import socket
from contextlib import contextmanager

from support import PATIENCE_S, finish

HEADERS = {"Content-Type": "application/json", "Origin": "chrome-extension://abcdefgh"}


def payload(name="A. Sum", **changes):
    return {
        "name": name,
        "group": "Example Judge - Round 1",
        "url": "https://judge.example/contest/1/problems",
        "interactive": False,
        "memoryLimit": 512,
        "timeLimit": 20500,
        "tests": [{"input": "1 2\n", "output": "3\n"}, {"input": "5 6\n", "output": "11\n"}],
        "input": {"type": "stdin"},
        "output": {"type": "stdout"},
        "batch": {"id": "first", "size": 1},
    } | changes


class Listener:
    def __init__(self, process):
        self.process = process
        self.start_notes = ""
        while "green plus" not in self.start_notes:
            line = process.stderr.readline()
            assert line, self.start_notes
            self.start_notes += line
        self.port = int(re.search(r"listening on port (\d+)", self.start_notes)[1])

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE_S)

    def request(self, body, headers=HEADERS, method="POST", host="127.0.0.1"):
        """Send a request, and return the response."""
        connection = http.client.HTTPConnection(host, self.port, timeout=PATIENCE_S)
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, "/", body, headers)
        with connection.getresponse() as response:
            return response

    def send(self, problem):
        """Send a problem, and return the line that is printed when it has been saved."""
        assert self.request(problem).status == 202
        return self.process.stdout.readline()

    def folder_for(self, problem):
        """Send a problem, and return the name of its folder."""
        return re.match(r"(\[\d+/\d+\] )?([^/]+)/", self.send(problem))[2]

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        done = finish(self.process)
        assert done.returncode == 130
        return done


@contextmanager
def listening(folder, arguments=("--port", 0), **options):
    # Under nohup, the listener would otherwise inherit an ignored SIGHUP.
    options.setdefault("preexec_fn", lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    with folder.start("listen", *arguments, **options) as process:
        try:
            yield Listener(process)
        finally:
            process.kill()


def contents(path):
    """Return the content of every file under `path`, by its relative path."""
    files = (each for each in path.rglob("*") if each.is_file())
    return {str(each.relative_to(path)): each.read_bytes() for each in files}
