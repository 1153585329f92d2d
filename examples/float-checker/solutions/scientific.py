"""The float checker also accepts scientific notation, such as 3.1415927e+00."""

import math

print(f"{math.pi * int(input()) ** 2:.7e}")
