N 1..2e5, Q 1..2e5
Q x t 0..1, u 1..N, v 1..N
