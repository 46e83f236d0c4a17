"""Something that a fix puts into a key, and the forms in which different keys can hold it."""

import ast
import builtins
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from keylint.analysis.semantic.syntax import dotted
from keylint.analysis.semantic.types import TypeKind
from keylint.fixes.plan import NoFix

_FROZEN: dict[TypeKind, str] = {"list": "tuple({})", "set": "frozenset({})", "mapping": "tuple(sorted({}.items()))"}
_ORDERED: dict[TypeKind, str] = {"set": "sorted({})", "mapping": "sorted({}.items())"}


class KeyComponent(NamedTuple):
    text: str
    """An expression, as the site's own function would spell it at the lookup."""
    sort: TypeKind = "unknown"
    is_hashable: bool = False
    """Known to be, once a list, a set or a mapping is frozen."""
    may_raise: bool = False
    """Whether working it out can fail, which makes the fix unsafe."""
    imports: tuple[str, ...] = ()
    """Modules that the text needs. The fix imports them where they are missing."""
    label: str = ""
    """What the fix's message calls it, if not by its text."""
    is_optional: bool = False
    is_one_shot: bool = False
    """It may be an iterator, which building a key would use up."""
    fits_a_file_name: bool = False
    freezer: str = ""
    """What makes it hashable, around `{}`, where its sort does not tell."""
    printer: str | None = ""
    """The same for a key that is text. None if its text does not tell values apart, or differs for equal ones."""
    annotation: str = "object"
    """The type of its hashable form."""
    is_unfit: bool = False
    """It neither compares by content nor prints whole, so no key can hold it."""
    replaces_view: bool = False
    """A length, a name or a slice of it in the key makes way for it."""

    @property
    def name(self) -> str:
        return self.label or self.text

    @property
    def hashable(self) -> str:
        freezer = self.freezer or _FROZEN.get(self.sort, "{}")
        frozen = freezer.format(self.text)
        takes_none = freezer in ("{}", "repr({})")
        return f"None if {self.text} is None else {frozen}" if self.is_optional and not takes_none else frozen

    @property
    def printable(self) -> str:
        """An expression whose `repr` is the same for equal values."""
        if self.printer is None:
            raise NoFix
        ordered = (self.printer or _ORDERED.get(self.sort, "{}")).format(self.text)
        return f"{self.text} and {ordered}" if self.is_optional and ordered != self.text else ordered

    @property
    def string(self) -> str:
        if self.sort == "text" and not self.is_optional:
            return self.text
        return f"{'str' if self.sort in ('bool', 'scalar') else 'repr'}({self.printable})"

    @property
    def field(self) -> str:
        """What stands between the braces of an f-string. `None` must not look like the text "None"."""
        printed = self.printable
        if "\\" in printed or "\n" in printed or ("'" in printed and '"' in printed):
            raise NoFix
        return f"{printed}!r" if self.sort == "text" and self.is_optional else printed

    @property
    def variables(self) -> list[str]:
        """The names that it needs from the code around it."""
        return [name for name in free_names(self.text) if name not in self.imports]

    def renamed(self, names: Mapping[str, str]) -> "KeyComponent":
        text = re.sub(r"""(?<![\w.'"])\w+""", lambda word: names.get(word[0], word[0]), self.text)
        return self._replace(text=text, label=self.name)


def variables_of(additions: Iterable[KeyComponent]) -> list[str]:
    return list(dict.fromkeys(variable for addition in additions for variable in addition.variables))


def free_names(text: str) -> list[str]:
    """Builtins aside."""
    nodes = list(ast.walk(ast.parse(f"({text})", mode="eval")))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    called = {dotted(node.func) for node in nodes if isinstance(node, ast.Call)}
    own |= {name for name in called if hasattr(builtins, name)}
    return list(dict.fromkeys(node.id for node in names if node.id not in own))
