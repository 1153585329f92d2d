"""Read, normalize and write files: text, YAML with line numbers, units and atomic saves."""
