"""The dual problem's variables, and how far they are from the optimum."""

from dataclasses import dataclass

import numpy as np

from matsmo.checks import Floats, Ints


@dataclass
class Dual:
    """beta = alphas * label lies between low and high; slope = label - K @ beta.

    A row's slope is also the b that would put it on the margin. At the optimum, no row that
    can rise has a larger slope than a row that can fall.
    """

    beta: Floats
    slope: Floats
    low: Floats
    high: Floats

    @classmethod
    def start(cls, label: Floats, C: float | Floats) -> "Dual":
        bound = label * C
        return cls(np.zeros(len(label)), label.copy(), np.minimum(bound, 0), np.maximum(bound, 0))

    def part(self, rows: Ints) -> "Dual":
        return Dual(self.beta[rows], self.slope[rows], self.low[rows], self.high[rows])

    def free(self) -> Ints:
        return ((self.beta > self.low) & (self.beta < self.high)).nonzero()[0]

    def ends(self) -> tuple[Floats, Floats]:
        """The slopes of the rows that can rise, and of those that can fall."""
        return (
            np.where(self.beta < self.high, self.slope, -np.inf),
            np.where(self.beta > self.low, self.slope, np.inf),
        )

    def violation(self) -> float:
        rising, falling = self.ends()
        return float(rising.max() - falling.min())

    def b(self) -> float:
        if len(free := self.free()):
            return float(self.slope[free].sum()) / len(free)
        rising, falling = self.ends()
        return float(rising.max() + falling.min()) / 2

    def gap(self) -> float:
        """primal - dual, as a sum of each row's share, so that it holds for a part too."""
        excess = self.slope - self.b()
        return float((np.where(excess > 0, self.high, self.low) - self.beta) @ excess)
