"""Run the steps of `judge slowest`: search, confirm, measure the growth, and keep the input."""

import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from judge.commands.slowest.growth import growth_of_recipe, growth_of_seeds
from judge.commands.slowest.output_file import OutputFile
from judge.commands.slowest.recipe_inputs import FULL, RecipeInputs
from judge.commands.slowest.result import GrowthTable, SlowestOutcome, SlowestRun, was_stopped
from judge.commands.slowest.saving import save_slowest
from judge.commands.slowest.seed_search import SeedSearch
from judge.commands.slowest.spec_search import SpecSearch
from judge.commands.slowest.trials import Trial, Trials
from judge.judging.crash_reruns import diagnose
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.problem import Solution, WarningNote
from judge.model.verdict import ExitStatus, Verdict
from judge.specs.model import Spec
from judge.specs.read import mismatch

# The search ends after this share of the budget. The rest is for the later steps.
_SEARCH_SHARE = 0.75
# Simplifying the shape and timing the growth each get this share, even if the budget is used up.
_STEP_SHARE = 0.12
# A simpler input, or a second run, confirms a time if it takes at least this share of that time.
_CONFIRMING_SHARE = 0.85
# This thread generates inputs while others wait for runs. They need Python's global lock many
# times for each run, and by default each time would cost them 5ms.
_SWITCH_INTERVAL_S = 0.0005
_TIMING_ALONE = "timing the slowest input alone"


class SlowestRequest(NamedTuple):
    """What the user asked `judge slowest` to do."""

    solution: Solution
    # If this is None, the inputs come from the generator.
    spec: Spec | None
    generator_arguments: tuple[str, ...]
    budget_s: float
    seed: int
    output: OutputFile | None
    # The name for the new case, as `case_name` returns it, and the solutions that give its answer.
    save_as: str | None
    voters: tuple[Solution, ...]


class SlowestProgress(NamedTuple):
    """What the status line shows during the search."""

    share: float
    tried: int
    best: Trial | None


class SlowestFinder:
    """One search for the slowest input."""

    def __init__(
        self,
        session: Session,
        request: SlowestRequest,
        on_progress: Callable[[SlowestProgress], None],
        show_step: Callable[[str], None],
    ) -> None:
        self._session, self._request = session, request
        self._on_progress, self._show_step = on_progress, show_step
        self._trials = Trials(
            session,
            request.solution,
            request.save_as,
            self._show_progress,
            from_spec=bool(request.spec),
        )
        self._search: SpecSearch | SeedSearch
        if spec := request.spec:
            inputs = RecipeInputs(session, spec)
            step_s = _STEP_SHARE * request.budget_s
            self._search = SpecSearch(session, self._trials, inputs, request.seed, step_s)
            self._source_name = spec.name
        else:
            arguments = request.generator_arguments
            self._search = SeedSearch(session, self._trials, arguments, request.seed)
            assert session.problem.generator
            self._source_name = session.problem.generator.name
        self._started = time.monotonic()
        # The trial to report, once it has been confirmed.
        self._found: Trial | None = None

    def find(self) -> SlowestOutcome:
        """Run all the steps. After an interrupt, return the best so far, and save no case."""
        sys.setswitchinterval(_SWITCH_INTERVAL_S)
        growth, interrupted = None, False
        try:
            self._show_progress()
            self._search.search(self._started + _SEARCH_SHARE * self._request.budget_s)
            self._warn_about_small_inputs()
            growth = self._examine(self._confirm())
        except KeyboardInterrupt:
            interrupted = True
        found = self._found or next(iter(self._trials.best), None)
        if found is None:
            raise KeyboardInterrupt
        outcome = self._outcome(found, growth)
        outcome = outcome._replace(status=ExitStatus.INTERRUPTED) if interrupted else outcome
        return self._keep(outcome, found)

    def _warn_about_small_inputs(self) -> None:
        search = self._search
        if isinstance(search, SpecSearch) and (reason := search.inputs.lowered_because):
            self._session.note(
                WarningNote(
                    f"no input reached the largest sizes of {self._source_name}, because {reason}; "
                    "so a larger legal input may be slower. A bound or a `sum` rule may help"
                )
            )

    def _confirm(self) -> Trial:
        """Run the best inputs again alone, and choose the one to report."""
        trials, best = self._trials, self._trials.best
        if best and not best[0].alone and isinstance(self._search, SpecSearch):
            self._show_step("finding which patterns matter")
            recipe = self._search.simplified(best[0])
            if recipe != best[0].candidate.recipe:
                simpler = self._search.inputs.make(recipe, best[0].candidate.scale)
                self._show_step(_TIMING_ALONE)
                run = simpler and trials.run_alone(simpler)
                if isinstance(run, Trial) and _confirms(run, best[0]):
                    self._found = run
        for trial in best:
            if self._found and _confirms(self._found, trial):
                break
            self._show_step(_TIMING_ALONE)
            again = trial if trial.alone else trials.repeat_alone(trial)
            if not self._found or again.rank > self._found.rank:
                self._found = again
        if not self._found:
            raise self._no_input_error()
        self._found = self._prefer_random_input(self._found)
        return self._found

    def _prefer_random_input(self, slowest: Trial) -> Trial:
        """Return a run on random input of the largest size, unless `slowest` is clearly slower.

        For a quick solution, noise decides which run is slowest. The report could then name any
        shape, even the smallest input.
        """
        search = self._search
        if isinstance(search, SpecSearch) and (candidate := search.equally_slow_random(slowest)):
            run = self._trials.run_alone(candidate)
            if isinstance(run, Trial):
                return run
        return slowest

    def _examine(self, trial: Trial) -> GrowthTable | None:
        """Find the line of a crash, or else measure how the time grows."""
        search = self._search
        self._require_reading(trial)
        # The search does not read its large inputs back, because that is slow.
        spec = self._request.spec if trial.failed or self._request.save_as else None
        if spec and (reason := mismatch(spec, trial.candidate.path.read_bytes())):
            raise JudgeError(f"the generated input is invalid: {spec.name}: {reason}")
        (result,) = diagnose(self._session, [trial.result], self._show_step)
        self._found = trial._replace(result=result)
        if trial.failed and not trial.is_too_slow:
            return None
        if isinstance(search, SeedSearch):
            return growth_of_seeds(search.slowest_by_size.values())
        self._show_step("timing smaller inputs of that shape")
        budget_s = self._request.budget_s
        deadline = max(time.monotonic() + _STEP_SHARE * budget_s, self._started + budget_s)
        return growth_of_recipe(self._trials, search.inputs, trial, deadline)

    def _require_reading(self, trial: Trial) -> None:
        """Raise JudgeError if the solution is quick only because it reads another file.

        Outputs are not checked, so nothing else would show that.
        """
        result, problem = trial.result, self._session.problem
        if trial.failed or problem.interactor or problem.file_io.input or not result.execution:
            return
        if result.execution.read_stdin or not trial.candidate.input_bytes:
            return
        message = f"{result.solution.name} did not read the input"
        if result.file_hint:
            raise JudgeError(f"{message}; {result.file_hint}")
        self._session.note(WarningNote(f"{message}; if it reads a file, name that with --file-io"))

    def _keep(self, outcome: SlowestOutcome, trial: Trial) -> SlowestOutcome:
        """Write the files for --output and --save. An error here must not hide the report."""
        request, session = self._request, self._session
        if trial.result.verdict is Verdict.CE:
            return outcome
        try:
            if request.output:
                path = request.output.write(trial.candidate.path, session.note)
                outcome = outcome._replace(output=path)
            if request.save_as and outcome.status is not ExitStatus.INTERRUPTED:
                self._show_step("getting the answer")
                name, files = save_slowest(session, request.save_as, trial, request.voters)
                outcome = outcome._replace(saved_name=name, saved=files)
        except JudgeError as error:
            return outcome._replace(status=ExitStatus.ERROR, error=error)
        except KeyboardInterrupt:
            return outcome._replace(status=ExitStatus.INTERRUPTED)
        return outcome

    def _outcome(self, found: Trial, growth: GrowthTable | None) -> SlowestOutcome:
        trials, search, (candidate, result, _) = self._trials, self._search, found
        random = search.random_trials.get(FULL) if isinstance(search, SpecSearch) else None
        sizes = tuple(candidate.sizes.values())
        return SlowestOutcome(
            problem=self._session.problem,
            inputs_from="spec" if self._request.spec else "generator",
            source_name=self._source_name,
            slowest=SlowestRun(
                result,
                candidate.shape,
                candidate.input_bytes,
                sizes,
                candidate.seed,
                found.alone,
            ),
            tried=trials.count,
            rejections=tuple(trials.rejections),
            elapsed_s=time.monotonic() - self._started,
            status=ExitStatus.FAILED if found.failed else ExitStatus.OK,
            random=random.result if random else None,
            passed_s=trials.passed_s,
            growth=growth,
        )

    def _no_input_error(self) -> JudgeError:
        name, rejections = self._source_name, self._trials.rejections
        if rejections:
            return JudgeError(
                f"every input from {name} is invalid, according to {rejections[0]}; "
                f"change {name} so that it follows that rule"
            )
        assert isinstance(self._search, SpecSearch)
        return JudgeError(
            f"cannot generate an input that follows {name}: {self._search.inputs.last_failure}; "
            "write that rule as a bound, or use a generator"
        )

    def _show_progress(self) -> None:
        share = (time.monotonic() - self._started) / self._request.budget_s
        self._on_progress(
            SlowestProgress(share, self._trials.count, next(iter(self._trials.best), None))
        )


def _confirms(run: Trial, claim: Trial) -> bool:
    """Return whether a run fails like the earlier one, and takes about as long or longer."""
    if run.rank[:2] != claim.rank[:2]:
        return run.rank > claim.rank
    if run.failed and not run.is_too_slow:
        return True
    return was_stopped(run.result) or run.rank[2] >= _CONFIRMING_SHARE * claim.rank[2]
