"""Time judge and other local judges on the same work: `make peers`."""
