"""A blog's MATLAB SVM code in Python, bit for bit, and a solver that reaches the optimum."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from matsmo.bundled import MATLAB_REF
from matsmo.errors import (
    DrawLimitError,
    InputError,
    MatsmoError,
    NoPartnerError,
    NotOptimalWarning,
    OctaveError,
)

if TYPE_CHECKING:
    from matsmo import parity
    from matsmo.files.mat import save
    from matsmo.files.reading import load
    from matsmo.model.audit import audit
    from matsmo.model.model import Model
    from matsmo.optimum.estimator import SVC
    from matsmo.optimum.smo import smo
    from matsmo.port.kernel_trans import kernelTrans
    from matsmo.port.rbf_smo_p import rbf_smoP
    from matsmo.port.smo_p import smoP
    from matsmo.port.smo_pk import smoPK
    from matsmo.port.smo_simple import smoSimple
    from matsmo.port.streams import RandStream

# Each name loads on first use, so that nobody waits for a library they do not need.
_HOMES = {
    "Model": "model.model",
    "RandStream": "port.streams",
    "SVC": "optimum.estimator",
    "audit": "model.audit",
    "kernelTrans": "port.kernel_trans",
    "load": "files.reading",
    "rbf_smoP": "port.rbf_smo_p",
    "save": "files.mat",
    "smo": "optimum.smo",
    "smoP": "port.smo_p",
    "smoPK": "port.smo_pk",
    "smoSimple": "port.smo_simple",
}

__all__ = [
    "MATLAB_REF",
    "SVC",
    "DrawLimitError",
    "InputError",
    "MatsmoError",
    "Model",
    "NoPartnerError",
    "NotOptimalWarning",
    "OctaveError",
    "RandStream",
    "audit",
    "kernelTrans",
    "load",
    "parity",
    "rbf_smoP",
    "save",
    "smo",
    "smoP",
    "smoPK",
    "smoSimple",
]


def __getattr__(name: str) -> Any:
    if name == "parity":
        return import_module("matsmo.parity")
    if name not in _HOMES:
        raise AttributeError(f"module 'matsmo' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"matsmo.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
