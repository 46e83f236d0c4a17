"""What a name, an attribute or a call refers to, as far as the project's source shows."""

import ast
from typing import NamedTuple

from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.project import Project
from keylint.analysis.semantic.scopes import Class, Function, Module, Scope, imported_name
from keylint.analysis.semantic.syntax import dotted, is_none, last_name, string, unwrap
from keylint.analysis.semantic.types import bare_type

_MOST_HOPS = 8
"""Through re-exports, aliases and base classes; this also ends import cycles."""
_MOST_BASES = 12
_MOST_OVERRIDES = 4
_LARGEST_ACCESSOR = 20
"""Statements. What a longer function returns is not followed."""


class Variable(NamedTuple):
    """A name that is bound to a value, as opposed to a function, a class or a module."""

    owner: Scope
    name: str

    @property
    def values(self) -> list[ScopedExpr]:
        found = self.owner.bindings.get(self.name, ())
        return [ScopedExpr(binding.value, self.owner) for binding in found if binding.value and not binding.steps]


Symbol = Module | Class | Function | Variable | None


class Resolver:
    """With `far` off, nothing beyond the module of the expression is loaded."""

    def __init__(self, project: Project, *, far: bool = True) -> None:
        self.project = project
        self._far = far
        self._mros: dict[Class, list[Class]] = {}
        self._imports: dict[tuple[Module, str], Symbol] = {}
        self._overrides: dict[Function, list[Function]] = {}
        self._lambdas: dict[ast.Lambda, Function] = {}

    def resolve(self, scope: Scope, node: ast.expr, hops: int = _MOST_HOPS) -> Symbol:
        if not hops:
            return None
        if isinstance(node, ast.Lambda):
            if node not in self._lambdas:
                self._lambdas[node] = Function.from_lambda(node, scope)
            return self._lambdas[node]
        if isinstance(node, ast.Name):
            owner = scope.owner_of(node.id)
            return self._bound(owner, node.id, hops) if owner else None
        if not isinstance(node, ast.Attribute):
            return None
        if imported := scope.qualify(node):
            return self._imported(scope.module, imported, hops)
        holder = self.resolve(scope, node.value, hops - 1)
        if not isinstance(holder, Module | Class):
            holder = self.class_of(scope, node.value, hops - 1)
        return self.member(holder, node.attr, hops) if holder else None

    def member(self, holder: Module | Class, name: str, hops: int = _MOST_HOPS) -> Symbol:
        if holder.binds(name):
            return self._bound(holder, name, hops)
        if isinstance(holder, Module) or (self._far and self._is_own_data(holder, name)):
            return None
        above = next((base for base in self.mro(holder) if base.binds(name)), None)
        return self._bound(above, name, hops) if above else None

    def is_named(self, scope: Scope, node: ast.expr, full_name: str) -> bool:
        """Whether an expression refers to what has that dotted name, by its import or by where it is defined."""
        if scope.qualify(node) == full_name:
            return True
        symbol = self.resolve(scope, node)
        if not isinstance(symbol, Scope):
            return False
        module = ".".join(symbol.module.source.path.with_suffix("").parts).removesuffix(".__init__")
        return f".{module}.{symbol.qualified_name}".endswith(f".{full_name}")

    def overrides(self, method: Function) -> list[Function]:
        """What may run in a method's place, among the classes of its own module and of the checked one."""
        if method not in self._overrides:
            cls, found = method.parent, []
            for module in dict.fromkeys((method.module, self.project.module)) if isinstance(cls, Class) else ():
                for other in module.functions_by_name.get(method.name, ()):
                    if other.parent is not cls and isinstance(other.parent, Class) and isinstance(cls, Class):
                        found += [other] if self._implements(other.parent, cls) else []
            self._overrides[method] = found
        return self._overrides[method]

    def _implements(self, cls: Class, base: Class) -> bool:
        if any(last_name(above) == "Protocol" for above in base.node.bases):
            return all(self.member(cls, method.name) for method in base.methods)
        return base in self.mro(cls)

    def _is_own_data(self, cls: Class, name: str) -> bool:
        """What a class's methods assign is not worth opening the modules of its bases for."""
        return any(method.parent is cls for method in cls.module.assigning(name))

    def mro(self, cls: Class) -> list[Class]:
        """The class and those of its bases that are in view."""
        if cls not in self._mros:
            found = self._mros[cls] = [cls]
            for base in cls.node.bases:
                meaning = self.resolve(cls.parent or cls, base.value if isinstance(base, ast.Subscript) else base)
                if isinstance(meaning, Class):
                    found += [above for above in self.mro(meaning)[:_MOST_BASES] if above not in found]
        return self._mros[cls]

    def call(self, scope: Scope, node: ast.Call) -> Call | None:
        """A call of a function or a method, though not of a class."""
        func = node.func
        if isinstance(func, ast.Attribute) and isinstance(func.value, ast.Call) and last_name(func.value) == "super":
            return self._super_call(scope, node, func)
        callee = self.resolve(scope, func)
        if not isinstance(callee, Function) or callee.is_property:
            return None
        if callee.receiver and isinstance(func, ast.Attribute):
            unbound = isinstance(self.resolve(scope, func.value), Class) and not callee.receives_class
            return Call(node, scope, callee, None if unbound else func.value)
        return Call(node, scope, callee)

    def constructor_call(self, scope: Scope, node: ast.Call) -> Call | None:
        """A call of a class, as one of its `__init__`, if nothing else can take the arguments."""
        cls = self.resolve(scope, node.func)
        constructor = self.member(cls, "__init__") if isinstance(cls, Class) else None
        if not isinstance(cls, Class) or not isinstance(constructor, Function) or constructor.node.decorator_list:
            return None
        has_other_takers = cls.node.keywords or cls.node.decorator_list or self.member(cls, "__new__")
        return None if has_other_takers else Call(node, scope, constructor, node.func)

    def overriding_calls(self, call: Call) -> list[Call]:
        """The same call of each method that may run in its callee's place, unless there are many."""
        node, callee = call.node, call.callee
        if not callee.receiver or not isinstance(node, ast.Call) or not isinstance(node.func, ast.Attribute):
            return []
        others = self.overrides(callee) if call.arguments.get(callee.receiver) == [node.func.value] else []
        return [Call(node, call.caller, other, node.func.value) for other in others if len(others) <= _MOST_OVERRIDES]

    def class_of(self, scope: Scope, node: ast.expr, hops: int = _MOST_HOPS) -> Class | None:
        """The class of an object, from an annotation or from the call that made it."""
        if hops <= 0:
            return None
        node = unwrap(node)
        if isinstance(node, ast.Call):
            made = self.resolve(scope, node.func, hops - 1)
            if isinstance(made, Function) and made.node.returns and made.parent:
                return self._annotated_class(made.parent, made.node.returns, hops - 1)
            if isinstance(made, Function) and len(made.statements) <= _LARGEST_ACCESSOR:
                results = (self.class_of(made, result, hops - 2) for result in made.results)
                return next(filter(None, results), None)
            return made if isinstance(made, Class) else None
        if isinstance(node, ast.BoolOp | ast.IfExp):
            arms = node.values if isinstance(node, ast.BoolOp) else [node.body, node.orelse]
            return next(filter(None, (self.class_of(scope, arm, hops - 1) for arm in arms)), None)
        if isinstance(node, ast.Subscript):
            return self._class_of_item(scope, node, hops - 1)
        if isinstance(node, ast.Name):
            owner = scope.owner_of(node.id)
            if isinstance(owner, Function) and node.id == owner.receiver:
                return owner.owner_class
        if annotation := self.annotation(scope, node, hops - 1):
            return self._annotated_class(annotation.scope, annotation.node, hops - 1)
        values = [value for value in self.values(scope, node, hops - 1) if not is_none(value.node)]
        return self.class_of(values[0].scope, values[0].node, hops - 2) if values else None

    def _class_of_item(self, scope: Scope, node: ast.Subscript, hops: int) -> Class | None:
        """From what the same function puts into the table."""
        for statement in scope.statement_index.written.get(last_name(node), ()):
            if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Subscript):
                return self.class_of(scope, statement.value, hops)
        return None

    def values(self, scope: Scope, node: ast.expr, hops: int = _MOST_HOPS) -> list[ScopedExpr]:
        """What is assigned to a variable, or to an attribute in its class."""
        found = []
        if isinstance(node, ast.Attribute) and (cls := self.class_of(scope, node.value, hops - 1)):
            for method in self._assigning(cls, node.attr):
                found += Variable(method, f"{method.receiver}.{node.attr}").values
        meaning = self.resolve(scope, node, hops) if hops > 0 else None
        return found + meaning.values if isinstance(meaning, Variable) else found

    def annotation(self, scope: Scope, node: ast.expr, hops: int = _MOST_HOPS) -> ScopedExpr | None:
        """The declared type of a variable or an attribute."""
        declared: list[Variable] = []
        if isinstance(node, ast.Attribute) and (cls := self.class_of(scope, node.value, hops - 1)):
            for above in self._declaring(cls, node.attr):
                if node.attr in above.annotations:
                    return ScopedExpr(above.annotations[node.attr], above)
            declared = [
                Variable(method, f"{method.receiver}.{node.attr}") for method in self._assigning(cls, node.attr)
            ]
        elif isinstance(node, ast.Name) and (owner := scope.owner_of(node.id)):
            if isinstance(owner, Function) and node.id in owner.parameters:
                annotation = owner.parameters[node.id].annotation
                return ScopedExpr(annotation, owner.parent or owner) if annotation else None
            declared = [Variable(owner, node.id)]
        for owner, name in declared:
            for binding in owner.bindings.get(name, ()):
                if isinstance(binding.statement, ast.AnnAssign) and dotted(binding.statement.annotation) != "Final":
                    return ScopedExpr(binding.statement.annotation, owner)
        return None

    def constant(self, scope: Scope, node: ast.expr) -> str:
        """A string literal, written out or behind a name that is assigned once."""
        values = [] if isinstance(node, ast.Constant) else self.values(scope, node)
        return string(values[0].node if len(values) == 1 else node)

    def _assigning(self, cls: Class, attribute: str) -> list[Function]:
        writers = ((above, above.module.assigning(attribute)) for above in self._declaring(cls, attribute))
        return [method for above, methods in writers for method in methods if method.parent is above]

    def _declaring(self, cls: Class, attribute: str) -> list[Class]:
        """The classes that may say what an attribute is."""
        return (
            [cls]
            if self._far and (attribute in cls.annotations or self._is_own_data(cls, attribute))
            else self.mro(cls)
        )

    def _annotated_class(self, scope: Scope, node: ast.expr, hops: int) -> Class | None:
        node = bare_type(node)
        symbol = self.resolve(scope, node.value if isinstance(node, ast.Subscript) else node, max(hops, 0))
        return symbol if isinstance(symbol, Class) else None

    def _super_call(self, scope: Scope, node: ast.Call, func: ast.Attribute) -> Call | None:
        if isinstance(scope, Function) and scope.owner_class and scope.receiver:
            for above in self.mro(scope.owner_class)[1:]:
                if isinstance(callee := self.member(above, func.attr), Function):
                    receiver = ast.copy_location(ast.Name(scope.receiver, ast.Load()), func.value)
                    return Call(node, scope, callee, receiver if callee.receiver else None)
        return None

    def _bound(self, owner: Scope, name: str, hops: int) -> Symbol:
        found = owner.bindings.get(name)
        if not found or (isinstance(owner, Function) and name in owner.parameters):
            return Variable(owner, name)
        defined = (
            [owner.children[b.statement] for b in found if b.statement in owner.children] if owner.children else []
        )
        real = [scope for scope in defined if not (isinstance(scope, Function) and _is_sidekick(scope))]
        if real:
            return real[-1] if len(defined) == len(found) else None
        if imported := imported_name(found[0]):
            return self._imported(owner.module, imported, hops)
        value = found[0].value
        if len(found) == 1 and value and not found[0].steps and (dotted(value) or isinstance(value, ast.Lambda)):
            alias = self.resolve(owner, value, hops - 1)
            if isinstance(alias, Module | Class) or (isinstance(alias, Function) and not alias.receiver):
                return alias
        return Variable(owner, name)

    def _imported(self, importer: Module, name: str, hops: int) -> Symbol:
        if not self._far or hops <= 0:
            return None
        if (importer, name) not in self._imports:
            self._imports[importer, name] = None
            module, rest = self.project.locate(importer, name)
            meaning: Symbol = module
            for part in rest:
                if isinstance(meaning, Variable):
                    meaning = self.class_of(meaning.owner, ast.Name(meaning.name))
                meaning = self.member(meaning, part) if isinstance(meaning, Module | Class) else None
            self._imports[importer, name] = meaning
        return self._imports[importer, name]


def _is_sidekick(function: Function) -> bool:
    """A definition that shares its name with the one that a call or a read reaches."""
    return not {"overload", "setter", "deleter"}.isdisjoint(function.decorators)
