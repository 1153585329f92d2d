"""`judge run`: judge the solutions on the cases, and print their verdicts."""
