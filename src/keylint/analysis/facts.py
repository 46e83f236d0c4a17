"""All that the rules may ask about one checked module. Each fact is worked out once, when first asked for."""

from collections.abc import Callable
from typing import Any, TypeVar

from keylint.analysis.dataflow.dependence import DependenceAnalysis
from keylint.analysis.dataflow.mutations import GlobalMutationIndex, MutationIndex
from keylint.analysis.semantic.call_graph import CallGraph
from keylint.analysis.semantic.lazy import lazy
from keylint.analysis.semantic.project import Project
from keylint.analysis.semantic.resolver import Resolver
from keylint.analysis.semantic.scopes import Class, Function
from keylint.analysis.sites.discovery import SiteFinder
from keylint.analysis.sites.effects import StoreEffects
from keylint.analysis.sites.site import Site

T = TypeVar("T")


class Facts:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.module = project.module
        self.resolver = Resolver(project)
        self.local_resolver = Resolver(project, far=False)
        self.dependencies = DependenceAnalysis(self.resolver)
        self.local_dependencies = DependenceAnalysis(self.local_resolver)
        self.call_graph = CallGraph(self.resolver)
        self._states: dict[Class, MutationIndex] = {}
        self._results: dict[Callable[[Facts], Any], Any] = {}

    def once(self, compute: Callable[["Facts"], T]) -> T:
        """For facts that several rules share."""
        if compute not in self._results:
            self._results[compute] = compute(self)
        result: T = self._results[compute]
        return result

    def release(self) -> None:
        """Break the cycles through this, so that what was worked out is freed without the garbage collector."""
        self.dependencies.release()
        self.local_dependencies.release()
        vars(self).clear()

    def state(self, cls: Class) -> MutationIndex:
        if cls not in self._states:
            self._states[cls] = MutationIndex(self.local_resolver.mro(cls))
        return self._states[cls]

    @lazy
    def global_state(self) -> GlobalMutationIndex:
        return GlobalMutationIndex(self.module)

    @lazy
    def sites_in(self) -> dict[Function, list[Site]]:
        found: dict[Function, list[Site]] = {}
        for site in self.sites:
            found.setdefault(site.function, []).append(site)
        return found

    @lazy
    def effects(self) -> StoreEffects:
        return StoreEffects(self.resolver, self.local_resolver)

    @lazy
    def sites(self) -> list[Site]:
        return SiteFinder(self.effects, self.dependencies, self.local_resolver, self.call_graph).sites(self.module)
