import json
from pathlib import Path

from reader import read_rules


def tables(grammar: Path):  # expect: KEY401
    compiled = grammar.with_suffix(".tab.json")
    try:
        return json.loads(compiled.read_text())
    except FileNotFoundError:
        rules = read_rules(grammar)
        compiled.write_text(json.dumps(rules))
        return rules
