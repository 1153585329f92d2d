"""`judge init`: create a new problem folder."""
