"""The --save NAME option, which saves the slowest input as a case with a trusted answer."""

from collections.abc import Sequence
from pathlib import Path

from judge.commands.slowest.trials import Trial
from judge.execution.runner import Runner
from judge.formats.case_store import save_case, unused_name
from judge.judging.scheduler import judge_runs
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.problem import Problem, Solution, WarningNote
from judge.model.quantities import short_list
from judge.model.verdict import Verdict
from judge.testgen.empty_outputs import EmptyOutputs
from judge.testgen.oracle import Oracle, Vote, build_voters, choose_voters, describe_unfinished


def voters_for(problem: Problem, solutions: Sequence[Solution]) -> tuple[Solution, ...]:
    """Return the solutions that give the answer, or raise JudgeError if there are none."""
    if problem.interactor:
        return ()
    # A reference decides alone, so no other vote could change the answer.
    voters = choose_voters(problem, () if problem.reference else solutions)
    if not voters:
        raise JudgeError(
            "--save needs an answer, but there is no solution that must pass; name a correct and "
            "fast solution with --reference FILE, or keep only the input with --output FILE"
        )
    return voters


def save_slowest(
    session: Session, wanted: str, slowest: Trial, voters: Sequence[Solution]
) -> tuple[str, tuple[str, str]]:
    """Save the input with its answer. Return the case's name and its two files.

    Raise JudgeError if the input has no trusted answer.
    """
    voters = build_voters(session, voters, ())
    if slowest.failed:
        # The solution is known to be too slow or to crash, so it runs again only if it is needed.
        voters = tuple(each for each in voters if each != slowest.result.solution) or voters
    # No solution is tested here, so each gets extra time.
    oracle = Oracle(session, voters, ())
    case = slowest.result.case
    results = list(judge_runs(session.pool, [oracle.plan(voter, case) for voter in voters]))
    results.sort(key=lambda each: voters.index(each.solution))

    def decide(runner: Runner) -> Path:
        with Vote(oracle, runner, case, results) as vote:
            answer = _trusted_answer(oracle, runner, vote)
            vote.keep(answer)
            return answer

    answer = session.pool.call(decide)
    # The name was free at the start, but a case may have been added during the search.
    name = unused_name(session.problem, wanted)
    return name, save_case(session.problem, name, slowest.candidate.path, answer)


def _trusted_answer(oracle: Oracle, runner: Runner, vote: Vote) -> Path:
    session = oracle.session
    reasons = [
        *map(describe_unfinished, vote.unfinished),
        *(f"{each.solution.name} gets {each.verdict} ({each.message})" for each in vote.failures),
    ]
    if vote.answer is None:
        reason = "the solutions disagree, with no majority" if vote.groups else short_list(reasons)
        raise JudgeError(
            f"nothing was saved, because the input has no trusted answer: {reason}; name a correct "
            "and fast solution with --reference FILE"
        )
    if session.problem.interactor:
        return vote.answer
    empty_outputs = EmptyOutputs(oracle)
    empty_outputs.record(runner, vote)
    if empty_outputs.is_suspicious:
        raise JudgeError(
            "nothing was saved, because the answer is empty and no case has an empty answer; "
            + empty_outputs.advice
        )
    for reason in reasons:
        session.note(f"{reason}, so it has no vote")
    for result in vote.verdicts():
        if result.verdict is Verdict.WA:
            session.note(WarningNote(f"{result.solution.name} gets WA on the new case"))
    if len(vote.majority) == 1 and not oracle.is_reference(only := vote.majority[0].solution):
        session.note(f"the answer comes only from {only.name}; no other solution confirmed it")
    return vote.answer
