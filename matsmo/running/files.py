"""Where the code is to go for each file that it names. m/files has the shims that ask."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matsmo.base.errors import InputError
from matsmo.files.formats.decoding import as_utf8
from matsmo.files.formats.mat.reading import has_only_matrices
from matsmo.files.formats.reading import load
from matsmo.files.formats.values import cell_array
from matsmo.mcode.dialect import BORROWED
from matsmo.running.code import CodeCopy
from matsmo.running.crossing import from_file
from matsmo.running.private import PrivateCopy, is_absolute
from matsmo.running.project import Project
from matsmo.workspace.files import BUNDLED, read_workspace, write_workspace

SAVED = re.compile(rb"\A(MATLAB|Octave)|\0|^[#%] name: .*\r?\n[#%] type: ", re.MULTILINE)
HEAD_BYTES = 4096
LONE_RETURN = re.compile(rb"\r(?!\n)")


class Files:
    """Of one run. `cwd` follows Octave's current folder."""

    def __init__(self, project: Project, copy: PrivateCopy, code: CodeCopy) -> None:
        self.project, self.copy, self._code = project, copy, code
        self.cwd = copy.home
        self.path: list[Path] = []  # the folders in which data is looked for too
        self.notes: dict[str, str] = {}  # as on each file that was found off the path
        self.not_added: list[str] = []  # absolute paths for addpath that lead nowhere

    def locate(self, name: str, purpose: str, endings: Sequence[str] = ("",)) -> str:
        """A file to read is tried with each of the endings.

        Beyond private.py's purposes, a name may be a text file's, a folder's or a script's, a
        pattern to list, one that another program may read or write, or a command for the shell.
        """
        if purpose == "text":
            return self._plain_text(Path(self.locate(name, "read", endings)))
        if purpose == "shell":  # which may read anything
            self.copy.fill()
            self.copy.note("list", self.copy.folder / "**" / "*")
            return name
        if purpose in ("write", "update"):
            return str(self.copy.locate(name, self.cwd, purpose))
        path = self.copy.resolve(name, self.cwd)
        if purpose in ("list", "any"):
            return self._brought(name, path, is_deep=purpose == "any")
        if purpose == "folder":
            if is_absolute(name) and not self.copy.is_folder(path):
                self.copy.elsewhere.append(name)
            return str(self._code.enter(path))
        if purpose == "script":
            return str(self._code.enter(path.parent) / self._code.name_of(path))
        return self._on_the_path(name, purpose, endings)

    def _on_the_path(self, name: str, purpose: str, endings: Sequence[str]) -> str:
        for folder in [self.cwd, *self.path]:
            for ending in endings:
                if (found_at := self.copy.locate(name + ending, folder, purpose)).exists():
                    return str(found_at)
        if purpose == "read" and (stray := self.project.only_file_named(name, endings)):
            self.notes[name] = f"{name} is taken from {self.project.name_of(stray)}."
            return str(self.copy.reach(stray, purpose))
        return str(self.copy.locate(name, self.cwd, purpose))

    def _brought(self, name: str, path: Path, *, is_deep: bool) -> str:
        within = path / "**" / "*" if is_deep else path / "*"
        is_whole_disk = is_deep and self.copy.folder.is_relative_to(path)  # as a root to start from
        found = self.copy.matches(
            within if self.copy.is_folder(path) and not is_whole_disk else path
        )
        self.copy.bring(found)
        for folder in filter(Path.is_dir, [*found, path, path.parent]):
            self.copy.reach(folder, "find")
        if is_whole_disk:
            self.copy.fill()
        # Relative names are to come back as they were given.
        is_plain = not is_absolute(name) and self.cwd / name == self.copy.twin(path)
        return name if is_plain or not (is_deep or is_absolute(name)) else str(self.copy.twin(path))

    def _plain_text(self, file: Path) -> str:
        """The file; or a copy in UTF-8 and with newlines, if it has neither as Octave needs."""
        content = file.read_bytes() if file.is_file() else b""
        if b"\0" in content or (plain := LONE_RETURN.sub(b"\n", as_utf8(content))) == content:
            return str(file)
        (copy := Path(tempfile.mkdtemp(dir=self.copy.scratch), file.name)).write_bytes(plain)
        return str(copy)

    def addpath(self, *lists: str) -> Any:
        """The twins of the folders that exist. MATLAB only warns of others."""
        parts = [part for given in lists for part in given.split(";")]
        names = [name for part in parts for name in re.split(r"(?<!^[A-Za-z]):", part)]
        folders = [folder for name in names if name and (folder := self.to_add(name))]
        self.path = [*folders, *self.path]
        return cell_array([str(self._code.enter(folder)) for folder in folders], (1, len(folders)))

    def to_add(self, name: str) -> Path | None:
        if self.copy.is_folder(path := self.copy.path_of(name, self.cwd)):
            return path
        self.copy.note("exists", path)
        if is_absolute(name):
            self.not_added.append(name)
        return None

    def load(self, name: str) -> tuple[str, Any]:
        """A format and a file for Octave to read; or else the variables.

        Octave's reader would evaluate a function handle's text, so it gets only plain numbers.
        """
        file = Path(self.locate(name, "read", ("",) if "." in name[-5:] else (".mat", "")))
        if not file.is_file():
            if bundled := BUNDLED.get(name.removesuffix(".mat")):
                return "", bundled()
            raise InputError(f"load cannot find {name}.")
        if not holds_variables(file):
            return "-ascii", self._plain_text(file)
        if _is_plain(file):
            return "-v7", str(file)
        return "", {name: from_file(v, file, name) for name, v in read_workspace(file).items()}

    def unused(self, name: str) -> bool:
        """Whether a loaded variable must be left out: the edits call a built-in of its name."""
        if is_unused := name in BORROWED and name not in self.project.words:
            self.notes[name] = f"The variable {name} was not loaded, as no line uses it."
        return is_unused

    def save(self, name: str, variables: Any, appends: Any) -> None:
        file = Path(self.locate(name, "update" if appends else "write"))
        kept = read_workspace(file) if appends and file.exists() else {}
        kept = {name: from_file(value, file, name) for name, value in kept.items()}
        write_workspace(
            file, kept | dict(zip(variables.dtype.names, variables.item(), strict=True))
        )


def holds_variables(file: Path) -> bool:
    """Or else it is a table of numbers."""
    with file.open("rb") as opened:
        head = opened.read(HEAD_BYTES)
    return bool(SAVED.search(head)) and not head.startswith((b"\xff\xfe", b"\xfe\xff"))


def variables_in(file: Path, name: str) -> list[str]:
    """The names of the variables that `load name` makes from a file."""
    if holds_variables(file):
        return list(load(file))
    stem = Path(name.replace("\\", "/")).stem
    return [re.sub(r"^(?=[^A-Za-z])", "X", re.sub(r"\W", "_", stem, flags=re.ASCII))]


def _is_plain(file: Path) -> bool:
    try:
        return has_only_matrices(file)
    except Exception:  # it is damaged, and the full reader says how
        return False
