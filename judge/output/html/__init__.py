"""One self-contained page for `run` or `compare`. See docs/reference/reports.md."""
