"""Measurements of the judge's own time and memory: `make bench`."""
