"""Read a problem folder into a `Problem`, and compare outputs with answers. Runs nothing."""
