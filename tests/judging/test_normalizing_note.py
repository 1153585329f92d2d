"""The note about case files that were normalized."""

import pytest
from support import ADD, Folder


@pytest.mark.slow
def test_loose_files_get_a_short_note_or_none(tmp_path):
    folder = Folder(tmp_path / "contest")
    folder.write("A.py", ADD)
    folder.write("A1.in", "1 2\r\n")
    folder.write("A1.out", "3")

    def notes(*options):
        done = folder.judge("A.py", *options)
        assert done.returncode == 0
        return done.stderr

    assert notes() == ""
    assert notes("--checker", "exact").endswith("CRLF, no last newline: A1.in, A1.out\n")
    folder.write("A1.out", "\ufeff3\n")
    assert notes().endswith("CRLF, a BOM: A1.in, A1.out\n")
    folder.configure("checker: tokens")
    assert "`raw_cases: true` in judge.yaml" in notes()
