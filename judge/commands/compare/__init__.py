"""`judge compare`: time the variants of a solution, and report which is measurably fastest."""
