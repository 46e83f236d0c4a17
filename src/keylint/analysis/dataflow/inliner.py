"""Inlines the variables and helpers in a path, so that it can be compared with another or evaluated elsewhere."""

import ast
import re
import sys
from contextlib import suppress

from keylint.analysis.semantic.bindings import ELEMENT
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.semantic.resolver import Resolver, Variable
from keylint.analysis.semantic.scopes import Function, Module, Scope
from keylint.analysis.semantic.syntax import dotted, last_name, unwrap, within
from keylint.analysis.semantic.templates import text_parts

_PURE_FUNCTIONS = frozenset({"str", "int", "sorted", "list", "tuple", "os.fspath", "os.getenv", "os.environ.get"})
_PURE_PACKAGES = ("os.path.", "pathlib.", "posixpath.", "hashlib.", "glob.escape")
_PURE_METHODS = frozenset(
    {
        *("joinpath", "with_suffix", "with_name", "with_stem", "resolve", "absolute", "expanduser", "as_posix"),
        *("format", "join", "lower", "upper", "strip", "replace", "split", "get", "encode", "hexdigest", "values"),
    }
)
_PLAIN = (ast.BinOp, ast.JoinedStr, ast.FormattedValue, ast.Subscript, ast.Slice, ast.BoolOp, ast.IfExp, ast.Compare)
_SIMPLE = (ast.Assign, ast.AnnAssign, ast.Return)
_MOST_STEPS = 200
WILDCARD = "_"


class NotInlinable(Exception):
    """The path comes from work that cannot be done a second time, or from names that are out of reach."""


class Inliner:
    """Writes an expression in the names that a function has at one statement; with no statement, in none of them."""

    def __init__(self, resolver: Resolver, function: Function, at: ast.stmt | None) -> None:
        self._resolver, self._function, self._at = resolver, function, at
        self._steps = 0
        self.imports: set[str] = set()
        """The standard library's modules that the result needs."""
        self.loops: dict[str, ast.expr] = {}
        """The loop variables in the result, with what they range over."""

    def spell(self, expr: ScopedExpr) -> ast.expr:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise NotInlinable
        node = unwrap(expr.node)
        match node:
            case ast.Constant():
                return node
            case ast.Name():
                return self._name(expr.to(node), node.id)
            case ast.Attribute():
                return self._attribute(expr.to(node), node)
            case ast.Call() if node is expr.node:
                return self._call(expr, node)
        if not isinstance(node, (*_PLAIN, ast.Tuple, ast.List, ast.Starred, ast.UnaryOp)):
            raise NotInlinable
        return self._rebuilt(expr, node)

    def _rebuilt(self, expr: ScopedExpr, node: ast.expr) -> ast.expr:
        def part(value: object) -> object:
            if isinstance(value, list):
                return list(map(part, value))
            if isinstance(value, ast.keyword):
                return ast.keyword(value.arg, self.spell(expr.to(value.value)))
            return self.spell(expr.to(value)) if isinstance(value, ast.expr) else value

        new = type(node).__new__(type(node))
        for field, value in ast.iter_fields(node):
            setattr(new, field, part(value))
        return new

    def _attribute(self, expr: ScopedExpr, node: ast.Attribute) -> ast.expr:
        scope, name = expr.scope, dotted(node)
        if isinstance(scope, Function) and scope.reaching.tracks(name):
            origins = scope.reaching.at(name, node).origins()
            if origins[0].binding and not self._holds_here(expr, name, origins):
                return self._bound(expr, origins)
        return ast.Attribute(self.spell(expr.to(node.value)), node.attr)

    def _call(self, expr: ScopedExpr, node: ast.Call) -> ast.expr:
        name = expr.scope.qualify(node.func)
        if name in _PURE_FUNCTIONS or name.startswith(_PURE_PACKAGES):
            return self._rebuilt(expr, node)
        if call := self._resolver.call(expr.scope, node):
            helper = call.callee
            body = helper.body[bool(ast.get_docstring(helper.node)) :]
            if len(helper.results) != 1 or not all(isinstance(statement, _SIMPLE) for statement in body):
                raise NotInlinable
            inlined = self.spell(ScopedExpr(helper.results[0], helper, (call, *expr.call_stack)))
            return self._rebuilt(expr, node) if self._at and expr.scope.module is self._function.module else inlined
        if isinstance(node.func, ast.Attribute) and node.func.attr in _PURE_METHODS and not name:
            return self._rebuilt(expr, node)
        raise NotInlinable

    def _name(self, expr: ScopedExpr, name: str) -> ast.expr:
        scope = expr.scope
        if source := _comprehended(scope, expr.node, name):
            return self._loop(name, expr.to(source))
        owner = scope.owner_of(name)
        if owner is not scope or not isinstance(scope, Function):
            return self._outer(expr, name, owner)
        origins = scope.reaching.at(name, expr.node).origins()
        if self._holds_here(expr, name, origins):
            return ast.Name(name)
        if [origin.kind for origin in origins] != ["parameter"]:
            return self._bound(expr, origins)
        if not expr.call_stack:
            if self._at:
                raise NotInlinable
            return ast.Name("self" if name == scope.receiver else f"${name}")
        if given := expr.argument():
            return self.spell(given)
        if name in expr.call_stack[0].arguments or name not in scope.defaults:
            raise NotInlinable
        return self.spell(ScopedExpr(scope.defaults[name], scope.parent or scope))

    def _holds_here(self, expr: ScopedExpr, name: str, origins: list[Definition]) -> bool:
        is_own = self._at is not None and expr.scope is self._function and not expr.call_stack
        return is_own and self._at is not None and self._function.reaching.at(name, self._at).origins() == origins

    def _bound(self, expr: ScopedExpr, origins: list[Definition]) -> ast.expr:
        bound = [origin for origin in origins if origin.kind != "outer"]
        binding = bound[0].binding if len(bound) == 1 and not bound[0].previous else None
        if not binding or not binding.value or binding.steps not in ((), (ELEMENT,)):
            raise NotInlinable
        if isinstance(binding.statement, ast.With | ast.AsyncWith):
            raise NotInlinable
        value = expr.to(binding.value)
        return self._loop(binding.name, value) if binding.steps else self.spell(value)

    def _loop(self, name: str, source: ScopedExpr) -> ast.expr:
        if only := _only_item(source):
            return self.spell(only)
        if not self._at:
            return ast.Name(f"${name}")
        if name in self._function.parameters:
            raise NotInlinable
        self.loops[name] = self.spell(source)
        return ast.Name(name)

    def _outer(self, expr: ScopedExpr, name: str, owner: Scope | None) -> ast.expr:
        here, imported = self._function, expr.scope.qualify(expr.node)
        if self._at and owner is here and not expr.call_stack:
            raise NotInlinable
        is_same = here.owner_of(name) is owner or (imported and here.qualify(expr.node) == imported)
        if self._at and is_same and (name != "__file__" or expr.scope.module is here.module):
            return ast.Name(name)
        if owner and (package := imported.partition(".")[0]) in sys.stdlib_module_names:
            self.imports.add(package)
            return ast.parse(imported, mode="eval").body
        meaning = self._resolver.resolve(expr.scope, expr.node)
        if isinstance(meaning, Variable) and isinstance(meaning.owner, Module) and len(meaning.values) == 1:
            with suppress(NotInlinable):
                return self.spell(meaning.values[0])
        if self._at:
            raise NotInlinable
        return ast.Name(name)


def _only_item(source: ScopedExpr) -> ScopedExpr | None:
    """The one path that a helper's loop over its `*paths` gets."""
    node = source.node
    while isinstance(node, ast.Call) and dotted(node.func) in ("map", "filter", "sorted") and node.args:
        node = node.args[-1]
    call = source.call_stack[0] if source.call_stack else None
    given = call.arguments.get(dotted(node), []) if call and call.callee.is_variadic(dotted(node)) else []
    is_single = call and len(given) == 1 and (dotted(node), "[0]") in call.items
    return ScopedExpr(given[0], call.caller, source.call_stack[1:]) if call and is_single else None


def _comprehended(scope: Scope, node: ast.expr, name: str) -> ast.expr | None:
    """What a comprehension around the node takes that variable from."""
    if not isinstance(scope, Function) or not hasattr(node, "lineno"):
        return None
    statement = scope.statement_tree.statement_of(node)
    for outer in ast.walk(statement) if within(node, statement) else ():
        if isinstance(outer, ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) and within(node, outer):
            for generator in outer.generators:
                if name in map(last_name, ast.walk(generator.target)) and not within(node, generator.iter):
                    if not isinstance(generator.target, ast.Name):
                        raise NotInlinable
                    return generator.iter
    return None


def parts(node: ast.expr) -> tuple[str, ...]:
    """A path's components, the same whether `/`, `os.path.join`, `joinpath` or an f-string puts them together."""
    match node:
        case ast.BinOp(left=left, op=ast.Div(), right=right):
            return parts(left) + parts(right)
        case ast.Call(func=func, args=given, keywords=[]):
            name = last_name(func)
            if name in ("str", "Path", "fspath", "abspath", "normpath") or dotted(func).endswith("path.join"):
                return tuple(part for each in given for part in parts(each))
            if name in ("joinpath", "resolve", "absolute") and isinstance(func, ast.Attribute):
                return tuple(part for each in (func.value, *given) for part in parts(each))
    return tuple(_template(node).split("/"))


def _template(node: ast.expr) -> str:
    return "".join(part if isinstance(part, str) else _field(part) for part in text_parts(node))


def _field(node: ast.expr) -> str:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        return "/".join(parts(node))
    return f"{{{ast.unparse(node).replace('/', '|')}}}"


def pattern(resolver: Resolver, path: ScopedExpr) -> tuple[str, ...]:
    """Its components with a wildcard for whatever callers supply, to set against a path in another function."""
    return tuple(re.sub(r"\$\w+", WILDCARD, part) for part in components(resolver, path))


def components(resolver: Resolver, path: ScopedExpr) -> tuple[str, ...]:
    """In terms of its function's parameters; nothing if the path comes from real work."""
    scope = path.outermost.scope
    if not isinstance(scope, Function):
        return ()
    try:
        return parts(Inliner(resolver, scope, None).spell(path))
    except NotInlinable:
        return ()
