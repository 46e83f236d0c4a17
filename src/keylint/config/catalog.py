"""Every rule's code, name and page. Cheap to import: it loads no rule."""

from pathlib import Path

RULES = {
    "KEY001": "unused-suppression",
    "KEY101": "key-overwritten",
    "KEY102": "key-rebound",
    "KEY201": "parameter-not-in-key",
    "KEY202": "field-not-in-key",
    "KEY203": "instance-not-in-key",
    "KEY204": "key-mismatch",
    "KEY205": "key-function-drops-argument",
    "KEY206": "lossy-key",
    "KEY207": "ambient-input-not-in-key",
    "KEY301": "send-without-discriminator",
    "KEY302": "send-may-repeat",
    "KEY303": "send-shares-payload",
    "KEY304": "node-input-not-in-key",
    "KEY305": "results-paired-by-position",
    "KEY306": "results-share-a-slot",
    "KEY401": "resume-ignores-content",
    "KEY402": "memo-ignores-content",
    "KEY501": "once-ignores-argument",
    "KEY502": "stamp-misses-change",
}


def page(code: str) -> str:
    """The rule's Markdown page: a title line, a blank line, then a one-paragraph summary and the rest."""
    package = Path(__file__).parent.parent
    # The wheel carries the checkout's `rules/` as `pages/`.
    folder = package / "pages" if (package / "pages").is_dir() else package.parent.parent / "rules"
    return (folder / f"{code}.md").read_text(encoding="utf-8")
