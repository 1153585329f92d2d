"""Search for inputs that kill the surviving mutants, shrink them, and save them as cases."""
