"""Runs the engine on small programs, and holds every fix to the same standard."""

import re
import subprocess
import sys
import textwrap

from keylint.config.conventions import Conventions
from keylint.engine.analyzer import Analyzer
from keylint.source.text import Source

MARK = re.compile(r"  # (high|low): (KEY\d+)(.*)$")


class Program:
    """Files in a folder of their own; the first is `main.py`."""

    def __init__(self, folder, main, conventions=None, **others):
        self.folder = folder
        self.conventions = conventions or Conventions()
        (folder / "pyproject.toml").touch()
        self.paths = []
        for name, text in {"main": main, **others}.items():
            path = folder / f"{name.replace('__', '/', 1) if name[0] != '_' else name}.py"
            path.parent.mkdir(exist_ok=True)
            path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
            self.paths.append(path)

    @property
    def text(self):
        return self.paths[0].read_text(encoding="utf-8")

    def findings(self):
        found = []
        for path in self.paths:
            outcome = Analyzer().check(Source.read(path), self.conventions, wants_fix=lambda finding: True)
            assert outcome.faults == []
            found += outcome.findings
        return found

    def assert_marks(self):
        """A line that ends in `# high: KEY201 dtype` or `# low: ...` has that finding; no other line has any."""
        expected = [
            (path.name, row, match[1], match[2], sorted(match[3].split()))
            for path in self.paths
            for row, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
            if (match := MARK.search(line))
        ]
        found = [(f.span.path.name, f.span.start.row, f.confidence, f.code, sorted(f.missing)) for f in self.findings()]
        assert sorted(found) == sorted(expected)

    def fix(self, code="KEY"):
        """Apply fixes one by one until none is left. Each must parse and remove its finding. Returns them."""
        applied = []
        while finding := next((finding for finding in self.findings() if finding.fix and code in finding.code), None):
            assert len(applied) < 10, "the fixes do not settle"
            before = self._alike(finding)
            for path in {edit.span.path for edit in finding.fix.edits}:
                fixed = Source.read(path).edited(edit for edit in finding.fix.edits if edit.span.path == path)
                fixed.parse()
                path.write_bytes(fixed.text.encode(fixed.encoding))
            assert self._alike(finding) < before, "the fix leaves its finding"
            applied.append(finding.fix)
        return applied

    def _alike(self, finding):
        return sum(
            (f.code, f.scope, f.missing) == (finding.code, finding.scope, finding.missing) for f in self.findings()
        )

    def run(self, script):
        """The last line of the error from running a script after `from main import *`, or nothing."""
        code = f"from main import *\n{textwrap.dedent(script)}"
        done = subprocess.run([sys.executable, "-B", "-c", code], capture_output=True, text=True, cwd=self.folder)
        return done.stderr.strip().splitlines()[-1] if done.returncode else ""

    def assert_fix_mends(self, script):
        """The script fails an assertion before the fixes and passes after them."""
        assert self.run(script).startswith("AssertionError")
        applied = self.fix()
        assert self.run(script) == "", self.text
        return applied
