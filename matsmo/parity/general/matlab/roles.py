"""What a variable of the main script or function is for, as far as the source shows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from matsmo import toolbox
from matsmo.mcode.syntax import ancestors, is_field, text, walk
from matsmo.parity.general.matlab import dataflow as flow
from matsmo.parity.general.matlab.code import CLOCKS, PRINTS, WRITES, Code, Statement, root_of

LOADERS = {name for name, facts in toolbox.FACTS.items() if facts.file == "read"}
LOADERS |= {"load", "fopen", "zeros", "ones", "true", "false", "pi", "Inf", "inf"}
SIZES = ("size", "length", "numel")
# Which outputs of these functions, from 0, are positions; and which are vectors of either sign.
POSITIONS: dict[str, tuple[int, ...]] = {}
POSITIONS |= dict.fromkeys(("find", "randperm", "randi", "ind2sub", "sub2ind", "strfind"), (0, 1))
POSITIONS |= dict.fromkeys(("max", "min", "maxk", "mink", "sort", "sortrows", "ismember"), (1,))
POSITIONS |= dict.fromkeys(("unique", "intersect", "setdiff", "findpeaks"), (1, 2))
POSITIONS |= dict.fromkeys(("dividerand", "crossvalind", "grp2idx", "randsample"), (0, 1, 2))
VECTORS = {"eig": (0,), "eigs": (0,), "svd": (0, 2), "svds": (0, 2), "null": (0,), "orth": (0,)}
VECTORS |= dict.fromkeys(("pca", "princomp", "qr", "schur"), (0, 1))
FLIPPED = {"eig", "eigs", "svd"}  # whose signs a run can turn: see m/language/doubts.m
ALONE_GIVE_VALUES = ("eig", "eigs", "svd", "svds")


class Roles:
    def __init__(self, code: Code) -> None:
        self._code, self._flow = code, code.flow
        self._main = code.files[code.project.file]

    def is_input(self, name: str) -> bool:
        """Whether it is only read in, or spelt out."""
        return not any(
            any(node.type == "binary_operator" for node in walk(s.value))
            or self._flow.calls_in(s.value) - LOADERS
            or any(self._flow.variable(text(node), node) for node in walk(s.value))
            or s.conditions
            for s in self._code.assigning(name)
        )

    def is_a_size(self, name: str) -> bool:
        called = [self._flow.called(s.value) for s in self._code.assigning(name)]
        return bool(called) and all(function in SIZES for function in called)

    def is_a_leftover(self, name: str) -> bool:
        """Whether it is merely picked: anew in each pass of a loop, or beside another output."""
        code, statements = self._code, self._code.assigning(name)
        return bool(statements) and all(
            not (code.rounds(s.value) or code.displays(s) or s.variable in s.uses)
            and self._flow.called(s.value) not in self._flow.functions
            and s.target is not None
            and (s.target.parent != s.node or [*ancestors(s.node), s.node][1].type in flow.LOOPS)
            for s in statements
        )

    def is_only_a_timing(self, name: str) -> bool:
        calls = [self._flow.calls_in(s.value) for s in self._code.feeding([name])]
        return any(calls) and all(called <= CLOCKS for called in calls)

    def is_loop_counter(self, name: str) -> bool:
        """Whether a `for` is what sets it last."""
        variable = self._code.full_name(name)
        ends = [
            node.parent.end_byte
            for node in walk(self._main.root)
            if node.type == "iterator"
            and node.parent
            and self._flow.written_by(node.named_children[0]) == variable
        ]
        return bool(ends) and max(ends) > self._last_assigned(name)

    def is_shown(self, name: str) -> bool:
        """Whether its last value is printed or written, outside any loop."""
        variable, start = self._code.full_name(name), self._last_assigned(name)
        return any(
            set(map(self._flow.called, ancestors(node))) & (PRINTS | WRITES)
            and not any(outer.type in flow.LOOPS for outer in ancestors(node))
            for node in walk(self._main.root)
            if node.type == "identifier" and text(node) == name and node.end_byte > start
            if self._flow.variable(name, node) == variable and not is_field(node)
        )

    def is_iterated(self, name: str) -> bool:
        """Whether it comes from a loop that feeds its own rounded results back in."""
        statements = [s for s in self._code.feeding([name]) if _last_run(s.node) > s.node.end_byte]
        uses: dict[str, set[str]] = defaultdict(set)
        for statement in statements:
            uses[statement.variable].update(self._flow.reads(statement.value))
        rounded = {s.variable for s in statements if self._code.rounds(s.value)}
        return any(variable in _reachable(uses[variable], uses) for variable in rounded)

    def holds_positions(self, name: str) -> bool:
        """Whether it picks elements, or is put together from what find, sort or a range gave."""
        pending = self._code.assigning(name)
        for statement in pending:
            if _is_output(statement, POSITIONS.get(self._flow.called(statement.value), ())):
                return True
            if statement.variable in self._code.indices:
                return True
            for part in self._copied_parts(statement.value):
                variable = self._flow.variable(text(part), part)
                if part.type == "range" or variable in self._code.counters:
                    return True
                if self._flow.called(part) in ("find", "randperm"):
                    return True
                sources = (self._code.assignments.get(v, ()) for v in self._flow.reads(part))
                pending += [s for found in sources for s in found if s not in pending]
        return False

    def makers_of_vectors(self, name: str) -> set[str]:
        """The functions, such as eig, whose vectors of either sign it is made from."""
        makers = set()
        for statement in self._code.feeding([name]):
            function = self._flow.called(statement.value)
            is_alone = statement.node.named_children[0].type != "multioutput_variable"
            if not (is_alone and function in ALONE_GIVE_VALUES):
                makers |= {function} if _is_output(statement, VECTORS.get(function, ())) else set()
        return makers

    def hides_draws(self, compared: Iterable[str]) -> bool:
        """Whether arithmetic on random numbers goes into these through some other variable."""
        variables = {self._code.full_name(name) for name in compared}
        statements = self._code.feeding(compared)
        return any(flow.STREAM in s.uses for s in statements) and any(
            s.target and root_of(s.variable) not in variables and self._code.rounds(s.value)
            for s in statements
        )

    def is_a_state(self, name: str) -> bool:
        """Whether it is the last value of what a loop that draws updates by arithmetic."""
        pending = self._code.assigning(name)
        for statement in pending:
            reads = self._flow.reads(statement.value)
            if self._code.rounds(statement.value):
                if statement.variable in reads and _last_run(statement.node) > statement.span[1]:
                    return any(flow.STREAM in s.uses for s in self._code.feeding([name]))
            elif not statement.conditions:
                sources = (self._code.assignments.get(variable, ()) for variable in reads)
                pending += [s for found in sources for s in found if s not in pending]
        return False

    def used_up_by(self, names: Iterable[str]) -> set[str]:
        """The variables whose last value goes into one of these, or decides how that is made."""
        code = self._code
        statements, known, used = code.feeding(names), set[str](), set[str]()
        for statement in statements:
            for variable in {*statement.uses, *statement.conditions}:
                if variable in code.assignments and variable not in known:
                    known.add(variable)
                    statements += code.assignments[variable]
                name = root_of(variable).partition(".")[2]
                if name not in used and root_of(variable) == code.full_name(name):
                    is_elsewhere = statement.file != code.project.file
                    if is_elsewhere or _last_run(statement.node) > self._last_assigned(name):
                        used.add(name)
        return used

    def read_by(self, names: Iterable[str]) -> set[str]:
        """The variables whose last value one of these is made from, with no step between."""
        readers = [s for name in names for s in self._code.assigning(name)]
        read = {root_of(v).partition(".")[2] for statement in readers for v in statement.uses}
        return read & self.used_up_by(names)

    def _copied_parts(self, value: Node) -> Iterator[Node]:
        """Those that come out as they are, with no arithmetic."""
        function = self._flow.called(value)
        if value.type in ("matrix", "row", "cell", "parenthesis", "postfix_operator"):
            for part in value.named_children:
                yield from self._copied_parts(part)
        elif value.type == "function_call" and not function:
            yield value.named_children[0]
        elif value.type in ("identifier", "field_expression", "range") or (
            function in ("find", "randperm", *self._flow.functions)
        ):
            yield value

    def _last_assigned(self, name: str) -> int:
        own = [s for s in self._code.assigning(name) if s.file == self._code.project.file]
        return max((statement.node.end_byte for statement in own), default=0)


def _is_output(statement: Statement, places: tuple[int, ...]) -> bool:
    """Whether it assigns one of these outputs of its call."""
    left = statement.node.named_children[0]
    targets = left.named_children if left.type == "multioutput_variable" else [left]
    return statement.target in targets and targets.index(statement.target) in places


def _last_run(statement: Node) -> int:
    """How far down its file a run may be when it passes the statement for the last time."""
    loops = [outer for outer in ancestors(statement) if outer.type in flow.LOOPS]
    return (loops[-1] if loops else statement).end_byte


def _reachable(start: set[str], edges: dict[str, set[str]]) -> set[str]:
    reached, pending = set(start), list(start)
    for name in pending:
        pending += (new := edges.get(name, set()) - reached)
        reached |= new
    return reached
