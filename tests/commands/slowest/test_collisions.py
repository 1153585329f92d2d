"""The colliding keys of `judge slowest`, checked against the real hash tables."""

import subprocess
import sys
import time

import pytest
from support import needs

from judge.commands.slowest.shapes import collisions
from judge.commands.slowest.shapes.numbers import COLLISIONS

RANGES = [(1, 10**6), (1, 10**9), (-(10**9), 10**9), (1, 10**18)]
# This prints the number of keys that the lookups may have to pass.
COUNT_STEPS = """\
#include <cstdio>
#include <unordered_map>
int main() {
#ifndef __GLIBCXX__
    return 3;
#endif
    std::unordered_map<long long, int> table;
    long long key, steps = 0;
    while (scanf("%lld", &key) == 1) table[key]++, steps += table.bucket_size(table.bucket(key));
    printf("%lld\\n", steps);
}
"""


@pytest.mark.parametrize("name", COLLISIONS)
def test_keys_stay_in_their_range(name):
    for low, high in [(0, 0), (1, 40), (-500, -100), (-500, 500), (10**30, 10**31), *RANGES]:
        for count in (0, 1, 2, 40):
            for distinct in (False, True):
                keys = COLLISIONS[name](count, low, high, distinct).sequence(count)
                assert len(keys) == count
                assert all(low <= key <= high for key in keys)


@pytest.mark.slow
@needs("g++")
def test_keys_share_a_bucket_of_the_real_unordered_map(tmp_path):
    (tmp_path / "steps.cpp").write_text(COUNT_STEPS)
    subprocess.run(["g++", "-O1", "steps.cpp", "-o", "steps"], cwd=tmp_path, check=True)
    count = 4000
    for low, high in RANGES:
        for distinct in (False, True):
            keys = collisions.unordered_map_keys(count, low, high, distinct).sequence(count)
            assert not distinct or len(set(keys)) == count
            text = " ".join(map(str, keys))
            done = subprocess.run([tmp_path / "steps"], input=text, capture_output=True, text=True)
            if done.returncode == 3:
                pytest.skip("needs libstdc++")
            assert int(done.stdout) > (50 if distinct else 500) * count


@pytest.mark.slow
@pytest.mark.skipif(sys.implementation.name != "cpython", reason="needs CPython")
@pytest.mark.parametrize(
    ("make_keys", "table", "distinct"),
    [
        (collisions.dict_keys, dict.fromkeys, False),
        (collisions.dict_keys, dict.fromkeys, True),
        (collisions.set_keys, set, False),
    ],
)
def test_keys_slow_down_the_real_python_tables(make_keys, table, distinct):
    def cpu_s(keys):
        started = time.thread_time()
        table(keys)
        return time.thread_time() - started

    count = 16_000
    usual_s = min(cpu_s(list(range(1000, 1000 + count))) for _ in range(5))
    for low, high in RANGES:
        keys = make_keys(count, low, high, distinct).sequence(count)
        assert not distinct or len(set(keys)) == count
        # The real ratio is in the hundreds.
        assert cpu_s(keys) > 10 * usual_s
