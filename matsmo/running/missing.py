"""The functions that the code can reach, and that nobody supplies.

Where `load` or `eval` may make variables that cannot be known, an unknown name may be one of them:
it is neither reported beforehand, nor a reason not to run.
"""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from matsmo.base.errors import MatsmoError
from matsmo.base.wording import option
from matsmo.mcode.scopes import OTHER_SCOPES, Scopes
from matsmo.mcode.syntax import MFile, is_field, text, walk
from matsmo.running.files import variables_in
from matsmo.running.private import resolved
from matsmo.running.project import COMMENT, FOLDER_CALL, Project, path_folder
from matsmo.workspace.files import BUNDLED

# What is in one of these may never run.
BRANCHES = ("if_statement", "switch_statement", "try_statement", "while_statement", "lambda")
MAKE_VARIABLES = ("eval", "evalc", "run", "source", "uiopen", "uiimport", "syms")
ONLY_CALLS = re.compile(r"evalc?\('(?!load)\w+\(([^'=]|'')*'\)")  # as evalc('svmtrain(y, X)') does


class Certainty(IntEnum):
    DOUBTFUL = 0  # it may be a variable, or be in a folder that the run adds
    POSSIBLE = 1  # its line may never run
    CERTAIN = 2


class Use(NamedTuple):
    name: str
    file: Path
    line: int
    certainty: Certainty


def described(uses: Sequence[Use], project: Project) -> str:
    """The list for a message, and the ways to supply them."""
    width, example = max(len(use.name) for use in uses), uses[0].name
    lines = []
    for use in uses:
        lines.append(f"  {use.name:{width}}  {project.name_of(use.file)}, line {use.line}")
        if use.certainty == Certainty.POSSIBLE:
            lines[-1] += ", which may never run"
        if compiled := project.compiled.get(use.name):
            lines[-1] += f" (only MATLAB can run {compiled.name})"
    cure = (
        f"To supply one, put a file such as {example}.m beside the script, or name its folder "
        f"with {option('path')}; or write it in Python, and pass it with {option('functions')}; "
        "or install the Octave package that has it."
    )
    return "\n".join([*lines, cure])


class Calls:
    """Follows the calls from the main file. `outside` has the names that no file on the path has.

    `path` holds folders beyond the project's own.
    """

    def __init__(self, project: Project, path: Iterable[Path] = ()) -> None:
        self._project, self._path = project, [project.folder, *project.path, *path]
        code = b"\n".join(COMMENT.sub(b"", source) for source in project.sources.values())
        folder_calls = FOLDER_CALL.findall(code)
        self.changes_path = bool(folder_calls)
        adds_from_elsewhere = b"addpath" in code and bool(re.search(rb"\b(cd|chdir)\b", code))
        self._path_is_unknown = adds_from_elsewhere or any(map(_is_computed, folder_calls))
        self._assigns_in_callers = bool(re.search(rb"\b(assignin|evalin)\b", code))
        self._visited: dict[tuple[Path, int], Certainty] = {}
        self.outside: dict[str, Use] = {}
        self.loaded: list[tuple[Node, list[str]]] = []  # a scope, and what a `load` makes there
        self._methods: set[str] = set()
        self._enter(project.file, Certainty.CERTAIN, set(), is_open=False)
        self.outside = {name: u for name, u in self.outside.items() if name not in self._methods}

    def _enter(self, file: Path, certainty: Certainty, known: set[str], *, is_open: bool) -> None:
        parsed = self._parse(file)
        if parsed.is_script:
            self._visit(file, parsed.root, certainty, known, is_open=is_open)
        elif file.parent.name.startswith("@") or re.search(rb"(?m)^\s*classdef", parsed.content):
            self._methods.update(function.name for function in parsed.functions)
            for function in parsed.functions:
                self._visit(file, function.node, Certainty.DOUBTFUL, set(), is_open=False)
        elif parsed.functions:
            self._visit(file, parsed.functions[0].node, certainty, set(), is_open=False)

    def _visit(
        self, file: Path, scope: Node, certainty: Certainty, known: set[str], *, is_open: bool
    ) -> None:
        """`known` are the variables that it shares: a script its caller's, and so on."""
        if self._visited.get((file, scope.id), -1) >= certainty:
            return
        self._visited[file, scope.id] = certainty
        parsed = self._parse(file)
        variables, makes_others = self._variables(file, scope, set())
        variables |= known
        is_open = is_open or makes_others or self._assigns_in_callers or parsed.root.has_error
        local = {function.name: function.node for function in parsed.functions}
        returns = [n.start_byte for n in walk(scope, OTHER_SCOPES) if n.type == "return_statement"]
        for node in _names_used(scope):
            if (name := text(node).split(".")[0]) in variables:
                continue
            is_sure = not _in_branch(node) and not (returns and returns[0] < node.start_byte)
            here = certainty if is_sure else min(certainty, Certainty.POSSIBLE)
            if name in local:
                shared = variables if local[name].parent != parsed.root else set()
                self._visit(file, local[name], here, shared, is_open=is_open and bool(shared))
            elif files := self._files(name, file):
                for called in files:  # of several, it cannot be known which will be found
                    sure = here if len(files) == 1 else min(here, Certainty.POSSIBLE)
                    self._enter(called, sure, variables, is_open=is_open)
            else:
                if is_open or self._path_is_unknown or _looks_like_a_variable(node):
                    here = Certainty.DOUBTFUL
                if name not in self.outside or self.outside[name].certainty < here:
                    self.outside[name] = Use(name, file, node.start_point.row + 1, here)

    def _variables(self, file: Path, scope: Node, seen: set[Path]) -> tuple[set[str], bool]:
        """Those that a scope makes, with the scripts that it calls; and if there may be others."""
        variables = {"ans", *Scopes([self._parse(file)]).variables_in(scope)}
        makes_others = False
        for node in _names_used(scope):
            name, call = text(node), node.parent
            if name in variables or call is None:
                continue
            if name == "load" and _is_statement(call):
                loaded = self._loaded_by(call, self._parse(file).source_of)
                variables.update(loaded or ())
                self.loaded.append((scope, loaded or []))
                makes_others |= loaded is None
            makes_others |= name in MAKE_VARIABLES and not ONLY_CALLS.fullmatch(text(call))
            for script in self._files(name, file):
                if script not in seen and self._parse(script).is_script:
                    seen.add(script)
                    more, others = self._variables(script, self._parse(script).root, seen)
                    variables, makes_others = variables | more, makes_others or others
        return variables, makes_others

    def _loaded_by(self, call: Node, source_of: Callable[[Node], bytes]) -> list[str] | None:
        """The variables that a call of load makes; None if they cannot be known."""
        given = call.named_children[1:]
        given = given[0].named_children if given and given[0].type == "arguments" else given
        if not given or given[0].type not in ("string", "command_argument"):
            return None
        name = source_of(given[0]).decode().strip("'\" ")
        files = [resolved(name + end, folder) for folder in self._path for end in (".mat", "")]
        for file in [*files, self._project.only_file_named(name, (".mat", ""))]:
            if file and file.is_file():
                with contextlib.suppress(MatsmoError, OSError):
                    return variables_in(file, name)
        bundled = BUNDLED.get(name.removesuffix(".mat"))
        return list(bundled()) if bundled else None

    def _files(self, name: str, caller: Path) -> list[Path]:
        """The user's files that a name may call."""
        files = self._project.files_named(name)
        files += [f for f in self._project.sources if f"+{name}" in f.parts]
        near = [f for f in files if f.parent in (caller.parent / "private", self._project.folder)]
        on_path = [f for f in files if path_folder(f) in (*self._path, path_folder(caller))]
        is_choice = self.changes_path and len({self._project.sources[f] for f in files}) > 1
        return near[:1] or (files if is_choice else on_path)

    def _parse(self, file: Path) -> MFile:
        return self._project.parsed[file]


def _is_computed(arguments: bytes) -> bool:
    """Whether addpath or cd is given more than plain text and the current folder."""
    unquoted = re.sub(rb"""'[^']*'|"[^"]*\"""", b"", arguments)
    names = set(re.findall(rb"[A-Za-z]\w*", unquoted)) - {b"genpath", b"pwd", b"fullfile"}
    return b"(" in unquoted and bool(names)


def _looks_like_a_variable(name: Node) -> bool:
    """A bare operand is more likely the author's slip, up to which MATLAB too would run."""
    calls = ("function_call", "handle_operator", "assignment", "source_file", "block", "command")
    return name.parent is not None and name.parent.type not in calls


def _is_statement(node: Node) -> bool:
    return node.parent is not None and node.parent.type in ("source_file", "block")


def _in_branch(node: Node) -> bool:
    while (parent := node.parent) and parent.type != "function_definition":
        is_condition = node == parent.child_by_field_name("condition")
        is_second = parent.type == "boolean_operator" and node != parent.children[0]
        if is_second or parent.type == "handle_operator":
            return True
        if parent.type in BRANCHES and not is_condition:
            return True
        node = parent
    return False


def _names_used(scope: Node) -> Iterator[Node]:
    for node in walk(scope, OTHER_SCOPES):
        if node.type == "command_name" and re.fullmatch(r"[A-Za-z][\w.]*", text(node)):
            yield node
        elif node.type == "identifier" and node.parent and node.parent.type not in OTHER_SCOPES:
            after = node.next_sibling
            if not is_field(node) and not (after is not None and after.type == "="):
                yield node
