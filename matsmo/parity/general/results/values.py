"""Values on their way between MATLAB and Python."""

import dataclasses
import re
import sys
from collections.abc import Callable, Mapping
from numbers import Number
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from matsmo.base.checks import is_sparse
from matsmo.base.text import plain_label
from matsmo.files.formats.values import FunctionHandle, Unreadable
from matsmo.graphics.scene.handles import are_handles
from matsmo.running.arguments import handle_name, is_matrix
from matsmo.toolbox.calling import Object
from matsmo.workspace.marks import HANDLE

NAME = re.compile(r"[A-Za-z]\w*", re.ASCII)
LIBRARIES = {"matsmo", *sys.stdlib_module_names} - {"__main__"}
DENSE_UP_TO = 2**22  # entries; a larger sparse matrix is compared by its non-zeros


class Opaque(NamedTuple):
    """What has no value to compare, such as a figure or a module."""

    kind: str


GRAPHICS, CODE = Opaque("graphics"), Opaque("function handle")  # which are no results
BYTES = "bytes "  # begins the kind of a file that is known only by its checksum
CELLS = "(cells)"  # of a table, beside its names


def to_python(value: Any, function_named: Callable[[str], Any]) -> Any:
    """A variable from a .mat file, as Python code would have it."""
    if isinstance(value, FunctionHandle):
        return function_named(handle_name(value))
    if not isinstance(value, np.ndarray):
        return value.tocsr() if is_sparse(value) else value
    if value.dtype.hasobject or value.dtype.names is not None or value.dtype.kind == "U":
        return _unpacked(value, lambda item: to_python(item, function_named))
    if value.size == 1:  # a whole number must serve as a count or an index
        return plain_label(value.item()) if abs(value.item()) < 2**53 else value.item()
    return value.ravel() if value.ndim == 2 and 1 in value.shape else np.ascontiguousarray(value)


def plain(value: Any, within: tuple[int, ...] = ()) -> Any:
    """Either side's result, as arrays of numbers, text, lists, dicts and Opaques."""

    def inner(item: Any) -> Any:
        return plain(item, (*within, id(value)))

    if type(value) in (float, int) and abs(value) < 2**53 and not are_handles(value):
        return np.array(value)
    if type(value) is np.ndarray and value.dtype.kind in "biufc":
        return GRAPHICS if are_handles(value) else value.copy()
    if id(value) in within or isinstance(value, ModuleType | type):
        return Opaque(type(value).__name__)
    if are_handles(value):
        return GRAPHICS
    if isinstance(value, Unreadable):
        name = value.name if isinstance(value, FunctionHandle) else ""
        return f"@{name}" if name else Opaque(value.kind)
    if value is None or isinstance(value, str):
        return str(value) if value else np.empty(0)
    if is_sparse(value):
        return _plain_sparse(value)
    if type(value).__name__ == "Categorical":
        return _plain_categorical(value)
    if type(value).__name__ == "DataFrame":
        rows = [name for name in value.index if isinstance(name, str)]
        names = {"RowNames": rows, "VariableNames": [*map(str, value.columns)]}
        return {CELLS: inner(value.to_numpy())} | names
    if (fields := _fields(value)) is not None:
        return _plain_struct({str(plain_label(name)): inner(item) for name, item in fields.items()})
    if isinstance(value, list | tuple | range):
        return np.array(value) if is_matrix(value, rows=False) else [inner(v) for v in value]
    if isinstance(value, Number) or hasattr(value, "__array__"):
        array = np.ma.filled(value.astype(float), np.nan) if np.ma.is_masked(value) else value
        array = np.array(array, float if np.ndim(array) == 0 and _is_odd_number(array) else None)
        if array.dtype.kind in "biufc":
            return array
        if array.dtype.kind in "UOT" or array.dtype.names is not None:
            unpacked = _unpacked(array, inner)
            if isinstance(unpacked, dict):
                return _plain_struct(unpacked)
            return unpacked if len(unpacked) else np.empty(0)
    if callable(value) and NAME.fullmatch(getattr(value, "__name__", "")):
        return f"@{handle_name(value)}"
    return Opaque(type(value).__name__)


def _unpacked(array: Any, convert: Callable[[Any], Any]) -> Any:
    """Text as a str, a struct as a dict, and arrays of those as lists, by rows."""
    if array.dtype.kind in "UT":
        texts = array.ravel().tolist()
        return "".join(texts) if len(texts) <= 1 else texts
    if array.dtype.names is not None and array.size == 1:
        return {name: convert(array[name].flat[0]) for name in array.dtype.names}
    if array.ndim > 1 and array.size > max(array.shape):
        return [_unpacked(row, convert) for row in array]
    if array.dtype.names is not None:
        return [_unpacked(array.ravel()[[place]], convert) for place in range(array.size)]
    return [convert(item) for item in array.flat]


def _plain_struct(fields: dict[str, Any]) -> Any:
    return f"@{fields[HANDLE]}" if HANDLE in fields else fields


def _plain_categorical(labels: Any) -> Any:
    """MATLAB names every category in text, where a port may well keep numbers."""
    texts = np.append(labels.categories.astype(str), "")[labels.codes.ravel()]
    try:
        return np.where(texts == "", "nan", texts).astype(float)
    except ValueError:
        return plain(texts)


def _plain_sparse(matrix: Any) -> Any:
    if np.prod(matrix.shape, dtype=float) <= DENSE_UP_TO:
        return matrix.toarray()
    matrix = matrix.tocsc(copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    entries = matrix.tocoo()
    parts = {"size": matrix.shape, "rows": entries.row + 1, "columns": entries.col + 1}
    return {name: np.array(part) for name, part in (parts | {"nonzeros": entries.data}).items()}


def _fields(value: Any) -> Any:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, Object):
        return value.properties()
    if hasattr(value, "_asdict"):
        return value._asdict()
    is_record = dataclasses.is_dataclass(value) or isinstance(value, SimpleNamespace)
    home = getattr(sys.modules.get(module := type(value).__module__), "__file__", None) or ""
    is_users = "-packages" not in home and module.partition(".")[0] not in LIBRARIES
    is_plain = not (callable(value) or hasattr(value, "__array__"))
    return getattr(value, "__dict__", None) if is_record or (is_users and is_plain) else None


def _is_odd_number(value: Any) -> bool:
    """A Fraction, a Decimal or an integer beyond 64 bits."""
    return isinstance(value, Number) and np.array(value).dtype == object
