"""Copies of the .m files with calls put into their lines. No line moves.

`y = a * b - c` becomes `y = matsmo_log(7, a * b - c)` in a logged copy, and
`y = matsmo_jitter(matsmo_jitter(a * matsmo_jitter(b, 1)) - matsmo_jitter(c))` in a jittered one.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from tree_sitter import Node

from matsmo.mcode import edits
from matsmo.mcode.scopes import base_name, targets_of
from matsmo.mcode.syntax import (
    arguments_of,
    compared_by,
    is_one_value,
    operator_of,
    text,
    walk,
)
from matsmo.parity.general.matlab.code import CLOCKS, EXACT, NO_STATEMENTS, Code, Statement

# These round even whole numbers, and can magnify it: so their input is jittered whatever it holds.
SOLVERS = set(
    """
    chol cond det eig eigs expm fft fft2 ifft ifft2 inv linsolve logm lscov lu mldivide null orth
    pinv polyfit qr roots schur sqrtm svd svds
    """.split()  # noqa: SIM905
)
NO_DATA = ("number", "string", "spread_operator", "lambda", "handle_operator", "range", "cell")
ELAPSED = r"Elapsed time is %f seconds.\n"
OUTERMOST, OPERAND, INNER = 2, 1, 0  # of several wrappings of one expression


Insertion = tuple[Path, edits.Edit]


def copies(code: Code, insertions: Iterable[Insertion]) -> dict[Path, bytes]:
    by_file = defaultdict(list)
    for file, edit in insertions:
        by_file[file].append(edit)
    return {file: edits.applied(code.files[file].content, own) for file, own in by_file.items()}


def wrapped(
    file: Path, span: edits.Span, opening: str, closing: str, layer: int
) -> list[Insertion]:
    return [(file, edit) for edit in edits.wrapped(span, opening, closing, layer)]


def logging(code: Code) -> Iterator[Insertion]:
    for site, statement in enumerate(code.statements, 1):
        file, value, target = statement.file, statement.value, statement.target
        if target and _follows_its_statement(code, statement):
            if _can_be_read_back(statement):
                yield _after(code, statement, f"matsmo_log({site}, ", 2 * site + 1)
        elif _can_be_wrapped(value) and not _deletes(statement):
            yield from wrapped(file, statement.span, f"matsmo_log({site}, ", ")", OUTERMOST)


def jitter(code: Code) -> Iterator[Insertion]:
    for site, statement in enumerate(code.statements, 1):
        target, value = statement.target, statement.value
        if target and target.type == "identifier" and _follows_its_statement(code, statement):
            if code.sites[site - 1].rounds and code.flow.called(value) not in EXACT:
                yield _after(code, statement, "matsmo_jitter(", 2 * site)
        elif target and _rounds_last(code, value) and _can_be_wrapped(value):
            yield from wrapped(statement.file, statement.span, "matsmo_jitter(", ")", INNER)
    for file, parsed in code.files.items():
        for node in walk(parsed.root, but_not=NO_STATEMENTS):
            for operand, mode in () if node.has_error else _jittered_operands(code, node):
                if operand.type == "postfix_operator":  # Octave fuses a transpose with its product
                    operand = operand.named_children[0]
                if operand.type not in NO_DATA and _can_be_wrapped(operand):
                    layer = OPERAND if mode else INNER
                    yield from wrapped(
                        file, operand.byte_range, "matsmo_jitter(", f"{mode})", layer
                    )


def later_clocks(code: Code) -> Iterator[Insertion]:
    """A condition keeps the true clock, so that the run takes the same path."""
    tests = {node.id for s in code.statements if not s.target for node in walk(s.value)}
    for file, parsed in code.files.items():
        for node in walk(parsed.root, but_not=NO_STATEMENTS):
            name = text(node).strip() if node.type == "command" else code.flow.called(node)
            if name in CLOCKS - {"tic"} and node.id not in tests and node.parent:
                opening, closing = "matsmo_clock(", ")"
                if name == "toc" and node.parent.type in ("block", "source_file"):
                    opening, closing = f"fprintf('{ELAPSED}', {opening}", "))"
                span = node.start_byte, node.start_byte + len(parsed.source_of(node).rstrip())
                yield from wrapped(file, span, opening, closing, INNER)


def _after(code: Code, statement: Statement, opening: str, rank: int) -> Insertion:
    """Pass its target through a probe, in a statement that follows and shows nothing."""
    assert statement.target
    probe = "{0} = {1}{0})".format(text(statement.target), opening)
    probe = f", {probe};" if code.displays(statement) else f"; {probe}"
    return statement.file, edits.inserted(statement.node.end_byte, probe, rank)


def _jittered_operands(code: Code, node: Node) -> list[tuple[Node, str]]:
    """Those whose rounding a line can magnify: by cancellation, a solver or a choice."""
    if node.type == "function_call" and (name := code.flow.called(node)):
        arguments = arguments_of(node)
        if code.is_rounding_call(node):
            return [(first, ", 2" if name in SOLVERS else ", 1") for first in arguments[:1]]
        is_used = name in code.flow.functions or (node.parent and node.parent.type != "block")
        return [(given, "") for given in arguments if is_used and _rounds_last(code, given)]
    if node.type in ("comparison_operator", "lambda"):
        parts = node.named_children[-1:] if node.type == "lambda" else compared_by(node)
        return [(part, "") for part in parts if _rounds_last(code, part)]
    left, right = (node.child_by_field_name(side) for side in ("left", "right"))
    if node.type != "binary_operator" or not (left and right):
        return []
    operator = operator_of(node)
    if operator in ("+", "-") and not _is_in_an_index(code, node):
        return [(side, "") for side in (left, right) if not _is_sum(side)]
    is_gram = base_name(left) == base_name(right) and "'" in text(node)
    if operator == "*" and "number" not in (left.type, right.type) and not is_gram:
        return [] if _is_one_element(code, right) else [(right, ", 1")]
    divisor = {"\\": left, "/": right}.get(operator)
    return [(divisor, ", 2")] if divisor else []


def _rounds_last(code: Code, node: Node) -> bool:
    """Whether its last operation rounds. A choice such as `min` must stay exact."""
    while node.type in ("parenthesis", "unary_operator") and node.named_children:
        node = node.named_children[0]
    if node.type == "function_call":
        return code.is_rounding_call(node)
    return code.rounds(node) and not _is_in_an_index(code, node)


def _is_one_element(code: Code, node: Node) -> bool:
    """As far as can be seen. Loops are full of those, and each call would cost time."""
    return node.type == "function_call" and not code.flow.called(node) and ":" not in text(node)


def _is_sum(node: Node) -> bool:
    return node.type == "binary_operator" and operator_of(node) in ("+", "-")


def _is_in_an_index(code: Code, node: Node) -> bool:
    outer = node.parent
    while outer and outer.type in ("binary_operator", "parenthesis", "range", "arguments"):
        outer = outer.parent
    if not outer:
        return False
    is_index = outer.type == "function_call" and not code.flow.called(outer)
    return outer.type == "iterator" or (is_index and not code.is_rounding_call(outer))


def _follows_its_statement(code: Code, statement: Statement) -> bool:
    """With several outputs, or Octave's +=, the variable is read after the assignment."""
    target, content = statement.target, code.files[statement.file].content
    assert target
    is_update = content[target.end_byte : statement.value.start_byte].strip()[:1] in b"+-*/^"
    return target.parent != statement.node or (is_update and target.type == "identifier")


def _can_be_read_back(statement: Statement) -> bool:
    """Not if the assignment may have changed what the target's index means."""
    assert statement.target
    index = [text(node) for node in walk(statement.target) if not node.named_children][1:]
    assigned = {base_name(target) for target in targets_of(statement.node)}
    return not ({"end", *assigned} & set(index) or "{" in text(statement.target))


def _deletes(statement: Statement) -> bool:
    is_empty = text(statement.value).replace(" ", "") in ("[]", "''", '""')
    return is_empty and bool(statement.target and statement.target.type != "identifier")


def _can_be_wrapped(node: Node) -> bool:
    return is_one_value(node) and not node.has_error
