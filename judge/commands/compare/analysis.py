"""Compute the statistics of a Comparison from the recorded times of the variants."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import replace

from judge.commands.compare.ranking import Ranking, rank, rank_each_case
from judge.commands.compare.ratios import totals
from judge.commands.compare.result import CaseTiming, Comparison, Ratio, Sample, Variant
from judge.commands.compare.rounds import TimingRecord
from judge.judging.growth import fit_growth
from judge.model.problem import Solution


def with_statistics(
    comparison: Comparison, records: Sequence[TimingRecord], start_ups: Mapping[str, Sample]
) -> Comparison:
    """Return `comparison` with the ranking, the times by case and the start-up costs filled in."""
    records = _drop_unfinished_round(records)
    if not records:
        return comparison
    records.sort(key=lambda record: statistics.median(totals(record.cpu_s)))
    times = [record.cpu_s for record in records]
    budget_spent = comparison.ending == "budget"
    all_cases = comparison.problem_result.problem.cases

    def fastest(ranking: Ranking) -> Solution | None:
        return None if ranking.fastest is None else records[ranking.fastest].solution

    cases = tuple(
        CaseTiming(
            all_cases[index],
            all_cases[index].input.stat().st_size,
            tuple(Sample(tuple(each[index])) for each in times),
            ranking.ratios,
            fastest(ranking),
        )
        for index, ranking in enumerate(rank_each_case(times, budget_spent=budget_spent))
    )
    overall = rank(times, budget_spent=budget_spent)
    return comparison._replace(
        variants=tuple(
            _summarize_variant(record, ratio, cases, start_ups)
            for record, ratio in zip(records, overall.ratios, strict=True)
        ),
        # If an interrupt left out some cases, name no winner: those cases could change the order.
        fastest=fastest(overall) if len(cases) == len(all_cases) else None,
        cases=cases,
    )


def _drop_unfinished_round(records: Sequence[TimingRecord]) -> list[TimingRecord]:
    """Drop the runs of an unfinished round, so that all variants have the same runs.

    If even the first round is unfinished, keep the cases that every variant has run.
    """
    by_case = zip(*(record.cpu_s for record in records), strict=True)
    counts = [count for runs in by_case if (count := min(map(len, runs)))]
    if not counts:
        return []
    rounds = min(counts)

    def truncate(times: list[list[float]]) -> list[list[float]]:
        return [on_case[:rounds] for on_case in times[: len(counts)]]

    return [
        replace(each, cpu_s=truncate(each.cpu_s), idle_s=truncate(each.idle_s)) for each in records
    ]


def _summarize_variant(
    record: TimingRecord,
    ratio: Ratio | None,
    cases: Sequence[CaseTiming],
    start_ups: Mapping[str, Sample],
) -> Variant:
    program = record.solution.program
    start_up = start_ups.get(program.language.name)
    points = [
        (case.input_bytes, statistics.median(rounds))
        for case, rounds in zip(cases, record.cpu_s, strict=True)
    ]
    return Variant(
        solution=record.solution,
        total=Sample(totals(record.cpu_s)),
        ratio=ratio,
        memory_bytes=record.memory_bytes,
        slowest_s=record.slowest_s,
        idle_s=statistics.median(totals(record.idle_s)),
        source_bytes=sum(path.stat().st_size for path in program.sources),
        start_up=start_up,
        growth=fit_growth(points, start_up.median_s if start_up else None),
    )
