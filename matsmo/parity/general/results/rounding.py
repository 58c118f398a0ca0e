"""Whether a difference is of the size that rounding gives the original itself.

Say that the original has 2.337039644677124, and that jitter moves it by 4e-15: its spread. A port
with 2.337039644677126 is half a spread away, so that is rounding. One with 2.3370397 is ten
million spreads away, so that is a fault. If the spread were 0.3, it would prove nothing at all.
"""

from typing import NamedTuple

import numpy as np

from matsmo.base.checks import Floats, Ints
from matsmo.parity.general.results.comparison import Pair, are_whole
from matsmo.parity.general.trace import SAMPLES, Measurement
from matsmo.parity.report import DIFFERENT, EQUIVALENT, UNDECIDED

# As multiples of the spread. The first allows for another order of operations, and for a spread
# that few runs have underrated. Between the two, rounding and a fault cannot be told apart.
WITHIN, BEYOND = 32, 1000
# As fractions of a value's size. A spread above the first is no longer rounding, but chaos or a
# tie. Two runs that end within the second took the same path.
UNSTABLE, SAME_PATH = 1e-6, 1e-9
GROSS = 0.05  # no solver's early stop is this far off, if jitter moves it so much less
RESIDUAL = 1e-11  # the most that rounding leaves of what should cancel, where the terms are near 1
MANY = 16  # in an array this long, an FFT or a product may spread one element's error over all


class Finding(NamedTuple):
    """About a pair that is not identical."""

    pair: Pair
    verdict: str  # by the spread alone
    unstable: bool  # rounding sends it elsewhere, so the spread proves nothing
    difference: float  # the largest, as is the spread
    spread: float
    description: str
    place: int = 0  # of the element that it describes


def findings(pairs: list[Pair], measurement: Measurement) -> list[Finding]:
    trace = measurement.trace
    usual = typical(trace.marks[:, SAMPLES.start]) if trace else 0.0
    return [_finding(pair, measurement, usual) for pair in pairs if not pair.identical]


def typical(numbers: Floats) -> float:
    """The size of a run's numbers, beside which to judge one that should be 0."""
    sizes = np.abs(numbers[np.isfinite(numbers) & (numbers != np.floor(numbers))])
    return float(np.median(sizes)) if len(sizes) else 1.0


def units(
    values: Floats,
    spread: Floats,
    distance: Floats,
    array: Ints,
    longest_sum: int,
    usual: float | None = None,
) -> Floats:
    """How much rounding each value has. `array` numbers the arrays that the values belong to."""
    size = np.nan_to_num(np.abs(values), posinf=0)
    # Summing n terms in another order moves the sum by about sqrt(n) last places.
    least = (2 + np.sqrt(longest_sum) / 8) * np.finfo(size.dtype).eps
    unit = np.maximum(spread, least * size)
    counts = np.maximum(np.bincount(array), 1)
    average = (np.bincount(array, unit) / counts)[array]
    # A small element shares its neighbours' rounding if it has lost its digits, or keeps its first.
    shares = (UNSTABLE * size <= spread) | ((counts[array] >= MANY) & (distance <= UNSTABLE * size))
    usual = typical(values) if usual is None else usual
    return np.where(average == 0, least * usual, np.where(shares, np.maximum(unit, average), unit))


@np.errstate(all="ignore")
def _finding(pair: Pair, measurement: Measurement, usual: float) -> Finding:
    spread = measurement.spreads.get(pair.path, np.zeros(()))
    largest = float(np.max(spread, initial=0))
    if pair.mismatch:
        unstable = largest == np.inf  # its size, or its text, is a matter of rounding
        verdict = UNDECIDED if unstable else DIFFERENT
        return Finding(pair, verdict, unstable, np.inf, largest, pair.described())
    values = pair.theirs.ravel() * 1.0
    distance, size = pair.distance().ravel(), float(np.nan_to_num(np.abs(values), posinf=0).max())
    spread = spread.ravel() if np.size(spread) == len(values) else np.full(len(values), largest)
    if pair.text:  # whose other numbers, such as timings, have nothing to do with these
        spread = np.where(distance > 0, spread, 0)
        largest = float(spread.max())
        size = float(np.min(np.abs(values), where=distance > 0, initial=size))
    # A residual has lost some digits or all, beside the run's other numbers. That is no chaos.
    is_residual = largest <= RESIDUAL * min(usual, 1)
    limit = max(UNSTABLE, BEYOND * float(np.finfo(values.dtype).eps))
    unstable = largest > limit * size and not is_residual
    unstable &= not distance.max() > max(BEYOND * largest, GROSS * size)
    if unstable:  # the spreads that are so large explain nothing
        spread = np.minimum(spread, SAME_PATH * size / WITHIN)
    unit = units(
        values, spread, distance, np.zeros(len(values), int), measurement.longest_sum, usual
    )
    within, beyond = distance <= WITHIN * unit, ~(distance <= BEYOND * unit)
    if are_whole(pair.theirs) and are_whole(pair.ours):
        within, beyond = distance == 0, distance > 0
    beyond &= distance > np.ravel(pair.margin)
    if within.all():
        verdict, unstable = EQUIVALENT, False
    else:
        verdict = DIFFERENT if beyond.any() and not unstable else UNDECIDED
    chosen = beyond if beyond.any() else ~within | within.all()
    worst = int(np.argmax(chosen if pair.text else np.where(chosen, distance, -1)))
    description = pair.described(worst)
    if measurement.trace and not unstable:
        moved = spread[worst]
        description += f"; rounding moves it by {moved:.1g}" if moved else ""
    return Finding(pair, verdict, unstable, float(distance.max()), largest, description, worst)
