"""Something that a fix puts into a key, and the forms in which different keys can hold it."""

import ast
import builtins
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from keylint.analysis.models.vocabulary import is_secret
from keylint.analysis.semantic.expressions import ScopedExpr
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
    """Known to be for every value that it is seen to get, once a list, a set or a mapping is frozen."""
    may_raise: bool = False
    """Whether working it out can fail, which makes the fix unsafe."""
    imports: tuple[str, ...] = ()
    """Modules, or with a dot their members, that the text needs. The fix imports them where they are missing."""
    label: str = ""
    """What the fix's message calls it, if not by its text."""
    is_optional: bool = False
    is_one_shot: bool = False
    """It may be an iterator, which building a key would use up."""
    marks: str | None = None
    """For a short word or number, the separators that its text can hold. `None` for free text."""
    freezer: str = ""
    """What makes it hashable, around `{}`, where its sort does not tell."""
    printer: str | None = ""
    """The same for a key that is text. None if its text does not tell values apart, or differs for equal ones."""
    annotation: str = "object"
    """The type of its hashable form."""
    unfit: str = ""
    """Why no key can hold it, as the rest of a sentence about it."""
    replaces_view: bool = False
    """A length, a name or a slice of it in the key makes way for it."""
    use: ScopedExpr | None = None
    """Where the value reads it."""
    is_used_as_secret: bool = False
    """It is passed on under a secret's name, whatever its own."""

    @property
    def name(self) -> str:
        return self.label or self.text

    @property
    def is_secret(self) -> bool:
        return self.marks is None and self.sort != "bool" and (self.is_used_as_secret or is_secret(self.name))

    @property
    def may_hold_secret(self) -> bool:
        """A mapping or a record prints all that is in it."""
        return self.is_secret or self.sort == "mapping" or "repr({})" in (self.freezer, self.printer)

    def refusal(self, reason: str) -> NoFix:
        """The reason is the rest of a sentence about it."""
        return NoFix(f"`{self.name}` {reason}", *((self.use.scope, self.use.node) if self.use else ()))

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
            raise self.refusal("has no text that tells its values apart, and the key must be text")
        ordered = (self.printer or _ORDERED.get(self.sort, "{}")).format(self.text)
        return f"{self.text} and {ordered}" if self.is_optional and ordered != self.text else ordered

    def string(self, *, is_quoted: bool = False) -> str:
        """An expression that is a `str`."""
        if self.sort == "text" and not self._needs_repr(is_quoted):
            return self.printable
        return f"{'repr' if self.marks is None else 'str'}({self.printable})"

    def field(self, *, is_quoted: bool = False) -> str:
        """What stands between the braces of an f-string."""
        printed = self.printable
        if "\\" in printed or "\n" in printed or ("'" in printed and '"' in printed):
            raise self.refusal("cannot be spelled inside an f-string")
        return f"{printed}!r" if self._needs_repr(is_quoted) else printed

    @property
    def is_free_text(self) -> bool:
        """Whether its `str` can be anything, and so can run together with the text beside it."""
        return self.marks is None and self.sort in ("text", "scalar", "unknown", "object") and not self.printer

    def _needs_repr(self, is_quoted: bool) -> bool:
        # `None` must not look like the text "None".
        is_ambiguous = self.marks is None and self.is_optional and self.sort == "text"
        return is_ambiguous or (self.is_free_text and (is_quoted or self.freezer == "repr({})"))

    @property
    def variables(self) -> list[str]:
        """The names that it needs from the code around it."""
        imported = {name.rpartition(".")[2] for name in self.imports}
        return [name for name in free_names(self.text) if name not in imported]

    def renamed(self, names: Mapping[str, str]) -> "KeyComponent":
        text = re.sub(r"""(?<![\w.'"])\w+""", lambda word: names.get(word[0], word[0]), self.text)
        return self._replace(text=text, label=self.name)


def variables_of(additions: Iterable[KeyComponent]) -> list[str]:
    return list(dict.fromkeys(variable for addition in additions for variable in addition.variables))


@lru_cache(256)
def free_names(text: str) -> list[str]:
    """Builtins aside."""
    nodes = list(ast.walk(ast.parse(f"({text})", mode="eval")))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    called = {dotted(node.func) for node in nodes if isinstance(node, ast.Call)}
    own |= {name for name in called if hasattr(builtins, name)}
    return list(dict.fromkeys(node.id for node in names if node.id not in own))
