from bisect import bisect_left

for _ in range(int(input())):
    input()
    ends = []
    for value in map(int, input().split()):
        place = bisect_left(ends, value)
        ends[place : place + 1] = [value]
    print(len(ends))
