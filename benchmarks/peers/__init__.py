"""judge beside other local judges, on the same work. `make peers` runs it."""
