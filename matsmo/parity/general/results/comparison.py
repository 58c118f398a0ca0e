"""Pairing up two sides' values, array by array, and measuring how far apart they are."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from matsmo.base.checks import Floats
from matsmo.base.wording import option
from matsmo.parity.general.results.texts import NUMBERS, SHEET, Text, Unlike, counterparts
from matsmo.parity.general.results.values import BYTES, CELLS, CODE, GRAPHICS, Opaque
from matsmo.parity.general.trace import PRINTED, Mask, shown_name

FLINTMAX = 2**53
AS_A_STRUCT = "Give its values in its place, as a struct and a dict"
EXPORTS_TEXT = ("About", "HowToPredict")  # of a struct that one of MATLAB's Learner apps made
MANY_CELLS = 10  # of which the single numbers are compared as one array


class Pair(NamedTuple):
    """An array or a text of the original's, and its counterpart in the same shape."""

    output: str
    path: str  # such as model.weights{2}
    theirs: Any
    ours: Any
    mismatch: str = ""  # how the counterpart differs in its kind or its size
    obstacle: str = ""  # why the two cannot be compared at all, and the cure
    is_optional: bool = False  # a pass does not need it
    text: Text | None = None  # that the numbers were read from
    margin: Any = 0.0  # a difference within this may be one of spelling
    leaves_out: bool = False  # the port does not print all of them
    has_results: bool = True  # some of them are compared

    @property
    def is_numeric(self) -> bool:
        return isinstance(self.theirs, np.ndarray)

    @property
    def has_fractions(self) -> bool:
        return self.is_numeric and not are_whole(self.theirs)

    @property
    def identical(self) -> bool:
        if self.mismatch or self.obstacle or not self.is_numeric:
            return not (self.mismatch or self.obstacle)
        if self.distance().any():
            return False
        zeros = self.theirs == 0  # of which only floats have two
        if self.theirs.dtype.kind != "f" or self.ours.dtype.kind != "f":
            return True
        return bool((np.signbit(self.theirs[zeros]) == np.signbit(self.ours[zeros])).all())

    def distance(self) -> Floats:
        """For each element. NaN is as good as NaN; what cannot be compared is infinitely far."""
        if self.mismatch or self.obstacle or not self.is_numeric:
            shape = self.theirs.shape if self.is_numeric else ()
            return np.full(shape, np.inf if self.mismatch else 0.0)
        theirs, ours = self.theirs, self.ours
        if any(
            side.dtype.kind in "iu" and (np.abs(side * 1.0) >= FLINTMAX).any()
            for side in (theirs, ours)
        ):
            return np.nan_to_num(
                np.array(abs(theirs.astype(object) - ours.astype(object)), float), nan=np.inf
            )
        with np.errstate(all="ignore"):
            gap = np.abs(theirs.astype(np.result_type(theirs, float)) - ours)
        same = (theirs == ours) | (np.isnan(theirs) & np.isnan(ours))
        return np.where(same, 0.0, np.where(np.isnan(gap), np.inf, gap))

    def described(self, place: int | None = None, where: str = "under Octave") -> str:
        """The element at `place`, or else the one that is furthest off."""
        name = shown_name(self.path)
        if self.mismatch and isinstance(self.theirs, Text):
            return f"{name} differs: {where} {self.mismatch}"
        if self.mismatch:
            return f"{name} is {_described(self.theirs)} {where} and {self.mismatch}"
        distance = self.distance()
        place = int(distance.argmax()) if place is None else place
        theirs, ours = (side.flat[place].item() for side in (self.theirs, self.ours))
        if self.text:
            what = "The printing" if self.path == PRINTED else name
            line = self.text.line_with(place)[:80]
            return f"{what} has {theirs:.15g} {where} and {ours:.15g} in the port, in {line!r}"
        is_vector = distance.size == max(distance.shape, default=1)
        position = np.unravel_index(place, distance.size if is_vector else distance.shape)
        index = f"({', '.join(str(i + 1) for i in position)})" if distance.size > 1 else ""
        return f"{name}{index} is {theirs!r} {where} and {ours!r} in the port"


def are_whole(array: NDArray[Any]) -> bool:
    """NaN stands for a gap, which says nothing of the rest."""
    if array.dtype.kind != "f":
        return array.dtype.kind != "c"
    return bool((((array == np.floor(array)) & (np.abs(array) < FLINTMAX)) | np.isnan(array)).all())


def paired(
    theirs: dict[str, Any], ours: dict[str, Any], timings: Mapping[str, Mask] | None = None
) -> list[Pair]:
    """Every part of the results that both sides have. A timing counts as agreeing."""
    return _Pairing(timings or {}, is_a_rerun=False).of(theirs, ours)


def paired_with_a_rerun(first: dict[str, Any], again: dict[str, Any]) -> list[Pair]:
    """The same for two runs of one program, whose texts are paired number by number."""
    return _Pairing({}, is_a_rerun=True).of(first, again)


class _Pairing:
    def __init__(self, timings: Mapping[str, Mask], *, is_a_rerun: bool) -> None:
        self._timings, self._is_a_rerun = timings, is_a_rerun

    def of(self, theirs: dict[str, Any], ours: dict[str, Any]) -> list[Pair]:
        names = [name for name in theirs if name in ours]
        return [pair for n in names for pair in self._parts(Pair(n, n, theirs[n], ours[n]))]

    def _parts(self, pair: Pair) -> Iterator[Pair]:
        theirs, ours = pair.theirs, pair.ours
        if isinstance(theirs, Opaque):
            yield _opaque(pair)
        elif isinstance(ours, Opaque):
            yield pair._replace(obstacle=f"the port's is {_described(ours)}. {AS_A_STRUCT}")
        elif _is_a_table(theirs) or _is_a_table(ours):
            cells = [side[CELLS] if _is_a_table(side) else side for side in (theirs, ours)]
            yield from self._parts(pair._replace(theirs=cells[0], ours=cells[1]))
            yield from _names_of_a_table(pair)
        elif isinstance(theirs, dict):
            yield from self._fields(pair)
        elif isinstance(theirs, list):
            yield from self._cells(pair)
        elif isinstance(theirs, Text | str):
            yield self._text(pair) if type(ours) is type(theirs) else _mismatched(pair, ours)
        elif (numbers := _as_numbers(ours)) is None or _form(numbers) != _form(theirs):
            yield _mismatched(pair, ours if numbers is None else numbers)
        else:
            is_timing = self._timings_in(pair.path, theirs.shape)
            numbers = numbers.reshape(theirs.shape)
            yield pair._replace(
                ours=np.where(is_timing, theirs, numbers) if is_timing.any() else numbers
            )

    def _timings_in(self, path: str, shape: tuple[int, ...]) -> Mask:
        found = self._timings.get(path)
        return found.copy() if found is not None and found.shape == shape else np.zeros(shape, bool)

    def _fields(self, pair: Pair) -> Iterator[Pair]:
        ours = pair.ours[0] if isinstance(pair.ours, list) and len(pair.ours) == 1 else pair.ours
        if not isinstance(ours, dict):
            yield _mismatched(pair, ours)
            return
        for name, value in pair.theirs.items():
            field = Pair(pair.output, f"{pair.path}.{name}", value, ours.get(name))
            if name in EXPORTS_TEXT and "predictFcn" in pair.theirs:
                yield field._replace(obstacle="they are no results", is_optional=True)
            elif name in ours or isinstance(value, Opaque):
                yield from self._parts(field)
            else:
                yield field._replace(obstacle="the port has no such field. Add it")

    def _cells(self, pair: Pair) -> Iterator[Pair]:
        theirs, ours = pair.theirs, pair.ours
        if isinstance(ours, np.ndarray) and ours.ndim and len(ours) == len(theirs):
            ours = [np.asarray(row) for row in ours]
        if len(theirs) == 1 and not (isinstance(ours, list) and len(ours) == 1):
            ours = [ours]
        if not isinstance(ours, list) or len(ours) != len(theirs):
            yield _mismatched(pair, ours)
            return
        numbers, are_many = np.zeros((2, len(theirs))), len(theirs) >= MANY_CELLS
        widths = {len(row) if isinstance(row, list) else 0 for row in (*theirs, *ours)}
        if are_many and len(widths) == 1 and 0 < min(widths) < len(theirs):  # a column is of a kind
            columns = ([*map(list, zip(*rows, strict=True))] for rows in (theirs, ours))
            for place, sides in enumerate(zip(*columns, strict=True), 1):
                yield from self._cells(Pair(pair.output, f"{pair.path}(:,{place})", *sides))
            return
        for place, (their, our) in enumerate(zip(theirs, ours, strict=True)):
            if isinstance(their, str) and isinstance(our, str):  # a char matrix pads its rows
                their = our if their.rstrip() == our else their
                if are_many and their == our:
                    continue
            if are_many and _is_one_double(their) and _is_one_double(our):
                numbers[:, place] = their.item(), our.item()
            else:
                yield from self._parts(Pair(pair.output, f"{pair.path}{{{place + 1}}}", their, our))
        if are_many:
            yield from self._parts(Pair(pair.output, f"{pair.path}{{:}}", *numbers))

    def _text(self, pair: Pair) -> Pair:
        """A variable's text must be the same, but for the timings in it."""
        is_a_variable = isinstance(pair.theirs, str)
        if pair.theirs == pair.ours and (self._is_a_rerun or pair.path != PRINTED):
            return pair
        theirs, ours = (Text(side, SHEET) if is_a_variable else side for side in pair[2:4])
        numbers = theirs.reading.numbers
        is_timing = self._timings_in(pair.path, numbers.shape)
        if self._is_a_rerun and len(numbers) == len(ours.reading.numbers) > 0:
            return pair._replace(theirs=numbers, ours=ours.reading.numbers, text=theirs)
        if theirs == ours:
            return pair._replace(has_results=not is_timing.all())
        if self._is_a_rerun or (is_a_variable and not is_timing.any()):
            return _mismatched(pair, pair.ours)
        try:
            found = counterparts(theirs, ours, is_timing)
        except Unlike as unlike:
            if pair.path == PRINTED or theirs.kind == NUMBERS:
                cure = "Print what the original prints, in the same words"
                return pair._replace(obstacle=f"under Octave {unlike}. {cure}")
            return pair._replace(theirs=theirs, mismatch=str(unlike))
        return pair._replace(
            theirs=numbers,
            ours=found.numbers,
            text=theirs,
            margin=found.margin,
            leaves_out=bool(found.left_out.any()),
            has_results=not (found.left_out | is_timing).all(),
        )


def _opaque(pair: Pair) -> Pair:
    if pair.theirs in (GRAPHICS, CODE):
        return pair._replace(obstacle="handles", is_optional=True)
    if not pair.theirs.kind.startswith(BYTES):
        why = f"it is {_described(pair.theirs)}. {AS_A_STRUCT}"
    elif isinstance(pair.ours, Opaque) and pair.theirs == pair.ours:
        return pair
    else:
        why = "its bytes differ, and matsmo cannot read it. Write text or a .mat file"
    cure = option("ignore", shown_name(pair.path))
    return pair._replace(obstacle=f"{why}, or set it aside with {cure}")


def _names_of_a_table(pair: Pair) -> Iterator[Pair]:
    """MATLAB and pandas make up columns' names each in its own way, so only a mix-up counts."""
    for kind in ("RowNames", "VariableNames") if _is_a_table(pair.theirs) else ():
        theirs, ours = pair.theirs[kind], pair.ours[kind] if _is_a_table(pair.ours) else []
        names = Pair(pair.output, f"{pair.path}.{kind}", ", ".join(theirs), ", ".join(ours))
        if kind == "VariableNames" and sorted(theirs) != sorted(ours):
            yield names._replace(obstacle="the port has other names", is_optional=True)
        elif theirs and not ours:
            yield names._replace(obstacle="the port's rows have no names. Give them an index")
        elif theirs:
            yield names if theirs == ours else _mismatched(names, names.ours)


def _is_a_table(value: Any) -> bool:
    return isinstance(value, dict) and CELLS in value


def _is_one_double(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.size == 1 and value.dtype == float


def _as_numbers(value: Any) -> NDArray[Any] | None:
    if isinstance(value, list):
        rows = [_as_numbers(row) for row in value]
        if any(row is None or row.size != np.size(rows[0]) for row in rows):  # type: ignore[arg-type]
            return None
        return np.array([np.reshape(row, _form(rows[0])) for row in rows])  # type: ignore[arg-type]
    return value if isinstance(value, np.ndarray) else None


def _form(array: Any) -> tuple[int, ...]:
    """Rows, columns and 1-D arrays have one form, and so have all empty arrays."""
    shape = array.shape
    if array.size in (0, max(shape, default=1)):
        return (array.size,)
    while shape[-1] == 1:
        shape = shape[:-1]
    return shape


def _mismatched(pair: Pair, ours: Any) -> Pair:
    if isinstance(pair.theirs, Text):
        return pair._replace(mismatch="it is one text or sheet, and the port's is not")
    return pair._replace(mismatch=f"{_described(ours)} in the port")


def _described(value: Any) -> str:
    if isinstance(value, np.ndarray):
        size = " x ".join(map(str, value.shape))
        return repr(value.item()) if value.size == 1 else f"{size} numbers"
    if isinstance(value, str):
        return f"the text {value[:60]!r}"
    if isinstance(value, Text):
        return "one sheet"
    if isinstance(value, Opaque):
        return f"an object ({value.kind})"
    return f"{len(value)} {'fields' if isinstance(value, dict) else 'cells'}"
