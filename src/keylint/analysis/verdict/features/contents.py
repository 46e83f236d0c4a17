"""Features of a file that a value was made from: can it change while the entry lasts?"""

import ast

from keylint.analysis.coverage.key_coverage import MissingInput
from keylint.analysis.dataflow.inliner import pattern
from keylint.analysis.semantic.syntax import arguments, dotted, is_logging
from keylint.analysis.sites.lookups import tested_path
from keylint.analysis.verdict.features.base import AGAINST, Features
from keylint.analysis.verdict.file_checks import path_sources

feature = Features("input", "content")


@feature(AGAINST, "it is one fixed file, such as a configuration")
def fixed_path(omission: MissingInput) -> bool:
    return all(source.is_receiver for source in path_sources(omission))


@feature(AGAINST, "the work makes the path, or hands it to a call first, and so may make the file")
def made_on_the_way(omission: MissingInput) -> bool:
    use, made = omission.use, omission.use.resolved()
    if omission.site.lifetime != "disk":
        return False
    if isinstance(made.node, ast.Call) and not pattern(omission.coverage.facts.resolver, use):
        return True
    earlier = (call for statement, call in use.scope.statement_index.calls if statement.lineno < use.node.lineno)
    handed = (call for call in earlier if not is_logging(call) and not tested_path(call) and len(arguments(call)) > 1)
    return isinstance(use.node, ast.Name) and any(dotted(n) == use.node.id for call in handed for n in arguments(call))
