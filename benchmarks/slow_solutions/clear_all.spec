T 1..1e5
T x
  N 1..2e5
  A[N] 1..1e6
  sum N <= 2e5
