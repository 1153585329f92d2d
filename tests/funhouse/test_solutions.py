"""The three reference solutions, each run as an online judge would run it."""

import random
import subprocess
import sys
from functools import cache
from itertools import product

import pytest
from make_cases import doors, random_room, walled
from paths import answer_text, input_text, put, with_exit
from support import ROOT, SHARED

pytestmark = pytest.mark.parametrize("name", ["recursive_dfs", "iterative", "table_driven"])
SAMPLE_IN = (ROOT / "cases/sample.in").read_bytes()
SAMPLE_OUT = (ROOT / "cases/sample.out").read_bytes()


def run(name, given):
    command = [sys.executable, "-I", ROOT / "solutions" / f"{name}.py"]
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def solve(name, rooms):
    blocks = run(name, input_text(rooms).encode()).decode().split("HOUSE ")[1:]
    assert len(blocks) == len(rooms)
    return [block.split()[1:] for block in blocks]


def transposed(room):
    return ["".join(column) for column in zip(*room, strict=True)]


def random_rooms():
    rng = random.Random(5)
    return [random_room(rng, rng.randint(5, 20), rng.randint(5, 20)) for _ in range(500)]


@cache
def every_smallest_room():
    """Return all 3^9 x 12 rooms and their answers. A path has two ends, so it solves two rooms."""
    rooms, solved = [], []
    for cells in map("".join, product("./\\", repeat=9)):
        closed = walled([cells[:3], cells[3:6], cells[6:]])
        waiting = doors(5, 5)
        while waiting:
            door = waiting.pop()
            room = put(closed, *door, "*")
            marked = with_exit(room)
            far_end = divmod("".join(marked).index("&"), 5)
            waiting.remove(far_end)
            back = put(closed, *far_end, "*")
            rooms += [room, back]
            solved += [marked, put(back, *door, "&")]
    return rooms, solved


@pytest.mark.parametrize(
    "given",
    [SAMPLE_IN, SAMPLE_IN.replace(b"\n", b"\r\n"), SAMPLE_IN[:-4], SAMPLE_IN[:-5]],
    ids=["clean", "crlf", "no closing line", "no closing line or newline"],
)
def test_sample(name, given):
    assert run(name, given) == SAMPLE_OUT


@pytest.mark.skipif(not SHARED.is_dir(), reason="the contest's data is not here")
@pytest.mark.parametrize("folder", ["official", "official-crlf"])
def test_official_data(name, folder):
    answer = (SHARED / "official/fun.out").read_bytes()
    assert run(name, (SHARED / folder / "fun.in").read_bytes()) == answer


@pytest.mark.slow
def test_every_5x5_room(name):
    rooms, solved = every_smallest_room()
    assert len(rooms) == 3**9 * 12
    wrong = [ours for ours, right in zip(solve(name, rooms), solved, strict=True) if ours != right]
    assert wrong[:1] == []


def test_agrees_with_the_path_solver_on_random_rooms(name):
    rooms = random_rooms()
    assert run(name, input_text(rooms).encode()).decode() == answer_text(rooms)


def test_beam_run_backwards_ends_at_the_entrance(name):
    solved = solve(name, random_rooms())
    reverse = [[row.replace("*", "x").replace("&", "*") for row in room] for room in solved]
    swap = str.maketrans("*&", "&*")
    assert solve(name, reverse) == [[row.translate(swap) for row in room] for room in solved]


def test_transposing_the_room_transposes_the_exit(name):
    rooms = random_rooms()
    assert solve(name, [*map(transposed, rooms)]) == [*map(transposed, solve(name, rooms))]
