"""The comparison as GitHub-flavoured Markdown, for a pull request or a CI summary."""

from judge.model.comparison import Comparison
from judge.reports import summary
from judge.reports.comparison import wording
from judge.reports.comparison.sections import sections
from judge.reports.failure import failure_blocks
from judge.reports.markdown import escaped, fenced, markdown_table
from judge.reports.view import View


def render(comparison: Comparison, view: View) -> str:
    blocks = [
        f"## {escaped(summary.heading(comparison.judgement))}",
        f"**{escaped(wording.conclusion(comparison))}**",
        *map(escaped, wording.failing(comparison) + wording.remarks(comparison)),
    ]
    for section in sections(comparison, view.verbose):
        blocks.append(f"### {section.title}")
        if section.table:
            header, *body = (list(map(escaped, row)) for row in section.table)
            blocks.append(markdown_table(header, body))
        blocks += map(escaped, section.lines)
    if failures := [fenced(block) for block in failure_blocks(comparison.judgement, view)]:
        blocks += ["### Failures", *failures]
    return "\n\n".join(blocks) + "\n"
