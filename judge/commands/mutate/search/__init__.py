"""Run mutants: write them out, judge them cheaply, and find the inputs that they fail."""
