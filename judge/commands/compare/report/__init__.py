"""The output of `judge compare`: its progress line, and its report in each format."""
