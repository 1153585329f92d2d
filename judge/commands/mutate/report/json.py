"""The JSON report of `judge mutate`. Scripts read it, so fields may be added but never changed."""

from judge.commands.mutate.result import KillCount, KillingInput, Mutant, MutationResult, Survivor
from judge.output.json import document, run_row
from judge.output.text import printable


def render(mutation: MutationResult) -> str:
    error = {"error": printable(mutation.early_stop.reason)} if mutation.early_stop else {}
    return document(
        mutation.status,
        **error,
        problem=mutation.problem.name,
        mutants=mutation.mutants,
        killed=mutation.killed,
        survivors=[_survivor(mutation, survivor) for survivor in mutation.survivors],
        saved=mutation.saved,
        cut_short=[*map(_mutant, mutation.cut_short)],
        inputs=[*map(_killing_input, mutation.killing_inputs)],
        seed=mutation.seed,
        rounds=mutation.rounds,
        skipped=mutation.skipped,
        solutions=[*map(_kill_count, mutation.kill_counts)],
        left_out=[
            {"solution": solution.name, "reason": printable(reason)}
            for solution, reason in mutation.left_out
        ],
        failures=[*map(run_row, mutation.failures)],
    )


def _kill_count(each: KillCount) -> dict[str, object]:
    compiled = {"not_compiled": each.dropped, "builds": each.builds} if each.builds else {}
    return {
        "solution": each.solution.name,
        "mutants": each.mutants,
        "killed": each.killed,
    } | compiled


def _mutant(mutant: Mutant) -> dict[str, object]:
    return {
        "solution": mutant.solution.name,
        "file": mutant.file,
        "line": mutant.line,
        "column": mutant.column,
        "kind": mutant.kind,
        "original": mutant.prefix + mutant.old + mutant.suffix,
        "mutated": mutant.prefix + mutant.new + mutant.suffix,
    }


def _survivor(mutation: MutationResult, survivor: Survivor) -> dict[str, object]:
    return _mutant(survivor.mutant) | {
        "state": mutation.state_of(survivor),
        "input_index": survivor.killing_input.number - 1 if survivor.killing_input else None,
        "message": printable(survivor.error or survivor.skipped_because or ""),
    }


def _killing_input(killing_input: KillingInput) -> dict[str, object]:
    return {
        "input": killing_input.input.decode(errors="backslashreplace"),
        "seed": killing_input.seed,
        "confirmed_by": killing_input.confirmed_by,
        "case": killing_input.case,
    }
