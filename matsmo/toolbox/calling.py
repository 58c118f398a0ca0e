"""The calling convention that the toolbox's functions share, in Python and under Octave.

- An argument may come in Python's form or in MATLAB's: a number as a 1 x 1 matrix, a vector as a
  row or a column, a list of text as an object array. Text is a `str`, and a struct a `Struct`.
- A vector is returned as a 1-D array. To MATLAB code it is a column, unless it is declared a row.
- A function that can give several outputs takes `nout`, and ends in `outputs(nout, ...)`.
"""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from matsmo.base import checks
from matsmo.base.errors import InputError
from matsmo.base.watching import current_watch
from matsmo.files.formats.values import cell_array, note_on

Function = TypeVar("Function", bound=Callable[..., Any])
TOLERANCE = 1e-6  # of a fit that goes on to the optimum


class Struct(dict[str, Any]):
    """A struct, whose fields are read as `s.name` or `s["name"]`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(
                f"The struct has no field {name}: it has {checks.some([*self], 30)}."
            )
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


class Object:
    """A model or the like. It can be pickled, and its methods are the toolbox's functions."""

    def properties(self) -> dict[str, Any]:
        """What MATLAB code can read from it, and what two of them are compared by."""
        raise NotImplementedError

    def intercepts(self) -> NDArray[Any]:
        """Of its SVMs, if it has any. By these a check knows a model on the other side."""
        return np.empty(0)

    def leeway(self) -> float:
        """How far MATLAB's own numbers may lie from these, or 0 if only by rounding.

        It is a tolerance for the scores, the predicted values and the bias, as a share of the
        largest score or value. It does not bound Alpha, which the data may hardly determine.
        """
        return 0.0


class Properties(Object):
    """Reads `Mdl.Alpha` and the like from `properties`."""

    def __getattr__(self, name: str) -> Any:
        if not name[0].isupper():
            raise AttributeError(f"There is no {name}. Call a function as in predict(Mdl, X).")
        return getattr(Struct(self.properties()), name)

    def __repr__(self) -> str:
        lines = [f"{name:>24}: {_brief(value)}" for name, value in self.properties().items()]
        if leeway := self.leeway():
            lines.append(
                f"  MATLAB may have stopped elsewhere, with results up to {leeway:.1%} off."
            )
        return "\n".join([type(self).__name__, *lines])


def taking_any_form(function: Function) -> Function:
    """So that it takes text and structs as `matsmo.load` and `matsmo.run` give them, too."""

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        keywords = {name: _in_pythons_form(value) for name, value in keywords.items()}
        result = function(*map(_in_pythons_form, arguments), **keywords)
        if isinstance(result, Object) and (watch := current_watch.get()):
            watch.leeway = max(watch.leeway, result.leeway())
        return result

    return call  # type: ignore[return-value]


def _in_pythons_form(value: Any) -> Any:
    if not isinstance(value, np.ndarray | np.void) or value.dtype.kind not in "UOV":
        return value
    if value.dtype.names and value.size == 1:
        return Struct(zip(value.dtype.names, map(_in_pythons_form, value.item()), strict=True))
    if value.dtype.kind == "U" and value.size <= 1 and note_on(value):
        return "".join(np.ravel(value))
    if value.dtype == object and value.size and isinstance(value.flat[0], np.ndarray):
        return cell_array([*map(_in_pythons_form, np.ravel(value, "F"))], value.shape)
    return value


def with_options(*parts: str) -> Callable[[Function], Function]:
    """Ends a function's help with that of options which it shares with others."""

    def documented(function: Function) -> Function:
        own, *shared = (inspect.cleandoc(text or "") for text in (function.__doc__, *parts))
        function.__doc__ = "\n".join([own, "", "Options", "-------", *shared])
        return function

    return documented


def outputs(nout: int, *values: Any) -> Any:
    """The first value alone, or a tuple of the first `nout`."""
    if nout not in range(len(values) + 1):
        raise InputError(f"nout is {nout}, and the function has at most {len(values)} outputs.")
    return values[0] if nout <= 1 else values[:nout]


def is_given(value: Any) -> bool:
    """MATLAB's [] leaves an option at its default."""
    return value is not None and not (isinstance(value, np.ndarray | list) and np.size(value) == 0)


def is_on(value: Any, name: str) -> bool:
    """A switch, which MATLAB takes as a logical or as a word."""
    if isinstance(value, str):
        return checks.one_of(value, ("on", "off", "true", "false"), name) in ("on", "true")
    return is_given(value) and bool(checks.number(value, name))


def before_pairs(given: Sequence[Any]) -> tuple[Sequence[Any], Sequence[Any]]:
    """The arguments that come before the first name, and the name-value pairs."""
    count = next((n for n, part in enumerate(given) if isinstance(part, str)), len(given))
    return given[:count], given[count:]


def name_values(
    function: str,
    pairs: Sequence[Any],
    keywords: Mapping[str, Any],
    defaults: Mapping[str, Any],
    refused: Mapping[str, str] | None = None,
) -> Struct:
    """MATLAB's name-value arguments, from pairs and keywords, in any letter case or cut short.

    `refused` has the way round for each option of MATLAB's that is not honoured.
    """
    if len(pairs) % 2 or not all(isinstance(name, str) for name in pairs[::2]):
        raise InputError(f"{function}'s options must come in pairs of a name and a value.")
    chosen, known = Struct(defaults), [*defaults, *(refused or {})]
    for given, value in [*zip(pairs[::2], pairs[1::2], strict=True), *keywords.items()]:
        longer = [name for name in known if name.lower().startswith(given.lower())]
        found = [name for name in longer if len(name) == len(given)] or longer
        if len(found) != 1:
            raise InputError(f"{function} has no option {given!r}: it takes {', '.join(defaults)}.")
        if refused and found[0] in refused:
            raise InputError(f"{function}'s {found[0]} is not supported: {refused[found[0]]}.")
        chosen[found[0]] = value
    return chosen


def _brief(value: Any) -> str:
    """As MATLAB shows a property: a few values in a row, or else the size."""
    if isinstance(value, Object | dict):
        return f"[1x1 {'struct' if isinstance(value, dict) else type(value).__name__}]"
    array: NDArray[Any] = np.asarray(value)
    if array.size > 6 or array.squeeze().ndim > 1 or any(isinstance(v, Object) for v in array.flat):
        return f"[{'x'.join(map(str, (*array.shape, 1)[: max(array.ndim, 2)]))}]"
    items = [f"{v:.5g}" if isinstance(v, float) else repr(v) for v in array.ravel().tolist()]
    return items[0] if len(items) == 1 else f"[{' '.join(items)}]"
