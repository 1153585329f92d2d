"""`judge slowest`: search for the legal input on which one solution takes longest."""
