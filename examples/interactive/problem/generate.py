import random
import sys

print(random.Random(sys.argv[1]).randint(1, 1000))
