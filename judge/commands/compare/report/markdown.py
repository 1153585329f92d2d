"""Render a comparison as GitHub-flavoured Markdown, for a pull request or a CI summary."""

from judge.commands.compare.report import wording
from judge.commands.compare.report.sections import sections
from judge.commands.compare.result import Comparison
from judge.output import summary
from judge.output.failure import failure_blocks
from judge.output.markdown import escaped, fenced, markdown_table
from judge.output.view import View


def render(comparison: Comparison, view: View) -> str:
    blocks = [
        f"## {escaped(summary.heading(comparison.problem_result.problem))}",
        f"**{escaped(wording.conclusion(comparison))}**",
        *map(escaped, wording.failure_lines(comparison) + wording.remarks(comparison)),
    ]
    for section in sections(comparison, view.verbose):
        blocks.append(f"### {section.title}")
        if section.table:
            header, *body = (list(map(escaped, row)) for row in section.table)
            blocks.append(markdown_table(header, body))
        blocks += map(escaped, section.lines)
    if failures := [fenced(block) for block in failure_blocks(comparison.problem_result, view)]:
        blocks += ["### Failures", *failures]
    return "\n\n".join(blocks) + "\n"
