"""Show results as text, with one module for each output format. Nothing here decides a verdict."""
