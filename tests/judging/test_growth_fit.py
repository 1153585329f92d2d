"""Test the fitted exponent on simulated times whose true exponent is known."""

import random

import pytest

from judge.judging.growth import fit_growth

START_UP_S = 0.012
WIDE = [10, 1000, 30_000, 100_000, 200_000, 500_000, 1_000_000]
NARROW = [1000, 2000, 4000, 8000]


def timed(sizes, exponent, fixed_s=START_UP_S, longest_s=2):
    rng = random.Random(1)
    return [
        (size, (fixed_s + longest_s * (size / sizes[-1]) ** exponent) * rng.uniform(0.97, 1.03))
        for size in sizes
    ]


@pytest.mark.parametrize("exponent", [1, 1.5, 2])
@pytest.mark.parametrize(
    ("sizes", "fixed_s"), [(WIDE, START_UP_S), (NARROW, START_UP_S), ([0, *WIDE], 0.1)]
)
def test_finds_the_exponent_despite_start_up_and_imports(sizes, fixed_s, exponent):
    growth = fit_growth(timed(sizes, exponent, fixed_s), START_UP_S)
    assert growth.exponent == pytest.approx(exponent, abs=0.1)
    assert growth.to_size == sizes[-1]


@pytest.mark.parametrize(
    ("points", "reason"),
    [
        (timed([1000, 1500, 2000, 3000], 2), "needs 3 input sizes"),
        (timed([10, 10, 11, 9000, 9001], 1), "needs 3 input sizes"),
        ([(0, 0.1), (0, 0.2), (0, 0.3)], "needs 3 input sizes"),
        (timed(WIDE, 1, longest_s=0.002), "much longer than start-up"),
        (timed(WIDE, 0), "hardly grows"),
        (list(zip(NARROW, [0.05, 0.9, 0.04, 0.7], strict=True)), "no power"),
    ],
)
def test_says_why_when_the_cases_support_no_fit(points, reason):
    assert reason in fit_growth(points, START_UP_S)
