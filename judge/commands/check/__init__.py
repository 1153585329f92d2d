"""`judge check`: look for mistakes in the problem itself."""
