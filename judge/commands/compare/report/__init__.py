"""Turn a Comparison into text, a module for each format."""
