"""Store each grade on disk, so that no program is judged twice, even after a kill.

The file is an SQLite database. A batch is stored in one transaction, so a kill at any moment loses
only the batches that were being judged.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from judge.commands.grade.result import Grade
from judge.model.errors import JudgeError
from judge.model.verdict import Verdict

# SQLite keeps this number in the file's header. It spells "judg".
_APPLICATION_ID = 0x6A756467
# The system caches the file too, so SQLite's own cache can stay small.
_CACHE_KB = 256
_TABLES = (
    "grades (key TEXT PRIMARY KEY, grade TEXT, lasts INTEGER) WITHOUT ROWID",
    "time_limits (problem TEXT PRIMARY KEY, time_s REAL) WITHOUT ROWID",
)


class ProgressFile:
    """The grades by their keys, and the derived time limits. Only one command can have it open."""

    def __init__(self, path: Path | None) -> None:
        """With no `path`, the file is a temporary one."""
        self._path = path

    def __enter__(self) -> Self:
        with self._errors():
            # An absolute path cannot be mistaken for one of SQLite's special names.
            name = self._path.absolute() if self._path else ""
            self._database = database = sqlite3.connect(name, timeout=1)
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            database.execute(f"PRAGMA cache_size = -{_CACHE_KB}")
            database.execute("BEGIN EXCLUSIVE")
            (application,) = database.execute("PRAGMA application_id").fetchone()
            is_empty = not database.execute("SELECT * FROM sqlite_master").fetchone()
            if not (application == _APPLICATION_ID or is_empty):
                raise JudgeError(f"{self._path}: `judge grade` did not write this; move it away")
            with database:
                database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                for table in _TABLES:
                    database.execute(f"CREATE TABLE IF NOT EXISTS {table}")
                database.execute("DELETE FROM grades WHERE NOT lasts")
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def clear(self) -> None:
        with self._errors(), self._database:
            self._database.execute("DELETE FROM grades")
            self._database.execute("DELETE FROM time_limits")

    def grade(self, key: str) -> Grade | None:
        with self._errors():
            row = self._database.execute("SELECT grade FROM grades WHERE key = ?", [key]).fetchone()
        if row is None:
            return None
        verdict, *rest = json.loads(row[0])
        return Grade(Verdict(verdict), *rest)

    def add_grades(self, grades: Mapping[str, Grade], *, lasting: bool) -> None:
        """Store grades. Without `lasting`, they are only for this command.

        So is every JE, because it can be fixed without a change to any file, for example by
        installing a compiler.
        """
        rows = [
            (key, json.dumps(grade), lasting and grade.verdict is not Verdict.JE)
            for key, grade in grades.items()
        ]
        with self._errors(), self._database:
            self._database.executemany("INSERT OR REPLACE INTO grades VALUES (?, ?, ?)", rows)

    def time_limit(self, problem: str) -> float | None:
        """Return the time limit that was derived for the problem with this fingerprint."""
        with self._errors():
            query = "SELECT time_s FROM time_limits WHERE problem = ?"
            row = self._database.execute(query, [problem]).fetchone()
        return float(row[0]) if row else None

    def add_time_limit(self, problem: str, time_s: float) -> None:
        with self._errors(), self._database:
            self._database.execute("INSERT INTO time_limits VALUES (?, ?)", [problem, time_s])

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith("SQLITE_BUSY"):
                reason = "another `judge grade` is using it; wait until that one ends"
            elif name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                reason = "it is damaged; remove it, and everything is judged again"
            else:
                reason = f"cannot write it ({error}); check the free space and the permissions"
            raise JudgeError(f"{self._path or 'the temporary file of grades'}: {reason}") from None
