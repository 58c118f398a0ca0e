"""Watches a port's own lines, and logs the numbers that they assign and return."""

import dis
import hashlib
import linecache
import random
import re
from array import array
from collections.abc import Callable, Container, Iterator, Mapping
from functools import lru_cache
from itertools import groupby
from numbers import Number
from types import CodeType, FrameType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from matsmo.base.checks import is_sparse
from matsmo.parity.general.trace import (
    LARGEST_LOGGED,
    MOST_NUMBERS,
    Log,
    Place,
    PortTrace,
)
from matsmo.toolbox.calling import Object

MOST_LINES = 3_000_000  # run by the port; the trace then ends, after some seconds
LARGEST_ALIAS = 5000  # elements
DEEPEST, MOST_PARTS = 3, 1000  # of lists, dicts and objects within one value
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
STORES_A_PART = ("STORE_SUBSCR", "STORE_SLICE", "STORE_ATTR")
CALL = re.compile(r"(?<!\blen)(?<!\bint)(?<=[\w\])])\(")  # which might do something if run again
METHOD_CALL = re.compile(r"\s*([\w.]+)\.(\w+)\(")


class Target(NamedTuple):
    """What a line has changed."""

    name: str
    expression: CodeType | None  # to read it by, unless it is a plain variable
    line: int
    owner: str = ""  # the variable that it is a part of


class Alias(NamedTuple):
    array: Any
    content: bytes  # when it got this name
    place: int


class Tracer:
    def __init__(self, is_users: Callable[[str], bool]) -> None:
        self._is_users = is_users
        self._numbers, self._steps = array("d"), array("q")
        self._places: dict[tuple[str, int, str, str], int] = {("", 0, "", ""): 0}
        self._seen: dict[int, Any] = {}  # it keeps them alive, so that no id is used twice
        self._targets: dict[CodeType, dict[int, list[tuple[Target, int]]]] = {}
        self._own_names: dict[str, Any] = {}  # the globals of the function that is called first
        self._caller: FrameType | None = None
        self._settings: list[Any] = []  # the plain values that the code is given, beside its source
        self._lines_left = MOST_LINES
        self._changed_aliases: dict[int, None] = {}
        self._generators: list[int] = []

    @property
    def own_generator(self) -> Place | None:
        places = [*self._places]
        return next((Place(*places[place]) for place in self._generators), None)

    def trace(self) -> PortTrace:
        place, size, rows, is_complex = np.array(self._steps, np.int64).reshape(-1, 4).T
        log = Log(place, size, rows, is_complex > 0, np.array(self._numbers), self._lines_left > 0)
        places = [Place(*place) for place in self._places]
        sources = {place.file: linecache.getlines(place.file) for place in places if place.file}
        texts = sorted(map("".join, sources.values()))
        code = hashlib.sha256(repr((texts, self._settings)).encode()).hexdigest()
        ran = {(met.co_filename, line) for met in self._targets for *_, line in met.co_lines()}
        for file, lines in sources.items():
            sources[file] = [line * ((file, n) in ran) for n, line in enumerate(lines, 1)]
        names = {name for met in self._targets for name in met.co_names}
        aliases = [places[place] for place in self._changed_aliases]
        return PortTrace(log, places, code if all(texts) else "", sources, names, aliases)

    def note_arguments(self, arguments: Any) -> None:
        for argument in arguments:
            self._note_once(argument, 0)

    def note_hidden(self, values: Mapping[str, Any]) -> None:
        """Values of matsmo's own compiled code, as if the line that called it had assigned them."""
        frame = self._caller
        file, line = (frame.f_code.co_filename, frame.f_lineno) if frame else ("matsmo", 0)
        for name, value in values.items():
            self._note(value, self._place(file, line, "matsmo", name))

    def __call__(self, frame: FrameType, event: str, _: Any) -> Any:
        """For sys.settrace."""
        code = frame.f_code
        if self._lines_left <= 0 or not self._is_users_frame(frame):
            return None
        if code not in self._targets:
            self._meet(frame)
        parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        for name in parameters:
            self._note_once(frame.f_locals.get(name), self._here(code, code.co_firstlineno, name))
        targets, filled = self._targets[code], dict[str, int]()
        changed: list[tuple[Target, int]] = []
        aliases: dict[str, Alias] = {}

        def step(frame: FrameType, event: str, result: Any) -> Any:
            nonlocal changed
            if changed and event != "exception":
                variables = frame.f_locals
                for target, place in changed:
                    value = _value_of(target, variables, frame.f_globals)
                    if aliases or isinstance(value, np.ndarray):
                        self._follow(aliases, target, value, place)
                    self._note(value, place)
                    if target.owner:
                        filled[target.owner] = target.line
            if aliases:
                self._look_at(
                    aliases, _read_at(code, frame.f_lineno) if event == "line" else aliases
                )
            if event == "return":
                self._note_once(result, self._here(code, frame.f_lineno, "return"))
                for name in sorted(filled.keys() - parameters):
                    self._note(frame.f_locals.get(name), self._here(code, filled[name], name))
            changed, self._caller = targets.get(frame.f_lasti, []), frame
            self._lines_left -= 1
            if self._lines_left <= 0:
                frame.f_trace = None
                return None
            return step

        return step

    def _follow(self, aliases: dict[str, Alias], target: Target, value: Any, place: int) -> None:
        """Note an array that is another's, or a part of one. MATLAB would have made a copy."""
        aliases.pop(target.owner or target.name, None)
        is_small = isinstance(value, np.ndarray) and value.size <= LARGEST_ALIAS
        if is_small and not target.owner and self._seen.keys() & {id(value), id(value.base)}:
            aliases[target.name] = Alias(value, value.tobytes(), place)

    def _look_at(self, aliases: dict[str, Alias], read: Container[str]) -> None:
        for name in [name for name in aliases if name in read]:
            if aliases[name].array.tobytes() != aliases[name].content:
                self._changed_aliases[aliases.pop(name).place] = None

    def _is_users_frame(self, frame: FrameType) -> bool:
        """Generated code, such as a dataclass's __init__, is known only by its globals."""
        names = frame.f_globals
        self._own_names = self._own_names or names
        if frame.f_code.co_filename != "<string>":
            return self._is_users(frame.f_code.co_filename)
        return (
            self._is_users(names["__file__"]) if "__file__" in names else names is self._own_names
        )

    def _meet(self, frame: FrameType) -> None:
        code = frame.f_code
        given = [
            *map(frame.f_globals.get, code.co_names),
            *(() if self._targets else frame.f_locals.values()),
        ]
        self._settings += [
            v for v in given if isinstance(v, int | float) and code.co_name != "<module>"
        ]
        self._targets[code] = {
            offset: [(target, self._here(code, target.line, target.name)) for target in targets]
            for offset, targets in _targets_from(code).items()
        }
        place = self._here(code, code.co_firstlineno, "constant")
        for value in (*code.co_consts, *map(frame.f_globals.get, code.co_names)):
            self._note_once(value, place)

    def _here(self, code: CodeType, line: int, name: str) -> int:
        return self._place(code.co_filename, line, code.co_name, name)

    def _place(self, file: str, line: int, function: str, name: str) -> int:
        return self._places.setdefault((file, line, function, name), len(self._places))

    def _note_once(self, value: Any, place: int) -> None:
        """The data goes from call to call, and would soon fill the log."""
        if id(value) not in self._seen:
            self._note(value, place)

    def _note(self, value: Any, place: int, depth: int = 0) -> None:
        if isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**63):
            self._numbers.append(value)
            self._steps.extend((place, 1, 1, 0))
        elif value is not None and not isinstance(value, str):
            try:
                self._note_other(value, place, depth)
            except Exception:  # a strange or half-made object must not upset the port
                return
        if len(self._numbers) > MOST_NUMBERS:
            self._lines_left = 0

    def _note_other(self, value: Any, place: int, depth: int) -> None:
        if isinstance(value, np.ndarray | np.generic | Number):
            self._note_array(np.asarray(value), place)
        elif isinstance(value, GENERATORS):
            self._generators += [] if value is np.random.mtrand._rand else [place]
        elif callable(value) or isinstance(value, ModuleType) or depth >= DEEPEST:
            return
        elif isinstance(value, list | tuple):
            self._note_items(value, place, depth)
        elif isinstance(value, Object):
            self._note_array(value.intercepts(), place)
            self._note_parts(value, vars(value).values(), place, depth)
        elif isinstance(value, Mapping):
            self._note_parts(value, value.values(), place, depth)
        elif is_sparse(value):
            if np.prod(value.shape, dtype=float) <= LARGEST_LOGGED:
                self._note_array(value.toarray(), place)
        elif hasattr(value, "__array__"):
            self._note_array(np.asarray(value), place)
        else:
            self._note_parts(value, getattr(value, "__dict__", {}).values(), place, depth)

    def _note_items(self, items: Any, place: int, depth: int) -> None:
        """A list of numbers, or of equal rows, is the array that MATLAB would have."""
        are_rows = all(isinstance(item, np.ndarray | list) for item in items)
        if (are_rows and isinstance(items, list) and len(set(map(np.shape, items))) == 1) or all(
            isinstance(item, Number) for item in items
        ):
            self._note_array(np.array(items), place)
        else:
            self._note_parts(items, items, place, depth)

    def _note_parts(self, whole: Any, parts: Any, place: int, depth: int) -> None:
        if id(whole) not in self._seen:
            self._seen[id(whole)] = whole
            for part in list(parts)[:MOST_PARTS]:
                if id(part) not in self._seen:
                    self._note(part, place, depth + 1)

    def _note_array(self, values: Any, place: int) -> None:
        if values.dtype.kind not in "biufc" or not 0 < values.size <= LARGEST_LOGGED:
            return
        is_complex = values.dtype.kind == "c"
        for part in (values.real, values.imag) if is_complex else (values,):
            self._numbers.frombytes(part.astype(float, copy=False).tobytes("F"))
        self._steps.extend((place, values.size, len(values) if values.ndim else 1, is_complex))
        if values.size > 1:
            self._seen[id(values)] = values


def _value_of(target: Target, variables: Mapping[str, Any], names: dict[str, Any]) -> Any:
    if target.expression is None:
        return variables[target.name] if target.name in variables else names.get(target.name)
    try:
        return eval(target.expression, names, variables)
    except Exception:  # the line took another branch, or changed the index too
        return None


@lru_cache(1000)
def _targets_from(code: CodeType) -> dict[int, list[Target]]:
    """For each instruction at which a line may start: what is assigned before the next starts."""
    targets: dict[int, list[Target]] = {}
    for line, group in groupby(dis.get_instructions(code), _line_of):
        instructions = list(group)
        if line and (found := list(dict.fromkeys(_targets_in(code, instructions, line)))):
            targets |= {instruction.offset: found for instruction in instructions}
    return targets


@lru_cache(10_000)
def _read_at(code: CodeType, line: int) -> list[str]:
    """The names that a line reads, and does not assign to in its first words."""
    source = linecache.getline(code.co_filename, line)
    return re.findall(r"\w+", re.sub(r"^\s*\w+ *=(?!=)", "", source))


def _line_of(instruction: dis.Instruction) -> int | None:
    return instruction.positions and instruction.positions.lineno


def _targets_in(code: CodeType, steps: list[dis.Instruction], line: int) -> Iterator[Target]:
    source = linecache.getline(code.co_filename, line)
    for step in steps:
        if step.opname in STORES_A_PART:
            where = step.positions
            assert where
            text = source.encode()[where.col_offset : where.end_col_offset].decode()
            if text and where.end_lineno == line and not CALL.search(text):
                yield from _part(text, line, re.split(r"\W", text)[0] if "[" in text else "")
            else:
                yield from _variables(steps, "LOAD", line)
        elif step.opname == "POP_TOP" and (call := METHOD_CALL.match(source)):
            owner = call[1].partition(".")[0]
            yield from _part(f"{call[1]}[-1]" if call[2] == "append" else call[1], line, owner)
        elif step.opname == "POP_TOP" and not source:
            yield from _variables(steps, "LOAD", line)
        else:
            yield from _variables([step], "STORE", line)


def _part(text: str, line: int, owner: str) -> Iterator[Target]:
    try:
        yield Target(text, compile(text, "<frozen target>", "eval"), line, owner)
    except SyntaxError:  # the file has been edited since it was imported
        return


def _variables(steps: list[dis.Instruction], action: str, line: int) -> Iterator[Target]:
    for step in steps:
        if re.match(f"{action}_(FAST|NAME|GLOBAL|DEREF)", step.opname):
            for name in step.argval if isinstance(step.argval, tuple) else [step.argval]:
                yield Target(name, None, line)
