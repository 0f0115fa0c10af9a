"""A root's SemanticDB documents, checked against one snapshot."""

import os
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from adapter.files.view import View
from adapter.languages.scala.semanticdb import locate, names, schema
from adapter.languages.scala.semanticdb.document import Document, Mark, describes
from adapter.languages.scala.semanticdb.schema import Message
from adapter.syntax.language import grammar_of
from lsp_clients.base.files import Stamp, read_or_empty, stamp
from lsp_clients.base.lru import Lru
from lsp_clients.servers.scala_build.report import INDEX_FOLDER

EXTENSION = ".scala"
HOW_TO_INDEX = (
    "compile with -Xsemanticdb (Scala 3), or with the semanticdb-scalac plugin, -Yrangepos and "
    "-P:semanticdb:synthetics:on (Scala 2); in sbt, `semanticdbEnabled := true` and `Test/compile`"
)
_STALE = "it has changed since it was compiled; compile again"
_UNCOMPILED = "it has no SemanticDB; compile it"
_UNINDEXED = "the build compiled it, but wrote no SemanticDB that fits it"


class Built(NamedTuple):
    """What lspan's own builds made of a snapshot."""

    digest: str
    documents: dict[str, str]  # the path of each file's SemanticDB
    unbuilt: dict[str, str]
    stopped: dict[str, str]  # why a file may have no SemanticDB that fits


class Compiled:
    def __init__(
        self, documents: dict[str, Document], unfresh: dict[str, str], stamps: dict[str, Stamp | None]
    ) -> None:
        self.documents = documents  # the fresh ones
        self.unfresh = unfresh  # the other sources, with the reason
        self.stamps = stamps  # of the SemanticDB files that were read
        self.unbuilt: dict[str, str] = {}  # the sources that no compile indexes, with the reason
        self.is_built = False  # by lspan, which then has the compiler's messages too
        self._named: dict[str, list[str]] = {}

    @cached_property
    def homes(self) -> dict[str, list[Document]]:
        """Two modules may each define a symbol."""
        homes = defaultdict(list)
        for document in self.documents.values():
            for symbol in document.infos:
                homes[symbol].append(document)
        return dict(homes)

    def homes_of(self, symbol: str, seen_from: Document | None = None) -> list[Document]:
        homes = self.homes.get(symbol, [])
        return [each for each in homes if seen_from and each.output == seen_from.output] or homes

    def named(self, word: str) -> list[str]:
        if word not in self._named:
            symbols = (symbol for document in self.documents.values() for symbol in document.by_name.get(word, ()))
            self._named[word] = list(dict.fromkeys(symbols))
        return self._named[word]

    def display_name(self, symbol: str) -> str:
        info = self.info(symbol)
        return str(info.display_name) if info else names.name(symbol)

    def info(self, symbol: str) -> Message | None:
        return self.homes[symbol][0].infos[symbol] if symbol in self.homes else None

    def has(self, symbol: str, properties: int) -> bool:
        info = self.info(symbol)
        return info is not None and bool(info.properties & properties)

    def is_written(self, symbol: str) -> bool:
        return any(home.definition(symbol) for home in self.homes_of(symbol))

    def written(self, symbol: str) -> str:
        """For what the compiler made up under a name that the source has, the symbol that is written with that name."""
        if symbol not in self.homes and names.owner(symbol) not in self.homes:
            return symbol
        if names.is_local(symbol):
            return symbol if self.is_written(symbol) else self._local_origin(symbol)
        name, mark, owner = names.name(symbol), names.mark(symbol), names.owner(symbol)
        origins = []
        if mark == "(" and names.name(owner) in ("<init>", "apply", "copy") and not self.is_written(owner):
            holder = names.sibling(names.owner(owner), "#")
            origins = [names.member(holder, name, ending) for ending in (".", "().")]
        elif self.is_written(symbol):
            return symbol
        elif name.endswith("_="):
            origins = [names.member(owner, name[:-2], "().")]
        elif mark == "." or (symbol in self.homes and mark.endswith(").")):
            # It is a case class's companion, or an implicit class's conversion.
            origins = [names.sibling(symbol, ending) for ending in ("#", "().", ".")]
        return next(filter(self.is_written, origins), symbol)

    def _local_origin(self, symbol: str) -> str:
        """A local setter or companion is numbered right beside its variable or class."""
        infos = self.homes[symbol][0].infos
        name, order = (
            infos[symbol].display_name,
            sorted(filter(names.is_local, infos), key=lambda each: (len(each), each)),
        )
        if not name.endswith("_=") and infos[symbol].kind != schema.OBJECT:
            return symbol
        alike = [each for each in self.named(name.removesuffix("_=")) if each in order and self.is_written(each)]
        alike = [each for each in alike if infos[each].properties & (schema.VAR | schema.CASE)]
        return min(alike, key=lambda each: abs(order.index(each) - order.index(symbol)), default=symbol)

    def places(self, symbol: str, seen_from: Document | None = None) -> list[tuple[Document, Mark]]:
        """Where a symbol is declared. A member that the compiler made, such as `copy`, is declared by its class."""
        symbol = self.written(symbol)
        if symbol in self.homes and not self.is_written(symbol):
            holder = names.sibling(names.owner(symbol), "#") if names.owner(symbol) else ""
            generated = names.name(symbol) == "<init>" or self.has(holder, schema.CASE | schema.ENUM)
            symbol = holder if generated else symbol
        homes = self.homes_of(symbol, seen_from)
        return [(home, mark) for home in homes if (mark := home.definition(symbol))]


class Store:
    """Keeps what was read, as long as neither the source nor its SemanticDB changes."""

    def __init__(self) -> None:
        self._documents: Lru[tuple[str, str, Stamp | None, str], Document | str] = Lru(96 << 20)
        self._projects: Lru[str, tuple[str, Compiled]] = Lru(8)

    def load(self, view: View) -> Compiled:
        digest, last = self._projects.get(view.root) or ("", None)
        whole = last and digest == view.snapshot.digest and not last.unfresh
        if last and whole and all(stamp(path) == old for path, old in last.stamps.items()):
            return last
        sources = code_files(view)
        claims = locate.index_files(view.root, view.other_worktrees, sources)
        stamps = {path: stamp(path) for paths in claims.values() for path in paths}
        compiled = Compiled({}, {}, stamps)
        for file in sources:
            newest = sorted(claims.get(file, ()), key=lambda path: stamps[path] or (0,), reverse=True)
            verdicts = (self._read(view, file, path, stamps[path]) for path in newest)
            if document := next((each for each in verdicts if isinstance(each, Document)), None):
                compiled.documents[file] = document
            elif newest or _holds_code(view, file):
                compiled.unfresh[file] = (
                    str(self._read(view, file, newest[0], stamps[newest[0]])) if newest else _UNCOMPILED
                )
        self._projects.put(view.root, (view.snapshot.digest, compiled))
        return compiled

    def load_built(self, view: View, built: Built) -> Compiled:
        """The index that lspan's own builds have written."""
        key = f"built {view.root}"
        known, last = self._projects.get(key) or ("", None)
        if last and known == built.digest:
            return last
        compiled = Compiled({}, {}, {path: stamp(path) for path in built.documents.values()})
        compiled.unbuilt, compiled.is_built = built.unbuilt, True
        for file, path in built.documents.items():
            verdict = self._read(view, file, path, compiled.stamps[path])
            if isinstance(verdict, Document):
                compiled.documents[file] = verdict
        for file in code_files(view):
            if file not in compiled.documents and file not in compiled.unbuilt and _holds_code(view, file):
                compiled.unfresh[file] = built.stopped.get(file) or _UNINDEXED
        self._projects.put(key, (built.digest, compiled))
        return compiled

    def _read(self, view: View, file: str, path: str, now: Stamp | None) -> Document | str:
        """The document, or why it does not serve."""
        entry = view.entry(file)
        if entry.skipped:
            return f"skipped: {entry.skipped}"
        key = (file, path, now, entry.digest)
        if known := self._documents.get(key):
            return known
        raw, data, text = read_or_empty(path) if os.path.isfile(path) else b"", view.data(file), view.text(file)
        messages = schema.decode(raw)
        fresh = next((each for each in messages if describes(each, data, text)), None)
        verdict: Document | str
        if fresh is not None:
            output = path.rpartition(INDEX_FOLDER)[0]
            verdict = Document(file, output, raw, fresh, text, marked=data.startswith(b"\xef\xbb\xbf"))
        elif not messages:
            verdict = f"{os.path.relpath(path, view.root)} is truncated or damaged; clean and compile again"
        else:
            verdict = _STALE if messages[0].md5 else "its SemanticDB has no md5 to check; compile with md5 on"
        return self._documents.put(key, verdict, len(raw) + 200)


def code_files(view: View) -> list[str]:
    return [file for file in view.snapshot.ending_in((EXTENSION,)) if not _is_build(view, file)]


def _is_build(view: View, file: str) -> bool:
    """sbt's own definition, which the project's code cannot see."""
    before, found, _ = f"/{file}".partition("/project/")
    marks = (f"{before}/build.sbt", f"{before}/project/build.properties")
    return bool(found) and any(mark[1:] in view.snapshot.entries for mark in marks)


def _holds_code(view: View, file: str) -> bool:
    """The compiler may write nothing for a file of comments, such as Scala CLI's project.scala."""
    if view.entry(file).skipped or view.entry(file).stamp.size > 2000:
        return True
    grammar = grammar_of(file)
    nodes = grammar.parse(view.text(file)).named_children()
    return any(node.field("body") or node.kind() not in (*grammar.comments, "package_clause") for node in nodes)
