"""The line of the .m files at which a port first goes wrong.

The surest sign is a value of the original's that the port should have, and lacks. The fault may
lie a little earlier, in a value that the port keeps under another name or that matched by luck.
So the port's own first value that the original never had is looked at too.
"""

import re
from typing import Any

import numpy as np

from matsmo.parity.general.matching import Matching, plain_name
from matsmo.parity.general.matlab.code import Code
from matsmo.parity.general.results.rounding import Finding
from matsmo.parity.general.results.texts import WORD
from matsmo.parity.general.trace import (
    PRINTED,
    SAMPLES,
    Mask,
    Place,
    Trace,
    is_variable,
    shown_name,
    spelling,
)

NEXT_LINES = 2
TELLING = 100  # so many whole numbers do not come out alike from other values
TRAINS = re.compile(r"= *((lib)?svmtrain|fitcsvm|fitcecoc|fitrsvm|crossval|fitPosterior) *\(")


def first_difference(
    matching: Matching,
    results: list[str],
    departure: int | None = None,
    shown: tuple[Code, Finding] | None = None,
) -> dict[str, Any] | None:
    """For the report. `results` are those that differ, and `shown` has the first of them."""
    trace, outputs, showing = matching.trace, [*filter(is_variable, results)], None
    if shown and not outputs:
        showing, outputs = _line_that_shows(matching, *shown)
    suspects = _firsts(trace, _unexplained(matching, outputs, is_strict=True))
    suspects = suspects or _firsts(trace, _unexplained(matching, outputs, is_strict=False))
    expected = next((step for step in suspects if _is_expected(matching, step)), departure)
    finished = [step for output in outputs for step in _last_write(matching, output)]
    if expected is None:
        if showing or not (steps := suspects[:1] or finished):
            return showing
        expected = min(steps)
    step = _cause(matching, expected, [s for s in suspects if s < expected])
    if shown and not showing and min(finished, default=step) < step:  # which was wrong by then
        step = int(np.argmax(trace.site == trace.site[min(finished)]))
    step, place = _missing_copy(matching, step) or _wrong_input(matching, step, outputs, set())
    last = None
    for shared in reversed(np.flatnonzero(matching.found[:step]).tolist()):
        held = matching.port.places[matching.port.log.place[matching.holder[shared]]]
        if held.file != "<string>" and held.name != "constant":  # which have no line of their own
            last = _value_at(trace, shared) | _in_the_port(matching, held)
            break
    lines = [trace.sites[trace.site[s]][:3] for s in (step, *(s for s in suspects if s > step))]
    return (_value_at(trace, step) | _in_the_port(matching, place)) | {
        "never_reached": bool(suspects) or departure is not None,
        "next_lines": [*map(list, dict.fromkeys(lines))][1 : 1 + NEXT_LINES],
        "last_shared": last,
    }


def called_at(first: dict[str, Any] | None) -> set[str]:
    """The functions that the line of a first difference calls."""
    return set(re.findall(r"(\w+) *\(", first["source"])) if first else set()


def _line_that_shows(
    matching: Matching, code: Code, finding: Finding
) -> tuple[dict[str, Any] | None, list[str]]:
    """The call that prints or writes what differs, known by its words; and what it reads."""
    pair = finding.pair
    line = pair.text.line_with(finding.place) if pair.text else ""
    words = _words_in(line) | _words_in(shown_name(pair.output) * (pair.output != PRINTED))

    def fit(source: str) -> tuple[int, int]:
        return len(_words_in(source) & _words_in(line)), len(_words_in(source) & words)

    if not (calls := code.assigning(pair.output)):
        return None, []
    texts = [code.files[c.file].source_of(c.node).decode(errors="replace") for c in calls]
    answers = ["ans " * (not (call.target or code.flow.called(call.node))) for call in calls]
    best = max(range(len(calls)), key=lambda place: fit(answers[place] + texts[place]))
    call = calls[best]
    ports = [
        (fit(source), "print" in source, Place(file, number, "", ""))
        for file, lines in matching.port.sources.items()
        for number, source in enumerate(lines, 1)
        if not source.lstrip().startswith("#")
    ]
    (_, count), _, place = max(ports, default=((0, 0), False, None))
    found = {"file": code.project.name_of(call.file), "line": call.node.start_point.row + 1}
    found |= {"variable": shown_name(pair.output), "source": " ".join(texts[best].split())}
    found |= {"visit": 1, "size": 0, "value": None, "never_reached": False, "next_lines": []}
    found |= {"last_shared": None}
    return found | _in_the_port(matching, place if count else None), call.uses


def _words_in(source: str) -> set[str]:
    return set(WORD.findall(re.sub(r"\\[nt]", " ", source).casefold()))


def _missing_copy(matching: Matching, step: int) -> tuple[int, Place] | None:
    """Where the original copies an array that this step needs, and the port only names it anew."""
    trace = matching.trace
    for alias in matching.port.changed_aliases:
        name = plain_name(alias.name)
        copies = np.array([plain_name(s.variable) == name and not s.rounds for s in trace.sites])
        needed = copies[trace.site] & matching.feeds([trace.sites[trace.site[step]].target])
        if len(steps := np.flatnonzero(needed[: step + 1])):
            return int(steps[-1]), alias
    return None


def _wrong_input(
    matching: Matching, step: int, outputs: list[str], seen: set[str]
) -> tuple[int, Place | None]:
    """The first, back along what the step reads, as far as variables of the same names differ."""
    trace, earliest = matching.trace, (step, _ports_place(matching, step))
    site = trace.sites[trace.site[step]]
    variables = sorted({*site.uses, *site.conditions} - seen)
    seen.update(variables)
    for variable in variables:
        is_own = np.array([other.target == variable for other in trace.sites])[trace.site]
        if not len(writes := np.flatnonzero(is_own[:step])):
            continue
        ends_wrong = variable.partition(".")[2] in outputs
        found: tuple[int, Place | None] | None = matching.first_unlike(variable, ends_wrong)
        is_finished = trace.site[writes[-1]] == trace.site[is_own][-1]
        is_finished &= variable in matching.variables_of(outputs) or not matching.found[writes[-1]]
        if not found and ends_wrong and is_finished and not matching.feeds([variable])[step]:
            first = int(np.argmax(trace.site == trace.site[writes[-1]]))
            found = first, _ports_place(matching, first)
        is_returned = writes[-1] == step - 1 and (trace.marks[step] == trace.marks[step - 1]).all()
        if not found and is_returned and not matching.arranged[step] and trace.size[step] > 1:
            found = step - 1, earliest[1]
        start = found[0] if found and found[0] < step else int(writes[-1])
        if found or ends_wrong or not matching.found[start]:
            further = _wrong_input(matching, start, outputs, seen)
            found = further if further[0] < start else found
        if found and found[0] < earliest[0]:
            earliest = found
    return earliest


def _ports_place(matching: Matching, step: int) -> Place | None:
    """Its next value of that name after the last that both had; or else its next of its own."""
    log, places = matching.port.log, matching.port.places
    name = plain_name(matching.trace.sites[matching.trace.site[step]].variable)
    is_named = np.array([bool(p.line) and plain_name(p.name) == name for p in places])[log.place]
    shared = matching.holder[np.flatnonzero((matching.found & matching.is_new)[:step])]
    is_later = np.arange(len(log.place)) > shared.max(initial=-1)
    strange = matching.strange
    named = [
        is_named & chosen
        for chosen in (strange & is_later, strange, is_later, ~log.whole, is_named)
    ]
    for chosen in (*named, strange & is_later, strange):
        if chosen.any():
            held = int(chosen.argmax())
            # A function that the line calls may have gone wrong before it returned.
            function = places[log.place[held]].function
            is_within = np.array([place.function == function for place in places])[log.place]
            call = np.flatnonzero((is_within | ~is_later)[:held]).max(initial=-1) + 1
            return places[log.place[[*(call + np.flatnonzero(strange[call:held])), held][0]]]
    return None


def _in_the_port(matching: Matching, place: Place | None) -> dict[str, Any]:
    lines = matching.port.sources.get(place.file, []) if place else []
    return {
        "python_file": place.file if place else None,
        "python_line": place.line if place else None,
        "python_source": "".join(lines[place.line - 1 : place.line]).strip() if place else None,
    }


def _last_write(matching: Matching, output: str) -> list[int]:
    variables, trace = matching.variables_of([output]), matching.trace
    writes = np.array([site.target in variables for site in trace.sites], bool)
    return np.flatnonzero(writes[trace.site])[-1:].tolist()


def _unexplained(matching: Matching, outputs: list[str], *, is_strict: bool) -> Mask:
    """Missing values that may feed the outputs, and are no part of a later one that was found.

    To find a(2) says nothing of a(1), so what sets one element is explained only by a use of all.
    With `is_strict`, a found value explains all that went into it, even by way of a doubtful one.
    """
    trace, explained = matching.trace, np.zeros_like(matching.found)
    changed = _changed_namesakes(matching) | _changed_models(matching)
    is_vague = trace.whole & ~(is_strict & matching.found & (trace.size >= TELLING))
    confirms = (matching.found & matching.is_new & ~is_vague & ~changed).tolist()
    # Arithmetic that ends in whole numbers, as max(0, x) may, has hidden what went into it.
    hides = is_vague & np.array([site.rounds for site in trace.sites], bool)[trace.site]
    passes_on, wholly, partly = (
        (~hides & (is_strict | ~(matching.contradicted | changed))).tolist(),
        set[str](),
        set[str](),
    )
    for step, index in reversed(list(enumerate(trace.site.tolist()))):
        site = trace.sites[index]
        is_used = site.target in wholly or (site.replaces and site.target in partly)
        if site.replaces:
            wholly.discard(site.target)
            partly.discard(site.target)
        explained[step] = is_used and passes_on[step]
        if (confirms[step] or is_used) and passes_on[step]:
            wholly.update(site.uses_whole)
            partly.update(site.uses)

    may_be_at_fault = matching.feeds(outputs) & ~explained
    suspects = matching.missing & matching.steady & may_be_at_fault
    # The port keeps no value of these variables, and has shown that it need not.
    targets = np.array([site.target for site in trace.sites])
    is_kept = np.isin(targets, targets[matching.count(matching.found) > 0])
    is_named = np.array([matching.is_named(site) for site in range(len(targets))], bool)
    is_kept |= is_named
    suspects &= matching.distinctive | (trace.size == 1)
    suspects |= changed & may_be_at_fault
    if is_strict and trace.complete:
        none = np.zeros_like(suspects)
        suspects &= matching.flows_into(none, matching.variables_of(outputs), none, conditions=True)
    suspects &= (is_kept | (matching.count(matching.missing & explained) == 0))[trace.site]
    if not matching.port.log.complete:
        suspects[np.flatnonzero(matching.found).max(initial=0) :] = False
    return suspects


def _changed_namesakes(matching: Matching) -> Mask:
    """Arrays that the port has by name and size, but with numbers of its own.

    Their samples may all agree, where only some columns are wrong.
    """
    trace, log, places = matching.trace, matching.port.log, matching.port.places
    changed = np.zeros_like(matching.found)
    # The port may do in one line what the original amends in a later one.
    amended = {site.target for site in trace.sites if not site.replaces}
    names = np.array([plain_name(s.variable) * (s.target not in amended) for s in trace.sites])
    # An array that the port fills piece by piece is seen whole only at its end.
    filled = {plain_name(place.name) for place in places if "[" in place.name}
    for place, size in np.unique(np.c_[log.place, log.size][matching.strange], axis=0):
        if size > 1 and plain_name(places[place].name) not in filled:
            changed |= (names == plain_name(places[place].name))[trace.site] & (trace.size == size)
    return changed & ~matching.arranged & ~trace.whole


def _changed_models(matching: Matching) -> Mask:
    """Those that the port has by name, with other intercepts. Many still give the same labels."""
    sites = enumerate(matching.trace.sites)
    trains = [bool(TRAINS.search(site.source)) and matching.is_named(n) for n, site in sites]
    return matching.missing & np.array(trains, bool)[matching.trace.site]


def _is_expected(matching: Matching, step: int) -> bool:
    """Whether the port would have this value if it were right."""
    trace, log, site = matching.trace, matching.port.log, int(matching.trace.site[step])
    if matching.count(matching.found)[site] or matching.contradicted[step]:
        return True
    if trace.whole[step] and matching.signs_are_free[step]:  # such as the numbers of clusters
        return False
    if trace.whole[step] and trace.sites[site].is_index:  # those are often never kept
        has_one_like_it = (log.whole & (log.size == trace.size[step])).any()
        return bool(trace.size[step] > 1 and (has_one_like_it or matching.is_named(site)))
    return matching.is_named(site) or not _keeps_names(matching)


def _keeps_names(matching: Matching) -> bool:
    """Such a port, if it has no variable for a value, has folded that into a later line."""
    held = np.flatnonzero(matching.count(matching.found)).tolist()
    return len(held) >= 3 and sum(map(matching.is_named, held)) >= 2 / 3 * len(held)


def _cause(matching: Matching, step: int, earlier: list[int]) -> int:
    """The step, up to this one, that stands for the port's first value of its own."""
    trace, log, places = matching.trace, matching.port.log, matching.port.places
    confirmed = matching.found & matching.is_new
    shared = np.flatnonzero(confirmed[:step])
    held_at, strange = matching.holder[shared], matching.strange
    targets = [site.source.partition("=")[0] if site.rounds else "" for site in trace.sites]
    firsts = np.flatnonzero(strange)
    for own in sorted(firsts[np.unique(log.place[firsts], return_index=True)[1]].tolist()):
        name, start = places[log.place[own]].name, shared[held_at < own].max(initial=-1) + 1
        soon = range(own + 1, min(own + 3, len(strange)))
        if any(places[log.place[next_]].name == name and not strange[next_] for next_ in soon):
            continue  # the original takes one line where the port takes two
        alike = start + np.flatnonzero(trace.size[start : step + 1] == log.size[own])
        for spelt in (spelling, plain_name):
            named = np.array([spelt(target) == spelt(name) for target in targets], bool)
            steps = alike[named[trace.site[alike]] & ~confirmed[alike]]
            if len(steps):
                return next((s for s in steps.tolist() if matching.missing[s]), int(steps[0]))
        unnamed = [s for s in earlier if s in alike and not trace.whole[s]]
        if unnamed and own > held_at.max(initial=-1):
            return unnamed[0]
    return step


def _firsts(trace: Trace, chosen: Mask) -> list[int]:
    """The first chosen step of each site, in order."""
    steps = np.flatnonzero(chosen)
    return sorted(steps[np.unique(trace.site[steps], return_index=True)[1]].tolist())


def _value_at(trace: Trace, step: int) -> dict[str, Any]:
    site = trace.sites[trace.site[step]]
    return {
        "file": site.file,
        "line": site.line,
        "variable": site.variable,
        "source": site.source,
        "visit": int((trace.site[: step + 1] == trace.site[step]).sum()),
        "size": int(trace.size[step]),
        "value": float(trace.marks[step, SAMPLES.start]) if trace.size[step] == 1 else None,
    }
