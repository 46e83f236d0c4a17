"""Small programs with one site, and the verdict on one of its inputs."""

import textwrap

from rule_support import Program

from keylint.engine.analyzer import Analyzer
from keylint.source.text import Source


def judged(folder, text, name, conventions=None, **others):
    """The input as `keylint sites` reports it. The findings must agree with that."""
    program = Program(folder, text, conventions, **others)
    sites = Analyzer().check(Source.read(program.paths[0]), program.conventions, wants_sites=True).sites
    (found,) = [omission for site in sites for omission in site.omitted if omission.name == name]
    shown = {finding.confidence for finding in program.findings() if name in finding.missing}
    assert shown == {found.verdict} - {"accepted"}
    return found


def memo(signature, value, key="item", before="", after="return TABLE[{key}]", test="{key} not in TABLE", top=""):
    lines = [before, f"if {test}:", f"    TABLE[{{key}}] = {value}", after]
    body = "\n".join(lines).replace("{key}", key)
    return f"{top}\nTABLE = {{}}\ndef {signature}:\n{textwrap.indent(body, '    ')}\n"


def slot(signature, value, after="return self._kept", test="self._kept is None", more=""):
    body = f"if {test}:\n    self._kept = {value}\n{after}"
    methods = f"def __init__(self, own):\n    self._kept = None\n    self.own = own\ndef {signature}:\n"
    return "class Owner:\n" + textwrap.indent(methods + textwrap.indent(body, "    ") + f"\n{more}\n", "    ")


def flag(name, work, after):
    body = f"if not self.{name}:\n{textwrap.indent(work, '    ')}\n    self.{name} = True\n{after}"
    methods = f"def __init__(self):\n    self.{name} = False\ndef take(self, rows):\n{textwrap.indent(body, '    ')}"
    return "class Owner:\n" + textwrap.indent(methods, "    ")


SHARED = """
class Owner:
    table = {{}}

    def __init__(self, name, zone):
        self.{keyed} = name
        self.zone = {zone}

    def get(self, item):
        key = (self.{keyed}, item)
        if key not in self.table:
            self.table[key] = make(item, self.zone)
        return self.table[key]
"""
ON_DISK = """
def export(item, style="plain", overwrite=False):
    path = OUT / f"{{item}}.txt"
    if path.exists(){condition}:
        {hit}
    path.write_text(make(item, style))
"""
