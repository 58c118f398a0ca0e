"""Which of the .m files' variables each expression reads.

A name is `function.variable`, or `function.variable.field`.
"""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto

from tree_sitter import Node

from matsmo import toolbox
from matsmo.mcode.scopes import ASSIGNING, Scopes, base_name, targets_of
from matsmo.mcode.syntax import MFile, ancestors, arguments_of, is_field, is_name, text, walk

SHAPE_ONLY = {"size", "numel", "length", "ndims", "rows", "columns", "isempty"}
LOOPS = ("for_statement", "while_statement")
# The random stream is read and changed by each of these, as if it were a variable.
STREAM = "random.stream"
DRAWS = {name for name, facts in toolbox.FACTS.items() if facts.draws}
DRAWS |= {"sprand", "sprandn"}


class Reading(Enum):
    ANY = auto()
    WHOLE = auto()  # with no index after it
    AS_DATA = auto()  # not within another variable's index


class Dataflow(Scopes):
    def __init__(self, files: list[MFile], loaded: list[tuple[Node, list[str]]]) -> None:
        super().__init__(files)
        for scope, names in loaded:
            self.declare(scope, names)
        self._fields: dict[str, set[str]] = defaultdict(set)
        self._given: dict[str, list[Node]] = defaultdict(list)  # to parameters and loop counters
        self._reads: dict[tuple[int, Reading], set[str]] = {}
        nodes = [node for file in files for node in walk(file.root)]
        assigning = [node for node in nodes if node.type in ASSIGNING]
        for target in (target for node in assigning for target in targets_of(node)):
            self._fields[self.variable(base_name(target), target)].add(self.written_by(target))
        for node in nodes:
            self._link(node)

    def written_by(self, target: Node) -> str:
        base = next((node for node in walk(target) if node.type == "identifier"), target)
        field = _field_after(base)
        return self.variable(text(base), target) + (f".{base_name(field)}" if field else "")

    def reads(self, *nodes: Node, how: Reading = Reading.ANY) -> list[str]:
        found, pending = set(), [name for node in nodes for name in self._named_in(node, how)]
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += [n for given in self._given[name] for n in self._named_in(given, how)]
        return sorted(found)

    def assigned_in(self, nodes: list[Node]) -> set[str]:
        """The variables that may change while these run, in the functions that they call too."""
        assigned, pending, entered = (
            set[str](),
            [n for n in nodes if n.type != "function_definition"],
            set[str](),
        )
        while pending:
            for inner in walk(pending.pop(), but_not=("function_definition",)):
                if inner.type == "assignment":
                    assigned.update(map(self.written_by, targets_of(inner)))
                elif (name := self.called(inner)) in DRAWS:
                    assigned.add(STREAM)
                elif name in self.functions and name not in entered:
                    entered.add(name)
                    pending.append(self.functions[name].node)
        return assigned

    def _named_in(self, node: Node, how: Reading) -> set[str]:
        if (node.id, how) not in self._reads:
            self._reads[node.id, how] = set(self._names(node, how))
        return self._reads[node.id, how]

    def _names(self, node: Node, how: Reading) -> Iterator[str]:
        if node.type == "identifier" and not is_field(node):
            yield from self._meanings(node, how)
        elif self.called(node) not in SHAPE_ONLY:
            is_index = node.type == "function_call" and not self.called(node)
            for child in node.named_children[: 1 if is_index and how == Reading.AS_DATA else None]:
                yield from self._names(child, how)

    def _meanings(self, name: Node, how: Reading) -> Iterator[str]:
        if variable := self.variable(text(name), name):
            field = _field_after(name)
            is_indexed = is_name(name) or (field and field.type == "function_call")
            if not (how == Reading.WHOLE and is_indexed):
                yield variable
                yield from [f"{variable}.{base_name(field)}"] if field else self._fields[variable]
        elif function := self.functions.get(text(name)):
            for output in function.outputs:
                yield from self._fields[f"{function.name}.{output}"]
        elif text(name) in DRAWS:
            yield STREAM
        else:  # `load` may have made it
            yield f"{self.scope_of(name)}.{text(name)}"

    def _link(self, node: Node) -> None:
        if node.type == "iterator":
            counter, *values = node.named_children
            self._given[self.variable(text(counter), node)] += values
        elif node.type == "function_call" and (function := self.functions.get(self.called(node))):
            for name, argument in zip(function.inputs, arguments_of(node), strict=False):
                self._given[f"{function.name}.{name}"].append(argument)


def conditions_of(node: Node) -> list[Node]:
    """The tests of the ifs and loops round a statement, and of those that leave the loops."""
    around = list(ancestors(node))
    for loop in [n for n in around if n.type in LOOPS]:
        exits = (n for n in walk(loop) if n.type in ("break_statement", "return_statement"))
        around += [outer for leaving in exits for outer in ancestors(leaving)]
    tests = [outer.child_by_field_name("condition") for outer in around]
    iterators = [n for outer in around for n in outer.named_children if n.type == "iterator"]
    return [test for test in tests if test] + iterators


def decided_by(statement: Node) -> list[Node]:
    """The code whose running an `if`, an `elseif` or a `while` decides."""
    if statement.type == "elseif_clause" and statement.parent:
        statement = statement.parent
    kinds, decided = {node.type for node in walk(statement)}, [statement]
    if not kinds & {"break_statement", "continue_statement", "return_statement"}:
        return decided
    inner = statement
    for outer in ancestors(statement):
        if outer.type in LOOPS and kinds & {"break_statement", "return_statement"}:
            decided.append(outer)
        if outer.type in ("block", "source_file"):
            decided += [node for node in outer.named_children if node.start_byte > inner.start_byte]
        if outer.type == "function_definition" or (
            outer.type in LOOPS and "return_statement" not in kinds
        ):
            break
        inner = outer
    return decided


def _field_after(name: Node) -> Node | None:
    parent = name.parent
    if not parent or parent.type != "field_expression" or len(parent.named_children) < 2:
        return None
    field = parent.named_children[1]
    return field if field.type in ("identifier", "function_call") else None
