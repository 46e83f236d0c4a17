"""Renames a variable inside an f-string. This imports libcst: import it only to build a fix."""

import libcst as cst

from keylint.fixes.editing.concrete import code, rewritten


def rename_in_fstring(text: str, old: str, new: str) -> str:
    return rewritten(text, lambda node: cst.ensure_type(node.visit(_Renamer(old, new)), type(node)))


class _Renamer(cst.CSTTransformer):
    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = old, new

    def leave_Name(self, original_node: cst.Name, updated_node: cst.Name) -> cst.Name:
        return updated_node.with_changes(value=self._new) if original_node.value == self._old else updated_node

    def leave_Attribute(self, original_node: cst.Attribute, updated_node: cst.Attribute) -> cst.Attribute:
        return updated_node.with_changes(attr=original_node.attr)

    def leave_Arg(self, original_node: cst.Arg, updated_node: cst.Arg) -> cst.Arg:
        return updated_node.with_changes(keyword=original_node.keyword)

    def leave_Param(self, original_node: cst.Param, updated_node: cst.Param) -> cst.Param:
        return updated_node.with_changes(name=original_node.name)

    def leave_FormattedStringExpression(
        self, original_node: cst.FormattedStringExpression, updated_node: cst.FormattedStringExpression
    ) -> cst.BaseFormattedStringContent | cst.FlattenSentinel[cst.BaseFormattedStringContent]:
        """`{key=}` prints its own source, so it becomes `key={new_key!r}`."""
        if not original_node.equal or original_node.expression.deep_equals(updated_node.expression):
            return updated_node
        label = code(original_node.with_changes(conversion=None, format_spec=None))[1:-1]
        field = updated_node.with_changes(
            equal=None,
            whitespace_before_expression=cst.SimpleWhitespace(" " * label.lstrip().startswith("{")),
            whitespace_after_expression=cst.SimpleWhitespace(""),
            conversion=original_node.conversion or ("r" if original_node.format_spec is None else None),
        )
        return cst.FlattenSentinel([cst.FormattedStringText(label.replace("{", "{{").replace("}", "}}")), field])
