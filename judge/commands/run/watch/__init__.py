"""`judge run --watch`: when a file changes, repeat only the runs that depend on that file."""
