"""What a stamp keeps of an argument: enough to tell a later call's from it, with no comparison that can raise."""

import ast
from collections.abc import Sequence

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.models.vocabulary import PLAIN_VALUES, ends_in
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.syntax import dotted, targets
from keylint.analysis.semantic.types import PLAIN
from keylint.analysis.sites.site import Site
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.editing.helpers import define_helper, is_annotated
from keylint.fixes.keys.component import KeyComponent
from keylint.fixes.keys.hashability import described
from keylint.fixes.plan import NoFix

_MOST_FIELDS = 3
_COPIES = {"list": "list", "set": "set", "mapping": "dict"}
_SUMMARY = "What a value holds now, in a form that `==` can compare and later changes leave alone."
_BODY = """\
    if isinstance(value, dict):
        return {key: _snapshot(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_snapshot(item) for item in value]
    if isinstance(value, set):
        return set(value)
    # Arrays compare item by item, so they count by identity.
    return (id(value), value) if hasattr(value, "shape") else value
"""


def varying(omissions: Sequence[MissingInput]) -> list[KeyComponent]:
    """The arguments, or the few fields of them that count, in the order of the function's signature."""
    function, resolver = omissions[0].site.function, omissions[0].coverage.facts.resolver
    order = list(function.parameters)
    found = {}
    for omission in sorted(omissions, key=lambda each: (*order, each.input.name).index(each.input.name)):
        name = omission.input.name
        if function.owner_of(name) is not omission.input.owner:
            raise NoFix(f"`{name}` is not in scope at the lookup", omission.use.scope, omission.use.node)
        whole = described(resolver, ScopedExpr(ast.Name(name), function), at=omission.site.node)
        for text in _fields(omission, whole) or [name]:
            expr = ScopedExpr(ast.parse(text, mode="eval").body, function)
            found[text] = described(resolver, expr, at=omission.site.node)._replace(text=text)
    return list(found.values())


def _fields(omission: MissingInput, whole: KeyComponent) -> list[str]:
    """Only those that every miss reads, so that reading them a little earlier raises nothing new."""
    site, name = omission.site, omission.input.name
    steps = dict.fromkeys("".join(read.input.path[:1]) for read in omission.reads)
    if whole.is_optional or whole.sort in PLAIN or len(steps) > _MOST_FIELDS or name in site.function.bindings:
        return []
    if not all(step.startswith(".") and step[1:].isidentifier() for step in steps):
        return []
    plain = [each for each in site.miss if isinstance(each, ast.Assign | ast.AnnAssign | ast.Expr | ast.Return)]
    nodes = [node for statement in plain for node in ast.walk(statement)]
    is_certain = (
        not any(isinstance(node, ast.IfExp | ast.BoolOp) for node in nodes) and site.guard in site.function.body
    )
    texts = [name + step for step in steps]
    return texts if is_certain and set(texts) <= set(map(dotted, nodes)) else []


def snapshot(builder: FixBuilder, site: Site, part: KeyComponent) -> str:
    function = site.function
    variable = part.text.partition(".")[0]
    deleted = (target for each in function.statements if isinstance(each, ast.Delete) for target in targets(each))
    if not function.owner_of(variable) or variable in map(dotted, deleted):
        raise NoFix(f"`{variable}` is not bound where the stamp would be made", function, site.node)
    if part.sort in PLAIN or (part.sort == "tuple" and part.is_hashable):
        return part.text
    if part.sort == "unknown" and ends_in(part.text, PLAIN_VALUES):
        return part.text
    is_flat = part.is_hashable and not part.is_optional and not part.is_one_shot
    if is_flat and part.sort in _COPIES and not function.owner_of(_COPIES[part.sort]):
        return f"{_COPIES[part.sort]}({part.text})"
    if any(map(function.module.owner_of, ("dict", "list", "tuple", "set", "id"))):
        raise NoFix("the module hides a builtin that a snapshot of the argument needs", function, site.node)
    signature = "(value: object) -> object" if is_annotated(function.module) else "(value)"
    return f"{define_helper(builder, function, '_snapshot', _SUMMARY, lambda: (signature, _BODY))}({part.text})"
