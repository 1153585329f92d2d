"""One self-contained page for `run` or `compare`. See docs/html-report.md."""
