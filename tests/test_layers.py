"""Imports point one way."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import keylint

PACKAGE = Path(keylint.__file__).parent
LAYERS = ["analysis.code", "analysis.sites", "analysis", "fixes.plan", "fixes.editing", "fixes", "rules", "engine"]
SHARED = {"", "findings", "source", "limits", "syntax_errors", "printable"}
SHARED |= {"analysis", "analysis.conventions", "analysis.files"}


def name_of(path):
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix("__init__").rstrip(".")


MODULES = {name_of(path): ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")}


def imports(nodes):
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("keylint"):
            package = node.module.removeprefix("keylint").lstrip(".")
            for alias in node.names:
                inner = f"{package}.{alias.name}".lstrip(".")
                yield inner if inner in MODULES else package


def layer(name):
    """Front ends come last."""
    if name in SHARED:
        return -1
    return next((level for level, prefix in enumerate(LAYERS) if f"{name}.".startswith(f"{prefix}.")), len(LAYERS))


def test_no_module_imports_from_a_layer_above():
    pairs = [(name, other) for name, tree in MODULES.items() for other in imports(ast.walk(tree))]
    assert len(pairs) > len(MODULES)
    assert [(name, other) for name, other in pairs if layer(other) > layer(name)] == []


def test_there_is_no_import_cycle():
    order = TopologicalSorter({name: set(imports(tree.body)) for name, tree in MODULES.items()}).static_order()
    assert set(order) == set(MODULES)
