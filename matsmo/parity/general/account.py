"""The account of one run on each side: an entry for each of the original's results.

A function's results are the outputs that it declares. A script's are its variables, and so are
those of a function that declares none. To both belong what is printed, written and drawn.
"""

import keyword
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from matsmo.base import checks
from matsmo.base.errors import InputError
from matsmo.parity.general.matlab.code import Code
from matsmo.parity.general.matlab.roles import Roles
from matsmo.parity.general.results.comparison import Pair, paired
from matsmo.parity.general.results.freedoms import Freedoms
from matsmo.parity.general.results.values import CODE, GRAPHICS, Opaque
from matsmo.parity.general.trace import A_FILE, FIGURES, PRINTED, Mask, is_variable, shown_name
from matsmo.parity.report import (
    AGREED,
    DIFFERS,
    EQUIVALENT,
    IDENTICAL,
    NOT_COMPARED,
    SET_ASIDE,
    TIMING,
    UNDECIDED,
    Entry,
    merged,
)

DRAWN = "they only go into figures"
NO_RESULT = (
    "no result was compared, but only inputs or timings. Keep the results in variables on both "
    "sides"
)


class Account:
    """`unsaved` names the results that `theirs` should have too, but lacks."""

    def __init__(
        self,
        code: Code,
        freedoms: Freedoms,
        theirs: dict[str, Any],
        ours: dict[str, Any],
        unsaved: tuple[str, ...] = (),
    ) -> None:
        self._code, self.roles, self.freedoms = code, Roles(code), freedoms
        self.theirs, self._ours = theirs, _with_their_names(ours, theirs)
        self._are_variables = not code.outputs
        self._timings: dict[str, Mask] = {}
        self._pairs: list[tuple[dict[str, Any], list[Pair]]] = []
        self.doubts: dict[str, str] = {}  # why MATLAB would give other values, by name or path
        self._names = list(dict.fromkeys([*code.named_outputs, *theirs, *unsaved]))
        freedoms.know(self._names)
        self.only_ours = [shown_name(n) for n in self._ours if n not in (*self._names, PRINTED)]
        self.compared = [
            name
            for name in self._names
            if name in theirs and name in self._ours
            if not (freedoms.ignores(name) or self._why_no_result(name))
        ]
        if self._are_variables and not self._ours.keys() & theirs.keys():
            have = [checks.some([*map(shown_name, s)], 10) or "none" for s in (theirs, ours)]
            raise InputError(
                f"The two have no variable in common: {code.project.file.name} has {have[0]}; the "
                f"port has {have[1]}. Give the results the same names in both."
            )

    def require_known_names(self) -> None:
        """Of those that the user has declared."""
        self.freedoms.require_known(self._names, [p.path for p in paired(self.theirs, self._ours)])

    def leave_out(self, timings: Mapping[str, Mask]) -> None:
        self._timings |= timings
        self._pairs.clear()

    def is_settled(self) -> bool:
        """Whether all is there, with every bit."""
        lacking = (n for n in self.theirs if n not in self._ours and not self._is_drawn(n))
        return not any(lacking) and all(pair.identical for pair in self._all_pairs(self.theirs))

    def pairs(self, theirs: dict[str, Any]) -> list[Pair]:
        """All that can be compared, with the freedoms applied and the timings left out."""
        return [pair for pair in self._all_pairs(theirs) if not self._why_not_compared(pair)[0]]

    @np.errstate(invalid="ignore")
    def freed(self, pair: Pair) -> Pair:
        """With what the user has declared; and with what a script's own variable is free in."""
        pair, name = self.freedoms.applied(pair), pair.output
        is_own = self._are_variables and is_variable(name) and pair.is_numeric
        if pair.identical or pair.mismatch or pair.obstacle or not is_own or not self._serves(name):
            return pair
        if (pair.theirs * 1.0 - pair.ours == 1).all() and self.roles.holds_positions(name):
            return pair._replace(ours=pair.theirs)
        if self.roles.makers_of_vectors(name):
            return Freedoms(up_to={name: "sign"}).applied(pair)
        return pair

    def entries(self, theirs: dict[str, Any], verdicts: Mapping[str, str]) -> list[Entry]:
        """`theirs` may be those of a steered run. `verdicts` has the paths that do not agree."""
        entries, as_it_ran = [], {p.path for p in self._all_pairs(self.theirs) if p.identical}
        by_name: dict[str, list[Pair]] = {}
        for pair in self._all_pairs(theirs):
            by_name.setdefault(pair.output, []).append(pair)
        for name in self._names:
            if self.freedoms.ignores(name):
                entries.append(_entry(name, SET_ASIDE))
            elif name not in self.compared:
                entries.append(_entry(name, NOT_COMPARED, *self._why_missing(name)))
            for pair in by_name.get(name, ()):
                verdict = IDENTICAL if pair.path in as_it_ran else EQUIVALENT
                entries += self._entries_of(pair, verdicts.get(pair.path, verdict))
        has_results = any(map(self._confirms, self.pairs(theirs)))
        if not has_results and all(entry.verdict != UNDECIDED for entry in entries):
            entries.append(Entry("the rest", "variable", NOT_COMPARED, UNDECIDED, NO_RESULT))
        return merged(entries)

    def may_be_scratch(self, differing: set[str], theirs: dict[str, Any]) -> bool:
        """Whether all of these go only into measures that agree, so may only share a name.

        Two arrays of one name and size do not meet by chance."""
        pairs = [pair for pair in self.pairs(theirs) if is_variable(pair.output)]
        agreeing = [p.output for p in pairs if p.output not in differing and p.has_fractions]
        own = [pair for pair in pairs if pair.output in differing]
        are_free = all(
            p.mismatch or (np.size(p.theirs) == 1 and p.output not in self._drawn) for p in own
        )
        return self._are_variables and are_free and differing <= self.roles.read_by(agreeing)

    def _all_pairs(self, theirs: dict[str, Any]) -> list[Pair]:
        for values, pairs in self._pairs:
            if values is theirs:
                return pairs
        chosen = {name: theirs[name] for name in self.compared if name in theirs}
        pairs = [*map(self.freed, paired(chosen, self._ours, self._timings))]
        self._pairs[1:] = [(theirs, pairs)]
        return pairs

    def _entries_of(self, pair: Pair, verdict: str) -> Iterator[Entry]:
        why, stops = self._why_not_compared(pair)
        if why:
            status = SET_ASIDE if why == SET_ASIDE else NOT_COMPARED
            yield _entry(pair.path, status, "" if why == SET_ASIDE else why, stops)
            return
        status = AGREED if verdict in (IDENTICAL, EQUIVALENT) else DIFFERS
        entry = _entry(pair.path, status)._replace(verdict=verdict)
        if doubt := self.doubts.get(pair.path) or self.doubts.get(pair.output):
            entry = _entry(pair.path, NOT_COMPARED, doubt, stops=True)
        yield entry
        if np.any(self._timings.get(pair.path, False)):
            yield Entry(f"part of {entry.name}", entry.kind, NOT_COMPARED, why=TIMING)
        if pair.leaves_out:
            yield Entry("some printing", "printing", NOT_COMPARED, why="the port leaves it out")

    def _why_not_compared(self, pair: Pair) -> tuple[str, bool]:
        """And whether that stops a pass."""
        if self.freedoms.ignores(pair.path):
            return SET_ASIDE, False
        if self._is_a_timing(pair.path):
            return TIMING, False
        name = pair.output
        is_another_kind = pair.path == name and type(pair.theirs) is not type(pair.ours)
        if pair.mismatch and is_another_kind and self._are_variables and name in self._used_up:
            return self._why_it_may_lack(name), False
        if not pair.obstacle or pair.is_optional:
            return pair.obstacle, False
        if name.startswith(A_FILE) and self._are_variables:  # `save` may have taken every variable
            name = re.split(r"\W", pair.path.removeprefix(f"{name}."))[0]
            if name in self.theirs and (name in self.compared or not self._why_missing(name)[1]):
                return "they are no results", False
        elif self._are_variables and (why := self._why_it_may_lack(name)):
            return why, False
        return pair.obstacle, True

    def _why_missing(self, name: str) -> tuple[str, bool]:
        """And whether that stops a pass."""
        if why := self._why_no_result(name):
            return why, False
        if not is_variable(name) and name not in self.theirs:
            return "the original was not run", False
        if name == PRINTED:
            return "the port leaves it out", False
        if not is_variable(name):
            return "the port does not write it. Have it write that file too", True
        if self._is_a_timing(name) or self.roles.is_only_a_timing(name):
            return TIMING, False
        if self._are_variables and (why := self._why_it_may_lack(name)):
            return why, False
        if name not in self.theirs and name in self._ours:
            return "MATLAB did not save it. Save every result", True
        cure = "Add it, under that name" if self._are_variables else "Return every output"
        return f"the port has no {name}. {cure}", True

    def _why_no_result(self, name: str) -> str:
        """Whether or not the port has it."""
        value = self.theirs.get(name)
        if self._is_drawn(name):
            return "a check draws none"
        if not (self._are_variables and is_variable(name)):
            return ""
        if isinstance(value, Opaque) and value in (CODE, GRAPHICS):
            return "handles"
        if self.roles.is_loop_counter(name) and not self.roles.is_shown(name):
            return "loop counters"
        if _is_text(value) and name in self._drawn and not self.roles.is_shown(name):
            others = [other for other in self.theirs if other != name and other in self._ours]
            return "" if name in self.roles.used_up_by(others) else DRAWN
        return ""

    def _why_it_may_lack(self, name: str) -> str:
        """A variable is a result if it is where some work ends, or if the user is shown it."""
        roles = self.roles
        if name == PRINTED:
            return ""
        if roles.is_input(name):
            return "inputs"
        if name in self._printed_or_written:
            return "they only go into what is printed or written"
        if roles.is_shown(name):
            return ""
        if name in self._used_up:
            return "they only serve to make other results"
        if name in self._drawn:
            return DRAWN
        return "sizes" if roles.is_a_size(name) else "left over" * roles.is_a_leftover(name)

    def _is_drawn(self, name: str) -> bool:
        """The figures, or a file that one was saved to."""
        value = self.theirs.get(name)
        return not is_variable(name) and isinstance(value, Opaque) and value == GRAPHICS

    def _serves(self, name: str) -> bool:
        return name in self._used_up or name in self._drawn

    @cached_property
    def _used_up(self) -> set[str]:
        return self.roles.used_up_by(filter(is_variable, self.compared))

    @cached_property
    def _drawn(self) -> set[str]:
        return self.roles.used_up_by([FIGURES])

    @property
    def _printed_or_written(self) -> set[str]:
        """Into what was compared whole; or as mere text into printing, which may be left out."""
        pairs = [pair for pair in self._all_pairs(self.theirs) if not is_variable(pair.output)]
        whole = {p.output for p in pairs if not (p.leaves_out or p.obstacle)}
        texts = {n for n in self.roles.used_up_by([PRINTED]) if _is_text(self.theirs.get(n))}
        fields = {p.path.removeprefix(f"{p.output}.") for p in pairs if not p.obstacle}
        return self.roles.used_up_by(whole) | texts | fields

    def _is_a_timing(self, path: str) -> bool:
        return path != PRINTED and bool(np.all(self._timings.get(path, False)))

    def _confirms(self, pair: Pair) -> bool:
        if pair.output == PRINTED:
            return pair.has_results
        is_given = self._are_variables and is_variable(pair.output)
        return not (is_given and self.roles.is_input(pair.output))


def _entry(path: str, status: str, why: str = "", stops: bool = False) -> Entry:
    """All the cells of one array share an entry."""
    kinds = {PRINTED: "printing", FIGURES: "figures"}
    kind = kinds.get(path, "file" if path.startswith(A_FILE) else "variable")
    name = re.sub(r"\{\d+\}", "{:}", shown_name(path))
    return Entry(name, kind, status, UNDECIDED if stops else IDENTICAL, why)


def _with_their_names(ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    """The port may put a file in another folder, or spell it in another letter case. And it must
    write `lambda_` for `lambda`."""
    ours = {
        name[:-1] if keyword.iskeyword(name[:-1]) and name[-1] == "_" else name: value
        for name, value in ours.items()
    }

    def stem(name: str) -> str:
        return PurePosixPath(name).name.casefold()

    wanted = {stem(n): n for n in theirs if n.startswith(A_FILE) and n not in ours}
    return {
        wanted.pop(stem(name), name) if name.startswith(A_FILE) and name not in theirs else name: v
        for name, v in ours.items()
    }


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(map(_is_text, value)))
