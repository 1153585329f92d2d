"""`judge mutate`: find small bugs that the cases would not catch."""
