import math

n = int(input())
print(next((d for d in range(2, math.isqrt(n)) if n % d == 0), "prime"))
