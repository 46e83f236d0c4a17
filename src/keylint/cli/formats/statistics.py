"""The number of findings of each rule."""

import json
from collections import Counter
from collections.abc import Sequence

from keylint.cli.execution.checker import FileReport
from keylint.config.catalog import RULES
from keylint.reporting.selection import can_fix


def render_statistics(reports: Sequence[FileReport], *, as_json: bool) -> str:
    counts = Counter(finding.code for report in reports for finding in report.shown)
    fixable = Counter(each.code for report in reports for each in report.shown if can_fix(each, report.task.settings))
    codes = sorted(counts, key=lambda code: (-counts[code], code))
    if as_json:
        rows = [{"code": code, "name": RULES[code], "count": counts[code], "fixable": fixable[code]} for code in codes]
        return json.dumps(rows, indent=2)
    return "\n".join(f"{counts[code]:>5}  {code}  [{'*' if fixable[code] else ' '}] {RULES[code]}" for code in codes)
