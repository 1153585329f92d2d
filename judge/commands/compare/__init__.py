"""Check the variants, time those that pass, and say what the times support."""
