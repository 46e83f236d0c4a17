"""Adds to one expression that makes a key, in the way in which that expression is already written."""

import ast
import re
from collections.abc import Collection, Sequence
from enum import IntEnum
from functools import partial
from typing import Literal

from keylint.analysis.dataflow.access_paths import LOSSLESS_PROJECTIONS, Dependence, Role
from keylint.analysis.models.vocabulary import KEY, says
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import dotted, is_logging, is_none, last_name, string
from keylint.analysis.semantic.templates import template
from keylint.fixes.editing.builder import FixBuilder, formatted, quoted, text_of
from keylint.fixes.keys.component import KeyComponent, variables_of
from keylint.fixes.keys.key_forms import built, is_text, separator
from keylint.fixes.keys.passing import append_items, is_local, parameter_for, pass_on
from keylint.fixes.keys.steps import Step
from keylint.fixes.keys.store_types import extend_tuple_type
from keylint.fixes.plan import NoFix

KeyEncoding = Literal["hashable", "text", "printed", "json", "bytes"]
"""What an expression must stay. What is `printed` goes on to `str` or `repr`."""

_HASHES = frozenset({"md5", "sha1", "sha224", "sha256", "sha384", "sha512", "blake2b", "blake2s", "crc32", "sha3_256"})
_VIEWS = frozenset({"len", "id", "tuple", "sorted", "frozenset", "list", "set"})
_JSON_TYPE = re.compile(r"(?:tuple|str|int|float|bool|None|\W)+")
_MOST_BUILDERS = 3


class EditDepth(IntEnum):
    """How far into a key an edit goes. Every spelling of one key must be edited alike."""

    OUTSIDE = 0
    INSIDE = 1
    BUILDERS = 2


def origin(expr: ScopedExpr, additions: Sequence[KeyComponent], readers: Collection[ast.expr]) -> ScopedExpr:
    """Back through variables that nothing but those readers and log messages use, while the additions are at hand."""
    definition, function = expr.definition(), expr.scope
    if isinstance(expr.node, ast.NamedExpr) and isinstance(function, Function):
        made = function.reaching.definitions(expr.node.target.id)
        definition = next((each for each in made if each.binding and each.binding.target is expr.node), None)
    if not (definition and definition.value and isinstance(function, Function)):
        return expr
    name, value = definition.name, definition.value
    if not all(is_bound(function, variable, value) for variable in variables_of(additions)):
        return expr
    pending: list[ast.AST] = list(function.body)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Load) and node not in readers:
            if (
                definition in function.reaching.at(name, node).origins()
                or function.module.scope_at(node) is not function
            ):
                return expr
        elif not is_logging(node) and not isinstance(node, ast.Raise):
            pending += ast.iter_child_nodes(node)
    return origin(expr.to(value), additions, [value])


def is_bound(function: Function, variable: str, place: ast.expr | ast.stmt) -> bool:
    if not function.binds(variable):
        return True
    return all(each.kind != "outer" for each in function.reaching.at(variable, place).origins())


class Extension:
    def __init__(self, builder: FixBuilder, reach: EditDepth) -> None:
        self.builder = builder
        self.reach = reach
        self.steps: list[Step] = []
        self.builders: dict[Function, list[str]] = {}
        """The functions that now put these of their parameters in the key."""
        self._names = builder.facts.resolver

    def extend(self, expr: ScopedExpr, additions: Sequence[KeyComponent], medium: KeyEncoding) -> None:
        for module in (module for addition in additions for module in addition.imports):
            self.builder.need_import(expr.scope, module)
        if not (self.reach and self._inside(expr, additions, medium)):
            self._around(expr, additions, medium)

    def _into(self, expr: ScopedExpr, node: ast.expr, additions: Sequence[KeyComponent], medium: KeyEncoding) -> bool:
        self.steps.append(Step("into", medium))
        self.extend(origin(expr.to(node), additions, [node]), additions, medium)
        return True

    def _inside(self, expr: ScopedExpr, additions: Sequence[KeyComponent], medium: KeyEncoding) -> bool:
        match expr.node:
            case ast.Subscript(value=ast.Call() as value, slice=ast.Slice()) if last_name(value).endswith("digest"):
                return self._inside(expr.to(value), additions, medium)
            case ast.Call(func=ast.Attribute(value=hasher, attr="hexdigest" | "digest")):
                return self._hasher(expr, hasher, additions)
            case ast.Call(func=ast.Attribute(value=value, attr="encode")) if medium == "bytes":
                return self._into(expr, value, additions, "text")
            case ast.Call(func=ast.Name(id="hash"), args=[value]):
                self.builder.is_plain = False
                return self._into(expr, value, additions, "hashable")
            case ast.Call(func=ast.Name(id="str" | "repr"), args=[value]) if medium == "text" or self._is_structure(
                expr.to(value)
            ):
                return self._is_structure(expr.to(value)) and self._into(expr, value, additions, "printed")
            case ast.Call(func=ast.Attribute(attr="dumps") as func, args=[value, *_]):
                self.builder.is_plain = False
                is_json = "json" in dotted(func)
                return self._into(expr, value, additions, "json" if is_json else "printed")
            case ast.Call() as node if expr.scope.qualify(node.func).startswith("cachetools.keys."):
                return self._items(expr, node.args, additions, "hashable")
            case ast.Call() as node if self.reach is EditDepth.BUILDERS and (
                call := self._names.call(expr.scope, node)
            ):
                return self._builder(call, additions, medium)
            case ast.JoinedStr() | ast.BinOp(op=ast.Add()) if digest := self.digest_in(expr):
                # Whoever hashed the key wants it short, and free of what the arguments may hold.
                return self._into(expr, digest, additions, "text")
        return False

    def _is_structure(self, expr: ScopedExpr) -> bool:
        found = built(self._names, expr)
        is_variadic = isinstance(found.scope, Function) and found.scope.is_variadic(dotted(found.node))
        return is_variadic or isinstance(found.node, ast.Tuple | ast.List | ast.Dict)

    def digest_in(self, expr: ScopedExpr) -> ast.expr | None:
        """The part of a string that is a digest made for this string alone."""
        match expr.node:
            case ast.JoinedStr(values=values):
                parts = [value.value for value in values if isinstance(value, ast.FormattedValue)]
                # Before Python 3.12, a node inside an f-string has no place of its own to edit.
                parts = [part for part in parts if origin(expr.to(part), (), [part]).node is not part]
            case ast.BinOp(left=left, right=right):
                parts = [left, right]
            case _:
                return None
        return next((part for part in parts if last_name(origin(expr.to(part), (), [part]).node) == "hexdigest"), None)

    def _hasher(self, expr: ScopedExpr, hasher: ast.expr, additions: Sequence[KeyComponent]) -> bool:
        self.builder.is_plain = False
        if isinstance(hasher, ast.Call) and hasher.args and last_name(hasher) in _HASHES:
            return self._into(expr, hasher.args[0], additions, "bytes")
        if not isinstance(hasher, ast.Name) or not is_local(expr.scope, hasher.id):
            return False
        statement = expr.scope.statement_tree.statement_of(expr.node)
        self.steps.append(Step("update"))
        self.builder.insert_before(expr.scope, statement, f"{hasher.id}.update({as_bytes(additions)})")
        return True

    def _builder(self, call: Call, additions: Sequence[KeyComponent], medium: KeyEncoding) -> bool:
        """A function that says it makes keys, or that is given what the key lacks and never looks at it."""
        builder = call.callee
        results = [result for result in builder.results if not is_none(result)]
        if not results or len(self.builders) >= _MOST_BUILDERS or builder in self.builders:
            return False
        summary = self.builder.facts.dependencies.summary(builder)
        read = {each.input.name for each in summary if each.input.owner is builder}
        variables = [name for addition in additions for name in addition.variables if is_local(call.caller, name)]
        given = [parameter_for(call, name) for name in variables]
        is_dropped = bool(given) and all(name and name not in read and name != builder.receiver for name in given)
        if not is_dropped and not says(builder.name, KEY):
            return False
        self.builder.is_plain = False
        rest = builder.node.args.vararg
        if rest and rest.arg in read and not all(given) and isinstance(call.node, ast.Call):
            if len(call.node.args) < len(builder.node.args.args) - bool(builder.receiver):
                return False
            is_joined = is_text(self._names, ScopedExpr(results[0], builder))
            items = [each.string if is_joined else each.hashable for each in additions]
            self.steps.append(Step("builder", builder))
            append_items(self.builder, call.caller, call.node, items)
            return True
        is_local_builder = builder.is_private or isinstance(builder.parent, Function)
        if not is_local_builder and any(
            not found and name not in builder.parameters for name, found in zip(variables, given, strict=True)
        ):
            # A new parameter would break callers out of sight.
            return False
        self.steps.append(Step("builder", builder))
        inner = pass_on(self.builder, call, additions)
        held = {each.input.name for each in summary if _is_whole(each) and each.input.owner is builder}
        inner = [each for each in inner if each.text not in held or each.text in given]
        self.builders[builder] = [name for each in inner for name in each.variables if name in builder.parameters]
        if (
            medium == "hashable"
            and builder.node.returns
            and not all(self._is_open(ScopedExpr(r, builder)) for r in results)
        ):
            # Its declared result would no longer be true.
            raise NoFix
        for result in results if inner else ():
            is_string = is_text(self._names, ScopedExpr(result, builder))
            self.extend(origin(ScopedExpr(result, builder), inner, [result]), inner, "text" if is_string else medium)
        if builder.node.returns:
            extend_tuple_type(self.builder, ScopedExpr(builder.node.returns, builder), inner)
        return True

    def _is_open(self, result: ScopedExpr) -> bool:
        return is_text(self._names, result) or isinstance(built(self._names, result).node, ast.Tuple | ast.Call)

    def _items(
        self, expr: ScopedExpr, old: Sequence[ast.expr], additions: Sequence[KeyComponent], medium: KeyEncoding
    ) -> bool:
        replaced, new = {}, []
        for addition in additions:
            views = [index for index, item in enumerate(old) if _is_view(item, addition)]
            if views:
                replaced[views[0]] = _form(addition, medium)
            else:
                new.append(_form(addition, medium))
        self.steps.append(Step("items", sorted(replaced), not replaced))
        append_items(self.builder, expr.scope, expr.node, new, replaced)
        return True

    def _around(self, expr: ScopedExpr, additions: Sequence[KeyComponent], medium: KeyEncoding) -> None:
        node, scope = expr.node, expr.scope
        whole = built(self._names, expr).node
        if isinstance(node, ast.Tuple | ast.List) and medium != "text":
            self._items(expr, node.elts, additions, medium)
        elif isinstance(node, ast.Dict) and medium in ("json", "printed"):
            source = scope.module.source
            taken = set(map(string, node.keys))
            labels = [re.findall(r"\w+", each.name)[-1] for each in additions]
            labels = [each.name if label in taken else label for each, label in zip(additions, labels, strict=True)]
            entries = [
                f"{quoted(source, label)}: {_form(each, medium)}" for each, label in zip(additions, labels, strict=True)
            ]
            self.steps.append(Step("entries"))
            append_items(self.builder, scope, node, entries)
        elif medium == "bytes":
            self.steps.append(Step("bytes"))
            self._rewrite(expr, f"{_operand(expr)} + {as_bytes(additions)}")
        elif medium == "text" or self._suits_text(expr, additions):
            self._text(expr, additions, separator(whole))
        elif isinstance(whole, ast.Tuple) and isinstance(node, ast.Name):
            self.steps.append(Step("items", []))
            self._rewrite(expr, f"(*{node.id}, {', '.join(_form(each, medium) for each in additions)})")
        else:
            kept = [] if any(_is_view(node, each) for each in additions) else [text_of(scope, node)]
            items = [*kept, *(_form(each, medium) for each in additions)]
            self.steps.append(Step("pair", keeps_old_parts=bool(kept)))
            self._rewrite(expr, ", ".join(items).join("[]" if medium == "json" else "()" if items[1:] else ("", "")))

    def _suits_text(self, expr: ScopedExpr, additions: Sequence[KeyComponent]) -> bool:
        """A string that is put together from parts stays a string, if the additions can be printed."""
        is_assembled = template(built(self._names, expr).node) != "{}" and is_text(self._names, expr)
        return is_assembled and all(each.printer is not None for each in additions)

    def _rewrite(self, expr: ScopedExpr, text: str) -> None:
        self.builder.need_builtins(expr.scope, text)
        self.builder.replace(expr.scope, expr.node, text)

    def _text(self, expr: ScopedExpr, additions: Sequence[KeyComponent], mark: str) -> None:
        node = expr.node
        # Free text can hold the separator, so two keys that differed might now be the same.
        self.builder.is_plain &= all(each.fits_a_file_name for each in additions)
        if len(additions) == 1 and _is_view(node, additions[0]):
            self.steps.append(Step("replace", keeps_old_parts=False))
            self._rewrite(expr, additions[0].string)
            return
        if isinstance(node, ast.JoinedStr) and len(additions) == 1:
            old = text_of(expr.scope, node)
            views = [part.value for part in node.values if isinstance(part, ast.FormattedValue)]
            fields = [f"{{{ast.unparse(view)}}}" for view in views if _is_view(view, additions[0])]
            if fields and fields[0] in old and not re.search("['\"]", additions[0].field):
                self.steps.append(Step("replace", "field", False))
                self._rewrite(expr, old.replace(fields[0], f"{{{additions[0].field}}}", 1))
                return
        self.steps.append(Step("suffix", mark))
        match node:
            case ast.Call(func=ast.Attribute(value=glue, attr="join"), args=[ast.List() | ast.Tuple() as parts]) if (
                string(glue) == mark
            ):
                self._items(expr.to(parts), (), additions, "text")
                self.steps.pop()
            case _:
                self.add_text(expr, mark, additions, "")

    def add_text(self, expr: ScopedExpr, mark: str, additions: Sequence[KeyComponent], ending: str) -> None:
        """Each addition after the mark, at the end of a string or just before its ending."""
        node, scope = expr.node, expr.scope
        fields = "".join(f"{mark}{{{each.field}}}" for each in additions)
        self.builder.need_builtins(scope, fields)
        values = [each.printable for each in additions]
        match node:
            case ast.JoinedStr() | ast.Constant(value=str()):
                self.builder.replace(scope, node, partial(suffixed, suffix=fields, before=ending, is_formatted=True))
                return
            case ast.BinOp(op=ast.Add(), right=ast.JoinedStr() as last):
                self.add_text(expr.to(last), mark, additions, ending)
                return
            case ast.BinOp(op=ast.Add(), right=ast.Constant(value=str()) as last) if ending:
                self.add_text(expr.to(last), mark, additions, ending)
                return
            case ast.BinOp(left=ast.Constant(value=str(text)) as left, op=ast.Mod(), right=right) if "%(" not in text:
                holes = "".join(f"{mark}%{'r' if each.field.endswith('!r') else 's'}" for each in additions)
                if isinstance(right, ast.Tuple):
                    append_items(self.builder, scope, right, values)
                elif template(node).count("{}") == 1:
                    self.builder.replace(scope, right, f"({', '.join([text_of(scope, right), *values])})")
                else:
                    holes = ""
                if holes:
                    self.builder.replace(
                        scope, left, partial(suffixed, suffix=holes, before=ending, is_formatted=False)
                    )
                    return
            case ast.Call(func=ast.Attribute(value=ast.Constant(value=str(text)), attr="format"), keywords=[]) if (
                "{}" in text
            ):
                holes = "".join(f"{mark}{{{'!r' * each.field.endswith('!r')}}}" for each in additions)
                if text.count("{") == len(node.args):
                    self.builder.replace(scope, node, partial(_with_fields, holes=holes, values=values, ending=ending))
                    return
        if ending:
            raise NoFix
        old = text_of(scope, node)
        is_simple = not re.search(r"""['"\\\n{}:!#]""", old) and not isinstance(node, ast.BinOp)
        if is_simple:
            self._rewrite(expr, formatted(scope.module.source, f"{{{old}}}{fields}"))
        else:
            old = _operand(expr) if is_text(self._names, expr) else f"str({old})"
            self._rewrite(expr, f"{old} + {formatted(scope.module.source, fields)}")


def _is_whole(read: Dependence) -> bool:
    return (
        not read.input.path
        and read.projection in LOSSLESS_PROJECTIONS
        and read.role < Role.NOT_IN_RESULT
        and not read.conditional
    )


def as_bytes(additions: Sequence[KeyComponent]) -> str:
    printed = ", ".join(each.printable for each in additions)
    return f"repr(({printed})).encode()" if len(additions) > 1 else f"repr({printed}).encode()"


def _form(addition: KeyComponent, medium: KeyEncoding) -> str:
    if medium == "hashable":
        return addition.hashable
    if medium == "text":
        return addition.string
    is_json = addition.is_hashable and _JSON_TYPE.fullmatch(addition.annotation)
    return addition.printable if medium == "printed" or is_json else f"repr({addition.printable})"


def _is_view(node: ast.expr, addition: KeyComponent) -> bool:
    """Whether the expression is no more than a length, a name, a slice or the keys of the addition."""
    while addition.replaces_view and ast.unparse(node) not in (addition.text, addition.name):
        match node:
            case ast.Call(func=ast.Name(id=name), args=[inner], keywords=[]) if name in _VIEWS or name == "type":
                node = inner
            case ast.Call(func=ast.Attribute(value=inner, attr="keys")) | ast.Subscript(value=inner, slice=ast.Slice()):
                node = inner
            case ast.Attribute(value=inner, attr="__class__") if addition.text == f"type({ast.unparse(inner)})":
                return True
            case ast.Attribute(value=inner, attr="__name__" | "__qualname__" | "__class__"):
                node = inner
            case _:
                return False
    return addition.replaces_view


def _operand(expr: ScopedExpr) -> str:
    text = text_of(expr.scope, expr.node)
    return f"({text})" if isinstance(expr.node, ast.IfExp | ast.BoolOp | ast.Lambda | ast.Compare) else text


def suffixed(text: str, suffix: str, before: str, is_formatted: bool) -> str:
    from keylint.fixes.editing.appending import with_suffix

    return with_suffix(text, suffix, before, is_formatted=is_formatted)


def _with_fields(text: str, holes: str, values: Sequence[str], ending: str) -> str:
    from keylint.fixes.editing.appending import with_format_fields

    return with_format_fields(text, holes, values, ending)
