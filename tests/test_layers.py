"""Imports point one way."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import keylint

PACKAGE = Path(keylint.__file__).parent
ANALYSIS = ["semantic", "dataflow", "sites", "facts", "coverage", "rebound", "langgraph", "verdict"]
LAYERS = [
    *("source", "documents", "config", "reporting"),
    *(f"analysis.{name}" for name in ANALYSIS),
    *("fixes.plan", "fixes.editing", "fixes", "rules", "engine"),
]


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
    """Front ends come last. The tables of library facts lie beside the data flow that reads them."""
    if name in ("", "analysis"):
        return -1
    name = name.replace("analysis.models", "analysis.dataflow")
    return next((level for level, prefix in enumerate(LAYERS) if f"{name}.".startswith(f"{prefix}.")), len(LAYERS))


def test_no_module_imports_from_a_layer_above():
    pairs = [(name, other) for name, tree in MODULES.items() for other in imports(ast.walk(tree))]
    assert len(pairs) > len(MODULES)
    assert [(name, other) for name, other in pairs if layer(other) > layer(name)] == []


def test_there_is_no_import_cycle_even_inside_functions():
    order = TopologicalSorter({name: set(imports(ast.walk(tree))) for name, tree in MODULES.items()}).static_order()
    assert set(order) == set(MODULES)
