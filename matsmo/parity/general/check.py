"""`check` and `assert_same`."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from matsmo.base import checks
from matsmo.base.errors import InputError
from matsmo.base.wording import option
from matsmo.octave.containment import Containment
from matsmo.octave.session import TIMEOUT
from matsmo.parity.general.harness import Comparison
from matsmo.parity.general.matlab.code import Code
from matsmo.parity.general.python.files import caches
from matsmo.parity.general.python.port import CallablePort, Port
from matsmo.parity.general.python.process import FilePort
from matsmo.parity.general.results.freedoms import Freedoms, Names
from matsmo.parity.general.saved import Saved
from matsmo.parity.report import EQUIVALENT, Report, seed_list
from matsmo.running.arguments import arguments_for, texts_in, to_matlab
from matsmo.running.project import Functions, Project
from matsmo.running.runner import Runner

File = str | PathLike[str]


def check(
    original: File,
    port: Callable[..., Any] | File,
    *arguments: Any,
    args: File | None = None,
    index: Names = (),
    ignore: Names = (),
    tolerance: float | Mapping[Any, float] | None = None,
    up_to: Mapping[Any, str | Iterable[str]] | None = None,
    against: File | None = None,
    path: File | Iterable[File] = (),
    functions: Functions | File | None = None,
    octave: Any = None,
    seeds: int | Iterable[int] = 3,
    answers: File | None = None,
    blas: str = "reference",
    timeout: float = TIMEOUT,
) -> Report:
    """Run a .m file under Octave and its Python port, and tell rounding from a real difference.

    Parameters
    ----------
    original
        A .m function or script, or a Live Script.
    port
        A callable, or "port.py:name", for a function; a .py file for a script.
    *arguments
        Each side gets a copy. Numbers go to MATLAB as doubles, and 1-D arrays as columns.
    args
        A .mat file with the arguments, for a port that is given as "port.py:name".
    index
        The outputs that are indices, which Python counts from 0: by name, or by number from 1.
        "peak(:,1)" is one column. Here and below, "model.w" is one field.
    ignore
        The results to set aside: outputs, files by their names, or "printed".
    tolerance
        For another solver's answer: how far an output may be off, as a fraction of its largest
        element. One number for all that are not whole numbers, or a dict by name.
    up_to
        For each output named, what is free in it: "sign", "order", "labels", or a list of those.
    against
        A .mat file of the variables that MATLAB saved, to compare with. It needs no Octave.
    path
        Other folders of .m files.
    functions
        Python functions for the .m files to call, by name; or a .py file that defines them.
    octave
        An oct2py session, whose added folders and loaded packages are used.
    seeds
        For code that draws: a count, from seed 0, or the seeds themselves.
    answers
        A folder in which to store Octave's side, so that later checks need no Octave.
    blas
        "reference" gives Octave the reference BLAS where there is one; "system" leaves it be.
    timeout
        In seconds, for each run. A traced copy of the .m files gets five times as long.

    Returns
    -------
    Report
        Its `verdict` is "identical", "equivalent", "undecided" or "different".

    Examples
    --------
    >>> centre = lambda X: X - X.mean(axis=0)
    >>> Path("centre.m").write_text("function Z = centre(X)\\nZ = X - mean(X);")
    39
    >>> matsmo.parity.check("centre.m", centre, np.eye(2)).verdict
    'identical'
    """
    file = _existing(original, ".mlx" if str(original).endswith(".mlx") else ".m")
    timeout = checks.positive(timeout, "timeout")
    freedoms, seeds = Freedoms(index, ignore, tolerance, up_to), seed_list(seeds)
    if args is not None and callable(port):
        raise InputError(f"{option('args')} goes with a port in a file, and no other arguments.")
    given = arguments_for(file, arguments, args)
    inputs = [to_matlab(value) for value in (given.values() if args else given)]
    project = Project(file, path=path, texts=texts_in(inputs), functions=functions, octave=octave)
    code = Code(project)
    saved = None if against is None else Saved(Path(against), code, freedoms)
    with ExitStack() as stack:

        @cache
        def runner() -> Runner:
            return stack.enter_context(Runner(project, blas=blas, timeout=timeout))

        python = _port(port, code, given, timeout, stack)
        folder = None if answers is None else Path(answers)
        comparison = Comparison(code, runner, inputs, python, freedoms, folder)
        return comparison.report_against(saved, seeds[0]) if saved else comparison.report(seeds)


def assert_same(*arguments: Any, require: str = EQUIVALENT, **options: Any) -> Report:
    """`check`, for a test suite: it raises AssertionError, with the report, unless that passes.

    Parameters
    ----------
    require
        "equivalent", or "identical".
    *arguments, **options
        As for `check`.

    Returns
    -------
    Report

    Examples
    --------
    >>> Path("twice.m").write_text("function y = twice(x)\\ny = 2 * x;")
    32
    >>> report = matsmo.parity.assert_same("twice.m", lambda x: x + x, 0.1, answers="answers")
    """
    __tracebackhide__ = True
    return Report.required(require, lambda: check(*arguments, **options))


def _port(port: Any, code: Code, arguments: Any, timeout: float, stack: ExitStack) -> Port:
    project, by_variables = code.project, not code.outputs
    file, _, function = ("", "", "") if callable(port) else str(port).rpartition(":")
    if not callable(port) and not (file and function.isidentifier()):  # C:\main.py has a colon too
        file, function = port, ""
    if project.is_script and arguments:
        raise InputError(f"{project.file.name} is a script: give it no arguments.")
    if callable(port):
        return CallablePort(port, arguments, timeout, by_variables=by_variables)
    source, name = _existing(file, ".py"), project.file.stem
    defines_it = re.search(rb"(?m)^def %s\b" % re.escape(name.encode()), source.read_bytes())
    if not (function or project.is_script) and (defines_it or arguments or not by_variables):
        function = name
    containment = stack.enter_context(Containment(caches()))
    return FilePort(containment, source, function, arguments, timeout, by_variables=by_variables)


def _existing(path: File, ending: str) -> Path:
    file = Path(path) if Path(path).suffix or not Path(path).name else Path(f"{path}{ending}")
    if file.suffix != ending or not file.is_file():
        problem = (
            "is not there: check the path" if file.suffix == ending else f"is no {ending} file"
        )
        raise InputError(f"{file} {problem}. The .m file comes first, and the Python second.")
    return file
