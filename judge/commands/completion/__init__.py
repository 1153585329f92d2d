"""`judge completion`: print the script that makes a shell complete the judge's arguments."""
