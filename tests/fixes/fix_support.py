"""Fixes small programs as the command line does, and runs them in this process before and after."""

import contextlib
import importlib
import io
import logging
import sys
import textwrap

from rule_support import Program

from keylint.config.settings import Settings
from keylint.engine.analyzer import Analyzer
from keylint.engine.fixing import Target, fix_all
from keylint.source.text import Source


def fix(program, *, unsafe=False, **options):
    """Applies what `--strict --fix` applies, with or without `--unsafe-fixes`. Returns the fixed findings."""
    settings = Settings(program.folder)._replace(strict=True, unsafe_fixes=unsafe, **options)
    result = fix_all([Target(Source.read(path), settings) for path in program.paths])
    assert result.faults == []
    for path, change in result.changes.items():
        path.write_bytes(change.after.to_bytes())
    return result.fixed


@contextlib.contextmanager
def imported(program):
    """The program's `main`, imported afresh in its own folder."""
    sys.path.insert(0, str(program.folder))
    importlib.invalidate_caches()
    # A program's stand-in for a library must win over the real one, which another test may have imported.
    shadowed = {path.stem: sys.modules.pop(path.stem) for path in program.paths if path.stem in sys.modules}
    writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with contextlib.chdir(program.folder):
            yield importlib.import_module("main")
    finally:
        sys.dont_write_bytecode = writes_bytecode
        sys.path.remove(str(program.folder))
        for path in program.paths:
            sys.modules.pop(path.stem, None)
        sys.modules.update(shadowed)


def observe(program, script):
    """For each line of the script: its value or its error, and what it printed or logged."""
    seen = []
    with imported(program) as main:
        names = {**vars(main), "main": main}
        for line in textwrap.dedent(script).strip().splitlines():
            output = io.StringIO()
            handler = logging.StreamHandler(output)
            logging.root.addHandler(handler)
            *steps, last = line.split("; ")
            try:
                with contextlib.redirect_stdout(output):
                    exec("\n".join(steps), names)
                    outcome = repr(eval(last, names))
            except Exception as error:
                outcome = f"raises {type(error).__name__}: {error}"
            finally:
                logging.root.removeHandler(handler)
            seen.append((outcome, output.getvalue()))
    return seen


def values(program, script):
    return [outcome for outcome, _ in observe(program, script)]


def assert_fixes_keep(folder, text, script, *, unsafe=False, **others):
    """The program has a finding, and the script sees the same before and after fixing."""
    program = Program(folder, text, **others)
    assert program.findings()
    before = observe(program, script)
    assert not any("NameError" in outcome for outcome, _ in before), before
    fix(program, unsafe=unsafe)
    assert observe(program, script) == before, program.text
    return program


def assert_mended(folder, text, script, **others):
    """The script's last line is false before the fixes and true after them, and the analysis sees why."""
    program = Program(folder, text, **others)
    assert (before := values(program, script))[-1] == "False", before
    count = len(sites(program))
    fix(program, unsafe=True)
    assert (after := values(program, script))[-1] == "True", (after, program.text)
    assert [finding.message for finding in program.findings()] == [], program.text
    assert len(sites(program)) >= count, program.text
    return program


def sites(program):
    outcomes = (Analyzer().check(Source.read(path), program.conventions, wants_sites=True) for path in program.paths)
    return [site for outcome in outcomes for site in outcome.sites]


def assert_declined(folder, text, reason, line, **others):
    """The first finding has no fix, says why, and points at a line that holds the text."""
    finding = Program(folder, text, **others).findings()[0]
    assert finding.fix is None, finding.fix
    assert reason in finding.declined, finding.declined
    obstacle = finding.related[-1].span
    assert line in (found := Source.read(obstacle.path).lines[obstacle.start.row - 1]), found
