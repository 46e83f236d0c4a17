"""KEY001: an acknowledgement, or a `KEY` code in a `noqa`, that hides nothing."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from keylint.reporting.acknowledgements import Acknowledgement, comment_end, normalized
from keylint.reporting.findings import Finding, Fix
from keylint.reporting.noqa import INLINE, Noqa
from keylint.source.lexing import Layout
from keylint.source.positions import Edit, Position, Span

CODE = "KEY001"


def unused_acknowledgement(
    layout: Layout,
    comment: Acknowledgement,
    unused: Sequence[str],
    meant: Mapping[str, str],
    reported: Collection[str],
) -> Finding:
    """`meant` has the likely input for each misspelt name, and `reported` the inputs that are still reported there."""
    kept = [name for name in comment.names if name not in unused]
    edit = Edit(comment.names_span, ", ".join(kept)) if kept else _deletion(layout, comment.span)
    what = _listed(unused) if kept else "the comment"
    if not comment.names:
        message = "This acknowledgement names no input"
        remedy = "Name the inputs in square brackets, as in `# keylint: ignore[timeout] reason`, or delete the comment."
    elif meant:
        message = f"Acknowledging {_listed(unused)} hides nothing; did you mean {_listed(meant.values())}?"
        remedy = f"Spell the input as the finding does, or delete {what}."
    else:
        message = f"Acknowledging {_listed(unused)} hides nothing"
        remedy = f"Delete {what}." + (f" What is reported here is {_listed(reported)}." if reported else "")
    # A slip of the pen wants correcting, and deleting it would lose the reason.
    is_slip = bool(meant) or not comment.names
    return _finding(comment.span, message, remedy, Fix(f"Delete {what}", "unsafe" if is_slip else "safe", (edit,)))


def unused_noqa(noqa: Noqa, findings: Sequence[Finding]) -> Iterator[Finding]:
    """`findings` are those of every rule and both confidences, so that the choice of rules makes no comment unused."""
    layout = noqa.layout
    if not re.search(r"(?i)# noqa:.*\bKEY\d", layout.source.text):
        return
    codes_at: dict[int, set[str]] = {}
    for finding in findings:
        codes_at.setdefault(layout.joined_rows(finding.span.start.row)[-1], set()).add(finding.code)
    for row, offset in layout.comments.items():
        line = layout.line(row)
        for comment in INLINE.finditer(line, offset - layout.offset(row)):
            first = noqa.first_comment(layout.joined_rows(row))
            is_read = first is not None and first.start() == layout.offset(row) + comment.start()
            codes = re.findall(r"[A-Za-z]+\d+", comment["codes"] or "")
            unused = [code for code in codes if _is_unused(code, codes_at.get(row, ()) if is_read else ())]
            if unused:
                yield _unused_codes(layout, row, comment, codes, unused)


def likely_meant(name: str, valid: Collection[str]) -> str | None:
    """The input that a name is a misspelling of, or a part of, if any is near."""
    from difflib import get_close_matches

    spellings = {normalized(each).lower(): each for each in valid}
    wanted = normalized(name).lower()
    words = set(re.findall(r"\w+", wanted)) - {"self"}
    near = get_close_matches(wanted, spellings, 1) or [
        each for each in spellings if words & set(re.findall(r"\w+", each))
    ]
    return spellings[near[0]] if near else None


def _is_unused(code: str, found: Collection[str]) -> bool:
    # `KEY000` and `KEY001` are about the check and the comments themselves.
    is_judged = re.fullmatch(r"(?i)KEY\d+", code) and not code.startswith("KEY0")
    return bool(is_judged) and not any(each.startswith(code) for each in found)


def _unused_codes(layout: Layout, row: int, comment: re.Match[str], codes: list[str], unused: list[str]) -> Finding:
    start, codes_start = comment.start(), comment.start("codes")
    codes_end = codes_start + len(comment["codes"].rstrip(", \t"))
    if kept := [code for code in codes if code not in unused]:
        edit = Edit(layout.span(row, codes_start, codes_end), ", ".join(kept))
    else:
        edit = _deletion(layout, layout.span(row, start, comment_end(layout.line(row), codes_end)))
    what = _listed(unused) if kept else "the comment"
    message = f"`# noqa: {', '.join(unused)}` hides nothing"
    fix = Fix(f"Delete {what}", "safe", (edit,))
    return _finding(layout.span(row, start, codes_end), message, f"Delete {what}.", fix)


def _deletion(layout: Layout, comment: Span) -> Edit:
    """Other comments on the line stay. A line that holds nothing else goes too."""
    row = comment.start.row
    line = layout.line(row)
    before, after = line[: comment.start.column - 1].rstrip(), line[comment.end.column - 1 :].lstrip()
    if after:
        return Edit(layout.span(row, comment.start.column - 1, len(line) - len(after)), "")
    if before or line == layout.source.lines[row - 1]:
        return Edit(layout.span(row, len(before), len(line)), "")
    return Edit(Span(comment.path, Position(row, 1), Position(row + 1, 1)), "")


def _finding(span: Span, message: str, remedy: str, fix: Fix) -> Finding:
    why = "A comment that hides nothing misleads its readers, and may later hide a fault that nobody has looked at."
    return Finding(CODE, message, span, "low", "", (), (), why, remedy, fixable=fix.applicability, fix=fix)


def _listed(names: Collection[str]) -> str:
    return ", ".join(f"`{name.strip('`')}`" for name in names)
