N 1..1e5
N x S "a-z"{1..2e5} ; sum len(S) <= 2e5
