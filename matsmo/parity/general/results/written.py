"""What a run prints and writes, as values to stand beside its variables."""

import hashlib
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from matsmo.base.errors import InputError
from matsmo.files.formats.decoding import decoded
from matsmo.parity.general.results.texts import FILE, SHEET, Text
from matsmo.parity.general.results.values import BYTES, GRAPHICS, Opaque, plain
from matsmo.parity.general.trace import A_FILE, PRINTED
from matsmo.running.private import relative_name

WORKBOOKS = (".xls", ".xlsx", ".xlsm", ".xlsb", ".ods")
IMAGES = (".bmp", ".gif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff")


def left_by(
    printed: str, written: Mapping[Path, Path], folder: Path, pictures: Container[Path] = ()
) -> dict[str, Any]:
    """`written` leads from each file's path, as the user knows it, to where it lies."""
    values: dict[str, Any] = {}
    if printed.strip():
        values[PRINTED] = Text(printed.replace("\r\n", "\n"))
    for path, file in sorted(written.items()):
        if file.is_file():
            values[A_FILE + relative_name(path, folder)] = (
                GRAPHICS if path in pictures else _content(file)
            )
    return values


def _content(file: Path) -> Any:
    ending, content = file.suffix.lower(), file.read_bytes()
    try:
        if ending == ".mat":
            from matsmo.workspace.files import load

            return plain(load(file))
        if ending in WORKBOOKS:
            return _sheets(file)
        if ending in IMAGES:
            from PIL import Image

            with Image.open(file) as image:
                return np.asarray(image)
        if 0 not in content:
            return Text(decoded(content, file).replace("\r\n", "\n"), FILE)
    except (InputError, OSError):  # it is not what its name says
        pass
    return Opaque(BYTES + hashlib.sha256(content).hexdigest())


def _sheets(file: Path) -> Any:
    """By name, unless only one has cells."""
    from matsmo.files.formats.workbook import named_sheet, open_workbook

    with open_workbook(file) as book:
        rows = {name: named_sheet(book, file, name).to_python() for name in book.sheet_names}
    sheets = {
        name: Text("\n".join(",".join(str(c) or "nan" for c in row) for row in cells), SHEET)
        for name, cells in rows.items()
        if cells
    }
    return next(iter(sheets.values())) if len(sheets) == 1 else sheets
