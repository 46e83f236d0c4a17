"""Puts a digest into a key in the place of values that it must not hold as they are."""

from collections.abc import Sequence
from typing import Literal

from keylint.analysis.semantic.scopes import Scope
from keylint.fixes.editing.builder import FixBuilder
from keylint.fixes.editing.helpers import define_helper, is_annotated
from keylint.fixes.keys.component import KeyComponent

KeyPlace = Literal["process", "outside", "restricted"]
"""Where keys end up. A `restricted` place limits their characters or their length, as folders and memcached do."""

_SUMMARY = "Stands for these values in a cache key or a file name."


def concealed(
    builder: FixBuilder, scope: Scope, additions: Sequence[KeyComponent], place: KeyPlace = "process"
) -> list[KeyComponent]:
    """Keys get logged and listed, so a secret becomes a digest, and outside the process whatever may hold one.

    In a restricted key so does all free text: it could hold a slash or a space, or be too long.
    """
    for name in (name for each in additions for name in each.imports):
        builder.need_import(scope, name, is_member="." in name)
    if place == "restricted":
        free = [each for each in additions if each.marks is None]
        return [each for each in additions if each not in free] + ([_digest(builder, scope, free)] if free else [])
    hidden = [each for each in additions if each.is_secret or (place == "outside" and each.may_hold_secret)]
    return [
        _digest(builder, scope, [each]) if each in hidden and each.printer is not None else each for each in additions
    ]


def _digest(builder: FixBuilder, scope: Scope, parts: Sequence[KeyComponent]) -> KeyComponent:
    module = scope.module

    def write() -> tuple[str, str]:
        builder.need_builtins(module, "repr()")
        body = f"    return {builder.need_import(module, 'hashlib')}.sha256(repr(parts).encode()).hexdigest()[:32]\n"
        return "(*parts: object) -> str" if is_annotated(module) else "(*parts)", body

    # The helper prints its arguments itself.
    given = ", ".join(each.text if each.printer == "repr({})" else each.printable for each in parts)
    text = f"{define_helper(builder, scope, '_key_digest', _SUMMARY, write)}({given})"
    is_view = len(parts) == 1 and parts[0].replaces_view
    return KeyComponent(text, "text", True, label=parts[0].name, marks="", annotation="str", replaces_view=is_view)
