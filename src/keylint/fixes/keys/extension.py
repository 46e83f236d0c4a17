"""Adds to one expression that makes a key, in the way in which that expression is already written."""

import ast
import re
from collections.abc import Collection, Sequence
from enum import IntEnum
from typing import Literal

from keylint.analysis.dataflow.access_paths import LOSSLESS_PROJECTIONS, Dependence, Role
from keylint.analysis.models.vocabulary import IDENTIFYING_FIELDS, KEY, ends_in, says
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.semantic.syntax import dotted, is_none, last_name, string
from keylint.analysis.semantic.templates import template, text_parts
from keylint.fixes.editing.builder import FixBuilder, quoted, text_of
from keylint.fixes.editing.statements import insertion_point
from keylint.fixes.keys.component import KeyComponent, variables_of
from keylint.fixes.keys.digesting import KeyPlace, concealed
from keylint.fixes.keys.hashability import described
from keylint.fixes.keys.key_forms import built, is_text, separator
from keylint.fixes.keys.passing import append_items, default_of, is_local, is_own, parameter_for, pass_on
from keylint.fixes.keys.steps import Step
from keylint.fixes.keys.store_types import extend_tuple_type, retype_variable
from keylint.fixes.keys.text_keys import Suffix, add_text, operand
from keylint.fixes.keys.views import is_view
from keylint.fixes.plan import NoFix

KeyEncoding = Literal["hashable", "text", "printed", "json", "bytes"]
"""What an expression must stay. What is `printed` goes on to `str` or `repr`."""

_HASHES = frozenset({"md5", "sha1", "sha224", "sha256", "sha384", "sha512", "blake2b", "blake2s", "crc32", "sha3_256"})
_JSON_TYPE = re.compile(r"(?:tuple|str|int|float|bool|None|\W)+")
_MOST_BUILDERS = 3


class EditDepth(IntEnum):
    """How far into a key an edit goes. Every spelling of one key must be edited alike."""

    OUTSIDE = 0
    INSIDE = 1
    BUILDERS = 2


def origin(expr: ScopedExpr, additions: Sequence[KeyComponent], readers: Collection[ast.expr]) -> ScopedExpr:
    """Where a key can be edited: back through variables that only those readers use, while the additions are bound."""
    definition, function = expr.definition(), expr.scope
    if isinstance(expr.node, ast.NamedExpr) and isinstance(function, Function):
        made = function.reaching.definitions(expr.node.target.id)
        definition = next((each for each in made if each.binding and each.binding.target is expr.node), None)
    if not (definition and definition.value and isinstance(function, Function)):
        return expr
    name, value = definition.name, definition.value
    if not all(_is_settled(function, variable, value, expr.node) for variable in variables_of(additions)):
        return expr
    for node in (node for statement in function.body for node in ast.walk(statement)):
        if is_locals(node):
            return expr
        if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Load) and node not in readers:
            is_captured = function.module.scope_at(node) is not function
            if is_captured or definition in function.reaching.at(name, node).origins():
                return expr
    return origin(expr.to(value), additions, [value])


def is_locals(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and dotted(node.func) in ("locals", "vars") and not node.args


def _is_settled(function: Function, variable: str, early: ast.expr, late: ast.expr) -> bool:
    """Whether a variable already has, at the early place, the value that it has at the late one."""
    if not function.binds(variable):
        return True
    at = function.reaching.at
    return is_bound(function, variable, early) and at(variable, early).origins() == at(variable, late).origins()


def is_bound(function: Function, variable: str, place: ast.expr | ast.stmt) -> bool:
    if not function.binds(variable):
        return True
    return all(each.kind != "outer" for each in function.reaching.at(variable, place).origins())


class Extension:
    def __init__(
        self, builder: FixBuilder, reach: EditDepth, *, place: KeyPlace = "process", model: "Extension | None" = None
    ) -> None:
        """The model is the edit of another spelling of the same key."""
        self.builder = builder
        self.reach = reach
        self.steps: list[Step] = []
        self.builders: dict[Function, list[str]] = {}
        """The functions that now put these of their parameters in the key."""
        self.changed_builders: list[Function] = []
        """Those of them whose results were edited."""
        self.suffix: Suffix | None = model.suffix if model else None
        self.default_mark = ":"
        """What goes before a new part of a text that has no separator of its own."""
        self._place = place
        self._is_hashed = False
        self._names = builder.facts.resolver

    def extend(self, expr: ScopedExpr, additions: Sequence[KeyComponent], medium: KeyEncoding) -> None:
        if not (self.reach and self._inside(expr, additions, medium)):
            self._around(expr, self._fitted(expr, additions), medium)

    def _fitted(self, expr: ScopedExpr, additions: Sequence[KeyComponent]) -> Sequence[KeyComponent]:
        if not self._is_hashed:
            return concealed(self.builder, expr.scope, additions, self._place)
        for name in (name for each in additions for name in each.imports):
            self.builder.need_import(expr.scope, name, is_member="." in name)
        return additions

    def _into(
        self,
        expr: ScopedExpr,
        node: ast.expr,
        additions: Sequence[KeyComponent],
        medium: KeyEncoding,
        kind: Literal["into", "print"] = "into",
    ) -> bool:
        self.steps.append(Step(kind, medium))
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
                return self._into(expr, value, additions, "hashable")
            case ast.Call(func=ast.Name(id="str" | "repr"), args=[value]) if medium == "text" or self._is_structure(
                expr.to(value)
            ):
                return self._is_structure(expr.to(value)) and self._into(expr, value, additions, "printed", "print")
            case ast.Call(func=ast.Attribute(attr="dumps") as func, args=[value, *_]):
                is_json = "json" in dotted(func)
                return self._into(expr, value, additions, "json" if is_json else "printed")
            case ast.Call() as node if expr.scope.qualify(node.func).startswith("cachetools.keys."):
                return self._items(expr, node.args, self._fitted(expr, additions), "hashable")
            case ast.Call() as node if self.reach is EditDepth.BUILDERS and (
                call := self._names.call(expr.scope, node)
            ):
                return self._builder(call, additions, medium)
            case ast.JoinedStr() if self.reach is EditDepth.BUILDERS and (call := self.builder_in(expr, additions)):
                return self._builder(call, additions, "text")
            case ast.JoinedStr() | ast.BinOp(op=ast.Add()) if digest := self.digest_in(expr):
                # Whoever hashed the key wants it short, and free of what the arguments may hold.
                return self._into(expr, digest, additions, "text")
        return False

    def builder_in(self, expr: ScopedExpr, additions: Sequence[KeyComponent]) -> Call | None:
        """The call, in a string, of a function that makes keys and is already given all that the additions need."""
        for part in text_parts(expr.node):
            call = self._names.call(expr.scope, part) if isinstance(part, ast.Call) else None
            names = variables_of(additions)
            if call and names and says(call.callee.name, KEY) and all(parameter_for(call, name) for name in names):
                return call
        return None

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
        if isinstance(hasher, ast.Call) and hasher.args and last_name(hasher) in _HASHES:
            self._is_hashed = True
            return self._into(expr, hasher.args[0], additions, "bytes")
        if (
            not isinstance(hasher, ast.Name)
            or not is_local(expr.scope, hasher.id)
            or not isinstance(expr.scope, Function)
        ):
            return False
        self._is_hashed = True
        self.steps.append(Step("update"))
        line = f"{hasher.id}.update({_as_bytes(self._fitted(expr, additions))})"
        self.builder.insert_before(expr.scope, insertion_point(expr.scope, expr.node), line)
        return True

    def _builder(self, call: Call, additions: Sequence[KeyComponent], medium: KeyEncoding) -> bool:
        """A function that says it makes keys, or that is given what the key lacks and never looks at it."""
        builder = call.callee
        results = [result for result in builder.results if not is_none(result)]
        if not results or len(self.builders) >= _MOST_BUILDERS or builder in self.builders:
            return False
        summary = self.builder.facts.dependencies.summary(builder)
        read = {each.input.name for each in summary if each.input.owner is builder}
        variables = [
            name for addition in additions for name in addition.variables if is_own(self.builder, call.caller, name)
        ]
        given = [parameter_for(call, name) for name in variables]
        is_dropped = bool(given) and all(name and name not in read and name != builder.receiver for name in given)
        stars = [star.arg for star in (builder.node.args.vararg, builder.node.args.kwarg) if star and star.arg in read]
        is_digest = "digest" in ast.unparse(built(self._names, ScopedExpr(results[0], builder)).node)
        if not is_dropped and not _says_key(builder) and not (stars and is_digest):
            return False
        if stars and not all(given) and isinstance(call.node, ast.Call):
            return self._more_parts(call, call.node, additions, stars, is_digest=is_digest)
        is_local_builder = builder.is_private or isinstance(builder.parent, Function)
        new = (
            name for name, found in zip(variables, given, strict=True) if not found and name not in builder.parameters
        )
        if not is_local_builder and not all(default_of(self.builder, call.caller, name) for name in new):
            # A new parameter without a default would break callers out of sight.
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
            raise NoFix(
                f"the declared result of `{builder.name}` would no longer be true", builder, builder.node.returns
            )
        self.changed_builders += [builder] * bool(inner)
        for result in results if inner else ():
            is_string = is_text(self._names, ScopedExpr(result, builder))
            self.extend(origin(ScopedExpr(result, builder), inner, [result]), inner, "text" if is_string else medium)
        if builder.node.returns:
            extend_tuple_type(self.builder, ScopedExpr(builder.node.returns, builder), inner)
        return True

    def _more_parts(
        self, call: Call, node: ast.Call, additions: Sequence[KeyComponent], stars: Sequence[str], *, is_digest: bool
    ) -> bool:
        """For a builder that takes any number of parts, in those variadic parameters."""
        builder, own = call.callee, call.callee.node.args
        is_by_position = own.vararg is not None and own.vararg.arg in stars
        labels = [_label(each) for each in additions]
        taken = {*builder.parameters, *(each.arg for each in node.keywords)}
        if is_by_position and len(node.args) < len(own.args) - bool(builder.receiver):
            return False
        if not is_by_position and (None in taken or len({*labels} - taken) < len(labels) or not is_digest):
            return False
        result = ScopedExpr(next(each for each in builder.results if not is_none(each)), builder)
        self._is_hashed |= is_digest
        fitted = self._fitted(ScopedExpr(node, call.caller), additions)
        if is_by_position:
            is_joined = is_text(self._names, result)
            items = [each.string(is_quoted=True) if is_joined else each.hashable for each in fitted]
        else:
            items = [f"{label}={_form(each, 'json')}" for label, each in zip(labels, fitted, strict=True)]
        self.steps.append(Step("builder", builder))
        append_items(self.builder, call.caller, node, items)
        return True

    def _is_open(self, result: ScopedExpr) -> bool:
        return is_text(self._names, result) or isinstance(built(self._names, result).node, ast.Tuple | ast.Call)

    def _items(
        self, expr: ScopedExpr, old: Sequence[ast.expr], additions: Sequence[KeyComponent], medium: KeyEncoding
    ) -> bool:
        replaced, new = {}, []
        for addition in additions:
            views = [index for index, item in enumerate(old) if is_view(item, addition)]
            if views:
                replaced[views[0]] = _form(addition, medium)
            else:
                new.append(_form(addition, medium))
        self.steps.append(Step("items", sorted(replaced), not replaced))
        append_items(self.builder, expr.scope, expr.node, new, replaced)
        retype_variable(self.builder, expr, additions, self.steps[-1])
        return True

    def _around(self, expr: ScopedExpr, additions: Sequence[KeyComponent], medium: KeyEncoding) -> None:
        node, scope = expr.node, expr.scope
        whole = built(self._names, expr).node
        if isinstance(node, ast.Tuple | ast.List) and medium != "text":
            self._items(expr, node.elts, additions, medium)
        elif isinstance(node, ast.Dict) and medium in ("json", "printed"):
            source = scope.module.source
            taken = set(map(string, node.keys))
            labels = [_label(each) for each in additions]
            labels = [each.name if label in taken else label for each, label in zip(additions, labels, strict=True)]
            entries = [
                f"{quoted(source, label)}: {_form(each, medium)}" for each, label in zip(additions, labels, strict=True)
            ]
            self.steps.append(Step("entries"))
            append_items(self.builder, scope, node, entries)
        elif medium == "bytes":
            self.steps.append(Step("bytes"))
            self._rewrite(expr, f"{operand(expr)} + {_as_bytes(additions)}")
        elif medium == "text" or self._suits_text(expr, additions):
            self._text(
                expr,
                additions,
                self.suffix_for(expr, additions, (separator(whole, self.default_mark), self.default_mark, "_", "+")),
            )
        elif isinstance(whole, ast.Tuple) and isinstance(node, ast.Name):
            self.steps.append(Step("items", []))
            self._rewrite(expr, f"(*{node.id}, {', '.join(_form(each, medium) for each in additions)})")
        else:
            kept = [] if any(is_view(node, each) for each in additions) else [text_of(scope, node)]
            items = [*kept, *(_form(each, medium) for each in additions)]
            self.steps.append(Step("pair", keeps_old_parts=bool(kept)))
            self._rewrite(expr, ", ".join(items).join("[]" if medium == "json" else "()" if items[1:] else ("", "")))
            retype_variable(self.builder, expr, additions, self.steps[-1])

    def _suits_text(self, expr: ScopedExpr, additions: Sequence[KeyComponent]) -> bool:
        """A string that is put together from parts stays a string, if the additions can be printed."""
        is_assembled = template(built(self._names, expr).node) != "{}" and is_text(self._names, expr)
        return is_assembled and all(each.printer is not None for each in additions)

    def _rewrite(self, expr: ScopedExpr, text: str) -> None:
        self.builder.need_builtins(expr.scope, text)
        self.builder.replace(expr.scope, expr.node, text)

    def suffix_for(self, expr: ScopedExpr, additions: Sequence[KeyComponent], marks: Sequence[str]) -> Suffix:
        """How the additions follow the old text so that no two calls get the same key. The first mark is preferred."""
        if not self.suffix:
            whole = built(self._names, expr)
            parts = [part for part in text_parts(whole.node) if not isinstance(part, str)]
            kept = [part for part in parts if not any(is_view(part, each) for each in additions)]
            varying = (part for part in kept if not last_name(part).isupper() and not _is_identifier(part))
            free = sum(described(self._names, whole.to(part)).marks is None for part in varying)
            held = "".join(each.marks or "" for each in additions) if free else ""
            mark = next((each for each in marks if each not in held), marks[0])
            self.suffix = Suffix(mark, free + sum(each.is_free_text for each in additions) > 1)
        return self.suffix

    def _text(self, expr: ScopedExpr, additions: Sequence[KeyComponent], suffix: Suffix) -> None:
        node = expr.node
        if len(additions) == 1 and is_view(node, additions[0]):
            self.steps.append(Step("replace", keeps_old_parts=False))
            self._rewrite(expr, additions[0].string())
            return
        if isinstance(node, ast.JoinedStr) and len(additions) == 1:
            old, new = text_of(expr.scope, node), additions[0].field(is_quoted=suffix.is_quoted)
            views = [part.value for part in node.values if isinstance(part, ast.FormattedValue)]
            fields = [f"{{{ast.unparse(view)}}}" for view in views if is_view(view, additions[0])]
            if fields and fields[0] in old and not re.search("['\"]", new):
                self.steps.append(Step("replace", "field", False))
                self._rewrite(expr, old.replace(fields[0], f"{{{new}}}", 1))
                return
        self.steps.append(Step("suffix", suffix))
        match node:
            case ast.Call(func=ast.Attribute(value=glue, attr="join"), args=[ast.List() | ast.Tuple() as parts]) if (
                string(glue) == suffix.mark
            ):
                append_items(
                    self.builder, expr.scope, parts, [each.string(is_quoted=suffix.is_quoted) for each in additions]
                )
            case _:
                add_text(self.builder, expr, suffix, additions)


def _is_identifier(node: ast.expr) -> bool:
    return isinstance(node, ast.Attribute) and node.attr in IDENTIFYING_FIELDS


def _says_key(function: Function) -> bool:
    """By its own name, or by that of a class of such functions, as in `CacheKeys.search`."""
    return says(function.name, KEY) or bool(function.owner_class and ends_in(function.owner_class.name, KEY))


def _label(addition: KeyComponent) -> str:
    label: str = re.findall(r"\w+", addition.name)[-1]
    return label


def _is_whole(read: Dependence) -> bool:
    return (
        not read.input.path
        and read.projection in LOSSLESS_PROJECTIONS
        and read.role < Role.NOT_IN_RESULT
        and not read.conditional
    )


def _as_bytes(additions: Sequence[KeyComponent]) -> str:
    """In brackets, so that it cannot run together with the bytes before it."""
    return f"repr([{', '.join(each.printable for each in additions)}]).encode()"


def _form(addition: KeyComponent, medium: KeyEncoding) -> str:
    if medium == "hashable":
        return addition.hashable
    if medium == "text":
        return addition.string(is_quoted=True)
    is_json = addition.is_hashable and not addition.freezer and _JSON_TYPE.fullmatch(addition.annotation)
    return addition.printable if medium == "printed" or is_json else f"repr({addition.printable})"
