"""What the rules about omissions share: which code an omission falls under, and the frame of its report."""

import ast
from collections.abc import Callable, Iterable
from typing import NamedTuple

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.facts import Facts
from keylint.analysis.semantic.scopes import Script
from keylint.analysis.sites.site import FileSite, Site
from keylint.analysis.verdict.evidence import Evidence
from keylint.analysis.verdict.records import C, JudgedInput, reported
from keylint.fixes.plan import Plan
from keylint.rules.report import Note, Report, listed


class MissingInputGroup(NamedTuple):
    """What one site leaves out, under one code and with one confidence."""

    code: str
    omissions: list[MissingInput]
    evidence: list[Evidence]
    inputs: list[JudgedInput]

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
        return "the script" if isinstance(self.site.function, Script) else f"`{self.site.function.name}`"

    def verb(self, singular: str, plural: str) -> str:
        return singular if len(self.names) == 1 else plural

    def report(self, message: str, collision: str, remedy: str, plan: Callable[[], Plan | None]) -> Report:
        uses = ((omission.name, omission.use) for omission in self.omissions)
        notes = [Note(f"`{name}` is used here", use.scope.module, use.node) for name, use in uses]
        return Report(
            self.code,
            message,
            key_node(self.site),
            self.evidence,
            self.names,
            notes,
            collision,
            remedy,
            plan,
            self.inputs,
        )


def key_node(site: Site) -> ast.expr:
    """Where the site's own function spells the key."""
    if site.decoration:
        return site.decoration.argument or site.node
    key = site.given_key or site.key
    # A function that looks for a file spells the path itself.
    if len(key) != 1 or (site.lookup.medium == "function" and isinstance(site.inner_view, FileSite)):
        return site.node
    own = [expr.node for expr in key[0].definition_chain() if expr.scope is site.function and not expr.call_stack]
    return own[-1] if own else site.node


def by_site(found: Iterable[tuple[JudgedInput, C]]) -> list[list[tuple[JudgedInput, C]]]:
    """Grouped as findings are: by site and confidence."""
    groups: dict[tuple[Site, str], list[tuple[JudgedInput, C]]] = {}
    for each, cause in found:
        groups.setdefault((each.site, each.verdict), []).append((each, cause))
    return list(groups.values())


def groups_of(facts: Facts, code: str) -> list[MissingInputGroup]:
    # Two tiers of one cache, such as memory and disk, share their key and so their fault.
    distinct: dict[object, MissingInputGroup] = {}
    for own in by_site(reported(facts, code, MissingInput)):
        first = own[0][0]
        group = MissingInputGroup(code, [missing for _, missing in own], first.evidence, [])
        group = distinct.setdefault((first.verdict, key_node(group.site), *group.names), group)
        group.inputs.extend(each for each, _ in own)
    return list(distinct.values())
