"""For the mutants that pass every case, find inputs that they fail, and shrink and save those."""
