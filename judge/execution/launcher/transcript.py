"""Record the last part of an interaction, using a limited amount of memory."""

# A turn is all that one side prints until the other does. The transcript keeps the last turns, up
# to these limits. If a turn is too long, only its start and its end are kept.
_MAX_TURNS, _MAX_BYTES = 1000, 2**16
_TURN_END_BYTES = 2**14


class TranscriptBuffer:
    """The last turns of an interaction. A turn is all that one side prints until the other does."""

    def __init__(self) -> None:
        self.is_complete = True
        self._turns: list[tuple[bool, bytearray]] = []
        self._size = 0

    def add(self, by_solution: bool, data: bytes) -> None:
        if not self._turns or self._turns[-1][0] != by_solution:
            self._turns.append((by_solution, bytearray()))
        turn = self._turns[-1][1]
        self._size -= len(turn)
        turn += data
        if len(turn) > 3 * _TURN_END_BYTES:
            turn[_TURN_END_BYTES:-_TURN_END_BYTES] = b" ... "
            self.is_complete = False
        self._size += len(turn)
        # Drop turns in batches, because deleting from the front of a list is slow.
        if self._size > 2 * _MAX_BYTES or len(self._turns) > 2 * _MAX_TURNS:
            self._drop_old_turns()

    def turns(self) -> list[tuple[bool, bytes]]:
        """Return each turn as a pair: whether the solution printed it, and its data."""
        self._drop_old_turns()
        return [(by_solution, bytes(data)) for by_solution, data in self._turns]

    def _drop_old_turns(self) -> None:
        count = 0
        # The last turn of each side always stays.
        while (left := len(self._turns) - count) > 2 and (
            self._size > _MAX_BYTES or left > _MAX_TURNS
        ):
            self._size -= len(self._turns[count][1])
            count += 1
        del self._turns[:count]
        self.is_complete &= not count
