"""The stopping rule on simulated machines, where the truth is known."""

import math
import random
from typing import NamedTuple

import pytest

from judge.commands.compare.ranking import Ranking, is_clear, orders, rank, rank_each_case
from judge.commands.compare.thresholds import t_for_every_look, t_for_one_look


class Finish(NamedTuple):
    overall: Ranking
    fastest_by_case: list[int | None]
    rounds: int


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


def race(rng, noise, costs, max_rounds):
    """`costs` has each variant's true time on each case. Return the rankings at the stop."""
    times = [[[] for _ in costs[0]] for _ in costs]
    turns = [orders(len(costs), rng) for _ in costs[0]]
    for _ in range(max_rounds):
        for case, turn in enumerate(turns):
            for place, variant in enumerate(next(turn)):
                times[variant][case].append(costs[variant][case] * noise(rng, place))
        if clear := is_clear(times):
            break
    by_case = [each.fastest for each in rank_each_case(times, budget_spent=not clear)]
    return Finish(rank(times, budget_spent=not clear), by_case, len(times[0][0]))


@pytest.mark.parametrize("noise", [steady, spiky, two_speeds, first_pays, ticks])
@pytest.mark.parametrize(
    ("costs", "most_rounds"),
    [
        ([[1]] * 2, 40),
        ([[1]] * 4, 12),
        ([[1]] * 2, 6),
        ([[1]] * 2, 2),
        ([[1] * 3] * 2, 1),
        ([[1] * 12] * 2, 1),
        ([[100, 1, 1, 1, 1]] * 2, 3),
    ],
    ids=["long", "four-copies", "short", "two-pairs", "three-pairs", "one-round", "one-heavy-case"],
)
def test_copies_seldom_get_a_winner(noise, costs, max_rounds):
    rng = random.Random(1)
    races = [race(rng, noise, costs, max_rounds) for _ in range(100)]
    assert sum(each.overall.fastest is not None for each in races) <= 5
    assert sum(set(each.fastest_by_case) != {None} for each in races) <= 5


@pytest.mark.parametrize("noise", [steady, spiky, first_pays])
def test_more_work_loses_and_the_interval_holds_the_truth(noise):
    rng = random.Random(2)
    rankings = [race(rng, noise, [[1.3], [1]], 60).overall for _ in range(60)]
    assert sum(ranking.fastest == 1 for ranking in rankings) >= 57
    intervals = [ranking.ratios[0].interval for ranking in rankings]
    assert sum(low <= 1.3 <= high for low, high in intervals) >= 57


@pytest.mark.parametrize(("cases", "rounds"), [(1, 12), (3, 4), (6, 2), (12, 1)])
def test_more_work_loses_in_a_dozen_pairs_of_runs(cases, rounds):
    rng = random.Random(7)
    races = [race(rng, steady, [[1.3] * cases, [1] * cases], rounds) for _ in range(200)]
    assert sum(each.overall.fastest == 1 for each in races) >= 190


@pytest.mark.parametrize(
    ("freedom", "risk", "tabled"), [(4, 0.02, 3.747), (10, 0.01, 3.169), (120, 0.001, 3.373)]
)
def test_one_look_takes_students_t_or_a_little_more(freedom, risk, tabled):
    assert tabled <= t_for_one_look(freedom, risk) <= 1.03 * tabled


def test_looking_after_every_round_keeps_the_risk():
    """Pure noise, and no margin to help. An ordinary t, looked at as often, shows the danger."""
    rng = random.Random(8)
    looks = range(2, 101)
    every = [t_for_every_look(n, n - 1, 0.05) for n in looks]
    one = [t_for_one_look(n - 1, 0.05) for n in looks]
    fooled = ordinary_fooled = 0
    for _ in range(1000):
        total = rng.gauss()
        squares, ts = total**2, []
        for n in looks:
            draw = rng.gauss()
            total, squares = total + draw, squares + draw**2
            ts.append(abs(total) / math.sqrt((n * squares - total**2) / (n - 1)))
        fooled += any(t > bound for t, bound in zip(ts, every, strict=True))
        ordinary_fooled += any(t > bound for t, bound in zip(ts, one, strict=True))
    assert 10 < fooled <= 50 < 200 < ordinary_fooled


def test_the_total_decides_and_not_the_count_of_cases():
    finish = race(random.Random(3), steady, [[1] * 8 + [100], [2] * 8 + [30]], 40)
    assert finish.overall.fastest == 1
    assert finish.fastest_by_case == [0] * 8 + [1]
    assert finish.rounds < 40


def test_a_fastest_must_beat_every_other():
    ranking = race(random.Random(4), steady, [[1], [2], [1]], 20).overall
    assert ranking.fastest is None
    assert ranking.ratios[1].is_slower


def test_one_round_decides_over_many_cases_but_not_over_one_that_matters():
    rng = random.Random(5)
    assert race(rng, steady, [[1] * 20, [2] * 20], 1).overall.fastest == 0
    assert race(rng, steady, [[100] + [1] * 19, [200] + [2] * 19], 1).overall.fastest is None


def test_one_pair_of_runs_shows_a_vast_gap_but_not_a_hiccup():
    rng = random.Random(5)
    assert race(rng, steady, [[0.1], [1]], 1).overall.fastest == 0
    assert race(rng, steady, [[0.001], [0.01]], 1).overall.fastest is None


def test_a_tiny_steady_gap_is_a_tie():
    finish = race(random.Random(6), lambda rng, place: 1, [[1], [1.005]], 100)
    assert finish.overall.fastest is None
    assert finish.rounds < 10
