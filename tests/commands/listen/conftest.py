import pytest
from listening import listening
from support import Folder


@pytest.fixture
def contest(tmp_path):
    """An empty folder for the received problems."""
    return Folder(tmp_path / "contest")


@pytest.fixture
def listener(contest):
    with listening(contest) as started:
        yield started
