"""Sum the depths in a tree by walking from each vertex to the root."""

input()
parents = [0, 0, *map(int, input().split())]
total = 0
for vertex in parents:
    while vertex:
        vertex, total = parents[vertex], total + 1
print(total)
