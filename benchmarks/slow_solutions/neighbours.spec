N 2..2e5, Q 1..2e5
N-1 x u 1..N, v 1..N ; connected
Q x 1, p 1..N, x 1..100 | 2, p 1..N
