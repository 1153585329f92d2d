"""The reports of `judge mutate`."""
