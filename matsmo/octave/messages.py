"""The .mat files in which Python and Octave talk.

`load` and `save` take a tenth of a millisecond for each array, since they trust nothing, and a
script may make a million calls. So a message of the usual kinds, real numbers and plain text in
cells and structs, is converted here. Any other goes whole to `load` or `save`.
"""

import math
import struct
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from matsmo.base import checks
from matsmo.files.formats import values
from matsmo.files.formats.mat import tags
from matsmo.files.formats.mat.reading import read_v5
from matsmo.files.formats.mat.writing import HEADER, write_variables
from matsmo.files.formats.values import Variables

DOUBLE_CLASS, UINT8_CLASS = 6, 9
DOUBLE = 9  # the type of an element
ELEMENT_TYPES = {1: "i1", 2: "u1", 3: "<i2", 4: "<u2", 5: "<i4", 6: "<u4", 7: "<f4", 9: "<f8"}
ELEMENT_TYPES |= {tags.UTF8: "u1", tags.UTF16: "<u2"}
NAME_BYTES = 64
SMALL = 256  # bytes


class _Unusual(Exception):
    pass


def read_message(file: Path) -> Variables:
    with open(file, "rb", buffering=0) as opened:  # noqa: PTH123 (which is quicker)
        content, variables = bytearray(opened.read()), {}
    position = len(HEADER)
    try:
        while position < len(content):
            name, value, position = _read_array(content, position)
            variables[name] = value
    except _Unusual:
        return read_v5(file)
    return variables


def write_message(file: BinaryIO, variables: Mapping[str, Any]) -> None:
    """In place, since Linux would wait for the disk after a file is emptied."""
    file.seek(0)
    try:
        file.writelines([HEADER, *(_array(value, name) for name, value in variables.items())])
    except (_Unusual, RecursionError):
        write_variables(file, variables)
    file.truncate()


def _read_element(content: bytearray, position: int) -> tuple[Any, int]:
    """Its numbers, and where the next one starts."""
    code, size = struct.unpack_from("<II", content, position)
    start, end = position + 8, position + 8 + size + -size % 8
    if code >> 16:  # up to four bytes share the tag's eight
        code, size, start, end = code & 0xFFFF, code >> 16, position + 4, position + 8
    if code not in ELEMENT_TYPES:
        raise _Unusual
    return np.frombuffer(memoryview(content)[start : start + size], ELEMENT_TYPES[code]), end


def _read_array(content: bytearray, position: int) -> tuple[str, Any, int]:
    """Its name, its value, and where the next one starts."""
    if len(content) < position + 40:  # an empty array may be no more than its tag
        raise _Unusual
    end = position + 8 + int.from_bytes(content[position + 4 : position + 8], "little")
    if end - position > SMALL or content[position + 16] in (tags.CELL, tags.STRUCT, tags.SPARSE):
        return _read_anew(content, position)
    name, value = _read_small(bytes(content[position:end]))
    return name, value.copy(order="F"), end


@lru_cache(1000)
def _read_small(content: bytes) -> tuple[str, Any]:
    """Names, options and small numbers come again and again."""
    return _read_anew(bytearray(content), 0)[:2]


def _read_anew(content: bytearray, position: int) -> tuple[str, Any, int]:
    code, size, flags, _, shape_size, *shape = struct.unpack_from("<II8xI4xIIii", content, position)
    kind = flags & 0xFF
    if code != tags.MATRIX or not size or shape_size != 8 or flags & tags.COMPLEX:
        raise _Unusual
    name, position = _read_element(content, position + 40)
    if kind in (tags.CELL, tags.STRUCT):
        value, position = _read_container(content, position, kind, tuple(shape))
    elif kind == tags.SPARSE and not flags & tags.LOGICAL:
        value, position = _read_sparse(content, position, tuple(shape))
    elif kind in (DOUBLE_CLASS, UINT8_CLASS) or (kind == tags.CHAR and shape[0] == 1):
        numbers, position = _read_element(content, position)
        if numbers.size != math.prod(shape):
            raise _Unusual
        value = numbers.reshape(shape, order="F")
        if kind == tags.CHAR:
            value = values.char_array(value)
        else:
            dtype = bool if flags & tags.LOGICAL else float if kind == DOUBLE_CLASS else np.uint8
            value = values.with_class(value.astype(dtype, copy=False))
    else:
        raise _Unusual
    return name.tobytes().decode(), value, position


def _read_container(content: bytearray, position: int, kind: int, shape: Any) -> tuple[Any, int]:
    names = [""]
    if kind == tags.STRUCT:
        width, position = _read_element(content, position)
        letters, position = _read_element(content, position)
        names = [name.decode() for name in letters.view(f"S{width[0]}").tolist()]
    items = []
    for _ in range(math.prod(shape) * len(names)):
        _, item, position = _read_array(content, position)
        items.append(item)
    fields = {n: values.cell_array(items[at :: len(names)], shape) for at, n in enumerate(names)}
    return fields[""] if kind == tags.CELL else values.struct_array(fields, shape), position


def _read_sparse(content: bytearray, position: int, shape: Any) -> tuple[Any, int]:
    from scipy.sparse import csc_array

    rows, position = _read_element(content, position)
    starts, position = _read_element(content, position)
    numbers, position = _read_element(content, position)
    count = starts[-1]
    return csc_array((numbers[:count].astype(float), rows[:count], starts), shape), position


def _array(value: Any, name: str = "") -> bytes:
    if isinstance(value, float):
        return _head(DOUBLE_CLASS, (1, 1), name, 16) + struct.pack("<IId", DOUBLE, 8, value)
    flags, room = DOUBLE_CLASS, 0
    if isinstance(value, str) and value.isascii():
        flags, shape = tags.CHAR, (min(len(value), 1), len(value))
        body = _element(tags.UTF8, value.encode())
    elif isinstance(value, dict) and value:
        flags, shape = tags.STRUCT, (1, 1)
        body = b"".join([_field_names(*value), *map(_array, value.values())])
    elif not isinstance(value, np.ndarray) and checks.is_sparse(value):
        matrix = value.tocsc() if value.ndim == 2 and value.dtype == float else None
        if matrix is None or not (matrix.nnz and matrix.has_canonical_format and matrix.data.all()):
            raise _Unusual
        flags, shape, room = tags.SPARSE, matrix.shape, matrix.nnz
        indices = [part.astype("<i4").tobytes() for part in (matrix.indices, matrix.indptr)]
        body = b"".join(_element(tags.INT32, part) for part in indices)
        body += _element(DOUBLE, matrix.data.tobytes())
    else:
        array = _matrix(value)
        shape = array.shape
        if array.dtype == float:
            body = _element(DOUBLE, array.tobytes(order="F"))
        elif array.dtype == object:
            flags, cells = tags.CELL, array.ravel(order="F").tolist()
            texts = {text: _array(text) for text in {c for c in cells if type(c) is str}}  # labels
            body = b"".join([texts[c] if type(c) is str else _array(c) for c in cells])
        else:
            flags = UINT8_CLASS | (tags.LOGICAL if array.dtype == bool else 0)
            body = _element(2, array.tobytes(order="F"))
    return _head(flags, shape, name, len(body), room) + body


@lru_cache(1000)
def _head(flags: int, shape: tuple[int, ...], name: str, size: int, room: int = 0) -> bytes:
    """All that comes before an array's `size` bytes of content."""
    head = struct.pack("<6I2i", tags.UINT32, 8, flags, room, tags.INT32, 8, *shape)
    head += _element(tags.INT8, name.encode())
    return struct.pack("<II", tags.MATRIX, len(head) + size) + head


@lru_cache(100)
def _field_names(*names: Any) -> bytes:
    if not all(map(_is_plain_name, names)):
        raise _Unusual
    letters = b"".join(name.encode().ljust(NAME_BYTES, b"\0") for name in names)
    return struct.pack("<HHi", tags.INT32, 4, NAME_BYTES) + _element(tags.INT8, letters)


def _matrix(value: Any) -> Any:
    """Of doubles, logicals, bytes or cells."""
    if value is None:
        return np.empty((0, 0))
    if isinstance(value, float | bool) or (isinstance(value, int) and abs(value) < 2**53):
        return np.array([[value]], bool if isinstance(value, bool) else float)
    if type(value) is not np.ndarray or value.ndim not in (1, 2) or value.nbytes > 2**26:
        raise _Unusual
    if value.dtype not in (float, bool, object) and not (
        value.dtype == "u1" and values.note_on(value)
    ):
        raise _Unusual
    return value[:, None] if value.ndim == 1 else value


def _is_plain_name(name: Any) -> bool:
    is_short = isinstance(name, str) and len(name) < NAME_BYTES
    return is_short and name.isascii() and name.isidentifier()


def _element(code: int, content: bytes) -> bytes:
    return struct.pack("<II", code, len(content)) + content + bytes(-len(content) % 8)
