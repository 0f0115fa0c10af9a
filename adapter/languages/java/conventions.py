"""Java's conventions."""

import re

from adapter.core.query import Query
from adapter.languages.jvm.conventions import JvmConventions
from adapter.model.symbols import Symbol
from adapter.syntax.declaration import Declaration


class JavaConventions(JvmConventions):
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

    def known_by_name(self, query: Query, own: Declaration, owner: Declaration | None, *, used: bool) -> str | None:
        is_accessor = own.symbol.kind == "method" and re.match(r"(?:get|set|is)[A-Z]", own.symbol.name)
        if not used and is_accessor and owner and self.is_registered(query, owner):
            return "a framework may take it for a property of its annotated class"
        return None

    def asked_of_inheritors(self, member: Symbol, owner: Symbol) -> bool:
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
