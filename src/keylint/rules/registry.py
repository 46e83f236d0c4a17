"""The check of every rule. Importing this loads the analysis."""

from collections.abc import Callable, Iterable

from keylint.analysis.facts import Facts
from keylint.rules.report import Report

CHECKS: dict[str, Callable[[Facts], Iterable[Report]]] = {}
