"""Time `judge A.cpp` from an edit to the verdict, against plain `g++ -O2` on the same file."""

import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from benchmarks.timing import ratio_quartiles
from benchmarks.workloads import JUDGE

TARGET = 0.35
_ROUNDS = 15
_PATIENCE_S = 300
_JUDGE_IT: tuple[str, ...] = (JUDGE, "A.cpp")
_PLAIN = ("g++", "-O2", "A.cpp", "-o", "a.out")
# The judge compiles as C++20. Before GCC 16, the default is an older standard with smaller headers.
_SAME_STANDARD = "g++ -O2 -std=gnu++20"
_BASES = {_SAME_STANDARD: (*_PLAIN, "-std=gnu++20"), "g++ -O2": _PLAIN}
_SOURCE = """\
#include <bits/stdc++.h>
using namespace std;

int main() {
    ios::sync_with_stdio(false);
    int n;
    cin >> n;
    vector<long long> numbers(n);
    for (auto &each : numbers) cin >> each;
    sort(numbers.begin(), numbers.end());
    map<long long, int> counts;
    for (auto each : numbers) counts[each]++;
    cout << counts.size() << "\\n";
}
"""
_SHORT_SOURCE = """\
#include <bits/stdc++.h>
using namespace std;

int main() {
    int n;
    cin >> n;
    vector<int> numbers(n);
    for (auto &each : numbers) cin >> each;
    cout << numbers.back() << "\\n";
}
"""
_PRAGMAS = '#pragma GCC optimize("O3,unroll-loops")\n'
_SHORT, _LONGER = "a solution with vector", "a solution with vector, sort and map"
# For each kind of edit: the source, the judge's exit status, and the edit whose plain build is the
# baseline.
_EDITS = {
    _SHORT: (_SHORT_SOURCE, 0, _SHORT),
    _LONGER: (_SOURCE, 0, _LONGER),
    "the same with a pragma at the top": (_PRAGMAS + _SOURCE, 0, _LONGER),
    "the same with a compile error": (_SOURCE.replace("cin >> n;", "cin >> m;"), 1, _LONGER),
}
# The judge needs one header for the plain source, one for the pragma, and one for C++23, which it
# tries after a compile error.
_HEADER_COUNT = 3


def measure(folder: Path) -> bool:
    if not shutil.which("g++"):
        print("skipped, because g++ is not installed")
        return True
    contest = _Contest(folder)
    first_s = contest.time(_JUDGE_IT, _SOURCE, 0)
    for source, status, _ in _EDITS.values():
        contest.time(_JUDGE_IT, source, status)
    contest.wait_for_headers()
    commands = {(name, "judge"): (_JUDGE_IT, *edit[:2]) for name, edit in _EDITS.items()}
    for name in (_SHORT, _LONGER):
        commands |= {
            (name, base): (command, _EDITS[name][0], 0) for base, command in _BASES.items()
        }
    times: dict[tuple[str, str], list[float]] = {key: [] for key in commands}
    for number in range(_ROUNDS):
        for key in sorted(commands, reverse=bool(number % 2)):
            times[key].append(contest.time(*commands[key]))

    print(f"from an edit to the verdict on 3 samples, medians of {_ROUNDS} rounds")
    print(f"  the first run with an empty cache: {first_s:.2f}s")
    for name, (_, _, baseline) in _EDITS.items():
        print(f"  {name}: {statistics.median(times[name, 'judge']):.2f}s")
        for base in _BASES:
            base_s = statistics.median(times[baseline, base])
            low, ratio, high = ratio_quartiles(times[name, "judge"], times[baseline, base])
            print(f"    {ratio:.3f} of {base}, {base_s:.2f}s (quartiles {low:.3f} to {high:.3f})")
    print(f"  target: {TARGET} or less for {_SHORT}, against {_SAME_STANDARD}")
    return ratio_quartiles(times[_SHORT, "judge"], times[_SHORT, _SAME_STANDARD])[1] <= TARGET


class _Contest:
    """A plain folder with `A.cpp` and its samples, and an empty cache for the judge."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._cache = folder / "contest", folder / "cache"
        self._environment = os.environ | {"XDG_CACHE_HOME": str(self._cache)}
        self._environment.pop("JUDGE_PRECOMPILE", None)
        self._edit_count = 0
        self._folder.mkdir()
        for number in (1, 2, 3):
            (self._folder / f"A{number}.in").write_text(f"4\n1 2 {number} 3\n")
            (self._folder / f"A{number}.out").write_text("3\n")

    def time(self, command: tuple[str, ...], source: str, status: int) -> float:
        """Save a version of `source` that was never built before, and time a command."""
        self._edit_count += 1
        (self._folder / "A.cpp").write_text(f"{source}int edit = {self._edit_count};\n")
        started = time.perf_counter()
        done = subprocess.run(
            command, cwd=self._folder, env=self._environment, capture_output=True, check=False
        )
        elapsed_s = time.perf_counter() - started
        if done.returncode != status:
            raise RuntimeError(f"unexpected result: {done}")
        return elapsed_s

    def wait_for_headers(self) -> None:
        deadline = time.monotonic() + _PATIENCE_S
        while len(list(self._cache.glob("judge/headers/*/record"))) < _HEADER_COUNT:
            if time.monotonic() > deadline:
                raise RuntimeError("the judge did not precompile its headers; is g++ really GCC?")
            time.sleep(0.1)
