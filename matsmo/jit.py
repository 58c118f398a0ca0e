"""How matsmo compiles its inner loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(*, fastmath: bool | set[str], inline: bool = False) -> Callable[[Function], Function]:
    """A decorator for loops that release the GIL and allocate nothing.

    `fastmath` has no default, since a function that leaves it unset inherits its caller's.
    numba's disk cache misses edits to a callee in another file: keep each call graph in one.
    """
    options: dict[str, Any] = {
        "fastmath": fastmath,
        "forceinline": inline,
        "nogil": True,
        "error_model": "numpy",
        "no_cfunc_wrapper": True,
        "_nrt": False,  # counting references to the arrays would cost more than the arithmetic
    }

    def decorate(function: Function) -> Function:
        try:
            return cast(Function, njit(cache=True, **options)(function))
        except RuntimeError:  # no folder is writable, so every process compiles anew
            return cast(Function, njit(**options)(function))

    return decorate
