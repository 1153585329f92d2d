"""Start, limit, measure and kill programs. The only layer that spawns; it knows no verdicts."""
