"""Count the cells that the top row reaches, spreading one step over the whole grid at a time."""

height, width = map(int, input().split())
rows = [int(input().replace("#", "0").replace(".", "1"), 2) for _ in range(height)]
reached, before = [rows[0]] + [0] * (height - 1), None
while reached != before:
    before = reached
    around = zip([0, *before], before, [*before[1:], 0], rows, strict=False)
    reached = [(up | own | own << 1 | own >> 1 | down) & row for up, own, down, row in around]
print(sum(map(int.bit_count, reached)))
