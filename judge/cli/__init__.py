"""The command line: the entry point, and the options and error handling that commands share."""
