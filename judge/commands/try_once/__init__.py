"""`judge try`: run one file on one input, and show everything that it prints."""
