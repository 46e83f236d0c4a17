"""Every omission of a module, with its evidence."""

from typing import NamedTuple

from keylint.analysis.confidence import Evidence
from keylint.analysis.facts import Facts
from keylint.analysis.omissions import Omission, balances
from keylint.analysis.signals.weigh import evidence


class Weighed(NamedTuple):
    omission: Omission
    evidence: list[Evidence]


def weighed(facts: Facts) -> list[Weighed]:
    return [Weighed(omission, evidence(omission)) for balance in facts.once(balances) for omission in balance.omissions]
