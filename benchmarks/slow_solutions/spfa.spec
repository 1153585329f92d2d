N 2..2e5, M N-1..4e5
M x u 1..N, v 1..N, w 1..1e9 ; simple ; connected
