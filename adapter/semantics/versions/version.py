"""A file or a symbol as it is at one revision."""

import re
import textwrap
from bisect import bisect_left
from functools import cached_property

from adapter.files.contents import why_skipped
from adapter.files.encoding import decode
from adapter.model.symbols import Outline, Stretch, Symbol
from adapter.semantics.conventions import Span
from adapter.semantics.versions.code import Code
from adapter.syntax import parser
from adapter.syntax.forms import DeclaredForms
from adapter.syntax.grammar import Grammar, first_error
from adapter.syntax.parser import Node
from lsp_clients.base.lru import Lru
from lsp_clients.base.positions import Text
from lsp_clients.base.turns import checkpoint

COMMENT_LINE = re.compile(r"[ \t]*(?://|#|/\*|\*(?![\w(])|--)")
_REST_OF_LINE = re.compile(r"[ \t]*[,;]?[ \t]*(?:(?://|#|--).*|/\*.*\*/)?$", re.MULTILINE)
_LONGEST_LEAD = 200  # of what stands before a declaration on its line, and is still a part of it
_TREES_KEPT = 1 << 20  # characters of their texts


def text_of(file: str, data: bytes) -> Text | None:
    """A source with LF as its line end, as a checkout may choose another. None for what is no text."""
    if why_skipped(data):
        return None
    content = decode(data).content
    text = Text(content.replace("\r\n", "\n").replace("\r", "\n") if "\r" in content else content)
    container = DeclaredForms().container(file)
    try:
        return container.read(text) if container else text
    except ValueError:
        return None


class VersionCache:
    """Makes the versions of one request, and keeps the trees of the last few."""

    def __init__(self) -> None:
        self._trees: Lru[FileVersion, Node] = Lru(_TREES_KEPT)
        self._by_content: Lru[tuple[str, str], FileVersion] = Lru(_TREES_KEPT)

    def of(self, file: str, text: Text, grammar: Grammar, outline: Outline | None = None) -> "FileVersion":
        version = FileVersion(file, text, grammar, self)
        if outline:
            version.outline = outline
        return version

    def of_content(self, file: str, content: str, grammar: Grammar) -> "FileVersion":
        """For a text that is likely to be asked for again."""
        version = self._by_content.get((file, content)) or self.of(file, Text(content), grammar)
        return self._by_content.put((file, content), version, len(content) + 200)

    def tree(self, version: "FileVersion") -> Node:
        weight = min(len(version.content) + 200, _TREES_KEPT // 2)
        return self._trees.get(version) or self._trees.put(version, version.grammar.parse(version.text), weight)


class FileVersion:
    """It is parsed only once its syntax is needed."""

    def __init__(self, file: str, text: Text, grammar: Grammar, versions: VersionCache) -> None:
        self.file, self.text, self.content, self.grammar = file, text, text.content, grammar
        self._versions = versions

    @property
    def tree(self) -> Node:
        return self._versions.tree(self)

    @cached_property
    def outline(self) -> Outline:
        return parser.apply(self.grammar.outline, self.tree, self.text)

    def read_outline(self) -> Outline:
        """For a pass over many files, whose trees do not all stay in memory."""
        return self.outline

    @cached_property
    def code(self) -> Code:
        tree = self.tree
        docstrings = (Stretch(*span, "comments") for span in parser.apply(self.grammar.docstrings, tree))
        return Code(self.file, self.content, [*parser.apply(self.grammar.stretches, tree), *docstrings])

    @cached_property
    def error(self) -> int | None:
        """The offset of the first place that the parser does not understand."""
        return parser.apply(first_error, self.tree) if self.grammar.identifiers else None

    @property
    def is_broken(self) -> bool:
        return self.error is not None and self.grammar.is_sure_error(self.text, self.error)

    @cached_property
    def symbols(self) -> list["SymbolVersion"]:
        """In source order, so a symbol comes after those around it."""
        symbols: list[SymbolVersion] = []
        around: list[SymbolVersion] = []
        for symbol in sorted(self.outline.symbols, key=lambda symbol: (symbol.start, -symbol.end)):
            checkpoint()
            while around and not _holds(around[-1].symbol, symbol):
                around.pop()
            own = SymbolVersion(self, symbol, around[-1] if around else None)
            if around:
                around[-1].inner.append(own)
            around.append(own)
            symbols.append(own)
        return symbols

    @cached_property
    def outermost(self) -> list["SymbolVersion"]:
        return [each for each in self.symbols if not each.outer]

    @cached_property
    def name_offsets(self) -> list[int]:
        return sorted(symbol.at for symbol in self.outline.symbols)

    def symbol_at(self, offset: int) -> "SymbolVersion | None":
        return next((each for each in self.symbols if each.symbol.at == offset), None)

    @cached_property
    def module(self) -> str:
        """What other code imports it by."""
        return self.grammar.module(self.file, self.outline.package, lambda _: False) or self.grammar.scope(self.file)


def _holds(outer: Symbol, inner: Symbol) -> bool:
    """Names that one statement declares do not hold each other."""
    return inner.end <= outer.end and inner.at > outer.at and (inner.start, inner.end) != (outer.start, outer.end)


class SymbolVersion:
    def __init__(self, source: FileVersion, symbol: Symbol, outer: "SymbolVersion | None") -> None:
        self.source, self.file, self.symbol = source, source.file, symbol
        self.outer = outer  # the one around it in the text, which a method's type need not be
        self.inner: list[SymbolVersion] = []

    @property
    def is_local(self) -> bool:
        return self.symbol.is_in_body

    @property
    def own_name(self) -> str:
        """Its name, but for a constructor's, which may be its class's."""
        return "" if self.symbol.kind == "constructor" else self.symbol.name

    @property
    def way(self) -> list["SymbolVersion"]:
        """From the top of its file to itself."""
        return [*self.outer.way, self] if self.outer else [self]

    @cached_property
    def span(self) -> Span:
        """With the comment right above it, and with whole lines where it shares those with no other symbol."""
        content, symbol, names = self.source.content, self.symbol, self.source.name_offsets
        rest = _REST_OF_LINE.match(content, symbol.end)
        end = rest.end() if rest and not content.endswith("\n", 0, symbol.end) else symbol.end
        end = symbol.start + len(content[symbol.start : end].rstrip())
        nearest = max(symbol.start - _LONGEST_LEAD, 0)
        start = content.rfind("\n", nearest, symbol.start) + 1
        index = bisect_left(names, symbol.start)
        earlier_name = names[index - 1] if index else -1
        if earlier_name >= start or start < nearest:
            return symbol.start, end
        while start and self.source.grammar.comments:
            above = content.rfind("\n", 0, start - 1) + 1
            if above <= earlier_name or not COMMENT_LINE.match(content, above) or content.startswith("#!", above):
                break
            start = above
        return start, end

    @cached_property
    def text(self) -> str:
        return self.source.content[slice(*self.span)]

    @cached_property
    def lines(self) -> list[str]:
        """Without the indentation that they share."""
        return textwrap.dedent(self.text).split("\n")

    @property
    def is_public(self) -> bool:
        source = self.source
        if self.is_local or not source.grammar.identifiers or source.grammar.is_test(self.file):
            return False
        way = [each.symbol for each in self.way]
        return source.grammar.is_public(self.file, source.content, source.outline.package, way)
