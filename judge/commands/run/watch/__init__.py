"""`judge run --watch`: notice what changed, and judge only the runs that depend on it."""
