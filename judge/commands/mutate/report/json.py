"""What mutation testing found, for scripts. Fields may be added, never changed."""

from judge.commands.mutate.result import Mutant, Mutation, Survivor, Witness
from judge.output.json import document, run_row
from judge.output.text import printable


def render(mutation: Mutation) -> str:
    halt = {"error": printable(mutation.halt.reason)} if mutation.halt else {}
    return document(
        mutation.status,
        **halt,
        problem=mutation.problem.name,
        mutants=mutation.mutants,
        killed=mutation.killed,
        survivors=[_survivor(mutation, survivor) for survivor in mutation.survivors],
        saved=mutation.saved,
        cut_short=[*map(_mutant, mutation.cut_short)],
        inputs=[*map(_witness, mutation.witnesses)],
        seed=mutation.seed,
        rounds=mutation.rounds,
        skipped=mutation.skipped,
        solutions=[
            {"solution": tally.solution.name, "mutants": tally.mutants, "killed": tally.killed}
            for tally in mutation.tallies
        ],
        left_out=[
            {"solution": solution.name, "reason": printable(reason)}
            for solution, reason in mutation.left_out
        ],
        failures=[*map(run_row, mutation.failures)],
    )


def _mutant(mutant: Mutant) -> dict[str, object]:
    return {
        "solution": mutant.solution.name,
        "file": mutant.file,
        "line": mutant.line,
        "column": mutant.column,
        "kind": mutant.kind,
        "original": mutant.lead + mutant.old + mutant.trail,
        "mutated": mutant.lead + mutant.new + mutant.trail,
    }


def _survivor(mutation: Mutation, survivor: Survivor) -> dict[str, object]:
    return _mutant(survivor.mutant) | {
        "state": mutation.state_of(survivor),
        "input_index": survivor.witness.number - 1 if survivor.witness else None,
        "message": printable(survivor.error or survivor.skipped_because or ""),
    }


def _witness(witness: Witness) -> dict[str, object]:
    return {
        "input": witness.input.decode(errors="backslashreplace"),
        "seed": witness.seed,
        "confirmed_by": witness.confirmed_by,
        "case": witness.case,
    }
