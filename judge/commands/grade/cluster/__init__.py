"""Judge batches on a Dask cluster. No other part of the judge knows about Dask.

`client.py` runs in the user's command, and `worker.py` on the cluster's workers. `problem_copy.py`
moves a problem from one to the other.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from importlib.util import find_spec

from judge.commands.grade.grading import Workers
from judge.model.errors import JudgeError


def connect(address: str, note: Callable[[str], None]) -> AbstractContextManager[Workers]:
    """Return the workers of the scheduler at `address`, to use in a `with` statement."""
    if not find_spec("distributed"):
        raise JudgeError(
            "--scheduler needs Dask; install the judge with its `cluster` extra, as in "
            "`pip install '.[cluster]'` in the judge's repository, or "
            "`pipx inject judge-harness distributed`"
        )
    from judge.commands.grade.cluster.client import Cluster

    return Cluster(address, note)
