"""Java's and Scala's names."""

import re

from adapter.core.spelling import Spelling
from adapter.model.symbols import TYPE_KINDS
from adapter.semantics.ledger.naming import Declared, Naming, capital, humps, small, snake

_ACCESSOR = re.compile(r"^(?:get|set|is)(?=[A-Z])")
# Annotations that only a compiler or a checker reads.
_ANNOTATION = re.compile(
    r"@(?!(?:Override|Deprecated|SuppressWarnings|SafeVarargs|FunctionalInterface|Nullable|Non[Nn]ull|interface)\b)"
)


def _property(accessor: str) -> str:
    return small(_ACCESSOR.sub("", accessor))


def _in_database(name: str) -> list[Spelling]:
    """A table or a column is named after its class or field."""
    return [Spelling(snake(name), "nothing", respelt=snake)] if len(humps(name)) > 1 else []


class JvmNaming(Naming):
    joiners = "/$"
    reflection = re.compile(r"(?:Method|Field|Property|Handle|Updater|Bean|Virtual|Static)\w*\(|forName|[iI]nvoke")

    def spellings(self, declared: Declared) -> list[Spelling]:
        symbol, name = declared.symbol, declared.symbol.name
        if symbol.kind == "method" and _ACCESSOR.match(name):
            return [Spelling(_property(name), "nothing", respelt=_property)]
        if symbol.kind == "field" and not name.isupper():
            part = capital(name)
            query = r"(?:find|read|get|query|search|stream|count|exists|delete|remove)\w*?By(?:\w*?(?:And|Or|By|_))?"
            found = [Spelling(part, "derived", before=query, after=r"(?:[A-Z_]\w*)?", respelt=capital)]
            if self.is_reflected(declared):
                found += [Spelling(part, "made", before="get|set|is|with", respelt=capital), *_in_database(name)]
            return found
        if symbol.kind in TYPE_KINDS and self.is_reflected(declared):
            return [
                Spelling(small(name), "instance", respelt=small),
                *_in_database(name),
                Spelling(name, "made", after="Impl|Builder|_"),
                Spelling(name, "made", before="AutoValue_|Immutable|Dagger|Q"),
            ]
        return []

    def renamed_along(self, declared: Declared) -> list[Spelling]:
        part = capital(declared.symbol.name)
        if declared.symbol.kind != "field" or not re.search(rf"\b(?:get|set|is){re.escape(part)}\(", declared.content):
            return []
        return [Spelling(part, "nothing", before="get|set|is", respelt=capital)]

    def is_reflected(self, declared: Declared) -> bool:
        return bool(_ANNOTATION.search(declared.head + declared.owner_head))
