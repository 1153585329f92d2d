"""Test the stopping rule on simulated machines, for which the true times are known."""

import math
import random
from typing import NamedTuple

import pytest

from judge.commands.compare.ranking import Ranking, is_clear, rank, rank_each_case, run_orders
from judge.commands.compare.thresholds import t_for_every_look, t_for_one_look


class Simulation(NamedTuple):
    overall: Ranking
    fastest_by_case: list[int | None]
    rounds: int


def steady(rng, position):
    return rng.lognormvariate(0, 0.1)


def spiky(rng, position):
    return rng.lognormvariate(0, 0.03) * (rng.uniform(1.3, 2.5) if rng.random() < 0.15 else 1)


def two_speeds(rng, position):
    return rng.lognormvariate(0, 0.005) * rng.choice((1, 1.5))


def first_is_slower(rng, position):
    return rng.lognormvariate(0, 0.005) * (1.3 if position == 0 else 1)


def coarse_clock(rng, position):
    return 0.8 if rng.random() < 0.5 else 1.2


def simulate(rng, noise, costs, max_rounds):
    """Simulate the timing, and return the rankings when it stops.

    `costs` holds each variant's true time on each case.
    """
    times = [[[] for _ in costs[0]] for _ in costs]
    turns = [run_orders(len(costs), rng) for _ in costs[0]]
    for _ in range(max_rounds):
        for case, turn in enumerate(turns):
            for position, variant in enumerate(next(turn)):
                times[variant][case].append(costs[variant][case] * noise(rng, position))
        if clear := is_clear(times):
            break
    by_case = [each.fastest for each in rank_each_case(times, budget_spent=not clear)]
    return Simulation(rank(times, budget_spent=not clear), by_case, len(times[0][0]))


@pytest.mark.parametrize("noise", [steady, spiky, two_speeds, first_is_slower, coarse_clock])
@pytest.mark.parametrize(
    ("costs", "max_rounds"),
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
def test_equal_variants_seldom_get_a_winner(noise, costs, max_rounds):
    rng = random.Random(1)
    simulations = [simulate(rng, noise, costs, max_rounds) for _ in range(100)]
    assert sum(each.overall.fastest is not None for each in simulations) <= 5
    assert sum(set(each.fastest_by_case) != {None} for each in simulations) <= 5


@pytest.mark.parametrize("noise", [steady, spiky, first_is_slower])
def test_slower_variant_loses_and_the_interval_contains_the_true_ratio(noise):
    rng = random.Random(2)
    rankings = [simulate(rng, noise, [[1.3], [1]], 60).overall for _ in range(60)]
    assert sum(ranking.fastest == 1 for ranking in rankings) >= 57
    intervals = [ranking.ratios[0].interval for ranking in rankings]
    assert sum(low <= 1.3 <= high for low, high in intervals) >= 57


@pytest.mark.parametrize(("cases", "rounds"), [(1, 12), (3, 4), (6, 2), (12, 1)])
def test_slower_variant_loses_within_twelve_pairs_of_runs(cases, rounds):
    rng = random.Random(7)
    simulations = [simulate(rng, steady, [[1.3] * cases, [1] * cases], rounds) for _ in range(200)]
    assert sum(each.overall.fastest == 1 for each in simulations) >= 190


@pytest.mark.parametrize(
    ("freedom", "risk", "from_table"), [(4, 0.02, 3.747), (10, 0.01, 3.169), (120, 0.001, 3.373)]
)
def test_one_look_takes_students_t_or_a_little_more(freedom, risk, from_table):
    assert from_table <= t_for_one_look(freedom, risk) <= 1.03 * from_table


def test_looking_after_every_round_keeps_the_risk():
    """On pure noise, the confidence sequence keeps to its risk, and an ordinary t does not."""
    rng = random.Random(8)
    looks = range(2, 101)
    every = [t_for_every_look(n, n - 1, 0.05) for n in looks]
    one = [t_for_one_look(n - 1, 0.05) for n in looks]
    fooled = ordinary_fooled = 0
    for _ in range(1000):
        total = rng.gauss()
        squares, ts = total**2, []
        for n in looks:
            value = rng.gauss()
            total, squares = total + value, squares + value**2
            ts.append(abs(total) / math.sqrt((n * squares - total**2) / (n - 1)))
        fooled += any(t > bound for t, bound in zip(ts, every, strict=True))
        ordinary_fooled += any(t > bound for t, bound in zip(ts, one, strict=True))
    assert 10 < fooled <= 50 < 200 < ordinary_fooled


def test_the_total_decides_and_not_the_count_of_cases():
    simulation = simulate(random.Random(3), steady, [[1] * 8 + [100], [2] * 8 + [30]], 40)
    assert simulation.overall.fastest == 1
    assert simulation.fastest_by_case == [0] * 8 + [1]
    assert simulation.rounds < 40


def test_the_winner_must_beat_every_other_variant():
    ranking = simulate(random.Random(4), steady, [[1], [2], [1]], 20).overall
    assert ranking.fastest is None
    assert ranking.ratios[1].is_slower


def test_one_round_is_enough_for_many_similar_cases_but_not_if_one_case_dominates():
    rng = random.Random(5)
    assert simulate(rng, steady, [[1] * 20, [2] * 20], 1).overall.fastest == 0
    assert simulate(rng, steady, [[100] + [1] * 19, [200] + [2] * 19], 1).overall.fastest is None


def test_one_pair_of_runs_proves_a_huge_gap_unless_a_short_delay_could_explain_it():
    rng = random.Random(5)
    assert simulate(rng, steady, [[0.1], [1]], 1).overall.fastest == 0
    assert simulate(rng, steady, [[0.001], [0.01]], 1).overall.fastest is None


def test_a_tiny_steady_gap_is_a_tie():
    simulation = simulate(random.Random(6), lambda rng, position: 1, [[1], [1.005]], 100)
    assert simulation.overall.fastest is None
    assert simulation.rounds < 10
