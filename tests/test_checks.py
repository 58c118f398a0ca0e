"""Every solver takes the same forms of input, and refuses the same faults."""

import copy

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import matsmo
from tests.helpers import bits

X = np.array([[0, 1], [1, 1], [1, 0], [0, 0], [1, 1], [0, 1]], float)
y = np.array([1, -1, -1, 1, -1, 1], float)
pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")

SOLVERS = {
    "smoSimple": lambda X, y, C=1, toler=1e-3: matsmo.smoSimple(X, y, C, toler, 5),
    "smoP": lambda X, y, C=1, toler=1e-3: matsmo.smoP(X, y, C, toler, 5),
    "smoPK": lambda X, y, C=1, toler=1e-3: matsmo.smoPK(X, y, C, toler, 5),
    "rbf_smoP": lambda X, y, C=9, toler=1e-3: matsmo.rbf_smoP(X, y, C, toler, 5, 1.3),
    "smo": lambda X, y, C=1, toler=1e-3: matsmo.smo(X, y, C, toler, k1=None),
}
FORMS = {
    "list": np.ndarray.tolist,
    "matrix": np.asmatrix,
    "DataFrame": pd.DataFrame,
    "sparse": sparse.coo_matrix,
    "uint8": lambda a: a.astype(np.uint8),
    "float32": lambda a: a.astype(np.float32),
    "bool": lambda a: a.astype(bool),
    "Fortran": np.asfortranarray,
    "read-only": lambda a: np.broadcast_to(a, a.shape),
}


@pytest.fixture(params=SOLVERS)
def solve(request):
    return SOLVERS[request.param]


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_data(solve, form):
    assert bits(*solve(FORMS[form](X), y)) == bits(*solve(X, y))


@pytest.mark.parametrize("label", [y, y[:, None], y[None], pd.Series(y), y.astype(int).tolist()])
def test_alphas_take_the_labels_shape_and_the_input_is_untouched(solve, label):
    data, before = X.copy(), copy.deepcopy(label)
    b, alphas = solve(data, label)
    assert (type(b), alphas.shape) == (float, np.shape(label))
    assert bits(b, alphas) == bits(*solve(X, y))
    assert np.array_equal(data, X)
    assert np.array_equal(label, before)


def spoiled(array, row, value):
    array = array.copy()
    array[row] = value
    return array


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X, (y + 1) / 2), r"holds 0 and 1.*2 \* label - 1"),
        ((X, y + 2), "np.where"),
        ((X, np.arange(6)), "matsmo.SVC"),
        ((X, np.ones(6)), "only one class"),
        ((X[:1], y[:1]), "at least two rows"),
        ((spoiled(X, 2, np.nan), y), r"NaN in row 3 \(1-based"),
        ((sparse.csr_array(spoiled(X, 4, np.inf)), y), r"Inf\) in row 5"),
        ((np.ma.masked_equal(X, 0), y), "NaN in row 1"),
        ((X, spoiled(y, 1, np.nan)), "label holds NaN in row 2"),
        ((X + 1j, y), "complex"),
        ((X.astype(str), y), "convert them to numbers"),
        (([[1, 2], [3]], y[:2]), "equal length"),
        ((X, y[:5]), "6 rows, but label has 5"),
        ((X.T, y), "transposed"),
        ((X, y.reshape(2, 3)), "one row or one column"),
        ((X[:, :0], y), "a column for each feature"),
        ((X, y, 0), "C must be positive"),
        ((X, y, np.inf), "C must be a finite"),
        ((X, y, None), "C must be one number"),
        ((X, y, 1, -1), "toler must be zero or more"),
    ],
)
def test_bad_input(solve, arguments, message):
    with pytest.raises(ValueError, match=message) as caught:
        solve(*arguments)
    assert isinstance(caught.value, matsmo.MatsmoError)


@pytest.mark.parametrize("name", ["smoSimple", "smoP", "smoPK", "smo"])
def test_overflow(name):
    with pytest.raises(matsmo.InputError, match="overflow"):
        SOLVERS[name](X * 1e200, y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: matsmo.smoP(X, y, 1, 0.1, -1), "maxIter must be zero or more"),
        (lambda: matsmo.smoP(X, y, 1, 0.1, np.inf), "maxIter must be a finite"),
        (lambda: matsmo.rbf_smoP(X, y, 1, 0.1, 5, 0), "k1 must be positive"),
        (lambda: matsmo.smo(X, y, 1, 0.1, k1=np.nan), "k1 must be a finite"),
        (lambda: matsmo.kernelTrans(X, [1, 2, 3], 1), "one row of that width"),
        (lambda: matsmo.kernelTrans(X, X[0][:, None], 1), "one row of that width"),
        (lambda: matsmo.smoP(X, y, 1, 0.1, 5, rng=-1), "seed must be"),
        (lambda: matsmo.smoP(X, y, 1, 0.1, 5, rng=np.random.default_rng()), "RandStream"),
        (lambda: matsmo.RandStream(1, "julia"), "matlab, octave, numpy"),
    ],
)
def test_bad_parameters(call, message):
    with pytest.raises(matsmo.InputError, match=message):
        call()
