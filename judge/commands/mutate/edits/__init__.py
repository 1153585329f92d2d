"""Change Python source code: make the edit of each mutant, and add checks for endless loops."""
