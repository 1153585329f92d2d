"""`judge stress`: search generated inputs for a failure, shrink it, and save it as a case."""
