"""Search among the inputs of a generator, by trying one seed after another."""

import hashlib
import itertools
import time
from collections.abc import Sequence

from judge.commands.slowest.trials import Candidate, Trial, Trials
from judge.execution.runner import Runner
from judge.judging.session import Session
from judge.judging.validators import Rejection
from judge.testgen.generator import generate_input, prepare_generator

# After this many seeds in a row without a new input, the generator is taken to have no more.
_MAX_REPEATED_INPUTS = 50


class SeedSearch:
    """Runs the solution on the input of each seed."""

    def __init__(
        self, session: Session, trials: Trials, arguments: Sequence[str], first_seed: int
    ) -> None:
        self._pool, self._trials, self._first_seed = session.pool, trials, first_seed
        self._generator = prepare_generator(session, arguments)
        # The first seed that gave each input.
        self._seeds: dict[bytes, int] = {}
        # The slowest trial for each bit length of the input's size in bytes.
        self.slowest_by_size: dict[int, Trial] = {}

    def search(self, deadline: float) -> None:
        """Try seeds until the deadline. The first seed is tried even if the time is up."""
        repeated = 0
        for tried in self._pool.map(self._try, itertools.count(self._first_seed)):
            repeated = 0 if tried else repeated + 1
            if tried:
                self._record(*tried)
            has_outcome = self._trials.count or self._trials.rejections
            is_over = repeated >= _MAX_REPEATED_INPUTS or time.monotonic() > deadline
            if self._trials.is_finished or (has_outcome and is_over):
                return

    def _try(self, runner: Runner, seed: int) -> tuple[Candidate, Trial | Rejection] | None:
        """Run the solution on the input of a seed. Return None if an earlier seed gave it too."""
        path = generate_input(runner, self._generator, seed, forked=True).path
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").digest()
        if self._seeds.setdefault(digest, seed) != seed:
            path.unlink()
            return None
        candidate = Candidate(path, path.stat().st_size, f"seed {seed} of the generator", seed)
        return candidate, self._trials.run(runner, candidate)

    def _record(self, candidate: Candidate, outcome: Trial | Rejection) -> None:
        if isinstance(outcome, Trial):
            group = candidate.input_bytes.bit_length()
            if outcome.time_s >= self.slowest_by_size.get(group, outcome).time_s:
                self.slowest_by_size[group] = outcome
        self._trials.record(candidate, outcome)
