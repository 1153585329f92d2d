"""A problem folder of format version 1 still opens, and every command prints the same JSON for it.

version1/problem was made with the release ffc3f5c, and version1/printed.json has what that release
printed for each call. Do not edit them. In the JSON, "*" stands for a measurement or a message.
"""

import json
import shutil
from pathlib import Path

import pytest
from support import Folder

VERSION1 = Path(__file__).with_name("version1")


def with_fixed_order(fields):
    """Sort the solutions of `judge compare` by name. It lists them by speed, which varies."""
    if "fastest" in fields:
        fields["solutions"].sort(key=lambda each: each["solution"])
    return fields


PRINTED = json.loads((VERSION1 / "printed.json").read_text(), object_hook=with_fixed_order)


def released_part(now, released):
    """Return `now` without the fields that were added later, and with "*" where `released` has."""
    if isinstance(now, dict) and isinstance(released, dict):
        return {key: released_part(now[key], released[key]) for key in released if key in now}
    if isinstance(now, list) and isinstance(released, list) and len(now) == len(released):
        return list(map(released_part, now, released))
    return "*" if released == "*" else now


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize("call", PRINTED)
def test_json_and_exit_status_are_as_released(tmp_path, call):
    problem = Folder(tmp_path / "problem")
    shutil.copytree(VERSION1 / "problem", problem.path, dirs_exist_ok=True)
    done = problem.judge(*call.split(), "--format", "json", "--time-limit", "20s")
    printed = json.loads(done.stdout, object_hook=with_fixed_order)
    assert released_part(printed, PRINTED[call]) == PRINTED[call]
    assert done.returncode == PRINTED[call]["status"]
    assert files_in(problem.path) == files_in(VERSION1 / "problem")
