"""Calls of LangChain models, and whether a cache answers them."""

import ast
import re
from typing import NamedTuple

from keylint.analysis.facts import Facts
from keylint.analysis.langgraph.graphs import are_related
from keylint.analysis.langgraph.loops import calls_in
from keylint.analysis.langgraph.origins import Origins
from keylint.analysis.semantic.expressions import ScopedExpr
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.scopes import Class
from keylint.analysis.semantic.syntax import argument, is_none, last_name, string
from keylint.analysis.semantic.values import alternatives

_WRAPPING = frozenset({"bind", "bind_tools", "with_structured_output", "with_config", "with_retry", "with_fallbacks"})
_MODEL_NAME = re.compile(r"Chat(?!Prompt|Message)|LLM$|^init_chat_model$|^OpenAI$")
_MOST_HOPS = 6


class CachedModel(NamedTuple):
    model: ScopedExpr
    """The model itself, as the call's receiver or the chain in it spells it."""
    made: ScopedExpr
    """The call that makes it."""
    cache: ScopedExpr
    """Where the cache is set."""
    is_near: bool
    """Whether that is on the model, or in a module that the call's own imports or is imported by."""


class ModelCaches:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts

    def of(self, receiver: ScopedExpr) -> CachedModel | None:
        """Nothing for a model that opts out of caching, or whose temperature is zero: it draws no samples."""
        model, made = self._model(receiver, _MOST_HOPS) or (None, None)
        if not model or not made or not isinstance(made.node, ast.Call):
            return None
        own, temperature = argument(made.node, None, "cache"), argument(made.node, None, "temperature")
        if _is_false(own) or _is_false(temperature):
            return None
        if own and not isinstance(own, ast.Constant):
            return CachedModel(model, made, made.to(own), True)
        modules = {receiver.scope.module, made.scope.module, self._facts.module}
        near = [each for each in self._settings if any(are_related(each.scope.module, other) for other in modules)]
        return CachedModel(model, made, (near or self._settings)[0], bool(near)) if self._settings else None

    @lazy
    def _settings(self) -> list[ScopedExpr]:
        return [
            ScopedExpr(call, scope)
            for module in self._facts.project.mentioning("set_llm_cache")
            for call, scope, _ in calls_in(self._facts.resolver, module)
            if last_name(call.func) == "set_llm_cache" and call.args and not is_none(call.args[0])
        ]

    def _model(self, expr: ScopedExpr, hops: int) -> tuple[ScopedExpr, ScopedExpr] | None:
        """The model in a chain or behind wrappers, and the call that made it."""
        made = alternatives(self._facts.resolver, expr)[-1]
        match made.node if hops else None:
            case ast.BinOp(left=left, op=ast.BitOr(), right=right):
                return self._model(made.to(right), hops - 1) or self._model(made.to(left), hops - 1)
            case ast.Call(func=ast.Attribute(value=inner, attr=method)) if method in _WRAPPING:
                return self._model(made.to(inner), hops - 1)
            case ast.Call(func=ast.Attribute(value=inner, attr="model_copy")) as copy:
                names = {string(node) for node in ast.walk(copy)}
                return None if "cache" in names else self._model(made.to(inner), hops - 1)
            case ast.Call(func=func) if self._makes_a_model(made.to(func)):
                return expr, made
            case ast.Name():
                given = self._facts.once(Origins).given(made)
                for model, origin in filter(None, (self._model(each, hops - 1) for each in given)):
                    return expr if model in given else model, origin
        return None

    def _makes_a_model(self, func: ScopedExpr) -> bool:
        resolver = self._facts.resolver
        cls = resolver.resolve(func.scope, func.node)
        bases = (
            [ScopedExpr(b, above) for above in resolver.mro(cls) for b in above.node.bases]
            if isinstance(cls, Class)
            else []
        )
        names = (each.scope.qualify(each.node) for each in [func, *bases])
        return any(name.startswith("langchain") and _MODEL_NAME.search(name.rpartition(".")[2]) for name in names)


def _is_false(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Constant) and node.value == 0
