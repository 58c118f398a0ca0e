"""Which of the original's values the port had, where it left them, and whether a tie explains it.

A faithful port skips many values. So a missing one counts only if it goes into an output that
differs, and into nothing that the port did have.
"""

import re
from functools import cached_property

import numpy as np

from matsmo.base.checks import Floats, Ints
from matsmo.parity.general.matlab.roles import VECTORS
from matsmo.parity.general.trace import (
    ARRANGEMENT,
    SAMPLES,
    TOTAL,
    Mask,
    Place,
    PortTrace,
    Trace,
    spelling,
)

SPREADS, LEAST_SLACK = 300, 1e-12  # how near a number must be: in spreads, or else relatively
MOST_SLACK = 1e-7  # with more relative slack than this, some number would match by chance
SHORT_BITS = 16  # a number that is within rounding of one this short, such as -1, matches by chance
LARGE_WHOLE = 1000  # unless it is this large
FREE_SIGNS = re.compile(rf"\b({'|'.join(VECTORS)})\s*\(")
NEAR = 1000 * LEAST_SLACK  # for the port's values, which have no spread of their own to go by
FEWEST_SEEN = 5  # fractions of its own; a port that shows fewer works out of the tracer's sight


class Matching:
    """The masks have an entry for each of the trace's steps."""

    @np.errstate(all="ignore")
    def __init__(self, trace: Trace, port: PortTrace) -> None:
        self.trace, self.port = trace, port
        scale = np.abs(trace.marks)
        scale[:, ARRANGEMENT] = scale[:, TOTAL]
        steady = (SPREADS * trace.spread <= MOST_SLACK * scale) & (trace.marks != 0)
        slack = np.fmax(LEAST_SLACK * scale, np.where(steady, SPREADS * trace.spread, 0))
        self.ports_marks = port.log.marks()
        self.ports_marks_from_1 = port.log.marks(port.log.numbers + 1)  # for what may be indices
        holder = self._holders(slack)
        seen, samples = holder >= 0, trace.marks[:, SAMPLES]
        present = (samples != 0) & np.isfinite(samples)
        is_array, varied = trace.size > 1, (samples != samples[:, :1]).any(axis=1)
        # From an eigenvector on, signs are free, and TOTAL alone ignores them.
        frees = np.array([bool(FREE_SIGNS.search(site.source)) for site in trace.sites], bool)
        self.signs_are_free = np.cumsum(frees[trace.site]) > 0
        holder[self.signs_are_free, ARRANGEMENT] = holder[self.signs_are_free, TOTAL]
        seen[self.signs_are_free, ARRANGEMENT] = seen[self.signs_are_free, TOTAL]
        arranged = is_array & seen[:, ARRANGEMENT] & seen[:, TOTAL]

        # The port has an array of this size, with some of these numbers, but not this array.
        place = np.append(port.log.place, 0)[holder]
        held_in = np.where(place > 0, np.append(port.log.size, 0)[holder], 0)[:, SAMPLES]
        alike = ((held_in == trace.size[:, None]) & present).any(axis=1) & ~trace.whole
        self.contradicted = is_array & (alike | seen[:, TOTAL]) & steady[:, ARRANGEMENT] & ~arranged
        self.arranged = arranged
        sampled = (seen[:, SAMPLES] | ~present).all(axis=1) & ~self.contradicted
        as_index = seen[:, SAMPLES].any(axis=1)
        reached = np.where(trace.whole, np.where(is_array, arranged, as_index), arranged | sampled)

        digits = np.frexp(samples)[0] * 2**SHORT_BITS
        is_short = np.abs(digits - np.rint(digits)) <= 2**SHORT_BITS * LEAST_SLACK
        has_many_bits = ~is_short | (np.abs(samples) >= LARGE_WHOLE)
        assigns = np.array([bool(site.target) for site in trace.sites], bool)[trace.site]
        self.holder = np.where(arranged, holder[:, ARRANGEMENT], holder[:, SAMPLES.start])
        self.distinctive = (has_many_bits & present).any(axis=1) | (trace.size > 3) & varied
        self.steady = (steady[:, SAMPLES] | ~present).all(axis=1)
        self.steady |= np.isnan(trace.spread[:, 0])  # which leaves nothing to go by
        self.found: Mask = (
            assigns & reached & self.distinctive & (np.append(port.log.place, 0)[self.holder] > 0)
        )
        self.missing: Mask = assigns & ~reached & present.any(axis=1)

    def is_in_doubt(self, output: str) -> bool:
        """Whether a tie that steering did not hold may have decided the output."""
        return bool(self._ties[1] & self.variables_of([output]))

    def departure(self, outputs: list[str]) -> int | None:
        """The first step at which the port lacks a value that it has to have."""
        trace, log = self.trace, self.port.log
        own = log.numbers[(log.place > 0)[log.step]]
        if len(np.unique(own[own != np.floor(own)][:1000])) < FEWEST_SEEN:
            return None
        targets = np.array([site.target for site in trace.sites])
        held = [*targets[self.count(self.found) > 0], *self.variables_of(outputs)]
        kept = np.isin(targets, held) | [self.is_named(site) for site in range(len(targets))]
        flows = self.flows_into(
            np.zeros_like(self.found), self.variables_of(outputs), self.found, conditions=True
        )
        if not trace.complete:  # what the last values go into is not known
            flows |= self.count(self.found)[trace.site] > 0
        lost = self._lost & flows & kept[trace.site] & self.distinctive & ~trace.whole
        followed = self.found & self.is_new & np.array([s.rounds for s in trace.sites])[trace.site]
        steps = [self._left_for_good(site, lost, followed) for site in np.unique(trace.site[lost])]
        missed = self.missing & self.steady & self.feeds(outputs) & self.distinctive & ~trace.whole
        steps += [
            self._went_astray(site, missed, followed) for site in np.unique(trace.site[missed])
        ]
        return min((step for step in steps if step is not None), default=None)

    def parting(self, outputs: list[str]) -> int | None:
        """The same, or else the first lost value that the port has another in place of."""
        trace = self.trace
        lost = self._lost & self.distinctive & ~trace.whole & self.feeds(outputs)
        targets = {trace.sites[site].target for site in np.unique(trace.site[lost])}
        steps = [found[0] for found in map(self.first_unlike, targets) if found and lost[found[0]]]
        step = min(steps) if steps else self.departure(outputs) if self.strange.any() else None
        return None if step is None or self.follows_a_tie(step) else step

    @np.errstate(all="ignore")
    def first_unlike(self, variable: str, ends_wrong: bool = False) -> tuple[int, Place] | None:
        """Small numbers and masks match by chance. But if the port assigns a variable of this
        name in step with the original, the two can be followed to their first difference."""
        trace, log, places = self.trace, self.port.log, self.port.places
        name = plain_name(variable.partition(".")[2])
        sites = np.array([site.target == variable for site in trace.sites])
        own = np.array([spelling(place.name) == name for place in places])
        theirs, ours = np.flatnonzero(sites[trace.site]), np.flatnonzero(own[log.place])
        if not all(trace.sites[site].replaces for site in np.flatnonzero(sites)):
            return None
        is_as_often, count = len(theirs) == len(ours), min(len(theirs), len(ours))
        theirs, ours = theirs[:count], ours[:count]
        marks = trace.marks[theirs, :2]
        slack = np.fmax(NEAR * marks[:, TOTAL:], SPREADS * trace.spread[theirs, :2])
        is_alike = self.signs_are_free[theirs] | (trace.size[theirs] == 0)
        for given in (self.ports_marks, self.ports_marks_from_1):
            is_alike |= (np.abs(given[ours, :2] - marks) <= slack).all(axis=1)
        if is_alike.all():
            return None
        step, held = int(theirs[is_alike.argmin()]), ours[is_alike.argmin()]
        shared = np.flatnonzero(self.found & self.is_new)
        is_sure = is_as_often and (ends_wrong or trace.size[step] == log.size[held])
        is_sure |= not self.found[step] and all((shared < step) == (self.holder[shared] < held))
        return (step, places[log.place[held]]) if is_sure else None

    def _went_astray(self, site: int, missed: Mask, followed: Mask) -> int | None:
        """The first miss, if the port's line that had all values so far then has one of its own.

        The port may come back to the path, as an error in SMO's b cancels in the next step.
        """
        own, place = self.trace.site == site, self.port.log.place
        first = int(np.argmax(self.missing & own))
        held_at = self.holder[np.flatnonzero((followed & own)[:first])]
        if not len(held_at) or not missed[first]:
            return None
        strange = np.flatnonzero(self.strange & np.isin(place, place[held_at]))
        next_shared = self.holder[first + np.flatnonzero(followed[first:])[:1]].min(
            initial=len(place)
        )
        return first if len(strange) and held_at[-1] < strange[0] < next_shared else None

    def _left_for_good(self, site: int, lost: Mask, followed: Mask) -> int | None:
        """A port may keep only some of a site's values, so a gap must be longer than any before."""
        own = self.trace.site == site
        had, missed = np.flatnonzero(followed & own), np.flatnonzero(self.missing & own)
        sites = self.trace.sites
        made_from_it = np.array([sites[site].target in s.uses for s in sites])[self.trace.site]
        last = (had if len(had) else np.flatnonzero(followed & made_from_it)).max(initial=-1)
        gap = np.diff(missed.searchsorted(had), prepend=0).max(initial=0)
        after = np.flatnonzero(lost & own)
        after = after[after > last][: 2 * gap + 1]
        return int(after[-1]) if len(after) == 2 * gap + 1 else None

    def follows_until_a_tie(self) -> bool:
        """Or until rounding has grown too large to go by."""
        lost = np.flatnonzero(
            self._lost & self.distinctive & (self.count(self.found) > 0)[self.trace.site]
        )
        return bool(self.found.any()) and all(map(self.follows_a_tie, lost[:1].tolist()))

    def follows_a_tie(self, step: int) -> bool:
        return bool(self._ties[0][step])

    def last_tie(self, before: int | None) -> int | None:
        steps = np.flatnonzero(self.trace.tie[: None if before is None else before + 1])
        return int(steps[-1]) if len(steps) else None

    @cached_property
    @np.errstate(all="ignore")
    def strange(self) -> Mask:
        """The port's steps whose fractions the original never had, in any order or sign."""
        trace, log = self.trace, self.port.log
        ours, steps = np.abs(self.ports_marks), np.arange(len(trace.site))
        sought = np.where(log.size > 1, ours[:, TOTAL], ours[:, SAMPLES.start])
        is_theirs = first_near(sought, NEAR * sought, [(np.abs(trace.marks), steps)]) >= 0
        is_computed = np.array(
            [place.line and place.name != "constant" for place in self.port.places], bool
        )
        return ~is_theirs & ~log.whole & is_computed[log.place] & (sought > NEAR)

    def feeds(self, outputs: list[str]) -> Mask:
        """The steps that may have a part in the outputs, by a value or by a branch."""
        sites, feeding, known = self.trace.sites, self.variables_of(outputs), 0
        while len(feeding) > known:
            known = len(feeding)
            feeding |= {v for s in sites if s.target in feeding for v in (*s.uses, *s.conditions)}
        return np.array([site.target in feeding for site in sites], bool)[self.trace.site]

    def is_named(self, site: int) -> bool:
        """Whether the port has a variable of the same name."""
        return plain_name(self.trace.sites[site].variable) in self._port_names

    @cached_property
    def _port_names(self) -> set[str]:
        return {plain_name(place.name) for place in self.port.places if place.line}

    @cached_property
    def _lost(self) -> Mask:
        """Missing, and no part of any later value that was found."""
        # A whole number, such as an index, comes out alike from many values, so it explains none.
        silent = (self.trace.whole & self.found) | self.contradicted
        explained = self.flows_into(self.found & self.is_new, set(), stopping_at=silent)
        lost = self.missing & (~explained | self.contradicted)
        # The port never holds a value of these sites, and has shown that it need not.
        skipped = (self.count(self.found) == 0) & (self.count(self.missing & ~lost) > 0)
        lost &= ~skipped[self.trace.site] & self.steady
        if not self.port.log.complete:
            lost[np.flatnonzero(self.found).max(initial=0) :] = False
        return lost

    @cached_property
    def is_new(self) -> Mask:
        """The first of each value, however often it is assigned, and whatever its last bits."""
        with np.errstate(all="ignore"):
            digest = (self.trace.marks[:, :2] @ [1, 1 / 3]).astype(np.float32)
        is_new = np.zeros(len(digest), bool)
        is_new[np.unique(digest, return_index=True)[1]] = True
        return is_new

    @cached_property
    def _ties(self) -> tuple[Mask, set[str]]:
        """The steps that a tie may have changed, and the variables that are in doubt at the end.

        Doubt passes from a variable to what is made of it, and ends where the port has that too.
        """
        trace, after_a_tie = self.trace, np.zeros_like(self.found)
        in_doubt: set[str] = set()
        governed: dict[str, int] = {}  # what a branch in doubt would assign, and its condition
        confirms, ties = (self.found & self.is_new).tolist(), trace.tie.tolist()
        for step, index in enumerate(trace.site.tolist() if trace.tie.any() else ()):
            site = trace.sites[index]
            if confirms[step] and not ties[step]:
                in_doubt.difference_update(site.uses_whole)
                governed = {v: by for v, by in governed.items() if v not in site.uses_whole}
            elif ties[step] or site.target in governed or not in_doubt.isdisjoint(site.uses):
                after_a_tie[step] = True
                in_doubt.update(site.governs if not site.target else [site.target])
                governed |= dict.fromkeys(site.governs, index)
            elif site.governs:  # the branch is taken anew, and this time beyond doubt
                governed = {v: by for v, by in governed.items() if by != index}
            governed.pop(site.target, None)
            if site.replaces and not after_a_tie[step]:
                in_doubt.discard(site.target)
        return after_a_tie, in_doubt

    def variables_of(self, outputs: list[str]) -> set[str]:
        """A variable that is no result goes by its full name."""
        results = tuple(f"{self.trace.results.get(name, name)}." for name in outputs)
        return {site.target for site in self.trace.sites if f"{site.target}.".startswith(results)}

    def count(self, steps: Mask) -> Ints:
        """For each site."""
        return np.bincount(self.trace.site[steps], minlength=len(self.trace.sites))

    def flows_into(
        self, values: Mask, variables: set[str], stopping_at: Mask, conditions: bool = False
    ) -> Mask:
        """What goes into these values, or into these variables as they end. It walks backwards."""
        needed, flows, stops = set(variables), values.tolist(), stopping_at.tolist()
        for step, index in reversed(list(enumerate(self.trace.site.tolist()))):
            site = self.trace.sites[index]
            if flows[step] or site.target in needed:
                flows[step] = True
                if site.replaces:
                    needed.discard(site.target)
                if not stops[step]:
                    needed.update(site.uses, site.conditions if conditions else ())
        return np.array(flows, bool)

    def _holders(self, slack: Floats) -> Ints:
        """For each mark, the first step of the port's that has it, or -1."""
        trace, log = self.trace, self.port.log
        steps, arrays = np.arange(len(log.size)), np.flatnonzero(log.size > 1)
        indices = arrays[log.whole[arrays]]  # which MATLAB counts from 1
        digests = [
            (self.ports_marks[arrays, :2], arrays),
            (self.ports_marks_from_1[indices, :2], indices),
        ]
        shapes = np.column_stack([log.size, log.rows, log.size // np.maximum(log.rows, 1)])
        holders = np.empty(trace.marks.shape, np.int64)
        holders[:, :2] = first_near(trace.marks[:, :2], slack[:, :2], digests)
        samples = trace.marks[:, SAMPLES].copy()
        samples[trace.whole & (trace.size == 1), 1] -= 1
        numbers = [(log.numbers[:, None], log.step), (shapes, steps)]
        holders[:, SAMPLES] = first_near(samples, slack[:, SAMPLES], numbers)
        return holders


def first_near(sought: Floats, slack: Floats, held: list[tuple[Floats, Ints]]) -> Ints:
    numbers = np.concatenate([rows.ravel() for rows, _ in held])
    steps = np.concatenate([np.repeat(steps, rows.shape[1]) for rows, steps in held])
    numbers, first = np.unique(numbers, return_index=True)
    start = numbers.searchsorted(sought - slack)
    is_held = start < numbers.searchsorted(sought + slack, "right")
    return np.where(is_held, np.append(steps[first], -1)[start], -1)


def plain_name(name: str) -> str:
    """`oS.eCache` and `self.e_cache[k]` are alike."""
    return spelling(re.sub(r"""\[['"](\w+)['"]\]""", r".\1", name)).partition("(")[0]
