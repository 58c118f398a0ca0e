"""Which names are variables, and whose.

MATLAB writes a call and an index alike, so a name counts as a function's only if nothing in its
workspace assigns to it. A variable's full name is `function.variable`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from matsmo.mcode.syntax import MFile, ancestors, is_field, is_name, text, walk

SCRIPT = ""  # the scope of every script's variables
GLOBAL = "global"
DECLARING = ("global_operator", "persistent_operator", "function_arguments", "function_output")
ASSIGNING = ("assignment", "iterator")
OTHER_SCOPES = ("function_definition", "arguments_statement")


class Scopes:
    """Of files that run together."""

    def __init__(self, files: Sequence[MFile]) -> None:
        self.functions = {function.name: function for file in files for function in file.functions}
        self._variables: dict[str, set[str]] = defaultdict(set)
        self._globals: dict[str, set[str]] = defaultdict(set)
        self._scopes: dict[int, str] = {}
        for file in files:
            for scope in [file.root, *(function.node for function in file.functions)]:
                for node in walk(scope, OTHER_SCOPES):
                    self._variables[self.scope_of(scope)].update(_names_assigned(node))
                    if node.type == "global_operator":
                        self._globals[self.scope_of(scope)].update(map(text, node.named_children))

    def declare(self, scope: Node, names: Iterable[str]) -> None:
        """Variables that the source does not show, such as those that `load` makes."""
        self._variables[self.scope_of(scope)].update(names)

    def scope_of(self, node: Node) -> str:
        if node.id not in self._scopes:
            if node.type == "function_definition":
                self._scopes[node.id] = text(node.child_by_field_name("name"))
            else:
                self._scopes[node.id] = self.scope_of(node.parent) if node.parent else SCRIPT
        return self._scopes[node.id]

    def variables_in(self, scope: Node) -> set[str]:
        """Those that a script or a function itself assigns or declares."""
        return set(self._variables[self.scope_of(scope)])

    def variable(self, name: str, node: Node) -> str:
        """Its full name; "" if it is no variable here. A nested function shares its parent's."""
        scope = self.scope_of(node)
        if name in self._globals[scope]:
            return f"{GLOBAL}.{name}"
        function = self.functions.get(scope)
        if function and name not in function.inputs + function.outputs:
            outer = next(_enclosing_functions(function.node), None)
            if outer and (shared := self.variable(name, outer)):
                return shared
        return f"{scope}.{name}" if name in self._variables[scope] else ""

    def called(self, node: Node) -> str:
        """The function that a node calls, with brackets or without; or else ""."""
        is_call = node.type == "function_call" or (node.type == "identifier" and not is_name(node))
        name = text(node.child_by_field_name("name") or node) if is_call else ""
        return "" if not name or is_field(node) or self.variable(name, node) else name

    def calls_in(self, node: Node) -> set[str]:
        return set(filter(None, map(self.called, walk(node))))


def targets_of(node: Node) -> list[Node]:
    """Of an assignment, or of a loop's iterator."""
    left = node.named_children[0]
    parts = left.named_children if left.type == "multioutput_variable" else [left]
    return [p for p in parts if p.type in ("identifier", "function_call", "field_expression")]


def base_name(target: Node) -> str:
    return next((text(node) for node in walk(target) if node.type == "identifier"), "")


def _names_assigned(node: Node) -> list[str]:
    if node.type in ASSIGNING:
        return [base_name(target) for target in targets_of(node)]
    if node.type == "catch_clause":
        return [text(name) for name in node.named_children[:1] if name.type == "identifier"]
    is_lambdas = node.type == "arguments" and node.parent and node.parent.type == "lambda"
    if node.type in DECLARING or is_lambdas:
        return [text(name) for name in walk(node) if name.type == "identifier"]
    return []


def _enclosing_functions(node: Node) -> Iterator[Node]:
    """Where functions have no `end`, the grammar may take one as nested that is not."""
    for outer in ancestors(node):
        if outer.type == "function_definition" and outer.children[-1].type == "end":
            yield outer
