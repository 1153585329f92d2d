"""Pages of invented results, which would take too long to get by running programs."""

import random

from judge.commands.run.page import render
from judge.formats.native import NativeFormat
from judge.judging.expectations import evaluate_results
from judge.model.evidence import Pictures
from judge.model.execution import Execution, Limits
from judge.model.problem import Case, Problem, Solution
from judge.model.program import Program
from judge.model.result import Detail, Difference, Excerpt, Result, Transcript, TranscriptLine
from judge.model.verdict import Verdict
from judge.output.html.gather import gather_evidence, most_useful_first
from judge.output.view import View


def large_page(folder, solution_count, case_count):
    """Write a page on which every seventh run fails, each with different details."""
    rng = random.Random(1)
    problem = _problem(folder, solution_count, case_count)
    results = []
    for row, solution in enumerate(problem.solutions):
        for column, case in enumerate(problem.cases):
            cpu_s = rng.uniform(0.01, 0.02) * (1 + row % 5 * column / 100)
            execution = Execution(0, None, None, cpu_s, 0, cpu_s, 2**23, 1, b"", False)
            result = Result(solution, case, Verdict.AC, "", execution)
            if (row + column) % 7 == 6:
                sides = (Excerpt((), "", f"{rng.random()}\n", ()) for _ in range(2))
                execution = execution._replace(stderr_tail=f"<{row} {column}>\n".encode() * 20)
                difference = Difference(1, 1, *sides)
                result = Result(solution, case, Verdict.WA, "wrong", execution, difference)
            results.append(result)
    return _page(problem, results)


def interactive_page(folder, case_count, line_count):
    """Write a page on which one solution fails every case, each with a different transcript."""
    rng = random.Random(1)
    problem = _problem(folder, 1, case_count)
    results = []
    for case in problem.cases:
        lines = [TranscriptLine(n % 2 == 1, rng.randbytes(25).hex()) for n in range(line_count)]
        detail = Detail("the transcript", (), Transcript(tuple(lines), is_complete=True))
        results.append(Result(problem.solutions[0], case, Verdict.WA, "wrong", detail=detail))
    return _page(problem, results)


def _problem(folder, solution_count, case_count):
    cases = []
    for number in range(case_count):
        (path := folder / f"{number}.in").write_text(f"{number} <&>\n" * (60 + number))
        cases.append(Case(f"case-{number}", path, path, path.name, path.name))
    names = [f"student-{number}.py" for number in range(solution_count)]
    solutions = [Solution(Program(name, folder / name, None, ())) for name in names]
    return Problem("Large", folder, NativeFormat(), Limits(), tuple(solutions), tuple(cases))


def _page(problem, results):
    evidence = gather_evidence(problem, most_useful_first(results), Pictures({}, {}))
    view = View(lambda result: f"judge run {result.solution.name} --case {result.case.name}")
    problem_result = evaluate_results(problem, results, interrupted=False)
    (page := problem.root / "page.html").write_text(render(problem_result, evidence, view))
    return page
