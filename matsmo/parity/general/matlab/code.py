"""What can be known of the .m files without running them: their sites, and what feeds what."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from matsmo import graphics, toolbox
from matsmo.mcode.doubts import guards
from matsmo.mcode.scopes import SCRIPT, base_name, targets_of
from matsmo.mcode.syntax import (
    arguments_of,
    is_logical,
    tests_in,
    text,
    walk,
)
from matsmo.octave import shims
from matsmo.parity.general.matlab import dataflow as flow
from matsmo.parity.general.trace import A_FILE, FIGURES, PRINTED, Site, is_variable
from matsmo.running.missing import Calls
from matsmo.running.project import Project

# These pick, move or count numbers, and round none.
EXACT = set(
    """
    abs all any arrayfun assert bitand bitor bitshift bitxor cat ceil cell cell2mat cellfun char
    circshift class columns complex conj csvread cummax cummin deal diag dlmread double eps exist
    eye false feval fieldnames find fix flip fliplr flipud floor fopen fread fscanf full horzcat
    imag importdata ind2sub Inf inf intersect isa isempty isequal isfield isinf ismember isnan
    length load logical max meshgrid min mod NaN nan nargin nargout ndgrid ndims nnz nonzeros
    num2cell num2str numel ones permute pi rand randi randn randperm readmatrix readtable real rem
    repmat reshape rot90 round rows setdiff sign size sort sortrows sparse sprintf squeeze
    str2double str2num strcmp strcmpi string struct sub2ind table2array tic toc transpose tril triu
    true typecast union unique vertcat xlsread zeros
    """.split()  # noqa: SIM905
)
# Of those, these hand on what their arguments have rounded.
HAND_ON = {"abs", "real", "imag", "conj", "max", "min", "diag", "full", "double", "reshape"}
HAND_ON |= {"repmat", "mod", "rem", "tril", "triu", "squeeze", "sort"}
CLOCKS = {"tic", "toc", "cputime", "clock", "etime", "now", "time", "timeit"}
PRINTS = {"disp", "display", "fprintf", "printf"}
WRITES = {name for name, facts in toolbox.FACTS.items() if facts.file in ("write", "update")}
WRITES |= {"fprintf", "fwrite", "imwrite"}
NO_STATEMENTS = ("properties", "arguments_statement", "attributes", "ERROR")
NO_ARITHMETIC = ("lambda", "comparison_operator", "boolean_operator", "not_operator", "range")
BARE = ("command", "identifier", "field_expression", "function_call")
SILENT = re.compile(rb"[ \t]*;")
BRANCHES = ("if_statement", "elseif_clause", "while_statement")


class Statement(NamedTuple):
    """An assignment to one variable, or one test of a branch."""

    file: Path
    node: Node
    value: Node
    span: tuple[int, int]  # the bytes of the value, or of this part of it
    target: Node | None
    variable: str  # that it assigns, by its full name
    uses: list[str]
    conditions: list[str]


class Code:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.files = project.parsed
        self.flow = flow.Dataflow(list(self.files.values()), Calls(project).loaded)
        self.scope = project.function.name if project.function else SCRIPT

    @cached_property
    def statements(self) -> list[Statement]:
        return [found for file in self.files for found in self._statements_in(file)]

    @cached_property
    def sites(self) -> list[Site]:
        """One for each statement."""
        return [self._site(statement) for statement in self.statements]

    def full_name(self, name: str) -> str:
        """Of a variable of the main script or function."""
        main = self.files[self.project.file]
        node = main.functions[0].node if self.scope else main.root
        return self.flow.variable(name, node) or f"{self.scope}.{name}"

    @cached_property
    def outputs(self) -> list[str]:
        """Those that the main function declares."""
        if self.project.is_script:
            return []
        return self.project.function.outputs if self.project.function else ["varargout"]

    @property
    def named_outputs(self) -> list[str]:
        return [name for name in self.outputs if name != "varargout"]

    @cached_property
    def calls(self) -> set[str]:
        return {name for file in self.files.values() for name in self.flow.calls_in(file.root)}

    @cached_property
    def assignments(self) -> dict[str, list[Statement]]:
        by_variable = defaultdict(list)
        for statement in self.statements:
            if statement.variable:
                by_variable[statement.variable].append(statement)
        return dict(by_variable)

    @cached_property
    def counters(self) -> set[str]:
        nodes = (node for file in self.files.values() for node in walk(file.root))
        return {self.flow.written_by(n.named_children[0]) for n in nodes if n.type == "iterator"}

    @cached_property
    def indices(self) -> set[str]:
        """The variables that are read only to pick elements."""
        parts = [part for s in self.statements for part in (s.value, s.target) if part]
        return set(self.flow.reads(*parts)) - self._data

    def assigning(self, name: str) -> list[Statement]:
        """A variable of the main script or function; or the calls that make another result."""
        if not is_variable(name):
            return [*self._showing[name if name in (PRINTED, FIGURES) else A_FILE]]
        variable = self.full_name(name)
        return [s for v, found in self.assignments.items() if root_of(v) == variable for s in found]

    def feeding(self, names: Iterable[str]) -> list[Statement]:
        """The statements that these results are made from."""
        statements = [statement for name in names for statement in self.assigning(name)]
        reached = {statement.variable for statement in statements}
        for statement in statements:
            for variable in sorted(set(statement.uses).intersection(self.assignments) - reached):
                reached.add(variable)
                statements += self.assignments[variable]
        return statements

    def comes_from(self, name: str, functions: set[str]) -> bool:
        """Whether one of these functions has a part in the variable's value."""
        return any(self.flow.calls_in(s.value) & functions for s in self.feeding([name]))

    def depends_on(self, names: Iterable[str], file: str, line: int) -> bool:
        """Whether a line has a part in these variables' values, or in the path that a run takes."""
        return any(
            self.project.name_of(statement.file) == file
            and statement.value.start_point.row < line <= statement.value.end_point.row + 1
            and self._has_a_guard(statement)
            for statement in (*self.feeding(names), *(s for s in self.statements if not s.target))
        )

    def _has_a_guard(self, statement: Statement) -> bool:
        start, end = statement.value.byte_range
        return any(start <= edit.start < end for edit in guards(self.files[statement.file]))

    def displays(self, statement: Statement) -> bool:
        """Whether it has no semicolon, so that its value is shown."""
        return not SILENT.match(self.files[statement.file].content, statement.node.end_byte)

    def rounds(self, node: Node) -> bool:
        """Whether the expression's value comes from arithmetic, so that its last bits are luck."""
        if node.type in NO_ARITHMETIC or node.type in ("cell", "arguments", "field_expression"):
            return False
        if is_logical(node):
            return False
        if node.type != "function_call":
            return node.type == "binary_operator" or any(map(self.rounds, node.named_children))
        if self.flow.called(node) in HAND_ON:
            return any(map(self.rounds, arguments_of(node)))
        return self.is_rounding_call(node)

    def is_rounding_call(self, call: Node) -> bool:
        name = self.flow.called(call)
        if not name:  # an anonymous function has no assignment of its own to be steered at
            variable = self.flow.variable(base_name(call), call)
            return any(s.value.type == "lambda" for s in self.assignments.get(variable, ()))
        return name.isidentifier() and name not in self.flow.functions and name not in EXACT

    @cached_property
    def _data(self) -> set[str]:
        values = [statement.value for statement in self.statements]
        outputs = (f"{f.name}.{name}" for f in self.flow.functions.values() for name in f.outputs)
        return {*self.flow.reads(*values, how=flow.Reading.AS_DATA), *outputs}

    @cached_property
    def _showing(self) -> dict[str, list[Statement]]:
        """The calls that print, write and draw, as if each assigned to that result."""
        kinds = {
            PRINTED: PRINTS,
            A_FILE: WRITES,
            FIGURES: {*graphics.FACTS, *shims.names_in("graphics")},
        }
        functions = set().union(*kinds.values())
        calls = [
            Statement(file, node, node, node.byte_range, None, "", self.flow.reads(node), [])
            for file, parsed in self.files.items()
            for node in walk(parsed.root, but_not=NO_STATEMENTS)
            if self._is_a_bare_value(node)
            or (node.type == "function_call" and self.flow.called(node) in functions)
        ]
        showing = {
            kind: [call for call in calls if self.flow.called(call.node) in names]
            for kind, names in kinds.items()
        }
        values = [call for call in calls if self._is_a_bare_value(call.node)]
        values += [s._replace(uses=[s.variable]) for s in self.statements if s.target]
        return showing | {PRINTED: showing[PRINTED] + [*filter(self.displays, values)]}

    def _is_a_bare_value(self, node: Node) -> bool:
        """A statement that is only a variable, or a part of one."""
        is_statement = node.parent and node.parent.type in ("block", "source_file")
        name = text(node).strip() if node.type == "command" else base_name(node)
        return bool(is_statement and node.type in BARE and self.flow.variable(name, node))

    def _statements_in(self, file: Path) -> Iterator[Statement]:
        for node in walk(self.files[file].root, but_not=NO_STATEMENTS):
            if node.type == "assignment" and not node.has_error:
                value = node.child_by_field_name("right")
                assert value
                conditions = self.flow.reads(*flow.conditions_of(node))
                for target in targets_of(node):
                    keeps = [] if self._replaces(file, target, value) else [target]
                    variable, uses = self.flow.written_by(target), self.flow.reads(value, *keeps)
                    yield Statement(
                        file, node, value, value.byte_range, target, variable, uses, conditions
                    )
            elif node.type in BRANCHES and (condition := node.child_by_field_name("condition")):
                for span in () if condition.has_error else tests_in(condition):
                    yield Statement(
                        file, node, condition, span, None, "", self.flow.reads(condition), []
                    )

    def _replaces(self, file: Path, target: Node, value: Node) -> bool:
        between = self.files[file].content[target.end_byte : value.start_byte]
        return bool(re.fullmatch(r"\w+(\.\w+)?", text(target))) and not re.match(
            rb"\s*[-+*/^]", between
        )

    def _site(self, statement: Statement) -> Site:
        file, node, value, _, target, variable, uses, conditions = statement
        source = self.files[file].content[node.start_byte : (node if target else value).end_byte]
        updates = bool(target and re.match(rb"[^=]*[-+*/^]=", source))  # Octave's x += 1
        return Site(
            file=self.project.name_of(file),
            line=node.start_point.row + 1,
            source=" ".join(source.decode(errors="replace").split()),
            target=variable,
            replaces=bool(target and self._replaces(file, target, value)),
            rounds=bool(target) and (self.rounds(value) or updates),
            uses=uses,
            conditions=conditions,
            uses_whole=tuple(self.flow.reads(value, how=flow.Reading.WHOLE)),
            governs=() if target else tuple(sorted(self.flow.assigned_in(flow.decided_by(node)))),
            is_index=variable not in self._data,
        )


def root_of(variable: str) -> str:
    """Without its field."""
    return ".".join(variable.split(".")[:2])
