N 1..1e6, M 1..N
S "a-z"{N}
T "a-z"{M}
