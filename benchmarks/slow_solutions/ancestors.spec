N 2..2e5, Q 1..2e5
N-1 x u 1..N, v 1..N ; connected
Q x a 1..N, b 1..N
