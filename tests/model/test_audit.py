import numpy as np
import pytest

import matsmo
from tests.helpers import stand_in


def test_by_hand():
    """w = 0.5 * 1 + 0.25 * 2 = 1, so f = x + 0.5, and the margins are 0.5, 2.5 and 3.5."""
    found = matsmo.audit([[-1], [2], [3]], [-1, 1, 1], 0.5, [0.5, 0.25, 0], 2, 0.001, k1=None)
    assert (found.primal, found.dual, found.equality_error) == (0.5 + 2 * 0.5, 0.75 - 0.5, -0.25)
    assert found.relative_gap == pytest.approx(1.25 / 1.5)
    assert found.kkt_violations.tolist() == [0, 1]
    assert "2: 1 and 2 (1-based)" in str(found)
    assert "83.33%" in str(found)


def test_an_alpha_beyond_C_breaks_kkt():
    found = matsmo.audit([[-1], [1]], [-1, 1], 0, [0.5, 0.5], 0.25, 0.001, k1=None)
    assert found.kkt_violations.tolist() == [0, 1]


def test_the_optimum_lies_between_the_objectives():
    data, label = stand_in("NData.mat")
    short, best = (
        matsmo.audit(data, label, *answer, 200, 1e-4, k1=1.3)
        for answer in (
            matsmo.rbf_smoP(data, label, 200, 1e-4, 1000, 1.3),
            matsmo.smo(data, label, 200, 1e-4, k1=1.3),
        )
    )
    assert short.dual < best.dual < short.primal
    assert (np.round(best.relative_gap, 8), len(best.kkt_violations)) == (0, 0)
