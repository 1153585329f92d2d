"""The shared parts of the self-contained HTML page. See docs/reference/reports.md."""
