import ast
from pathlib import Path

import matsmo

PACKAGE = Path(matsmo.__file__).parent
LAYERS = {"files": 1, "model": 2, "port": 3, "optimum": 3, "parity": 4, "training": 4, "cli": 5}


def test_imports_point_one_way():
    wrong = []
    for file in PACKAGE.rglob("*.py"):
        own = file.relative_to(PACKAGE).parts[0]
        if own in ("__init__.py", "__main__.py"):
            continue
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("matsmo."):
                used = node.module.split(".")[1]
                if used in LAYERS and used != own and LAYERS[used] >= LAYERS.get(own, 0):
                    wrong.append(f"{file.name} imports {node.module}")
    assert wrong == []


def test_every_public_name_loads():
    assert all(getattr(matsmo, name) for name in matsmo.__all__)
