"""The stopping rule on simulated machines, where the truth is known."""

import random

import pytest

from judge.workflows.comparison.ranking import is_clear, orders, rank, rank_each_case


def steady(rng, place):
    return rng.lognormvariate(0, 0.1)


def spiky(rng, place):
    return rng.lognormvariate(0, 0.03) * (rng.uniform(1.3, 2.5) if rng.random() < 0.15 else 1)


def two_speeds(rng, place):
    return rng.lognormvariate(0, 0.005) * rng.choice((1, 1.5))


def first_pays(rng, place):
    return rng.lognormvariate(0, 0.005) * (1.3 if place == 0 else 1)


def ticks(rng, place):
    return 0.8 if rng.random() < 0.5 else 1.2


def race(rng, noise, costs, most_rounds):
    """`costs` has each variant's true time on each case. Return the times at the stop."""
    times = [[[] for _ in costs[0]] for _ in costs]
    turns = [orders(len(costs), rng) for _ in costs[0]]
    for _ in range(most_rounds):
        for case, turn in enumerate(turns):
            for place, variant in enumerate(next(turn)):
                times[variant][case].append(costs[variant][case] * noise(rng, place))
        if is_clear(times):
            break
    return times


@pytest.mark.parametrize("noise", [steady, spiky, two_speeds, first_pays, ticks])
@pytest.mark.parametrize(
    ("costs", "most_rounds"),
    [
        ([[1]] * 2, 40),
        ([[1]] * 4, 12),
        ([[1]] * 2, 4),
        ([[1] * 12] * 2, 1),
        ([[100, 1, 1, 1, 1]] * 2, 3),
    ],
    ids=["long", "four-copies", "short", "one-round", "one-heavy-case"],
)
def test_copies_seldom_get_a_winner(noise, costs, most_rounds):
    rng = random.Random(1)
    races = [race(rng, noise, costs, most_rounds) for _ in range(100)]
    assert sum(rank(times).fastest is not None for times in races) <= 5
    by_case = [[ranking.fastest for ranking in rank_each_case(times)] for times in races]
    assert sum(set(winners) != {None} for winners in by_case) <= 5


@pytest.mark.parametrize("noise", [steady, spiky, first_pays])
def test_more_work_loses_and_the_interval_holds_the_truth(noise):
    rng = random.Random(2)
    rankings = [rank(race(rng, noise, [[1.3], [1]], 60)) for _ in range(60)]
    assert sum(ranking.fastest == 1 for ranking in rankings) >= 57
    intervals = [ranking.ratios[0].interval for ranking in rankings]
    assert sum(low <= 1.3 <= high for low, high in intervals) >= 57


def test_the_total_decides_and_not_the_count_of_cases():
    times = race(random.Random(3), steady, [[1] * 8 + [100], [2] * 8 + [30]], 40)
    assert rank(times).fastest == 1
    assert [ranking.fastest for ranking in rank_each_case(times)] == [0] * 8 + [1]
    assert len(times[0][0]) < 40


def test_a_fastest_must_beat_every_other():
    ranking = rank(race(random.Random(4), steady, [[1], [2], [1]], 20))
    assert ranking.fastest is None
    assert ranking.ratios[1].is_slower


def test_one_round_decides_over_many_cases_but_not_over_one_that_matters():
    rng = random.Random(5)
    assert rank(race(rng, steady, [[1] * 20, [2] * 20], 1)).fastest == 0
    heavy = rank(race(rng, steady, [[100] + [1] * 19, [200] + [2] * 19], 1))
    assert (heavy.fastest, heavy.ratios[1].interval) == (None, None)


def test_a_tiny_steady_gap_is_a_tie():
    times = race(random.Random(6), lambda rng, place: 1, [[1], [1.005]], 100)
    assert rank(times).fastest is None
    assert len(times[0][0]) < 10
