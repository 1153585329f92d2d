"""One package for each command, with its options, logic and reports. No command imports another."""
