"""What the rules about omissions share: which code an omission falls under, and the frame of its report."""

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.access_paths import Role
from keylint.analysis.facts import Facts
from keylint.analysis.semantic.scopes import Function
from keylint.analysis.sites.site import Site
from keylint.analysis.verdict.evidence import Evidence, judge
from keylint.analysis.verdict.surroundings import differs_by_request
from keylint.analysis.verdict.verdicts import Weighed, weighed
from keylint.fixes.plan import Plan
from keylint.rules.report import Note, Report, listed


def code_of(omission: MissingInput) -> str:
    site, kind = omission.site, omission.kind
    if kind == "content":
        return "KEY401" if site.shape == "file" or (site.library and site.library.outside_process) else "KEY402"
    if kind == "state":
        return "KEY502"
    if kind == "ambient":
        return "KEY205" if differs_by_request(omission) else "KEY207"
    if kind == "instance":
        return "KEY203"
    if kind == "lossy":
        return "KEY206"
    if site.shape in ("slot", "flag", "stamp"):
        return "KEY501"
    if site.shape == "decorator" or _is_memoizer(omission):
        return "KEY205"
    return "KEY202" if kind == "field" else "KEY201"


def _is_memoizer(omission: MissingInput) -> bool:
    """A wrapper that calls a function which the function around it was given."""
    function = omission.site.function
    return isinstance(function.parent, Function) and any(
        read.role is Role.CALLED and read.input.kind == "parameter" and read.input.owner is not function
        for read in omission.coverage.value
    )


class MissingInputGroup(NamedTuple):
    """What one site leaves out, under one code and with one confidence."""

    code: str
    omissions: list[MissingInput]
    evidence: list[Evidence]

    @property
    def site(self) -> Site:
        return self.omissions[0].site

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(omission.name for omission in self.omissions))

    @property
    def listed(self) -> str:
        return listed(self.names)

    @property
    def either(self) -> str:
        return listed(self.names, "or")

    @property
    def function(self) -> str:
        return f"`{self.site.function.name}`"

    def verb(self, singular: str, plural: str) -> str:
        return singular if len(self.names) == 1 else plural

    def report(self, message: str, collision: str, remedy: str, plan: Callable[[], Plan | None]) -> Report:
        uses = ((omission.name, omission.use) for omission in self.omissions)
        notes = [Note(f"`{name}` is used here", use.scope.module, use.node) for name, use in uses]
        return Report(
            self.code, message, key_node(self.site), self.evidence, self.names, notes, collision, remedy, plan
        )


def key_node(site: Site) -> ast.expr:
    """Where the site's own function spells the key."""
    if site.decoration:
        return site.decoration.argument or site.node
    if len(site.key) != 1:
        return site.node
    own = [expr.node for expr in site.key[0].definition_chain() if expr.scope is site.function and not expr.call_stack]
    return own[-1] if own else site.node


def _groups(facts: Facts) -> list[MissingInputGroup]:
    groups: dict[tuple[int, str, str], list[Weighed]] = {}
    for found in facts.once(weighed):
        if (verdict := judge(found.evidence)) != "accepted":
            groups.setdefault((id(found.omission.site), code_of(found.omission), verdict), []).append(found)
    # Two tiers of one cache, such as memory and disk, share their key and so their fault.
    distinct: dict[object, MissingInputGroup] = {}
    for (_, code, confidence), own in groups.items():
        group = MissingInputGroup(code, [omission for omission, _ in own], own[0].evidence)
        distinct.setdefault((code, confidence, key_node(group.site), *group.names), group)
    return list(distinct.values())


def groups_of(facts: Facts, code: str) -> Iterator[MissingInputGroup]:
    return (group for group in facts.once(_groups) if group.code == code)
