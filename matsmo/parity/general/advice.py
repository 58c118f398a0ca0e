"""The likely cause of a difference. A flag is offered only where the original earns it, since
the user will take the advice, and it must not pass a slip."""

from typing import NamedTuple

import numpy as np

from matsmo import toolbox
from matsmo.base.wording import option
from matsmo.parity.general.matlab.roles import Roles
from matsmo.parity.general.results.comparison import Pair, are_whole
from matsmo.parity.general.results.freedoms import ALIGNMENTS, Array, aligned, relative_difference
from matsmo.parity.general.trace import is_variable

# These are right only to their own tolerance.
ITERATIVE = {name for name, facts in toolbox.FACTS.items() if facts.iterates} | set(
    """
    eigs fminbnd fminsearch fminunc fsolve fzero gmres integral integral2 lsqnonneg ode15s ode23
    ode45 pcg qp quad quadgk quadl svds
    """.split()  # noqa: SIM905
)
ALIKE = 1e-9  # of an array's size: near enough to name a cause
LOOSEST = 1e-3  # of the tolerances that solvers stop at
DIFFERING = {"sign": "signs differ", "order": "the order differs", "labels": "the labels differ"}


class Earned(NamedTuple):
    """What the runs have shown of one result."""

    has_a_tie: bool = False
    has_free_signs: bool = False
    parts_at_a_solver: bool = False  # which the port has replaced by another


@np.errstate(all="ignore")
def advice(pair: Pair, roles: Roles, earned: Earned) -> str:
    if pair.mismatch or not pair.is_numeric:
        is_flipped = pair.is_numeric and np.shape(pair.ours)[::-1] == pair.theirs.shape
        return "The port's is its transpose in size" if is_flipped else ""
    theirs, ours, name, path = pair.theirs * 1.0, pair.ours * 1.0, pair.output, pair.path
    if earned.parts_at_a_solver and 0 < (size := relative_difference(pair)) <= LOOSEST:
        enough = option("tolerance", {path: float(f"1e{np.ceil(np.log10(size)):.0f}")})
        return f"The port has another solver: allow for that with {enough}"
    if not is_variable(name):
        return ""
    if index := _index_in(theirs, ours, path):
        cure = f": if {index} is an index, which Python counts from 0, say so with "
        cure += option("index", index)
        if roles.holds_positions(name) or theirs.size > 1:
            return "The port is 1 less throughout" + cure * roles.holds_positions(name)
    is_square = theirs.ndim == 2 and theirs.T.shape == ours.shape
    if is_square and np.allclose(theirs.T, ours, ALIKE, 0) > np.allclose(theirs, ours, ALIKE, 0):
        return "The port's is its transpose"
    if kind := explaining_kind(pair):
        is_free = earned.has_free_signs if kind == "sign" else earned.has_a_tie
        cure = f": if that is free, say so with {option('up_to', {path: kind})}"
        return f"Only {DIFFERING[kind]}" + (cure if is_free else "")
    if np.iscomplexobj(theirs) and np.allclose(theirs.conj(), ours, ALIKE, 0):
        return "The port's is its conjugate"
    if pair.ours.dtype == np.float32 != pair.theirs.dtype:
        return "The port's is float32, and the original's double"
    return ""


def explaining_kind(pair: Pair) -> str:
    """The kind of `up_to` that would make the two agree, if any."""
    if pair.mismatch or not pair.is_numeric or pair.theirs.size < 2:
        return ""
    has_groups = len(np.unique(pair.theirs)) < pair.theirs.size
    for kind in ALIGNMENTS:
        tried = pair._replace(ours=aligned(pair.theirs, pair.ours, [kind]))
        helps = tried.distance().max() < pair.distance().max() / 10
        if helps and relative_difference(tried) <= ALIKE and (kind != "labels" or has_groups):
            return kind
    return ""


def _index_in(theirs: Array, ours: Array, path: str) -> str:
    is_less = (theirs - ours == 1) & (theirs.real == np.floor(theirs.real))
    if is_less.all():
        return path
    is_vector = theirs.size == max(theirs.shape, default=1)
    shape = (1, -1) if is_vector else (len(theirs), -1)
    columns = is_less.reshape(shape).all(axis=0)
    others_agree = np.isclose(theirs, ours, ALIKE, 0).reshape(shape)[:, ~columns].all()
    if columns.any() and others_agree and not (is_vector and are_whole(theirs)):
        return f"{path}({'' if is_vector else ':,'}{columns.argmax() + 1})"
    return ""
