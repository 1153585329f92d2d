"""`judge add`: add a case to the problem."""
