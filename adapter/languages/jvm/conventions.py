"""Java's and Scala's conventions."""

import re

from adapter.core.query import Query
from adapter.model.symbols import Symbol
from adapter.semantics.conventions import Conventions, Span
from adapter.semantics.declarations import Declaration
from adapter.syntax import parser
from adapter.syntax.parser import Node, span
from adapter.tools.run.model import head_of

_VALUES = ("val_definition", "var_definition")


class _Jvm(Conventions):
    def is_data(self, query: Query, file: str) -> bool:
        return bool(re.search(r"(?:^|/)src/[^/]+/(?:resources|webapp)/", file))


class Java(_Jvm):
    called_implicitly = re.compile(
        r"(?:main|premain|agentmain|serialVersionUID|serialPersistentFields|readObject|readObjectNoData|writeObject"
        r"|readResolve|writeReplace|toString|equals|hashCode|clone|finalize)$"
    )
    inert = frozenset({
        "Override", "Deprecated", "SuppressWarnings", "SafeVarargs", "FunctionalInterface", "Nullable", "NonNull",
        "Nonnull", "NotNull", "VisibleForTesting", "interface",
    })  # fmt: skip
    plain_import = re.compile(r"import [^*]*$")
    overrides = re.compile(r"@Override\b")

    def is_exported(self, query: Query, way: list[Declaration]) -> bool:
        owners = ["", *(each.symbol.kind for each in way)]
        return all(
            re.search(r"\b(?:public|protected)\b", head_of(query, each))
            or (owner in ("interface", "annotation") and "private" not in each.symbol.flags)
            for each, owner in zip(way, owners, strict=False)
        )

    def known_by_name(self, query: Query, own: Declaration, owner: Declaration | None, used: bool) -> str | None:
        is_accessor = own.symbol.kind == "method" and re.match(r"(?:get|set|is)[A-Z]", own.symbol.name)
        if not used and is_accessor and owner and self.is_registered(query, owner):
            return "a framework may take it for a property of its annotated class"
        return None

    def asked_of_heirs(self, member: Symbol, owner: Symbol) -> bool:
        """A library may make an interface's methods from their names."""
        return owner.kind == "interface" and member.kind == "method" and bool(re.search("By[A-Z]", member.name))

    def is_standard(self, file: str) -> bool:
        return file.startswith("jar:java.")

    def is_reflected(self, query: Query, way: list[Declaration]) -> bool:
        """`values()` reaches an enum's constants, a record's own methods its components, and beans are introspected."""
        symbol = way[-1].symbol
        in_bean = any(self.is_registered(query, each) for each in way[-2:-1])
        accessor = in_bean and re.match(r"(?:get|set|is)[A-Z]", symbol.name)
        implicit = symbol.kind == "constructor" and (
            in_bean or not symbol.parameters or way[0].symbol.kind in ("enum", "record")
        )
        return bool(
            symbol.kind == "enum_member"
            or "accessor" in symbol.flags
            or accessor
            or implicit
            or super().is_reflected(query, way)
        )


class Scala(_Jvm):
    called_implicitly = re.compile(
        r"(?:main|apply|update|unapply|unapplySeq|map|flatMap|withFilter|foreach|toString|equals|hashCode|\w+_=|unary_.*)$"
    )
    unspelt = re.compile(r"\b(?:implicit|given)\b")
    inert = frozenset({"tailrec", "inline", "deprecated", "nowarn", "volatile", "transient"})
    directive = re.compile(r"//> *using ")
    plain_import = re.compile(r"import [\w.]*[A-Z]\w*$")

    def is_exported(self, query: Query, way: list[Declaration]) -> bool:
        return not any(re.search(r"\bprivate\b", head_of(query, each)) for each in way)

    def is_reflected(self, query: Query, way: list[Declaration]) -> bool:
        """A case class compares and prints its fields."""
        in_case = way[-1].symbol.kind == "field" and any("case " in head_of(query, each) for each in way[-2:-1])
        return in_case or way[-1].symbol.kind in ("enum_member", "constructor")

    def running(self, root: Node) -> list[Span]:
        """A file's top-level values are computed together, on the first use of anything beside them."""
        blocks = [root, *filter(None, (each.field("body") for each in parser.find_kinds(root, ["package_clause"])))]
        values = (each for block in blocks for each in block.named_children() if each.kind() in _VALUES)
        return [span(each) for each in values if not re.match(r"[^=]*(?:\blazy\b|= *[\w.]+$)", each.text())]
