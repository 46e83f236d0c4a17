"""Applies fixes in memory, round after round, until none is left. Writing is the front end's job."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from keylint.config.settings import Settings
from keylint.engine.analyzer import Analyzer
from keylint.engine.collector import Sweeper
from keylint.reporting.findings import Finding
from keylint.reporting.selection import can_fix, is_enabled, select
from keylint.source.files import Files
from keylint.source.positions import Edit
from keylint.source.text import Source, SourceError

if TYPE_CHECKING:
    from keylint.reporting.baseline import Baseline

MAX_ROUNDS = 25


class Target(NamedTuple):
    """A file whose shown findings are to be fixed. Unsafe fixes follow `settings.unsafe_fixes`."""

    source: Source
    settings: Settings
    baseline: "Baseline | None" = None


class FileChange(NamedTuple):
    before: Source
    after: Source


class FixResult(NamedTuple):
    changes: dict[Path, FileChange]
    """Every edited file, target or not. Each new text parses and fits the file's encoding."""
    fixed: list[Finding]
    """With their fixes; positions are those of the round in which each was fixed."""
    faults: list[tuple[Path, str]]

    def groups(self) -> list[set[Path]]:
        """The edited files, joined where one fix spans several. A group is saved whole or not at all."""
        group_of = {path: {path} for path in self.changes}
        for finding in self.fixed:
            joined = set().union(*(group_of.get(path, ()) for path in edited_paths(finding)))
            group_of.update(dict.fromkeys(joined, joined))
        return [group for path, group in group_of.items() if path == min(group)]


def edited_paths(finding: Finding) -> set[Path]:
    return {edit.span.path for edit in _edits(finding)}


def fix_all(
    targets: Iterable[Target],
    buffers: Mapping[Path, Source] | None = None,
    may_edit: Callable[[Path], bool] = lambda path: True,
) -> FixResult:
    """Buffers count over their files. A fix that touches a file which may not be edited is left out whole."""
    pending = targets = list(targets)
    originals = {**(buffers or {}), **{target.source.path: target.source for target in pending}}
    texts = dict(originals)
    fixed: list[Finding] = []
    faults: dict[tuple[Path, str], None] = {}
    sweeper, analyzer = Sweeper(), Analyzer()
    for _ in range(MAX_ROUNDS):
        analyzer = analyzer.with_files(Files(dict(texts)))
        candidates: list[Finding] = []
        for target in pending:
            path = target.source.path
            found, messages = _fixable_findings(target._replace(source=texts[path]), analyzer)
            sweeper.sweep_if_due()
            faults.update(dict.fromkeys((path, message) for message in messages))
            candidates += (finding for finding in found if all(map(may_edit, edited_paths(finding))))
        # Another file's edits count only once they were made for a text that we hold, which the disk cannot change.
        ready = [finding for finding in candidates if edited_paths(finding) <= texts.keys()]
        unread = set().union(*map(edited_paths, candidates)) - texts.keys()
        newly_read = {path: source for path in unread if (source := analyzer.files.source(path))}
        applied, edited, broken = _apply(ready, texts)
        faults.update(dict.fromkeys(broken))
        if not applied and not newly_read:
            break
        fixed += applied
        originals |= newly_read
        texts |= newly_read | edited
        unsettled = {finding.span.path for finding in candidates}
        pending = [target for target in targets if target.source.path in unsettled or target.source.path in edited]
    else:
        # Fixes that undo or feed each other are a fault of ours, and their result is not worth saving.
        restless = [target.source.path for target in pending]
        rest = fix_all([target for target in targets if target.source.path not in restless], buffers, may_edit)
        return rest._replace(faults=rest.faults + [(path, "not fixed: its fixes do not settle") for path in restless])
    changes = {
        path: FileChange(old, texts[path]) for path, old in sorted(originals.items()) if old.text != texts[path].text
    }
    return FixResult(changes, fixed, list(faults))


def _fixable_findings(target: Target, analyzer: Analyzer) -> tuple[list[Finding], list[str]]:
    source, settings, baseline = target
    try:
        outcome = analyzer.check(
            source,
            settings.conventions,
            wants_plan=lambda finding: is_enabled(finding, settings),
            wants_fix=lambda finding: can_fix(finding, settings),
            ignores_comments=settings.ignore_noqa,
        )
    except SourceError as error:
        return [], [str(error)]
    allowed = ("safe", "unsafe") if settings.unsafe_fixes else ("safe",)
    shown = select(outcome.findings, source, settings, baseline).shown
    return [each for each in shown if each.fix and each.fix.edits and each.fix.applicability in allowed], outcome.faults


def _apply(
    candidates: Sequence[Finding], texts: Mapping[Path, Source]
) -> tuple[list[Finding], dict[Path, Source], list[tuple[Path, str]]]:
    """The findings whose fixes were applied, the new texts, and the fixes that would have broken a file."""
    chosen = _compatible(candidates)
    try:
        return chosen, _edited(chosen, texts), []
    except SourceError:
        pass
    applied: list[Finding] = []
    edited: dict[Path, Source] = {}
    broken = []
    for finding in chosen:
        try:
            edited = _edited([*applied, finding], texts)
            applied.append(finding)
        except SourceError as error:
            broken.append((finding.span.path, f"a fix for {finding.code} was left out, as its result fails: {error}"))
    return applied, edited, broken


def _compatible(candidates: Sequence[Finding]) -> list[Finding]:
    """The fixes that keep clear of earlier ones. The others get their turn in the next round."""
    taken: set[Edit] = set()
    by_row: dict[tuple[Path, int], list[Edit]] = {}
    chosen = []
    for finding in candidates:
        new = [(edit, row) for edit in _edits(finding) if edit not in taken for row in _rows(edit)]
        if not any(_touch(edit, other) for edit, row in new for other in by_row.get(row, ())):
            chosen.append(finding)
            for edit, row in new:
                taken.add(edit)
                by_row.setdefault(row, []).append(edit)
    return chosen


def _rows(edit: Edit) -> list[tuple[Path, int]]:
    return [(edit.span.path, row) for row in range(edit.span.start.row, edit.span.end.row + 1)]


def _touch(one: Edit, other: Edit) -> bool:
    return one.span.start <= other.span.end and other.span.start <= one.span.end


def _edited(findings: Sequence[Finding], texts: Mapping[Path, Source]) -> dict[Path, Source]:
    by_path: dict[Path, list[Edit]] = {}
    for edit in dict.fromkeys(edit for finding in findings for edit in _edits(finding)):
        by_path.setdefault(edit.span.path, []).append(edit)
    edited = {path: texts[path].edited(edits) for path, edits in by_path.items()}
    for source in edited.values():
        source.parse()
        source.to_bytes()
    return edited


def _edits(finding: Finding) -> tuple[Edit, ...]:
    return finding.fix.edits if finding.fix else ()
