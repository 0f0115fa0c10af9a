"""Which types extend which, and which members override which."""

from collections import defaultdict
from functools import cached_property, lru_cache

from adapter.languages.scala.identifiers import linearized
from adapter.languages.scala.semanticdb import names, schema
from adapter.languages.scala.semanticdb.project import Compiled
from adapter.languages.scala.semanticdb.schema import Message

_OBJECT, _SERIALIZABLE = "java/lang/Object#", "java/io/Serializable#"
# What every program inherits from the standard library. Of any other library's type, the index holds only the name.
_SAME = {"scala/AnyRef#": _OBJECT, "scala/package.Serializable#": _SERIALIZABLE}
_ROOTS = (_OBJECT, "scala/Any#", "scala/Matchable#", "scala/AnyVal#")
_KNOWN_PARENTS: dict[str, list[str]] = {
    **{symbol: [] for symbol in (*_ROOTS, _SERIALIZABLE, "scala/Equals#")},
    "scala/Product#": ["scala/Equals#"],
    "scala/reflect/Enum#": ["scala/Product#", _SERIALIZABLE],
}


class Relations:
    def __init__(self, compiled: Compiled) -> None:
        self._compiled = compiled
        self._orders: dict[str, list[str]] = {}

    def head(self, message: Message, of: str, hops: int = 20) -> str:
        """The class at the head of a type in the signature of `of`, through aliases."""
        return self._unaliased(self._compiled.homes[of][0].head(message), hops)

    def _unaliased(self, symbol: str, hops: int = 20) -> str:
        info = self._compiled.info(symbol)
        if info and info.kind == schema.TYPE and hops and info.signature.bounds.lower == info.signature.bounds.upper:
            return self.head(info.signature.bounds.upper, symbol, hops - 1)
        return _SAME.get(symbol, symbol)

    def parents(self, symbol: str) -> list[str]:
        homes = self._compiled.homes.get(symbol)
        if not homes:
            return _KNOWN_PARENTS.get(symbol, [])
        return list(filter(None, map(self._unaliased, homes[0].parents.get(symbol, ()))))

    def is_opaque(self, symbol: str) -> bool:
        """Whether nothing is known of its supertypes."""
        return symbol not in self._compiled.homes and symbol not in _KNOWN_PARENTS

    def linearization(self, symbol: str) -> list[str]:
        """From the type itself on, without the roots that end every one."""
        if symbol not in self._orders:
            self._orders[symbol] = [symbol]
            orders = [self.linearization(each) for each in self.parents(symbol) if each not in _ROOTS]
            self._orders[symbol] = linearized(symbol, orders)
        return self._orders[symbol]

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children = defaultdict(list)
        for document in self._compiled.documents.values():
            for symbol in document.classes:
                for parent in self.parents(symbol):
                    children[parent].append(symbol)
        return dict(children)

    def descendants(self, symbol: str) -> list[str]:
        found = {symbol: None}
        pending = [symbol]
        while pending:
            new = [each for each in self.children.get(pending.pop(), ()) if each not in found]
            found.update(dict.fromkeys(new))
            pending += new
        return list(found)[1:]

    @cached_property
    def _overriders(self) -> dict[str, list[str]]:
        overriders = defaultdict(list)
        for document in self._compiled.documents.values():
            for symbol, other in document.overrides:
                overriders[other].append(symbol)
        return dict(overriders)

    def overridden(self, symbol: str) -> list[str]:
        """The nearest first; then what it takes the place of only in some subtype, as a mixin's member does."""
        homes, order = self._compiled.homes_of(symbol), self.linearization(names.owner(symbol))
        recorded = [home.own(each) for home in homes for each in home.infos[symbol].overridden]
        recorded.sort(key=lambda each: order.index(names.owner(each)) if names.owner(each) in order else len(order))
        return list(dict.fromkeys([*recorded, *self._met_in_subtypes(symbol, above=True)]))

    def overriding(self, symbol: str) -> list[str]:
        found = list(dict.fromkeys([*self._overriders.get(symbol, ()), *self._met_in_subtypes(symbol, above=False)]))
        for each in found:  # some compilers record only the nearest
            found += [other for other in self._overriders.get(each, ()) if other not in found]
        return [each for each in found if each != symbol]

    def left_to_libraries(self, symbol: str) -> list[str]:
        """The classes in which only a library's supertype can be what implements this abstract member."""
        if names.mark(names.owner(symbol)) != "#" or names.mark(symbol) == "#" or not self._is_abstract(symbol):
            return []
        related = [*self.overriding(symbol), *self.overridden(symbol)]
        bodies = [each for each in related if not self._is_abstract(each)]
        return [
            each
            for each in self.descendants(names.owner(symbol))
            if not self._is_abstract(each)
            and any(map(self.is_opaque, self.linearization(each)))
            and not any(self._declares(owner, bodies) for owner in self.linearization(each))
        ]

    def _is_abstract(self, symbol: str) -> bool:
        info = self._compiled.info(symbol)
        return info is not None and (info.kind == schema.TRAIT or bool(info.properties & schema.ABSTRACT))

    def _links(self, owner: str) -> list[str]:
        """To the members that a type declares."""
        info = self._compiled.info(owner)
        return list(info.signature.template.declarations.symlinks) if info else []

    def _declares(self, owner: str, members: list[str]) -> bool:
        """A local member's symbol does not name its owner."""
        declared = {self._compiled.homes[owner][0].own(each) for each in self._links(owner)}
        return any(each in declared or names.owner(each) == owner for each in members)

    def _met_in_subtypes(self, symbol: str, *, above: bool) -> list[str]:
        """The members of unrelated types that meet this one in a common subtype, which no compiler records."""
        owner, met = names.owner(symbol), []
        if names.mark(owner) != "#" or names.name(symbol) == "<init>" or not self._is_open(symbol):
            return []
        own = self.linearization(owner)
        for order in map(self.linearization, self.descendants(owner)):
            at = order.index(owner) if owner in order else 0
            others = (each for each in (order[at + 1 :] if above else order[:at]) if each not in own)
            unrelated = (each for each in others if owner not in self.linearization(each))
            met += [each for other in unrelated for each in self._namesakes(other, symbol) if each not in met]
        return met

    def _is_open(self, symbol: str) -> bool:
        info = self._compiled.info(symbol)
        return info is not None and not (info.access.HasField("private") or info.access.HasField("private_this"))

    def _namesakes(self, owner: str, symbol: str) -> list[str]:
        alike = (each for each in self._links(owner) if names.name(each) == names.name(symbol) and self._is_open(each))
        return [
            each
            for each in alike
            if (names.mark(each) == "#") == (names.mark(symbol) == "#") and self._same_slot(each, symbol)
        ]

    def _same_slot(self, one: str, other: str) -> bool:
        first, second = self._parameter_heads(one), self._parameter_heads(other)
        return len(first) == len(second) and all(
            a == b or "[" in (names.mark(a), names.mark(b)) for a, b in zip(first, second, strict=True)
        )

    def _parameter_heads(self, symbol: str) -> list[str]:
        lists = self._compiled.homes[symbol][0].infos[symbol].signature.method.parameter_lists
        infos = filter(None, (self._compiled.info(each) for one in lists for each in one.symlinks))
        return [self.head(each.signature.value.type, symbol) for each in infos]


@lru_cache(maxsize=4)
def relations_of(compiled: Compiled) -> Relations:
    return Relations(compiled)
