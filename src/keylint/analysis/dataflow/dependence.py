"""What an expression depends on: through locals, branches, loops, mutation, closures and the functions it calls."""

import ast
from collections.abc import Collection, Iterable, Mapping

from keylint.analysis.dataflow.access_paths import (
    AccessPath,
    Dependence,
    DependenceSet,
    Role,
    merge,
    project,
    select_field,
    with_role,
)
from keylint.analysis.dataflow.constructors import constructor_summary
from keylint.analysis.models import file_io, operations, web_frameworks
from keylint.analysis.semantic.bindings import ELEMENT, Binding, iterate
from keylint.analysis.semantic.expressions import Call, ScopedExpr
from keylint.analysis.semantic.reaching_definitions import Definition
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class, Function, Scope, Script, imported_name
from keylint.analysis.semantic.syntax import arguments, atoms, dotted, is_empty, is_none, last_name, start, string, work

DEPTH = 3
"""How many calls deep a summary looks. A step into another module counts double."""
_LARGEST_CALLEE = 80
"""Statements. What a longer function returns depends on all that it gets, for every practical purpose."""

_CUTS = ("slice", "subset")
_VALUE_METHODS = frozenset({"format", "join", "split", "replace", "startswith", "endswith", "index", "count", "to"})
_ENVIRONMENT_READERS = frozenset({"os.getenv", "os.environ.get"})

Sources = Mapping[Definition | ast.expr, AccessPath]
"""Variables, and values that an assignment unpacks."""
Locals = dict[str, DependenceSet]
"""The variables of the comprehensions and lambdas around an expression."""


class DependenceAnalysis:
    """Calls that are out of sight are taken to depend on all of their arguments, and on nothing else."""

    def __init__(
        self, resolver: Resolver, depth: int = DEPTH, family: dict[int, "DependenceAnalysis"] | None = None
    ) -> None:
        self.resolver = resolver
        self._depth = depth
        self._family = {} if family is None else family
        self._definitions: dict[Definition, DependenceSet] = {}
        self._summaries: dict[Function, DependenceSet] = {}
        self._sources: Sources = {}
        self._is_opaque = False
        self._file_loops: Collection[ast.stmt] = ()

    def with_sources(
        self, sources: Sources, *, opaque: bool = False, file_loops: Collection[ast.stmt] = ()
    ) -> "DependenceAnalysis":
        """An analysis in which some local values count as inputs too, as taint sources do.

        What an `opaque` source is made from is not followed. In one of the `file_loops`, which go through a folder, a
        file counts for itself and not as the folder.
        """
        other = DependenceAnalysis(self.resolver, self._depth, self._family)
        other._sources, other._is_opaque, other._file_loops = sources, opaque, file_loops
        return other

    def release(self) -> None:
        """The analyses of each depth refer to one another."""
        self._family.clear()

    def of(self, expr: ScopedExpr) -> DependenceSet:
        """In terms of the inputs of the function under study."""
        reads = self._reads(expr.node, expr.scope, {})
        for call in expr.call_stack:
            reads = self._substitute(reads, call, {})
        return reads

    def of_all(self, exprs: Iterable[ScopedExpr]) -> DependenceSet:
        found: DependenceSet = {}
        for expr in exprs:
            merge(found, self.of(expr))
        return found

    def of_test(self, expr: ScopedExpr) -> DependenceSet:
        return self._test(expr.node, expr.scope, {})

    def summary(self, function: Function) -> DependenceSet:
        """What a function's result depends on, in terms of its own parameters."""
        if function not in self._summaries:
            found: DependenceSet = {}
            self._summaries[function] = found
            for result in function.results:
                merge(found, self._reads(result, function, {}))
            for test in function.choices:
                merge(found, self._test(test, function, {}))
            seen = {read.input.name for read in found if read.input.owner is function}
            if unseen := function.parameters.keys() - seen - {function.receiver}:
                for node in _names_read(function):
                    if node.id in unseen:
                        read = Dependence(AccessPath("parameter", node.id, function), Role.NOT_IN_RESULT)
                        found.setdefault(read, ScopedExpr(node, function))
        return self._summaries[function]

    def _reads(self, node: ast.AST, scope: Scope, local: Locals) -> DependenceSet:
        """The result may be shared: copy it before changing it."""
        match node:
            case ast.Name():
                return local[node.id] if node.id in local else self._name(node, scope)
            case ast.Constant():
                return {}
            case ast.Attribute(value=ast.Call() as call) | ast.Subscript(value=ast.Call() as call) if _splits(call):
                whole = (
                    call.func.value if isinstance(call.func, ast.Attribute) and string(call.args[0]) else call.args[0]
                )
                return with_role(project(self._reads(whole, scope, local), "slice"), Role.OPERAND)
            case ast.Attribute():
                return self._attribute(node, scope, local)
            case ast.Call():
                return self._call(node, scope, local)
            case ast.Subscript():
                return self._item(node, node.value, node.slice, scope, local)
            case ast.Await() | ast.NamedExpr():
                return self._reads(node.value, scope, local)
            case ast.BoolOp():
                return self._each(node.values, scope, local, Role.SAME)
            case ast.IfExp():
                arms = [self._reads(arm, scope, local) for arm in (node.body, node.orelse)]
                return _either(arms, self._test(node.test, scope, local))
            case ast.Compare(ops=[ast.Is() | ast.IsNot()], comparators=[other]) if is_none(other):
                return with_role(project(self._reads(node.left, scope, local), "none"), Role.OPERAND)
            case ast.Compare(left=item, ops=[ast.In() | ast.NotIn()], comparators=[holder]) if string(item):
                return with_role(project(self._item(node, holder, item, scope, local), "none"), Role.OPERAND)
            case ast.Compare(left=left, comparators=[ast.Constant()]):
                return with_role(project(self._reads(left, scope, local), "comparison"), Role.OPERAND)
            case ast.BinOp(left=left, op=ast.FloorDiv(), right=ast.Constant()):
                return with_role(project(self._reads(left, scope, local), "rounded"), Role.OPERAND)
            case ast.UnaryOp(op=ast.Not()):
                return with_role(project(self._reads(node.operand, scope, local), "truth"), Role.OPERAND)
            case ast.Dict():
                found = self._each(filter(None, node.keys), scope, local, Role.PART)
                for key, value in zip(node.keys, node.values, strict=True):
                    reads = self._reads(value, scope, local)
                    merge(found, with_role(reads if key else project(reads, "items"), Role.PART))
                return found
            case ast.Starred():
                return project(self._reads(node.value, scope, local), "iteration")
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node, scope, local)
            case ast.Lambda():
                own: Locals = {arg.arg: {} for arg in ast.walk(node.args) if isinstance(arg, ast.arg)}
                found = self._each(node.args.defaults, scope, local, Role.OPERAND)
                return merge(found, with_role(self._reads(node.body, scope, local | own), Role.OPERAND))
            case ast.Tuple() | ast.List() | ast.Set() | ast.JoinedStr() | ast.FormattedValue():
                return self._each(ast.iter_child_nodes(node), scope, local, Role.PART)
        return self._each(ast.iter_child_nodes(node), scope, local, Role.OPERAND)

    def _each(self, nodes: Iterable[ast.AST], scope: Scope, local: Locals, role: Role) -> DependenceSet:
        found: DependenceSet = {}
        for node in nodes:
            if isinstance(node, ast.expr):
                merge(found, self._reads(node, scope, local))
        return with_role(found, role) if role else found

    def _test(self, test: ast.expr, scope: Scope, local: Locals) -> DependenceSet:
        """In `a and b`, neither input decides alone."""
        parts = [with_role(project(self._reads(atom, scope, local), "truth"), Role.TEST) for atom in atoms(test)]
        return parts[0] if len(parts) == 1 else _either(parts, {})

    def _name(self, node: ast.Name, scope: Scope) -> DependenceSet:
        owner = scope.owner_of(node.id)
        here = ScopedExpr(node, scope)
        if isinstance(scope, Function) and (owner is scope or node.id in scope.statement_index.declared):
            definition = scope.reaching.at(node.id, node)
            if definition.kind == "parameter":
                return {Dependence(AccessPath("parameter", node.id, scope)): here}
            if definition.kind != "outer":
                return self._definition(definition, scope, here)
        return self._outer(node.id, owner, here)

    def _outer(self, name: str, owner: Scope | None, here: ScopedExpr) -> DependenceSet:
        """A closure may run at any time, so it can see any value of an enclosing function's variable."""
        if isinstance(owner, Function):
            found: DependenceSet = {}
            for definition in owner.reaching.definitions(name):
                if definition.kind != "outer":
                    merge(found, self._definition(definition, owner, here))
            return found
        if owner is None or isinstance(owner, Class):
            return {}
        bound = owner.bindings.get(name)
        if bound and bound[0].statement in owner.children:
            return {}
        if bound and _is_command_line(bound[0], owner):
            return {Dependence(AccessPath("option", name, None)): here}
        if bound and imported_name(bound[0]) == "os.environ":
            return {Dependence(AccessPath("environment", "os.environ", None)): here}
        return {Dependence(AccessPath("global", name, owner)): here}

    def _definition(self, definition: Definition, function: Function, here: ScopedExpr) -> DependenceSet:
        if self._is_opaque and definition in self._sources:
            return {Dependence(self._sources[definition]): here}
        if definition.kind == "parameter":
            return {Dependence(AccessPath("parameter", definition.name, function)): here}
        if definition.kind == "outer":
            receiver, _, attribute = definition.name.partition(".")
            if attribute:
                return {Dependence(AccessPath("parameter", receiver, function, (f".{attribute}",))): here}
            owner = function.owner_of(definition.name)
            return {} if owner is function else self._outer(definition.name, owner, here)
        if definition not in self._definitions:
            # A loop leads back here; what it adds on the way is collected by this outer visit.
            self._definitions[definition] = {}
            reads = self._evaluate(definition, function, here)
            if definition in self._sources:
                reads = {**reads, Dependence(self._sources[definition]): here}
            self._definitions[definition] = reads
        return self._definitions[definition]

    def _evaluate(self, definition: Definition, function: Function, here: ScopedExpr) -> DependenceSet:
        if definition.kind == "merge" and definition.previous:
            self._definitions[definition] = self._definition(definition.previous[0], function, here)
        earlier = [self._definition(previous, function, here) for previous in definition.previous]
        if definition.kind == "branch":
            return _either(earlier, self._test(definition.operands[0], function, {}))
        found: DependenceSet = {}
        for reads in earlier:
            merge(found, reads)
        if definition.kind == "merge":
            for test in definition.operands:
                merge(found, self._test(test, function, {}))
            return found
        if definition.kind == "removal":
            return project(found, "subset")
        binding = definition.binding
        if binding is None:
            return merge(found, self._each(definition.operands, function, {}, Role.PART))
        if inner := function.children.get(binding.statement):
            return self._captured(inner)
        if _is_command_line(binding, function):
            return {Dependence(AccessPath("option", binding.name, None)): here}
        if isinstance(function, Script) and _is_setting(binding, function):
            return {Dependence(AccessPath("option", binding.name, function)): here}
        reads = self._reads(binding.value, function, {}) if binding.value else {}
        if binding.statement in self._file_loops:
            reads = {read: expr for read, expr in reads.items() if read.input.kind != "file"}
        if binding.value and binding.value in self._sources:
            reads = {**reads, Dependence(self._sources[binding.value]): here}
        for step in binding.steps:
            reads = select_field(
                reads, step, ScopedExpr(binding.target, function) if isinstance(binding.target, ast.expr) else None
            )
        return with_role(merge(found, reads), Role.OPERAND) if earlier else reads

    def _captured(self, inner: Function | Class) -> DependenceSet:
        """What a nested function or class takes from around it."""
        found: DependenceSet = {}
        if isinstance(inner, Class):
            # A class can be long, and most of it is about itself: following each method would cost too much.
            outer = inner.parent or inner
            names = {node.id: node for node in ast.walk(inner.node) if type(node) is ast.Name and outer.binds(node.id)}
            for name, node in names.items():
                merge(found, self._outer(name, outer, ScopedExpr(node, inner)))
        else:
            for expression in work(inner.body):
                merge(found, self._reads(expression, inner, {}))
            for child in inner.children.values():
                merge(found, self._captured(child))
        header = inner.node.bases if isinstance(inner, Class) else inner.defaults.values()
        merge(found, self._each([*header, *inner.node.decorator_list], inner.parent or inner, {}, Role.OPERAND))
        return with_role({read: expr for read, expr in found.items() if read.input.owner is not inner}, Role.OPERAND)

    def _attribute(self, node: ast.Attribute, scope: Scope, local: Locals) -> DependenceSet:
        here = ScopedExpr(node, scope)
        if isinstance(scope, Function) and scope.receiver and dotted(node.value) == scope.receiver:
            name = f"{scope.receiver}.{node.attr}"
            if scope.reaching.tracks(name):
                return self._definition(scope.reaching.at(name, node), scope, here)
        if node.attr == "environ" and scope.qualify(node) == "os.environ":
            return {Dependence(AccessPath("environment", "os.environ", None)): here}
        reads = self._reads(node.value, scope, local)
        if self._depth > 0 and any(read.input.kind == "parameter" and not read.role for read in reads):
            member = self.resolver.resolve(scope, node) if self._is_worth_resolving(node, scope, local) else None
            if isinstance(member, Function) and (summary := self._summary_for(member, scope)) is not None:
                found = self._substitute(summary, Call(node, scope, member, node.value), local)
                return found if member.is_property else with_role(found, Role.OPERAND)
        return reads if node.attr == "__dict__" else select_field(reads, f".{node.attr}", here)

    def _is_worth_resolving(self, node: ast.Attribute, scope: Scope, local: Locals) -> bool:
        """Other objects' properties are as good as fields, unless they are there to make a key."""
        name = dotted(node.value)
        owner = scope.owner_of(name) if name and name not in local else None
        return isinstance(owner, Function) and (name == owner.receiver or node.attr.endswith("key"))

    def _item(self, node: ast.expr, holder: ast.expr, index: ast.expr, scope: Scope, local: Locals) -> DependenceSet:
        reads, here = self._reads(holder, scope, local), ScopedExpr(node, scope)
        if any(read.input.kind == "environment" and read.input.name == "os.environ" for read in reads):
            return self._environment(node, index, scope, local)
        if isinstance(index, ast.Constant) or (isinstance(index, ast.UnaryOp) and type(index.operand) is ast.Constant):
            return select_field(reads, f"[{ast.unparse(index)}]", here)
        if isinstance(index, ast.Slice):
            found = project(reads, "slice") if index.lower or index.upper else dict(reads)
        else:
            found = with_role(select_field(reads, ELEMENT, here), Role.RECEIVER)
        return merge(found, with_role(self._reads(index, scope, local), Role.OPERAND))

    def _environment(self, node: ast.expr, name: ast.expr, scope: Scope, local: Locals) -> DependenceSet:
        found = with_role(self._reads(name, scope, local), Role.OPERAND)
        if variable := string(name) or (dotted(name) if last_name(name).isupper() else ""):
            found[Dependence(AccessPath("environment", variable, None))] = ScopedExpr(node, scope)
        return found

    def _comprehension(
        self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp, scope: Scope, local: Locals
    ) -> DependenceSet:
        found: DependenceSet = {}
        local = dict(local)
        for generator in node.generators:
            merge(found, with_role(project(self._reads(generator.iter, scope, local), "len"), Role.TEST))
            for binding in iterate(ast.Pass(), generator.target, generator.iter):
                reads = self._reads(binding.value or generator.iter, scope, local)
                if generator.ifs and any(read.projection == "items" for read in reads):
                    reads = project(reads, "subset")
                for step in binding.steps:
                    reads = select_field(reads, step)
                local[binding.name] = reads
            for test in generator.ifs:
                merge(found, self._test(test, scope, local))
        results = (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,)
        return merge(found, self._each(results, scope, local, Role.PART))

    def _call(self, node: ast.Call, scope: Scope, local: Locals) -> DependenceSet:
        func = node.func
        shadowed = dotted(func).partition(".")[0] in local
        name = "" if shadowed else scope.qualify(func)
        if (known := self._known_call(node, name, scope, local)) is not None:
            return known
        if path := file_io.read_path(scope, node):
            found = self._each([path, *arguments(node)], scope, local, Role.OPERAND)
            inside_a_folder = any(read.input.kind == "file" for read in found)
            if not inside_a_folder:
                found[Dependence(AccessPath("file", ast.unparse(path), scope), Role.OPERAND)] = ScopedExpr(path, scope)
            return found
        if self._depth <= 0 or shadowed:
            return self._unseen_call(node, name, scope, local)
        call = self.resolver.call(scope, node)
        if not call:
            built = self._construction(node, scope, local)
            return self._unseen_call(node, name, scope, local) if built is None else built
        summary = self._summary_for(call.callee, scope)
        found = (
            self._unseen_call(node, name, scope, local) if summary is None else self._substitute(summary, call, local)
        )
        for override in self.resolver.overriding_calls(call):
            merge(found, self._substitute(self._summary_for(override.callee, scope) or {}, override, local))
        return found

    def _construction(self, node: ast.Call, scope: Scope, local: Locals) -> DependenceSet | None:
        """A new object holds the arguments that its constructor keeps, and depends on the others that it reads."""
        call = self.resolver.constructor_call(scope, node) if last_name(node.func).lstrip("_")[:1].isupper() else None
        return self._substitute(call.callee.once(constructor_summary), call, local) if call else None

    def _own_hash(self, hashed: ast.expr, scope: Scope, local: Locals) -> DependenceSet | None:
        """What an object's own `__hash__` takes in."""
        cls = self.resolver.class_of(scope, hashed) if self._depth > 0 and dotted(hashed) else None
        method = self.resolver.member(cls, "__hash__") if cls else None
        if not isinstance(method, Function) or not (summary := self._summary_for(method, scope)):
            return None
        return self._substitute(summary, Call(hashed, scope, method, hashed), local)

    def _unseen_call(self, node: ast.Call, name: str, scope: Scope, local: Locals) -> DependenceSet:
        func = node.func
        found = self._each(node.args, scope, local, Role.OPERAND)
        for keyword in node.keywords:
            reads = self._reads(keyword.value, scope, local)
            merge(found, with_role(reads if keyword.arg else project(reads, "items"), Role.OPERAND))
        if name.startswith(operations.SEEDED):
            merge(found, self._each(_seeds(node, scope), scope, local, Role.OPERAND))
        if not isinstance(func, ast.Attribute):
            return merge(found, {} if name else with_role(self._reads(func, scope, local), Role.CALLED))
        receiver = self._reads(func.value, scope, local)
        if len(receiver) == 1 and all(
            read.input.is_receiver and not read.input.path and not read.role for read in receiver
        ):
            return merge(
                found, with_role(select_field(receiver, f".{func.attr}", ScopedExpr(func, scope)), Role.CALLED)
            )
        if func.attr == "get" and not node.args:
            receiver = select_field(receiver, ".get()", ScopedExpr(node, scope))
        serves_others = func.attr not in _VALUE_METHODS and any(read.input.kind == "parameter" for read in found)
        return merge(found, with_role(receiver, Role.RECEIVER if serves_others else Role.OPERAND))

    def _known_call(self, node: ast.Call, name: str, scope: Scope, local: Locals) -> DependenceSet | None:
        """Builtins and methods that give a view or a part of their operand."""
        given, func = node.args, node.func
        if name in operations.FUNCTIONS and (len(given) == 1 or (name == "round" and given)):
            found = project(self._reads(given[0], scope, local), operations.FUNCTIONS[name])
            return merge(found, self._each(arguments(node)[1:], scope, local, Role.PART))
        if name == "hash" and len(given) == 1 and (hashed := self._own_hash(given[0], scope, local)) is not None:
            return hashed
        if name in ("locals", "vars") and not given and isinstance(scope, Function):
            return {
                Dependence(AccessPath("parameter", own, scope), Role.PART): ScopedExpr(node, scope)
                for own in scope.parameters
            }
        if name in _ENVIRONMENT_READERS and given:
            return merge(
                self._environment(node, given[0], scope, local), self._each(given[1:], scope, local, Role.SAME)
            )
        if name in web_frameworks.READERS:
            state = Dependence(AccessPath("global", f"{name}()", scope.module), Role.OPERAND if given else Role.SAME)
            return merge({state: ScopedExpr(node, scope)}, self._each(arguments(node), scope, local, Role.OPERAND))
        if isinstance(func, ast.Attribute) and web_frameworks.is_request_method(func):
            found = select_field(self._reads(func.value, scope, local), f".{func.attr}()", ScopedExpr(node, scope))
            return merge(found, self._each(arguments(node), scope, local, Role.OPERAND))
        if name in ("type", "isinstance") and len(given) in (1, 2):
            found = select_field(self._reads(given[0], scope, local), ".__class__", ScopedExpr(node, scope))
            return merge(found, self._each(given[1:], scope, local, Role.OPERAND))
        if name in ("getattr", "hasattr") and len(given) > 1 and string(given[1]):
            found = select_field(self._reads(given[0], scope, local), f".{string(given[1])}", ScopedExpr(node, scope))
            return merge(found, self._each(given[2:], scope, local, Role.SAME))
        if name.endswith(".cast") and name.startswith("typing") and len(given) == 2:
            return self._reads(given[1], scope, local)
        if not isinstance(func, ast.Attribute) or node.keywords:
            return None
        if func.attr in operations.METHODS and all(map(string, given)) and not name:
            return project(self._reads(func.value, scope, local), operations.METHODS[func.attr])
        if func.attr in ("get", "pop") and given and string(given[0]):
            found = self._item(node, func.value, given[0], scope, local)
            return merge(found, self._each(given[1:], scope, local, Role.SAME))
        if func.attr == "join" and string(func.value) and len(given) == 1:
            return with_role(project(self._reads(given[0], scope, local), "iteration"), Role.PART)
        return None

    def _summary_for(self, callee: Function, caller: Scope) -> DependenceSet | None:
        depth = self._depth - (1 if callee.module is caller.module else 2)
        if depth < 0 or len(callee.statements) > _LARGEST_CALLEE or _is_placeholder(callee):
            return None
        if depth not in self._family:
            self._family[depth] = DependenceAnalysis(self.resolver, depth, self._family)
        return self._family[depth].summary(callee)

    def _substitute(self, reads: DependenceSet, call: Call, local: Locals) -> DependenceSet:
        """Put the caller's arguments in the place of the callee's parameters."""
        found: DependenceSet = {}
        given: dict[str, DependenceSet] = {}
        for read, expr in list(reads.items()):
            inner = read.input
            if inner.kind != "parameter" or inner.owner is not call.callee:
                found.setdefault(read, ScopedExpr(expr.node, expr.scope, (*expr.call_stack, call)))
                continue
            if inner.name not in given:
                nodes = call.arguments.get(inner.name, [])
                role = Role.PART if len(nodes) > 1 else Role.SAME
                given[inner.name] = self._each(nodes, call.caller, local, role)
            outer, path = given[inner.name], inner.path
            if path and (item := call.items.get((inner.name, path[0]))):
                outer, path = self._reads(item, call.caller, local), path[1:]
            elif path and (assigned := self._assigned_before(call, inner.name, path[0])) is not None:
                outer, path = assigned, path[1:]
            place = ScopedExpr(expr.node, expr.scope, (*expr.call_stack, call)) if path else None
            for step in path:
                outer = select_field(outer, step, place)
            outer = with_role(project(outer, read.projection), read.role)
            merge(found, _conditional(outer) if read.conditional else outer)
        return found

    def _assigned_before(self, call: Call, parameter: str, step: str) -> DependenceSet | None:
        """What the caller itself put in an attribute of its `self` that the callee reads."""
        caller, given = call.caller, call.arguments.get(parameter, [])
        if isinstance(caller, Function) and len(given) == 1 and dotted(given[0]) == caller.receiver != "":
            name = caller.receiver + step
            if caller.reaching.tracks(name):
                return self._definition(caller.reaching.at(name, call.node), caller, ScopedExpr(call.node, caller))
        return None


def _conditional(reads: DependenceSet) -> DependenceSet:
    return {read._replace(conditional=True): expr for read, expr in reads.items()}


def _seeds(draw: ast.Call, scope: Scope) -> list[ast.expr]:
    """What the scope gave a library's shared random generator before a draw from it."""
    earlier = (call for statement, call in scope.statement_index.calls if start(statement) < start(draw))
    return [node for call in earlier if last_name(call) in operations.SEEDERS for node in arguments(call)]


def _splits(call: ast.Call) -> bool:
    is_text = bool(call.args) and (isinstance(call.func, ast.Name) or isinstance(call.args[0], ast.Constant))
    return last_name(call.func) in operations.SPLITTERS and (
        is_text or dotted(call.func).startswith(("os.", "urllib."))
    )


def _is_command_line(binding: Binding, scope: Scope) -> bool:
    match binding.value:
        case ast.Call(func=ast.Attribute(attr=method)):
            return method in operations.OPTION_PARSERS
        case ast.Subscript(value=ast.Attribute(attr="argv") as arguments):
            return scope.qualify(arguments) == "sys.argv"
    return False


def _is_setting(binding: Binding, script: Script) -> bool:
    """A constant that a script assigns once, at its top level, where its author edits it between runs."""
    is_constant = isinstance(binding.value, ast.Constant) and not is_none(binding.value)
    return is_constant and len(script.bindings[binding.name]) == 1 and binding.statement in script.body


def _either(arms: list[DependenceSet], test: DependenceSet) -> DependenceSet:
    """One of several values. An input that only some of them read, and that does not choose, is read sometimes."""
    always = set.intersection(*({read.input.root for read in arm} for arm in arms))
    always.update(read.input.root for read in test if not read.conditional)
    cut = {
        read.input
        for arm in arms
        for read in arm
        if read.projection in _CUTS and read._replace(projection="") not in arm
    }
    found: DependenceSet = {}
    for arm in arms:
        for read, expr in arm.items():
            is_always = read.input.root in always and (read.input not in cut or read.projection in _CUTS)
            found.setdefault(read if is_always else read._replace(conditional=True), expr)
    if cut:
        test = {read: expr for read, expr in test.items() if read.input not in cut}
    return merge(found, test)


def _names_read(function: Function) -> Iterable[ast.Name]:
    nested = [expression for child in function.children.values() for expression in work(child.body)]
    for expression in work(function.body) + nested:
        yield from (node for node in ast.walk(expression) if isinstance(node, ast.Name))


def _is_placeholder(function: Function) -> bool:
    """A body that says nothing, because subclasses or a decorator supply the real one."""
    if function.receiver and not function.choices and all(map(_is_blank, function.results)):
        return True
    return not function.results or any(name in ("abstractmethod", "singledispatch") for name in function.decorators)


def _is_blank(result: ast.expr) -> bool:
    return is_empty(result) or (isinstance(result, ast.Dict) and all(map(is_empty, result.values)))
