"""Build downloads and .jsonl files, and read what `judge grade` writes."""

import csv
import io
import json
import zipfile

from support import ADD

WRONG = "print(0)"
CPP = (
    "#include <iostream>\nint main() { int a, b; std::cin >> a >> b; std::cout << a + b << '\\n'; }"
)
FIELDS = ["id", "verdict", "passed", "cases", "score", "max_score", "time_s", "memory_bytes"]
FIELDS += ["message"]


def zipped(files):
    """Return the bytes of a zip. `files` is a dictionary, or a list of names and contents."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items() if isinstance(files, dict) else files:
            archive.writestr(name, text)
    return content.getvalue()


def graded(problem, *arguments, sandbox=False):
    """Run `judge grade`, and return the rows of its JSON report by their ids."""
    options = ("--format", "json", *["--no-sandbox"] * (not sandbox))
    done = problem.judge("grade", *arguments, *options)
    report = json.loads(done.stdout)
    assert report["status"] == done.returncode and "error" not in report
    rows = {row["id"]: row for row in report["rows"]}
    assert len(rows) == len(report["rows"]) == report["submissions"]
    return rows


def verdicts(rows):
    return {name: row["verdict"] for name, row in rows.items()}


def line(name, source=ADD, language="python", **fields):
    return json.dumps({"id": name, "language": language, "source": source, **fields}) + "\n"


def logging_to(log, name, source=ADD):
    """Return a program that adds its name to the file `log` in each run. It needs --no-sandbox."""
    return f"print({name!r}, file=open({str(log)!r}, 'a'))\n{source}"


def logged(log):
    return log.read_text().split() if log.exists() else []


def json_rows(path):
    return [json.loads(each) for each in path.read_text().splitlines()]


def csv_rows(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def without_measurements(rows):
    return [row | {"time_s": None, "memory_bytes": None} for row in rows]
