"""Wrong: takes equal numbers as rising."""

from bisect import bisect_right

for _ in range(int(input())):
    input()
    ends = []
    for value in map(int, input().split()):
        place = bisect_right(ends, value)
        ends[place : place + 1] = [value]
    print(len(ends))
