"""Check that links in the documentation, and the pages that the source names, exist."""

import re
from collections import Counter
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def links(page):
    """Yield the address of every link and image on a page."""
    for block in parse(page):
        for token in block.children or ():
            if address := token.attrs.get("href") or token.attrs.get("src"):
                yield address


def anchors(page):
    """Yield the anchor that GitHub gives to each heading of a page."""
    seen = Counter()
    tokens = parse(page)
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(part.content for part in tokens[index + 1].children)
            anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


def is_broken(address, source):
    """Say whether a relative link from the file `source` leads nowhere."""
    url = urlsplit(address)
    if url.scheme:
        return False
    target = source.parent / unquote(url.path) if url.path else source
    if not target.exists():
        return True
    return bool(url.fragment) and unquote(url.fragment) not in anchors(target)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    assert [address for address in links(page) if is_broken(address, page)] == []


def test_every_page_that_the_source_names_exists():
    missing = [
        f"{source.relative_to(ROOT)}: {address}"
        for source in sorted(ROOT.glob("judge/**/*"))
        if source.is_file() and "__pycache__" not in source.parts
        for address in re.findall(r"docs/[\w/-]+\.md(?:#[\w-]+)?", source.read_text())
        if is_broken(address, ROOT / "README.md")
    ]
    assert missing == []


def test_missing_files_and_anchors_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# 1. Use `judge.yaml`\n\n"
        "[good](#1-use-judgeyaml) [web](https://example.com/x) [bad](page.md#other)\n\n"
        "| table |\n|---|\n| ![bad](gone.png) |\n"
    )
    broken = [address for address in links(page) if is_broken(address, page)]
    assert broken == ["page.md#other", "gone.png"]
