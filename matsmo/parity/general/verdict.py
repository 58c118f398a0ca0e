"""From both sides' runs on one seed to a verdict, with no more runs than that needs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from matsmo.base import checks
from matsmo.base.checks import Floats
from matsmo.base.wording import option
from matsmo.mcode.doubts import SIGNS, STOPS, Doubt
from matsmo.parity.general.account import Account
from matsmo.parity.general.advice import ITERATIVE, Earned, advice, explaining_kind
from matsmo.parity.general.locating import called_at, first_difference
from matsmo.parity.general.matching import Matching
from matsmo.parity.general.matlab.code import CLOCKS
from matsmo.parity.general.matlab.dataflow import DRAWS
from matsmo.parity.general.matlab.roles import FLIPPED
from matsmo.parity.general.python.port import PortRun
from matsmo.parity.general.reference import Reference
from matsmo.parity.general.results import rounding
from matsmo.parity.general.results.comparison import Pair, paired, paired_with_a_rerun
from matsmo.parity.general.results.rounding import Finding
from matsmo.parity.general.trace import Measurement, is_variable
from matsmo.parity.report import DIFFERENT, DIFFERS, EQUIVALENT, UNDECIDED, CheckRow, Entry, worst

MOST_DESCRIBED = 5
OWN_GENERATOR = (
    "That proves nothing, as the port {}: give it an rng parameter and draw from that, or use "
    "np.random.rand, randn, randint and permutation"
)
OWN_SEED = "The port sets a seed and the .m file does not, so their draws differ: seed both alike"
PASSED_BEFORE = (
    "Rounding sends the port another way on this machine. It keeps the verdict that steering gave "
    "it, as its source is unchanged and it has the original's values up to a tie"
)
STEERED = (
    "Left alone, rounding sends the two different ways. The original was steered along the port's "
    "path, with no nudge beyond rounding, and every output agrees"
)
BY_LUCK = "The results agree, but values inside have parted, so that may be luck"
OTHER_WORDS = "The port has other words there, and may mean something else: print the same words"
IN_BETWEEN = "That is too much for rounding, and too little for a fault: try other inputs"
UNREPEATABLE = "The original gives other results each time: take out the cause"
HOLD_MORE = "Keep each step's values in variables, as the original does, or check a shorter run"


class Trial:
    """One seed. `traced` runs the port again, under the tracer."""

    def __init__(
        self, reference: Reference, account: Account, traced: Callable[[], PortRun], row: CheckRow
    ) -> None:
        self._reference, self.account, self._traced, self._row = reference, account, traced, row
        self._code, self._outcome = reference.original.code, reference.outcome
        self._values = self._outcome.values
        self.spreads: dict[str, Floats] = {}  # of the results, once they are measured
        self.timings = {}
        if self._code.calls & CLOCKS and not account.is_settled():
            self.timings = reference.timings()
            account.leave_out(self.timings)
        self._note_doubts()

    @property
    def ends_alike(self) -> bool:
        """Whether the two are so close that they must have taken one path."""
        return all(map(_is_on_the_same_path, self._differing(self._values)))

    @cached_property
    def at_first_sight(self) -> CheckRow | None:
        """If the results agree so well that nothing need be measured."""
        return self._if_equivalent(Measurement(values=self._values))

    def in_full(self) -> CheckRow:
        if self.at_first_sight:
            return self.at_first_sight
        for measurement in self._reference.of_outputs() if self.ends_alike else ():
            if row := self._if_equivalent(measurement):
                return row
        differing, port = self._differing(self._values), self._traced()
        assert port.trace
        if reason := self._other_draws(port):
            return self._unsettled(reason)
        row, matching = self._unsettled(), None
        for measurement, is_final in self._reference.measure(port.trace, differing):
            if measurement.problem:
                cure = f"try a smaller input or a larger {option('timeout')}, or check it in parts"
                why = f"Rounding's share cannot be measured, since {measurement.problem}: {cure}"
                row = row if row.spread is not None else self._unsettled(why)
            elif self._is_unrepeatable(measurement):
                row = self._unsettled(UNREPEATABLE)
            elif passed := self._if_equivalent(measurement):
                self._reference.keep(port.trace, differing, measurement, passed=True)
                return passed
            elif is_final:
                assert measurement.trace
                matching = Matching(measurement.trace, port.trace)
                row = self._explained(measurement, matching)
                if row.verdict == DIFFERENT:
                    self._reference.keep(port.trace, differing, measurement, passed=False)
                    return row
        if matching and self._reference.has_passed(port.trace) and matching.follows_until_a_tie():
            return self._with({}, [PASSED_BEFORE])
        return row

    def if_lucky(self, row: CheckRow) -> CheckRow | None:
        """The row, made undecided, if the port's inner values left the original's on the way.

        Results such as a choice of features hide much, and so can agree though the search differs.
        """
        results, roles = [*filter(is_variable, self.account.compared)], self.account.roles
        if row.nudges or not (self._outcome.drew and roles.hides_draws(results)):
            return None
        telling = [p for p in self.account.pairs(self._values) if _has_many_fractions(p)]
        if any(roles.is_a_state(pair.output) for pair in telling):
            return None
        port = self._traced().trace
        assert port
        for measurement in self._reference.unsteered():
            if not measurement.trace:
                return None
            matching = Matching(measurement.trace, port)
            if (parting := matching.parting(results)) is None:
                return None
        first = first_difference(matching, results, parting)
        inside = Entry("the values inside", "variable", DIFFERS, UNDECIDED)
        return row.accounted([*row.results, inside], [BY_LUCK], first_difference=first)

    def _note_doubts(self) -> None:
        """A result that MATLAB would not give confirms nothing."""
        account = self.account
        for doubt in (Doubt(*parts) for parts in self._outcome.unlike_matlab):
            why = doubt.described().replace("In", "in", 1)
            if doubt.kind == SIGNS:
                for pair in self._moved_by_signs:
                    cure = option("up_to", {pair.path: "sign"})
                    is_free = explaining_kind(pair) == "sign" or pair.theirs.size == 1
                    account.doubts[pair.path] = why + f"; or if not, say so with {cure}" * is_free
            elif doubt.kind != STOPS:
                depends = (n for n in account.compared if self._code.depends_on([n], *doubt[1:]))
                account.doubts |= dict.fromkeys(depends, why)

    @cached_property
    def _moved_by_signs(self) -> list[Pair]:
        flipped = paired(self._values, self._reference.flipped(), self.timings)
        moved = (self.account.freed(p) for p in flipped if not (p.obstacle or p.identical))
        return [pair for pair in moved if pair.is_numeric and not _is_on_the_same_path(pair)]

    def _differing(self, values: dict[str, Any]) -> list[Pair]:
        pairs, freedoms = self.account.pairs(values), self.account.freedoms
        return [pair for pair in pairs if not (pair.identical or freedoms.tolerates(pair))]

    def _if_equivalent(self, measurement: Measurement) -> CheckRow | None:
        found = rounding.findings(self._differing(measurement.values), measurement)
        self.spreads = measurement.spreads
        has_all = measurement.values.keys() >= set(self.account.compared)
        if not has_all or any(finding.verdict != EQUIVALENT for finding in found):
            return None
        lines = [STEERED] if measurement.nudges and not self.ends_alike else []
        return self._with({}, lines, measurement, found)

    def _unsettled(self, *reasons: str) -> CheckRow:
        differing = self._differing(self._values)
        verdicts = dict.fromkeys((pair.path for pair in differing), UNDECIDED)
        return self._with(verdicts, [differing[0].described(), *reasons])

    def _explained(self, measurement: Measurement, matching: Matching) -> CheckRow:
        found = rounding.findings(self._differing(measurement.values), measurement)
        doubtful = [finding for finding in found if finding.verdict != EQUIVALENT]
        if not doubtful:
            return self._unsettled(UNREPEATABLE)
        verdicts, departure = self._verdicts(doubtful, matching)
        verdict = worst(verdicts.values())
        blamed = [finding for finding in doubtful if verdicts[finding.pair.path] == verdict]
        names = list(dict.fromkeys(finding.pair.output for finding in blamed))
        first, reasons = None, []
        if verdict == UNDECIDED:
            if any(_is_unsettled(finding, matching) for finding in blamed):
                reasons = [_why_unsettled(matching, departure)]
            elif any(np.isinf(finding.pair.margin).any() for finding in blamed):
                reasons = [OTHER_WORDS]
            elif not any(map(self._may_be_free, blamed)):
                reasons = [IN_BETWEEN]
        elif self.account.may_be_scratch({f.pair.output for f in doubtful}, measurement.values):
            verdicts = dict.fromkeys(verdicts, UNDECIDED)
            reasons = [
                f"Yet what is made from {checks.some(names)} agrees. If the two sides only share "
                "the name, give the port's another"
            ]
        else:
            first = first_difference(matching, names, shown=(self._code, blamed[0]))
        lines = [self._described(finding, matching, first) for finding in blamed[:MOST_DESCRIBED]]
        row = self._with(verdicts, lines + reasons, measurement, found)
        return replace(row, first_difference=first if row.verdict == DIFFERENT else None)

    def _verdicts(
        self, doubtful: list[Finding], matching: Matching
    ) -> tuple[dict[str, str], int | None]:
        """A result that rounding may have decided differs only if the port left the path first."""
        unsettled = [f.pair.output for f in doubtful if _is_unsettled(f, matching)]
        departure = matching.departure(unsettled)
        has_left = departure is not None and not matching.follows_a_tie(departure)
        verdicts = {}
        for finding in doubtful:
            verdict = finding.verdict
            if self._may_be_free(finding):
                verdict = UNDECIDED
            elif _is_unsettled(finding, matching):
                verdict = DIFFERENT if has_left else UNDECIDED
            verdicts[finding.pair.path] = verdict
        return verdicts, departure

    def _may_be_free(self, finding: Finding) -> bool:
        """As eigenvectors' signs are; or what another solver prints on its way."""
        pair = finding.pair
        if not is_variable(pair.output):
            return bool(self.account.freedoms.tolerance)
        return explaining_kind(pair) == "sign" and self._has_free_signs(pair)

    def _has_free_signs(self, pair: Pair) -> bool:
        """Not if the original settles them itself."""
        if not (makers := self.account.roles.makers_of_vectors(pair.output)):
            return False
        return not makers <= FLIPPED or pair.path in {moved.path for moved in self._moved_by_signs}

    def _described(self, finding: Finding, matching: Matching, first: dict[str, Any] | None) -> str:
        earned = Earned(
            has_a_tie=_is_unsettled(finding, matching),
            has_free_signs=self._has_free_signs(finding.pair),
            parts_at_a_solver=bool(called_at(first) & ITERATIVE - matching.port.names),
        )
        hint = advice(finding.pair, self.account.roles, earned)
        return f"{finding.description}. {hint}" if hint else finding.description

    def _is_unrepeatable(self, measurement: Measurement) -> bool:
        """Whether a run that had no nudge gave other results than the first."""
        if measurement.nudges:
            return False
        paths = {pair.path for pair in self._differing(self._values)} - self.timings.keys()
        again = paired_with_a_rerun(self._values, measurement.values)
        moved = rounding.findings([pair for pair in again if pair.path in paths], measurement)
        return any(f.verdict != EQUIVALENT for f in moved) or any(
            name in measurement.unrepeatable for name in self.account.compared
        )

    def _other_draws(self, port: PortRun) -> str:
        """Why the two sides' draws may differ, in which case their results show nothing."""
        theirs, ours = self._outcome, port.outcome
        if not theirs.drew:
            return ""
        if place := port.own_generator:
            where = f"{place.file}, line {place.line}"
            return OWN_GENERATOR.format(f"has a generator of its own, in {where}")
        # A library such as eigs draws only a start, which its result does not depend on.
        if self._code.calls & DRAWS and not ours.drew:
            return OWN_GENERATOR.format("draws nothing from MATLAB's stream")
        has_own_seed = not ours.used_given_seed and set(ours.own_seeds) - {self._reference.seed}
        return OWN_SEED if theirs.used_given_seed and has_own_seed else ""

    def _with(
        self,
        verdicts: Mapping[str, str],
        lines: Iterable[str],
        measurement: Measurement | None = None,
        found: Iterable[Finding] = (),
    ) -> CheckRow:
        plain = [pair for pair in self.account.pairs(self._values) if not pair.identical]
        is_measured = measurement and (measurement.spreads or measurement.trace)
        return self._row.accounted(
            self.account.entries(measurement.values if measurement else self._values, verdicts),
            lines,
            difference=max((float(pair.distance().max(initial=0)) for pair in plain), default=None),
            spread=max((f.spread for f in found), default=0.0) if is_measured else None,
            nudges=(measurement and measurement.nudges) or None,
        )


def _is_on_the_same_path(pair: Pair) -> bool:
    if pair.mismatch or not pair.is_numeric:
        return False
    size = np.nan_to_num(np.abs(pair.theirs * 1.0), posinf=0).max(initial=0)
    return bool(pair.distance().max(initial=0) <= rounding.SAME_PATH * max(size, 1e-3))


def _has_many_fractions(pair: Pair) -> bool:
    is_an_array = is_variable(pair.output) and pair.has_fractions
    return is_an_array and pair.theirs.size >= rounding.MANY


def _is_unsettled(finding: Finding, matching: Matching) -> bool:
    return finding.unstable or matching.is_in_doubt(finding.pair.output)


def _why_unsettled(matching: Matching, departure: int | None) -> str:
    trace, tie = matching.trace, matching.last_tie(departure)
    if not (trace.complete and matching.port.log.complete):
        return "Rounding alone moves that, and the run is too long to steer: check a shorter one"
    if tie is None:
        return (
            f"Rounding alone moves that, and steering could not hold the two together. {HOLD_MORE}"
        )
    site = trace.sites[trace.site[tie]]
    return (
        f"Rounding decides a tie in {site.file}, line {site.line} ({site.source}), and steering "
        f"could not hold the two together there. {HOLD_MORE}"
    )
