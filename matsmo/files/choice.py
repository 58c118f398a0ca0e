"""Which of a file's variables are the data and the labels. Where two readings fit, ask."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray

from matsmo.errors import InputError
from matsmo.files import variables as var
from matsmo.files.labels import key_of, look_like_labels
from matsmo.files.table_layout import LABEL_NAMES


class Flags(NamedTuple):
    """What the user said: --data, --label, --samples and --ignore."""

    data: str | None = None
    label: str | None = None
    samples: str | None = None
    ignore: tuple[str, ...] = ()


class Expected(NamedTuple):
    """What a trained model needs of a file. Labels are then optional."""

    features: int
    feature_names: tuple[str, ...]
    label_name: str
    classes: NDArray[Any]
    first_index: int = 1


@dataclass(frozen=True)
class Reading:
    data: str
    label: str | int | None  # a variable, or a 0-based column of the data
    transposed: bool = False


class Chooser:
    def __init__(self, variables: dict[str, Any], flags: Flags, expected: Expected | None) -> None:
        self.variables, self._flags, self._expected = variables, flags, expected
        found = {name: var.as_vector(value) for name, value in variables.items()}
        self.vectors = {name: vector for name, vector in found.items() if vector is not None}
        if flags.samples not in (None, "rows", "columns"):
            raise InputError(f"--samples must be rows or columns, not {flags.samples!r}.")

    def choose(self, file: str) -> Reading:
        sources = self._sources(file)
        readings = [reading for name in sources for reading in self._readings(name)]
        fitting = [reading for reading in readings if self._fits(reading)]
        labels = {reading.label for reading in fitting}  # these are no unlabelled data as well
        fitting = [r for r in fitting if r.label is not None or r.data not in labels]
        if len(fitting) == 1 and not self._doubtful(fitting[0]):
            return fitting[0]
        if fitting:
            problem = f"{file} can be read in more than one way."
            options = fitting + [
                r for r in self._column_readings(fitting[0].data) if len(fitting) == 1
            ]
        elif self._flags.label and not readings:
            problem = (
                f"--label {self._flags.label} is no column of the data in {file}, "
                "and no variable with an entry for each sample."
            )
            options = []
        else:
            problem = self._nothing_fits(file, sources)
            options = [r for name in sources for r in self._long_shots(name) if self._fits(r)]
        advice = dict.fromkeys(f"  {self._as_flags(reading)}" for reading in options)
        cure = ["Add one of:", *list(advice)[:10]] if advice else []
        if not cure and not self._expected:
            cure = ["Name the labels with --label: a variable, or a column's name or number."]
        raise InputError("\n".join([f"{problem} It holds:", var.listing(self.variables), *cure]))

    def matrix(self, reading: Reading) -> Any:
        """The reading's variable, with a sample in each row."""
        value = self.variables[reading.data]
        return value.T if reading.transposed else value

    def names(self, reading: Reading) -> list[str]:
        if reading.transposed:
            return []
        value = self.variables[reading.data]
        # importdata keeps a text file's header beside its numbers.
        header = self.vectors.get(reading.data.removesuffix("data") + "colheaders", ())
        return var.column_names(value) or [str(n) for n in header if len(header) == value.shape[1]]

    def feature_columns(self, reading: Reading) -> list[int]:
        wanted = self._expected.feature_names if self._expected else ()
        if wanted and self.names(reading):
            found = [self._named(reading, name) for name in wanted]
            return [place for place in found if place is not None]
        left_out = {reading.label}
        for name in self._flags.ignore:
            if (place := self._place(reading, name)) is None:
                raise InputError(f"--ignore {name} is no column of {reading.data}.")
            left_out.add(place)
        return [place for place in range(self.matrix(reading).shape[1]) if place not in left_out]

    def _sources(self, file: str) -> list[str]:
        usable = [name for name, value in self.variables.items() if var.is_matrix(value)]
        if self._flags.data is None:
            wide = [name for name in usable if name not in self.vectors]
            if sources := wide or [name for name in usable if name != self._flags.label]:
                return sources
            problem = f"{file} has no matrix of numbers."
        elif name := _match(self._flags.data, usable):
            return [name]
        else:
            problem = f"{file} has no matrix named {self._flags.data}: give --data one that it has."
        raise InputError(f"{problem} It holds:\n{var.listing(self.variables)}")

    def _readings(self, name: str) -> Iterator[Reading]:
        """The readings of one variable that need no further word from the user."""
        bare = Reading(name, None, self._flags.samples == "columns")
        if (asked := self._flags.label) is not None:
            if (place := self._place(bare, asked)) is not None:
                yield Reading(name, place, bare.transposed)
            elif vector := _match(asked, list(self.vectors)):
                yield from self._with_vector(name, vector)
            return
        paired = [r for vector in self.vectors for r in self._with_vector(name, vector)]
        if likely := [r for r in paired if self._are_labels(self.vectors[str(r.label)], sure=True)]:
            yield from (self._without_leak(reading) for reading in likely)
            return
        place = self._label_column(bare)
        labelled = Reading(name, place, bare.transposed)
        if place is not None and self._fits(labelled):
            yield labelled
        elif self._expected:
            yield bare

    def _with_vector(self, name: str, vector: str) -> Iterator[Reading]:
        value, length = self.variables[name], len(self.vectors[vector])
        rows, columns = value.shape
        if vector == name or (length == 1 and rows > 1):
            return
        # Of a square matrix, a column of labels goes with the rows; a row may go with either.
        upright = rows == length and self.variables[vector].shape[0] == length
        if rows == length and self._flags.samples != "columns":
            yield Reading(name, vector)
        if self._flags.samples == "rows" or var.is_table(value) or columns != length:
            return
        if self._flags.samples == "columns" or not upright:
            yield Reading(name, vector, transposed=True)

    def _without_leak(self, reading: Reading) -> Reading:
        """After `Label = Data(:, end)`, a saved workspace has the labels in the matrix as well."""
        matrix = self.matrix(reading)
        last, vector = matrix.shape[1] - 1, self.vectors[str(reading.label)]
        inside = Reading(reading.data, last, reading.transposed)
        copied = last > 0 and bool((var.column(matrix, last) == vector).all())
        return inside if copied and self._fits(inside) else reading

    def _label_column(self, bare: Reading) -> int | None:
        matrix, names = self.matrix(bare), self.names(bare)
        ignored = {self._place(bare, name) for name in self._flags.ignore}
        last = max((place for place in range(matrix.shape[1]) if place not in ignored), default=0)
        if self._expected and self._expected.label_name:
            known = self._expected.label_name
            place = self._named(bare, known) if names else self._place(bare, known)
            if place is not None and (names or self._are_labels(var.column(matrix, place))):
                return place
        if self._expected and self._expected.feature_names and names:  # spare columns are allowed
            return last if self._are_classes(var.column(matrix, last)) else None
        sure = bool(names) and names[last].casefold() in LABEL_NAMES
        return last if last > 0 and self._are_labels(var.column(matrix, last), sure=sure) else None

    def _are_labels(self, values: NDArray[Any], *, sure: bool = False) -> bool:
        if self._are_classes(values):
            return True
        return (len(values) > 2 or not self._expected) and look_like_labels(values, sure=sure)

    def _are_classes(self, values: NDArray[Any]) -> bool:
        known = set(map(key_of, self._expected.classes.tolist())) if self._expected else set()
        return all(key_of(value) in known for value in set(values[:1000].tolist()))

    def _fits(self, reading: Reading) -> bool:
        columns = self.feature_columns(reading)
        if not self._expected:
            return bool(columns)
        return len(columns) == self._expected.features and reading.label not in columns

    def _doubtful(self, reading: Reading) -> bool:
        """The last column would do, but another is called the label, or is the only text."""
        if self._flags.label or self._expected or not isinstance(reading.label, int):
            return False
        names = [name.casefold() for name in self.names(reading)]
        if not names or names[reading.label] in LABEL_NAMES:
            return False
        others = {other.label for other in self._column_readings(reading.data)}
        return any(names[c] in LABEL_NAMES for c in self.feature_columns(reading) if c in others)

    def _column_readings(self, name: str) -> list[Reading]:
        bare = Reading(name, None, self._flags.samples == "columns")
        matrix = self.matrix(bare)
        width = matrix.shape[1]
        places = range(width) if self.names(bare) or width <= 20 else (0, width - 1)
        likely = [c for c in places if self._are_labels(var.column(matrix, c), sure=True)]
        names = self.names(bare)
        likely.sort(key=lambda c: not (names and names[c].casefold() in LABEL_NAMES))
        return [Reading(name, place, bare.transposed) for place in likely]

    def _long_shots(self, name: str) -> Iterator[Reading]:
        yield from self._column_readings(name)
        value = self.variables[name]
        if not var.is_table(value) and self._flags.samples is None:
            if self._expected:
                yield Reading(name, None, transposed=True)
            if self._are_labels(var.column(value.T, value.shape[0] - 1)):
                yield Reading(name, value.shape[0] - 1, transposed=True)

    def _nothing_fits(self, file: str, sources: list[str]) -> str:
        if not self._expected:
            return f"The last column in {file} does not look like labels, nor does any vector."
        wanted, bare = self._expected.feature_names, Reading(sources[0], None)
        if wanted and self.names(bare):
            missing = [name for name in wanted if self._named(bare, name) is None]
            return (
                f"{file} lacks the model's columns {', '.join(missing[:10])}: add or rename them."
            )
        return (
            f"The width of the data in {file} does not match the model, which needs "
            f"{self._expected.features} features, with or without labels."
        )

    def _named(self, reading: Reading, name: str) -> int | None:
        names = self.names(reading)
        return names.index(found) if (found := _match(name, names)) else None

    def _place(self, reading: Reading, asked: str) -> int | None:
        """The column with this name, or else with this 1-based number."""
        if (place := self._named(reading, asked)) is not None:
            return place
        valid = asked.isdecimal() and 1 <= int(asked) <= self.matrix(reading).shape[1]
        return int(asked) - 1 if valid else None

    def _as_flags(self, reading: Reading) -> str:
        words = ["--data", reading.data] if len(self.variables) > 1 else []
        label, names = reading.label, self.names(reading)
        if isinstance(label, int):
            words += ["--label", (names and names[label]) or str(label + 1)]
        elif label:
            words += ["--label", label]
        rows, columns = self.variables[reading.data].shape
        if rows == columns or (reading.transposed and not isinstance(label, str)):
            words += ["--samples", "columns" if reading.transposed else "rows"]
        return shlex.join(words)


def _match(asked: str, names: list[str]) -> str | None:
    """The name itself, or the only one that differs from it in letter case."""
    if asked in names:
        return asked
    close = [name for name in names if name.casefold() == asked.strip().casefold()]
    return close[0] if len(close) == 1 else None
