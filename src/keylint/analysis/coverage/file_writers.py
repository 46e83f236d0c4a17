"""The places that write a file whose content is cached."""

from collections.abc import Iterator

from keylint.analysis.coverage.invalidation import clears_store
from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.inliner import WILDCARD, pattern
from keylint.analysis.models import file_io
from keylint.analysis.models.vocabulary import VAGUE
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.scopes import Function, Module
from keylint.analysis.semantic.syntax import arguments, calls_in, last_name, words

_ANYTHING = f"{{{WILDCARD}}}"


def file_writers(omission: MissingInput, *, far: bool = False) -> list[ScopedExpr]:
    """Writes of the very file that was read, which leave the entry alone. With `far`, in the whole project."""
    site, facts = omission.site, omission.coverage.facts
    is_exported = far and not site.function.name.startswith("_") and isinstance(site.function.parent, Module)
    modules = facts.project.mentioning(site.function.name) if is_exported else [facts.module]
    return [
        write
        for module in modules
        for function, write, path in _writes(module)
        if _is_same_file(omission, function, path) and not _is_answered(omission, function)
    ]


def _writes(module: Module) -> Iterator[tuple[Function, ScopedExpr, ScopedExpr]]:
    for name in file_io.WRITING_CALLS:
        for function, call in module.calls.get(name, ()):
            if path := file_io.written_path(function, call) or file_io.saved_path(function, call):
                yield function, ScopedExpr(call, function), ScopedExpr(path, function)


def _is_answered(omission: MissingInput, writer: Function) -> bool:
    callers = [caller for caller, _ in writer.module.calls.get(writer.name, ())] if writer.is_private else []
    return (
        writer.is_constructor
        or clears_store(writer, omission.site)
        or (bool(callers) and all(clears_store(caller, omission.site) for caller in callers))
    )


def _is_same_file(omission: MissingInput, writer: Function, path: ScopedExpr) -> bool:
    facts, reader = omission.coverage.facts, omission.site.function
    if _also_loads(omission, writer, path):
        return True
    if writer.module is not reader.module:
        return False
    read = pattern(facts.resolver, omission.use)
    if not read or read != pattern(facts.resolver, path):
        return False
    if any("self." in part for part in read):
        own, other = reader.owner_class, writer.owner_class
        return bool(
            own and other and (own in facts.local_resolver.mro(other) or other in facts.local_resolver.mro(own))
        )
    if any(part != _ANYTHING for part in read):
        return True
    # Any function may write some path, so only a twin counts, by its parameters or by its subject.
    given = [facts.dependencies.of(expr) for expr in (omission.use, path)]
    own_names, other_names = ({read.input.name for read in reads if read.input.kind == "parameter"} for reads in given)
    subject = set(words(reader.name)) & set(words(writer.name)) - VAGUE
    return writer.parent is reader.parent and (own_names == other_names or bool(subject))


def _also_loads(omission: MissingInput, writer: Function, path: ScopedExpr) -> bool:
    """Whether the writer gives the same path to the cached function."""
    facts, reader = omission.coverage.facts, omission.site.function
    if pattern(facts.resolver, omission.use) != (_ANYTHING,):
        return False
    same = facts.effects.value_numbers.of
    calls = calls_in(writer.body)
    given = (node for call in calls if last_name(call.func) == reader.name for node in arguments(call))
    return any(same(path.to(node)) == same(path) for node in given)
