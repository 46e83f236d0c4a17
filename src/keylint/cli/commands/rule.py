"""`keylint rule`: a rule's page, or the list of rules."""

from keylint.cli import terminal
from keylint.config.catalog import RULES, page
from keylint.config.settings import nearest_code


def rule(wanted: str | None) -> int:
    if wanted is None:
        for code, name in RULES.items():
            summary = " ".join(page(code).split("\n\n")[1].split())
            print(f"{code}  {name}\n    {summary}")
        return 0
    for code, name in RULES.items():
        if wanted.lower() in (code.lower(), name):
            print(page(code), end="")
            return 0
    terminal.error(f"unknown rule `{wanted}`; did you mean `{nearest_code(wanted)}`?")
    return 2
