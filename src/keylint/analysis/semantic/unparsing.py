"""Writes expressions out as source text, in the style of a file."""

import ast

from keylint.analysis.semantic.scopes import Scope
from keylint.source.text import Source


def quote_of(source: Source) -> str:
    """The quotation mark that a file prefers, docstrings aside."""
    return "'" if source.text.count("'") > source.text.replace('"""', "").count('"') else '"'


def spelled(scope: Scope, node: ast.expr) -> str:
    """With the quotation marks that the file prefers."""
    text = ast.unparse(node)
    return text if '"' in text or "\\" in text else text.replace("'", quote_of(scope.module.source))
