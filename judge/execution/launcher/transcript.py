"""Keep the end of a conversation between a solution and its interactor, in bounded memory."""

# The transcript keeps its last turns up to these limits, and both ends of a long turn.
_KEPT_TURNS, _KEPT_BYTES = 1000, 2**16
_TURN_END_BYTES = 2**14


class TranscriptBuffer:
    """The last turns of a conversation. A turn is all that one side says until the other speaks."""

    def __init__(self) -> None:
        self.is_complete = True
        self._turns: list[tuple[bool, bytearray]] = []
        self._size = 0

    def add(self, by_solution: bool, words: bytes) -> None:
        if not self._turns or self._turns[-1][0] != by_solution:
            self._turns.append((by_solution, bytearray()))
        turn = self._turns[-1][1]
        self._size -= len(turn)
        turn += words
        if len(turn) > 3 * _TURN_END_BYTES:
            turn[_TURN_END_BYTES:-_TURN_END_BYTES] = b" ... "
            self.is_complete = False
        self._size += len(turn)
        # In batches, since deleting from the front of a list is slow.
        if self._size > 2 * _KEPT_BYTES or len(self._turns) > 2 * _KEPT_TURNS:
            self._drop_old_turns()

    def turns(self) -> list[tuple[bool, bytes]]:
        self._drop_old_turns()
        return [(by_solution, bytes(words)) for by_solution, words in self._turns]

    def _drop_old_turns(self) -> None:
        count = 0
        # The last turn of each side always stays.
        while (left := len(self._turns) - count) > 2 and (
            self._size > _KEPT_BYTES or left > _KEPT_TURNS
        ):
            self._size -= len(self._turns[count][1])
            count += 1
        del self._turns[:count]
        self.is_complete &= not count
