"""The file `.received.json`, in which `judge listen` records what it wrote into a problem folder.

With it, a problem that is sent again finds its folder, and the user's changes can be told from the
files that the judge wrote.
"""

import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from judge import log
from judge.commands.listen.payload import Payload

RECORD_NAME = ".received.json"


class Identity(NamedTuple):
    """Hashes of the parts of a payload that tell problems apart. A missing part is empty."""

    name: str
    url: str
    group: str
    samples: str

    def is_same_problem(self, other: "Identity") -> bool:
        """Return whether the names are equal, and also two of the URL, the group and the samples.

        The URL alone cannot decide. One problem can have several URLs, and one page can have all
        the problems of a contest.
        """
        same_url = bool(self.url) and self.url == other.url
        same_samples = bool(self.samples) and self.samples == other.samples
        matches = same_url + same_samples + (self.group == other.group)
        return self == other or (self.name == other.name and matches >= 2)


class Record(NamedTuple):
    """The content of `.received.json`."""

    identity: Identity
    # The hash of each file as it was received, by its path in the problem folder.
    files: dict[str, str]
    # The number in the folder's name: 1 for `A` and 2 for `A-2`. It is 0 if the name does not
    # start with a label that many contests use.
    number: int

    def encode(self) -> bytes:
        fields = self._asdict() | {"identity": self.identity._asdict()}
        return json.dumps(fields, indent=1).encode() + b"\n"


def hash_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def identity_of(payload: Payload) -> Identity:
    samples = " ".join(hash_of(text) for sample in payload.samples for text in sample)
    parts = (payload.name, payload.url, payload.group, samples)
    return Identity(*(part and hash_of(part.encode(errors="surrogatepass")) for part in parts))


def read_records(parent: Path) -> dict[str, Record]:
    """Return the record of each received problem in `parent`, by the name of its folder.

    A folder whose record is damaged is left out, so nothing in it will be changed.
    """
    records = {}
    for name in sorted(os.listdir(parent)):
        path = parent / name / RECORD_NAME
        errors = (OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError)
        with log.ignoring(f"cannot read {path}", *errors):
            if not (path.parent.is_symlink() or path.is_symlink()) and path.is_file():
                fields = json.loads(path.read_bytes())
                identity = Identity(**fields["identity"])
                records[name] = Record(identity, dict(fields["files"]), int(fields["number"]))
    return records
