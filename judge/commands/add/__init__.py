"""`judge add`: add a case to the problem, or create the answers that are missing."""
