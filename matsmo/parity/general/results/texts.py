"""Printed text and text files, as numbers among words; and the port's counterpart of each number.

A file must have the same words and numbers, in the same order. Printing is freer, since a port may
leave some out, add its own or choose other words. So it is read as passages: a line with words,
or a matrix with the heading above it. Passages with the same words belong together. Of the rest,
one side must have all that the other has.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from matsmo.base.checks import Floats, Ints
from matsmo.base.numerals import NUMERAL, numerals_in
from matsmo.parity.general.trace import Mask

# How a text is read. A sheet's numbers have all their digits. Of older stored answers, only some
# numbers are left, with no words.
PRINTING, FILE, SHEET, NUMBERS = "printing", "file", "sheet", "numbers"
WORD = re.compile(r"[^\W\d_]\w*")
CELL = re.compile(
    r"(?<![\w.])([-+]?(?:(?=\.?\d)\d*(?:\.(\d*))?(?:e([-+]?\d{1,3})(?!\d))?|nan\b|inf\b))", re.ASCII
)
# Other spellings of the same values
IN_FILES = {r"\btrue\b": "1", r"\bfalse\b": "0", r" \d+:0(?=\s)": "", r"(?m)^,": "nan,"}
IN_FILES |= {r",(?=,)": ",nan"}
IN_PRINT = {r"\bTrue\b(?! \w\w)": "1", r"\bFalse\b(?! \w\w)": "0", r"\bnan\b": "NaN"}
IN_PRINT |= {r"\binf\b": "Inf", r"\b(np\.\w+|array)\(|dtype=\w+": " ", r"(?<=\d)\.(?=e[-+])": ".0"}
IN_PRINT |= {r"\[[-+\d\s.,e\[\]]*? \.\.\.[-+\d\s.,e\[\]]*\]": ""}  # NumPy has left out the middle
LEFT_OUT, FOUND = -1, -2  # for a counterpart's place: there is none; or it is known to agree
Words = tuple[str, ...]


class Passage(NamedTuple):
    words: Words
    places: range  # among the text's numbers


class Reading(NamedTuple):
    numbers: Floats
    units: Floats  # what each one's last digit is worth; 0 if it is exact
    lines: Ints  # from 0
    passages: list[Passage]
    are_percentages: Any = None


@dataclass(frozen=True)
class Text:
    text: str
    kind: str = PRINTING

    @cached_property
    def reading(self) -> Reading:
        return (_as_file if self.kind in (FILE, SHEET) else _as_printing)(self)

    def line_with(self, place: int) -> str:
        """The line that has this number; with its heading, if it has no words of its own."""
        reading = self.reading
        line = " ".join(self.text.split("\n")[reading.lines[place]].split())
        words = next(passage.words for passage in reading.passages if place in passage.places)
        return line if WORD.search(line) else " ".join([*words, line])


class Counterparts(NamedTuple):
    """For each of the original's numbers."""

    numbers: Floats  # its own, where the port's agrees to the digits shown, or there is none
    margin: Floats  # a difference within this proves nothing
    left_out: Mask


class Unlike(Exception):
    """The numbers cannot be paired. The message says what each side has."""


def counterparts(theirs: Text, ours: Text, is_timing: Mask) -> Counterparts:
    if theirs.kind == NUMBERS:
        ours = Text(ours.text)
    own, other = theirs.reading, ours.reading
    if theirs.kind in (FILE, SHEET):
        _require_the_same_layout(theirs, ours)
        places, is_sure = np.arange(len(own.numbers)), np.ones(len(own.numbers), bool)
    else:
        places, is_sure = _Printings(theirs, ours, is_timing).pairing()
    numbers, units = (np.append(part, [0, 0])[places] for part in (other.numbers, other.units))
    is_settled = (places < 0) | is_timing | _agree(own.numbers, own.units, numbers, units)
    # One last digit apart, two numbers may lie on either side of where the printing rounds.
    margin = np.where(is_sure, 1.0001 * np.maximum(own.units, units), np.inf)
    numbers = np.where(is_settled, own.numbers, numbers)
    return Counterparts(numbers, margin, (places == LEFT_OUT) & ~is_timing)


@np.errstate(all="ignore")
def _agree(theirs: Floats, their_units: Floats, ours: Floats, our_units: Floats) -> Mask:
    slack = np.maximum(_rounded_by(theirs, their_units), _rounded_by(ours, our_units))
    return (np.abs(theirs - ours) <= slack) | (theirs == ours) | (np.isnan(theirs) & np.isnan(ours))


def _rounded_by(numbers: Floats, units: Floats) -> Floats:
    """0.5 is no 0.53 with one decimal, but a number whose zeros were dropped, as %g does."""
    size = np.nan_to_num(np.abs(numbers), posinf=0)
    is_short = (units > 0.011) & (size < 100 * units)
    return 0.5001 * np.where(is_short, 1e-4 * size, units)


def _as_file(text: Text) -> Reading:
    content = _respelled(text.text.casefold(), IN_FILES)
    if not content.partition("\n")[0].endswith(","):  # or else each cell ends in one
        content = re.sub(r"(?m),$", ",nan", content)
    parts = CELL.split(content)
    gaps, numbers = parts[::4], np.array(parts[1::4], float)
    powers = [int(e or 0) - len(d or "") for d, e in zip(parts[2::4], parts[3::4], strict=True)]
    with np.errstate(over="ignore"):
        units = 10.0 ** np.array(powers, float) * (text.kind == FILE)
    units[(units == 1) & (np.abs(numbers) < 10_000)] = 0  # which %g would have given decimals
    words = {gap: tuple(WORD.findall(gap)) for gap in set(gaps)}
    starts = [place for place, gap in enumerate(gaps) if words[gap] or not place]
    passages = [Passage(words[gaps[a]], range(a, b)) for a, b in pairwise([*starts, len(numbers)])]
    return Reading(numbers, units, np.cumsum([gap.count("\n") for gap in gaps])[:-1], passages)


def _as_printing(text: Text) -> Reading:
    content = _respelled(text.text, IN_PRINT)
    numerals, lines = numerals_in(content), content.split("\n")
    ends = np.cumsum([len(line) + 1 for line in lines])
    within = ends.searchsorted([numeral.span[0] for numeral in numerals], "right")
    passages: list[Passage] = []
    end, takes_rows = 0, False
    for line, count in zip(lines, np.bincount(within, minlength=len(lines)).tolist(), strict=True):
        words, end = tuple(WORD.findall(NUMERAL.sub(" ", line).casefold())), end + count
        if words or (count and not takes_rows):
            passages.append(Passage(words, range(end - count, end)))
            takes_rows = not (words and count)
        elif count:
            passages[-1] = passages[-1]._replace(places=range(passages[-1].places.start, end))
        elif passages and passages[-1].places:
            takes_rows = False
    if text.kind == NUMBERS:
        passages = [Passage((), range(place, place + 1)) for place in range(end)]
    values, units = np.array([numeral[:2] for numeral in numerals]).reshape(-1, 2).T
    are_percentages = np.array([content.startswith("%", n.span[1]) for n in numerals], bool)
    return Reading(values, units, within, passages, are_percentages)


def _respelled(content: str, spellings: dict[str, str]) -> str:
    for pattern, new in spellings.items():
        content = re.sub(pattern, new, content)
    return content


def _require_the_same_layout(theirs: Text, ours: Text) -> None:
    """A row and a column count as alike."""
    readings = theirs.reading, ours.reading
    counts = [len(reading.numbers) for reading in readings]
    if counts[0] != counts[1]:
        raise Unlike(f"it has {counts[0]:,} numbers, and the port's has {counts[1]:,}")
    end = [Passage((), range(counts[0], -1))]
    for own, other in zip(*(reading.passages + end for reading in readings), strict=False):
        if (own.words, own.places.start) != (other.words, other.places.start):
            own_words, others = (" ".join(passage.words)[:60] for passage in (own, other))
            raise Unlike(f"it has the words {own_words!r} where the port's has {others!r}")
    breaks = [np.diff(reading.lines) > 0 for reading in readings]
    if (breaks[0] != breaks[1]).any() and any(0 < side.sum() < len(side) for side in breaks):
        raise Unlike("the port's rows have other lengths")


class _Printings:
    def __init__(self, theirs: Text, ours: Text, is_timing: Mask) -> None:
        self._texts, self._theirs, self._ours = (theirs, ours), theirs.reading, ours.reading
        self._is_timing = is_timing
        self._places = np.full(len(is_timing), LEFT_OUT)
        self._is_sure = np.zeros(len(is_timing), bool)

    def pairing(self) -> tuple[Ints, Mask]:
        """For each number, its counterpart's place; and whether their words say so."""
        self._require_the_same_words()
        theirs, ours = (_by_words(reading.passages) for reading in (self._theirs, self._ours))
        alike = {w for w in theirs if w and len(theirs[w]) == len(ours.get(w, ()))}
        for words in alike:
            self._pair_alike(theirs[words], ours[words])
        own = [self._results(p) for p in self._theirs.passages if p.words not in alike]
        others = [p for p in self._ours.passages if p.places and p.words not in alike]
        if any(own) and others:
            self._pair_the_rest([*filter(None, own)], others)
        return self._places, self._is_sure

    def _results(self, passage: Passage) -> list[int]:
        return [place for place in passage.places if not self._is_timing[place]]

    def _require_the_same_words(self) -> None:
        """A word may be a result, as a class's name is."""
        sides = [[p.words for p in r.passages if p.words] for r in (self._theirs, self._ours)]
        shared = set(sides[0]) & set(sides[1])
        few, many = sorted(([w for w in side if w in shared] for side in sides), key=len)
        rest = iter(many)
        if not all(words in rest for words in few):
            raise Unlike("the port prints the same words in another order")
        own, others = (dict(_frames(r.passages, shared)) for r in (self._theirs, self._ours))
        for frame in own:
            if frame in others and any(frame):
                found = (" ".join(side[frame]) for side in (own, others))
                raise Unlike("it has {!r} where the port's has {!r}".format(*found))

    def _pair_alike(self, theirs: list[Passage], ours: list[Passage]) -> None:
        for own, other in zip(theirs, ours, strict=True):
            places = own.places if len(own.places) == len(other.places) else self._results(own)
            if len(places) == len(other.places):
                self._places[places], self._is_sure[places] = other.places, True
            elif places and other.places:
                self._refuse(places[0], other.places[0])

    def _pair_the_rest(self, own: list[list[int]], others: list[Passage]) -> None:
        theirs, ours = np.concatenate(own), np.concatenate([p.places for p in others])
        runs = [[*passage.places] for passage in others]
        if (found := self._found(own, runs, is_theirs=True)) is not None:
            # The port may put more into a sentence, but not into a bare row of numbers.
            is_bare = self._texts[0].kind != NUMBERS
            if _all_or_none([[*p.places] for p in others if is_bare and not p.words], found):
                self._places[theirs] = FOUND
                return
        found = self._found(runs, own, is_theirs=False)
        if found is not None and _all_or_none(own, found):
            self._places[found] = FOUND
        elif len(theirs) == len(ours):
            self._places[theirs] = ours
        else:
            count = min(len(theirs), len(ours))
            first = self._agree(theirs[:count], ours[:count]).argmin()
            self._refuse(theirs[first], ours[first])

    def _found(self, few: list[list[int]], many: list[list[int]], is_theirs: bool) -> Ints | None:
        """Where each of the few stands among the many, in order. Lest a number match by chance,
        it must begin a passage, or follow the last that was found."""
        among, found, start = np.concatenate(many), [], 0
        starts = np.cumsum([0, *map(len, many)])
        if self._texts[0].kind == NUMBERS:
            starts = np.arange(len(among) + 1)
        for run in few:
            while True:
                if len(there := among[start : start + len(run)]) < len(run):
                    return None
                if (self._agree(run, there) if is_theirs else self._agree(there, run)).all():
                    break
                start = starts[starts.searchsorted(start, "right")]
            found.append(there)
            start += len(run)
        return np.concatenate(found)

    def _agree(self, theirs: Ints | list[int], ours: Ints | list[int]) -> Mask:
        """In other words, 0.95 may be 95%."""
        own, other = self._theirs, self._ours
        numbers = own.numbers[theirs]
        units = np.maximum(own.units[theirs], 1e-12 * np.nan_to_num(np.abs(numbers), posinf=0))
        scale = 100.0 ** (other.are_percentages[ours] * 1 - own.are_percentages[theirs])
        given = other.numbers[ours], other.units[ours]
        return _agree(numbers, units, *given) | _agree(scale * numbers, scale * units, *given)

    def _refuse(self, theirs: int, ours: int) -> None:
        own, other = self._texts[0].line_with(theirs), self._texts[1].line_with(ours)
        raise Unlike(f"it has {own[:80]!r} where the port's has {other[:80]!r}")


def _frames(passages: list[Passage], but: set[Words]) -> Iterator[tuple[tuple[Words, ...], Words]]:
    """Each one's words round a gap: for one of them; or, in a bare message, for a "not"."""
    for words, places in passages:
        for width in () if words in but else (1,) if places else (1, 0):
            for start in range(len(words) + 1 - width):
                yield (words[:start], words[start + width :]), words


def _by_words(passages: list[Passage]) -> dict[Words, list[Passage]]:
    groups = defaultdict(list)
    for passage in passages:
        groups[passage.words].append(passage)
    return groups


def _all_or_none(passages: list[list[int]], found: Ints) -> bool:
    chosen = set(found.tolist())
    return all(chosen.issuperset(places) or chosen.isdisjoint(places) for places in passages)
