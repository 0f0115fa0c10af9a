"""What the compiler recorded about one source, in offsets of that source."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from adapter.languages.scala.identifiers import is_plain
from adapter.languages.scala.semanticdb import names, schema
from adapter.languages.scala.semanticdb.schema import Message
from adapter.syntax.language import grammar_of
from lsp_clients.base.positions import Text


class Mark(NamedTuple):
    start: int
    end: int
    symbol: str
    defines: bool = False


class Synthetic(NamedTuple):
    """Code that the compiler added around a stretch of the source."""

    start: int
    end: int
    tree: Message


def describes(message: Message, data: bytes, text: Text) -> bool:
    """Compilers hash the text as they decoded it, which need not be the bytes."""
    forms = (data, text.content.encode(errors="replace"), data.decode(errors="replace").encode())
    if not message.md5:
        return bool(message.text) and message.text in forms
    return any(hashlib.md5(form, usedforsecurity=False).hexdigest() == message.md5.lower() for form in forms)


def ids_in(tree: Message) -> Iterator[str]:
    kind, inner = schema.choice(tree)
    if kind == "id":
        yield inner.symbol
    elif kind == "select":
        yield from (*ids_in(inner.qualifier), inner.id.symbol)
    elif kind in ("apply", "type_apply"):
        yield from ids_in(inner.function)
        if kind == "apply":
            for argument in inner.arguments:
                yield from ids_in(argument)
    elif kind in ("function", "macro"):
        yield from ids_in(inner.body if kind == "function" else inner.before)


class Document:
    """Decoding a field costs more than parsing the file, so each table is made when first needed."""

    def __init__(self, file: str, output: str, raw: bytes, message: Message, text: Text, *, marked: bool) -> None:
        self.file, self.output, self.raw, self.message, self.text = file, output, raw, message, text
        self._first_line_shift = int(marked)  # a byte-order mark counts as a column
        self._marks: dict[int, list[Mark]] = {}

    def own(self, symbol: str) -> str:
        """A local symbol means something only within its document, so it takes the file's name."""
        return f"{symbol}@{self.file}" if symbol.startswith("local") and "/" not in symbol else symbol

    def offsets(self, extent: Message) -> tuple[int, int]:
        def offset(line: int, column: int) -> int:
            if line == 0:
                column -= self._first_line_shift
            return self.text.wire_offset({"line": max(line, 0), "character": max(column, 0)})

        return offset(extent.start_line, extent.start_character), offset(extent.end_line, extent.end_character)

    def mentions(self, symbol: str) -> bool:
        """Quick, and never wrongly false."""
        return symbol.encode(errors="replace") in self.raw

    @cached_property
    def infos(self) -> dict[str, Message]:
        return {self.own(info.symbol): info for info in self.message.symbols}

    # A document outlasts an edit of another, so what the project's tables need of it is decoded here, once.

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        symbols = defaultdict(list)
        for symbol, info in self.infos.items():
            symbols[info.display_name].append(symbol)
        return dict(symbols)

    @cached_property
    def classes(self) -> list[str]:
        return [symbol for symbol, info in self.infos.items() if info.signature.HasField("template")]

    @cached_property
    def overrides(self) -> list[tuple[str, str]]:
        """Each member with one that it overrides."""
        return [(symbol, self.own(other)) for symbol, info in self.infos.items() for other in info.overridden]

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        """The names at the heads of each class's parents. One may be an alias."""
        templates = ((symbol, self.infos[symbol].signature.template) for symbol in self.classes)
        return {symbol: list(map(self.head, template.parents)) for symbol, template in templates}

    def head(self, message: Message) -> str:
        """The name at the head of a type; empty where it has none."""
        kind, inner = schema.choice(message)
        if kind in ("annotated", "structural", "existential", "universal", "function", "by_name"):
            return self.head(inner.type)
        return self.own(inner.symbol) if kind in ("ref", "single") else ""

    def _mark(self, occurrence: Message) -> Mark:
        start, end = self.offsets(occurrence.range)
        content = self.text.content
        if end > start and content.startswith("`", start):
            start, end = start + 1, end - content.startswith("`", end - 1)
        elif not is_plain(content[start:end]) and content[start - 1 : start] != "`":
            end = start  # Scala 2 gives a lambda's class, for one, the whole lambda
        return Mark(start, end, self.own(occurrence.symbol), occurrence.role == schema.DEFINITION)

    def marks_of(self, symbols: set[str]) -> list[Mark]:
        found = (each for each in self.message.occurrences if self.own(each.symbol) in symbols)
        givens = (mark for mark in self._anonymous_givens if mark.symbol in symbols)
        return sorted({*(self._mark(each) for each in found if each.HasField("range")), *givens})

    @cached_property
    def _by_line(self) -> dict[int, list[Message]]:
        by_line = defaultdict(list)
        for each in self.message.occurrences:
            by_line[each.range.start_line + 1].append(each)
        return dict(by_line)

    def _on_line(self, line: int) -> list[Mark]:
        if line not in self._marks:
            givens = (mark for mark in self._anonymous_givens if self.text.position(mark.start)[0] == line)
            self._marks[line] = sorted({*map(self._mark, self._by_line.get(line, ())), *givens})
        return self._marks[line]

    @cached_property
    def _anonymous_givens(self) -> list[Mark]:
        """The compiler records no place for them. They stand at their keyword."""
        if b"given_" not in self.raw:
            return []
        grammar, places = grammar_of(self.file), defaultdict(list)
        for symbol in grammar.outline(grammar.parse(self.text), self.text).symbols:
            if symbol.name.startswith("given_") and not self.text.content.startswith("given_", symbol.at):
                places[symbol.name].append(symbol)
        marks = []
        for key, info in self.infos.items():
            candidates = places.get(info.display_name, []) if info.properties & schema.GIVEN else []
            near = [each for each in candidates if f".{names.dotted(key)}".endswith(f".{each.path}")] or candidates
            for symbol in sorted(near, key=lambda each: -len(each.path))[:1]:
                marks.append(Mark(symbol.at, symbol.at + len("given"), key, True))
        return marks

    @cached_property
    def _defining(self) -> dict[str, Message]:
        occurrences = reversed(self.message.occurrences)
        return {self.own(each.symbol): each for each in occurrences if each.role == schema.DEFINITION}

    def definition(self, symbol: str) -> Mark | None:
        """Where a symbol is defined. None for what the compiler made up, which has no place or one with no width."""
        mark = self._mark(self._defining[symbol]) if symbol in self._defining else None
        if mark and mark.end > mark.start:
            return mark
        return next((each for each in self._anonymous_givens if each.symbol == symbol), None)

    def within(self, start: int, end: int) -> list[Mark]:
        lines = range(self.text.position(start)[0], self.text.position(end)[0] + 1)
        return [mark for line in lines for mark in self._on_line(line) if start <= mark.start < min(mark.end, end)]

    def at(self, offset: int) -> list[Mark]:
        """Definitions first. A pattern's variable or an imported name can have several symbols."""
        return sorted(self.within(offset, offset + 1), key=lambda mark: not mark.defines)

    def spelling(self, mark: Mark) -> str:
        return self.text.content[mark.start : mark.end]

    @cached_property
    def synthetics(self) -> list[Synthetic]:
        found = [Synthetic(*self.offsets(each.range), each.tree) for each in self.message.synthetics]
        # Scala 3 repeats a given's own arguments, with no width, at the end of the call that holds them.
        ends = {each.end for each in found if each.end > each.start and each.tree.HasField("apply")}
        kept = (
            each for each in found if each.end > each.start or each.end not in ends or not each.tree.HasField("apply")
        )
        return sorted(kept, key=lambda each: each[:2])

    def anchor(self, synthetic: Synthetic) -> int:
        """Where a use that has no name stands: at the first word of its stretch, so that it is a valid target."""
        word = re.compile(r"[\w$]").search(self.text.content, synthetic.start, synthetic.end)
        return word.start() if word else synthetic.start
