"""`matsmo.load` and `matsmo.save`, and the files of a script's own `load` and `save`."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from matsmo.files.formats import reading
from matsmo.files.formats.mat import writing
from matsmo.files.formats.values import Variables, cell_array, struct_array
from matsmo.files.writing import replacing
from matsmo.toolbox.calling import Object
from matsmo.workspace import marks
from matsmo.workspace.marks import each_part, mark_of
from matsmo.workspace.values import as_structs, as_text, as_variable

# Strings are saved as text, which any program reads. This variable tells which texts they were:
# for each variable that had some, their numbers among its parts, which are counted depth first.
STRINGS = "matsmo_strings"


def _fisheriris() -> Variables:
    from sklearn.datasets import load_iris

    iris = load_iris()
    species = iris.target_names[iris.target].tolist()
    return Variables(meas=iris.data, species=cell_array(species, (len(species), 1)))


BUNDLED = {"fisheriris": _fisheriris}  # the data that comes with MATLAB


def load(path: str | PathLike[str]) -> Variables:
    """Read a file's variables, with MATLAB's shapes and classes. Nothing in the file is run.

    Parameters
    ----------
    path
        Any file that `matsmo train` reads. `.mat` may be left off. As in MATLAB, "fisheriris"
        needs no file.

    Returns
    -------
    dict
        By name. Structs are record arrays, cells object arrays, and tables DataFrames. A model or
        a partition that a script saved under `matsmo run` is the toolbox's. As in MATLAB, a file
        from `save -ascii` gives one matrix, named after the file.

    Examples
    --------
    >>> matsmo.load("Data")["Data"].shape
    (100, 3)
    """
    bundled = BUNDLED.get(name := str(path).removesuffix(".mat"))
    is_absent = bundled and not any(Path(name + ending).exists() for ending in ("", ".mat"))
    variables = bundled() if bundled and is_absent else reading.load(path)
    return {name: as_variable(value) for name, value in variables.items() if name != STRINGS}


def save(path: str | PathLike[str], /, **variables: Any) -> None:
    """Write variables to a .mat file, whole or not at all.

    Parameters
    ----------
    path
        `.mat` is added to a name with no ending.
    **variables
        Numbers become doubles, 1-D arrays columns, lists of text cell arrays, and dicts structs.
        What `load` returned keeps its MATLAB class, and so do integers too large for a double.
        A masked number becomes NaN, and a model or a partition of the toolbox's a plain struct.

    Examples
    --------
    >>> matsmo.save("out", b=0.5, alphas=[0, 0.6, 0.6], note="seed 7")
    """
    writing.save(path, **{name: _with_objects(value) for name, value in variables.items()})


def write_workspace(path: Path, variables: Mapping[str, Any]) -> None:
    """A script's variables, as Octave sent them and with the objects that Python holds."""
    saved, strings = Variables(), Variables()
    for name, value in variables.items():
        numbers: list[int] = []
        saved[name] = as_structs(_strings_as_text(value, numbers), _struct_of)
        strings |= {name: numbers} if numbers else {}
    with replacing(path) as file:
        writing.write_variables(file, saved | ({STRINGS: strings} if strings else {}))


def read_workspace(path: Path) -> Variables:
    """The same, back from a file; or whatever MATLAB saved."""
    variables = reading.read(path, for_script=True).variables
    strings = variables.pop(STRINGS, np.empty(0))
    for name in variables.keys() & (strings.dtype.names or ()):
        variables[name] = _text_as_strings(variables[name], set(strings[name].item().flat))
    return variables


def _struct_of(model: Object) -> Any:
    from matsmo.exchange.saved_object import as_struct
    from matsmo.workspace.objects import as_saved

    return as_struct(as_saved(model))


def _with_objects(value: Any, within: tuple[int, ...] = ()) -> Any:
    def inner(item: Any) -> Any:
        return _with_objects(item, (*within, id(value)))

    if isinstance(value, Object):
        return _struct_of(value)
    if id(value) in within or len(within) > 100:  # which the writer refuses, or takes as it is
        return value
    if isinstance(value, Mapping):
        return {name: inner(item) for name, item in value.items()}
    if isinstance(value, list | tuple) and any(isinstance(item, Object) for item in value):
        return cell_array([inner(item) for item in value], (len(value), 1))
    return each_part(inner, value) if type(value) is np.ndarray else value


def _strings_as_text(value: Any, numbers: list[int]) -> Any:
    def convert(part: Any, number: int) -> Any:
        if mark_of(part) != marks.STRING:
            return None
        numbers.append(number)
        return as_text(part[marks.STRING].item())

    return _numbered(value, convert, itertools.count(1))


def _text_as_strings(value: Any, numbers: set[int]) -> Any:
    def convert(part: Any, number: int) -> Any:
        if number not in numbers:
            return None
        texts = cell_array([part], (1, 1)) if marks.is_text(part) else part
        return struct_array({marks.STRING: cell_array([texts], (1, 1))}, (1, 1))

    return _numbered(value, convert, itertools.count(1))


def _numbered(value: Any, convert: Callable[[Any, int], Any], count: Iterator[int]) -> Any:
    """`convert` gets each part with its number, and gives None to have it gone into."""
    if (converted := convert(value, next(count))) is not None:
        return converted
    if not isinstance(value, np.ndarray) or mark_of(value):
        return value
    return each_part(lambda part: _numbered(part, convert, count), value)
