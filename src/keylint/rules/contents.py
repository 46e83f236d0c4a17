"""What the two rules about files share: how a finding names the files."""

import ast

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.inliner import Inliner, NotInlinable
from keylint.fixes.editing.statements import spelled
from keylint.rules.omitted import MissingInputGroup

_LONGEST_NAME = 60


def file_names(group: MissingInputGroup) -> list[str]:
    return list(dict.fromkeys(map(_file_name, group.omissions)))


def _file_name(omission: MissingInput) -> str:
    """In the names that the function has at the lookup, where that is short; else as the code that reads it says."""
    function = omission.site.function
    inliner = Inliner(omission.coverage.facts.resolver, function, omission.site.guard or function.body[0])
    try:
        node: ast.expr = inliner.spell(omission.use)
    except NotInlinable:
        return omission.name
    text = spelled(function, node)
    return text if len(text) <= _LONGEST_NAME else omission.name
