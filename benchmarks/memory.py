"""Measure the judge's peak memory with a 500 MB input and a 60 MB output."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from benchmarks.workloads import JUDGE, huge_case
from judge.execution.launcher.system import MAXRSS_UNIT
from judge.model.quantities import MB

TARGET_MB = 100
_VARIANTS = {
    "right output": (b"1234567\n", b"7654321\n", 0),
    "CRLF input, trailing spaces in the output": (b"123456\r\n", b"654321 \n", 1),
}


def measure(folder: Path) -> bool:
    print("500 MB input, 60 MB output: the largest process of the judge, its launcher and the run")
    peaks = []
    for name, (input_line, output_line, status) in _VARIANTS.items():
        problem = huge_case(folder / "huge", input_line, output_line)
        started = time.perf_counter()
        quiet = subprocess.DEVNULL
        with subprocess.Popen([JUDGE, "run"], cwd=problem, stdout=quiet, stderr=quiet) as judge:
            _, wait_status, usage = os.wait4(judge.pid, 0)
        if os.waitstatus_to_exitcode(wait_status) != status:
            raise SystemExit(f"judge did not exit with status {status} on: {name}")
        peaks.append(usage.ru_maxrss * MAXRSS_UNIT / MB)
        print(f"  {name}: {peaks[-1]:.0f} MB, {time.perf_counter() - started:.1f}s")
        shutil.rmtree(problem)
    print(f"  target under {TARGET_MB} MB")
    return max(peaks) < TARGET_MB
