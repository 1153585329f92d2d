"""Any way to write a number will do."""

import math

print(f"{math.pi * int(input()) ** 2:.7e}")
