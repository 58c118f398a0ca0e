"""The sums of the blog's scripts, in their order, for where the last bit shows."""

import math

import numpy as np

from matsmo.checks import Floats, Matrix, dense, is_sparse


def weight_vector(support_vectors: Matrix, coef: Floats) -> Floats:
    """(alphas .* label)' * data."""
    if is_sparse(support_vectors):
        terms = np.repeat(coef, np.diff(support_vectors.indptr)) * support_vectors.data
        sums = np.bincount(support_vectors.indices, terms, minlength=support_vectors.shape[1])
        return sums.astype(np.float64)
    return _total(coef[:, None] * support_vectors)


def linear_score(x: Matrix, w: Floats) -> float:
    return float(_total(dense(x).ravel() * w))


def rbf_score(x: Matrix, support_vectors: Matrix, coef: Floats, k1: float) -> float:
    if is_sparse(support_vectors):  # columns that are all zero add nothing
        used = np.union1d(support_vectors.indices, dense(x).nonzero()[-1])
        x, support_vectors = x[:, used], support_vectors[:, used]
    distances = _total(((dense(support_vectors) - dense(x)) ** 2).T)
    exponents = distances / (-2 * k1)
    felt = exponents > -746  # the other terms underflow to 0
    return float(_total(coef[felt] * [math.exp(exponent) for exponent in exponents[felt]]))


def _total(terms: Floats) -> Floats:
    # `sum` adds pairwise along the fast axis, and only there.
    if terms.ndim == 2 and terms.shape[1] > 1:
        return np.ascontiguousarray(terms).sum(axis=0)
    return terms.cumsum(axis=0)[-1] if len(terms) else np.zeros(terms.shape[1:])
