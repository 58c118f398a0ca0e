"""The .m files under Octave: run as they are, or logged, steered or jittered."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from matsmo.base.checks import Floats, Ints
from matsmo.base.errors import OctaveError
from matsmo.mcode.doubts import Doubt
from matsmo.octave.failures import TimeUp
from matsmo.parity.general.matlab import instrument
from matsmo.parity.general.matlab.code import CLOCKS, Code
from matsmo.parity.general.results.comparison import paired_with_a_rerun
from matsmo.parity.general.results.values import GRAPHICS, plain
from matsmo.parity.general.results.written import left_by
from matsmo.parity.general.trace import (
    FIGURES,
    LARGEST_LOGGED,
    MOST_NUMBERS,
    STEP_COST,
    Log,
    Mask,
    Outcome,
    is_variable,
)
from matsmo.running.runner import Run, Runner

LIMITS = {"room": MOST_NUMBERS, "largest": LARGEST_LOGGED, "cost": STEP_COST}
# A jittered run that takes this many times as long, and some seconds more, is taken to be endless.
SLOWER, SECONDS_MORE = 40, 3
COPIES_TIME = 5  # as a multiple of the time-out: the probes in a copy slow it down


class JitteredRun(NamedTuple):
    values: dict[str, Any]
    failure: str
    longest_sum: int
    log: Log | None = None


class SteeredRun(NamedTuple):
    values: dict[str, Any]
    seconds: float
    log: Log  # as the original computed them
    taken: Floats  # the same numbers, as it went on from them
    steered: Mask  # the steps for which the port had a counterpart


class Original:
    """`outputs` name those to ask a function for. `runner` is called only when a run is needed."""

    def __init__(
        self, runner: Callable[[], Runner], code: Code, inputs: list[Any], outputs: list[str]
    ) -> None:
        self.code, self.inputs, self.outputs = code, inputs, outputs
        self.read: dict[str, str] = {}  # the digests of all that its runs have looked at
        self._runner = runner

    @cached_property
    def software(self) -> str:
        return f"Octave {self._call('version')}"

    def outcome(self, seed: int) -> Outcome:
        try:
            run = self._run(seed, {})
        except TimeUp as error:
            raise OctaveError(f"{self.code.project.file.name}: {error}") from None
        if run.failure:
            causes = "".join(f" {cause}." for cause in map(Doubt.described, run.doubts[-1:]))
            raise type(run.failure)(f"{run.failure}{causes}") if causes else run.failure
        seeds = run.used_given_seed, run.own_seeds
        return Outcome(self._values(run), *seeds, run.seconds, run.served, run.doubts)

    def timings(self, seed: int, outcome: Outcome) -> dict[str, Mask]:
        """For each result that moves when the clock does: which of its numbers."""
        later = self._run(seed, self._copies(instrument.later_clocks(self.code)))
        if later.failure or later.own_seeds != outcome.own_seeds:  # the clock decides far more
            return {}
        return {
            pair.path: np.asarray(pair.distance() > 0)
            for pair in paired_with_a_rerun(outcome.values, self._values(later))
            if pair.distance().any() and not pair.mismatch
            if not is_variable(pair.output) or self.code.comes_from(pair.output, CLOCKS)
        }

    def flipped(self, seed: int) -> dict[str, Any]:
        """The results, if eigenvectors had other signs."""
        self._call("matsmo_keep", "flips", True, outputs=0)
        try:
            return self._values(self._run(seed, {}))
        finally:
            self._call("matsmo_keep", "flips", False, outputs=0)

    def jittered(self, seed: int, key: float, amplitude: int, seconds: float) -> JitteredRun:
        return self._jittered_run(seed, self._jittered, key, amplitude, seconds)

    def steered(
        self, seed: int, port: dict[str, Any] | None, slack: Floats, banned: Ints
    ) -> SteeredRun:
        """`banned` has for each step the site, from 1, that gets no nudge there; -1 for any."""
        steered = np.array([bool(port) and site.rounds for site in self.code.sites] + [False])
        if port:
            given = port | {
                "slack": np.append(slack, 0),
                "banned": sparse.csc_array(banned[:, None] * 1.0),
            }
            self._call("matsmo_steer", 0, given)
        self._call("matsmo_log", 0, LIMITS | {"steered": steered})
        run = self._run(seed, self._logged)
        if run.failure:
            raise run.failure
        record = self._call("matsmo_log", -1, 0)[0, 0]
        log, how = _log(record), record["how"].ravel() > 0
        taken = log.numbers.copy()
        taken[how[log.step]] = record["taken"].ravel()
        return SteeredRun(self._values(run), run.seconds, log, taken, how)

    def replayed(self, seed: int, key: float, amplitude: int, run: SteeredRun) -> JitteredRun:
        """The last steered run, with jitter."""
        kinds = {"whole": run.log.whole, "fraction": (run.log.size == 1) & ~run.log.whole}
        self._call("matsmo_log", 0, LIMITS | kinds)
        replay = self._jittered_run(seed, self._replayed, key, amplitude, run.seconds)
        return replay._replace(log=_log(self._call("matsmo_log", -1, 0)[0, 0]))

    def _jittered_run(
        self, seed: int, sources: dict[Path, bytes], key: float, amplitude: int, seconds: float
    ) -> JitteredRun:
        settings = {"key": key, "amplitude": amplitude, "seconds": SLOWER * seconds + SECONDS_MORE}
        self._call("matsmo_jitter", settings, 0)
        run = self._run(seed, sources)
        longest_sum = int(self._call("matsmo_jitter", settings, 0))
        return JitteredRun(self._values(run), str(run.failure or ""), longest_sum)

    @cached_property
    def _jittered(self) -> dict[Path, bytes]:
        return self._copies(instrument.jitter(self.code))

    @cached_property
    def _logged(self) -> dict[Path, bytes]:
        return self._copies(instrument.logging(self.code))

    @cached_property
    def _replayed(self) -> dict[Path, bytes]:
        return self._copies([*instrument.logging(self.code), *instrument.jitter(self.code)])

    def _copies(self, insertions: Iterable[instrument.Insertion]) -> dict[Path, bytes]:
        return instrument.copies(self.code, insertions)

    def _run(self, seed: int, sources: dict[Path, bytes]) -> Run:
        octave = self._runner().octave
        timeout, octave.timeout = octave.timeout, octave.timeout * (COPIES_TIME if sources else 1)
        try:
            run = self._runner().run(self.inputs, self.outputs, seed=seed, sources=sources)
        finally:
            octave.timeout = timeout
        self.read |= run.read
        return run

    def _call(self, name: str, *arguments: Any, outputs: int = 1) -> Any:
        return self._runner().octave.call(name, *arguments, outputs=outputs)

    def _values(self, run: Run) -> dict[str, Any]:
        values = {name: plain(value) for name, value in run.variables.items() if name != "ans"}
        values |= left_by(run.printed, run.written, self.code.project.folder, run.pictures)
        return values | ({FIGURES: GRAPHICS} if run.drew_figures else {})


def _log(record: Any) -> Log:
    place, size, rows = (
        record[name].ravel().astype(np.int64) for name in ("place", "size", "rows")
    )
    is_complex, numbers = record["is_complex"].ravel() > 0, record["numbers"].ravel()
    return Log(place - 1, size, rows, is_complex, numbers, bool(record["complete"].item()))
