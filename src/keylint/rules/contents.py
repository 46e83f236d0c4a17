"""What the two rules about files share: how a finding names the files."""

import ast

from keylint.analysis.coverage.key_coverage import Omission
from keylint.analysis.dataflow.inliner import Speller, Unspellable
from keylint.fixes.editing.statements import spelled
from keylint.rules.omitted import Gap

_LONGEST_NAME = 60


def file_names(gap: Gap) -> list[str]:
    return list(dict.fromkeys(map(_file_name, gap.omissions)))


def _file_name(omission: Omission) -> str:
    """In the names that the function has at the lookup, where that is short; else as the code that reads it says."""
    function = omission.site.function
    speller = Speller(omission.balance.facts.names, function, omission.site.guard or function.body[0])
    try:
        node: ast.expr = speller.spell(omission.use)
    except Unspellable:
        return omission.name
    text = spelled(function, node)
    return text if len(text) <= _LONGEST_NAME else omission.name
