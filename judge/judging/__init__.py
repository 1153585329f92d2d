"""Schedule solutions x cases, and turn executions into results. Knows no file layouts."""
