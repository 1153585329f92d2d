"""Accept an input in any of the generators' layouts, if its count is right."""

import sys

header, *lines = (line.split(" ") for line in sys.stdin.read().splitlines())
if not header[0].isalpha():
    assert all(int(word) > 0 for line in (header, *lines) for word in line)
    if len(header) == 2:
        assert int(header[1]) == len(lines)
        assert all(len(line) == 2 and max(map(int, line)) <= int(header[0]) for line in lines)
    else:
        assert header == [str(sum(map(len, lines)))]
        assert len(lines) in (1, int(header[0]))
