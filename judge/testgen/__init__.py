"""Make new test cases: generate inputs, get their answers, and shrink them."""
