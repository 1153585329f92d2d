"""The inputs that are likely to slow a solution down, and their descriptions in words."""
