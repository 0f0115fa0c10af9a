"""All of a project's symbols by name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from adapter.core.overdue import in_time
from adapter.core.query import Query
from adapter.semantics.declarations import declarations_in
from adapter.semantics.targets.declared import Declared, Update
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of, regular_grammar_of
from lsp_clients.base.files import Entry
from lsp_clients.base.turns import checkpoint

_UNPARSED = "the symbols of the files that are not parsed yet"


class _ByName(Mapping[str, list[Declaration]]):
    """Reads a file's outline only when one of its names is asked for."""

    def __init__(self, query: Query, declared: Declared, others: dict[str, list[Declaration]]) -> None:
        self._query, self._files, self._others = query, declared.files, others

    def __getitem__(self, name: str) -> list[Declaration]:
        if name not in self:
            raise KeyError(name)
        index, view = self._query.index, self._query.view
        found = [
            Declaration(file, symbol)
            for file in sorted(self._files.get(name, ()))
            for symbol in index.outline(view, file).named(name)
        ]
        return found + self._others.get(name, [])

    def __contains__(self, name: object) -> bool:
        return name in self._files or name in self._others

    def __iter__(self) -> Iterator[str]:
        return iter({**self._files, **self._others})

    def __len__(self) -> int:
        return len(self._files.keys() | self._others.keys())


class SymbolTable:
    """The symbols of the parsed files, and others that are at hand. It lasts for one query."""

    def __init__(
        self, query: Query, declared: Declared, others: Iterable[Declaration] = (), skipped: Iterable[str] = ()
    ) -> None:
        named: dict[str, list[Declaration]] = defaultdict(list)
        for each in others:
            checkpoint()
            named[each.symbol.name].append(each)
        names = declared.names.changed([name for name in named if name not in declared.files], [])
        self.names, self.ranked, self.with_words = names.names, names.ranked, names.with_words
        self.by_name: Mapping[str, list[Declaration]] = _ByName(query, declared, named)
        self.skipped = list(skipped)
        self._declared = declared

    @property
    def properties(self) -> frozenset[str]:
        """The names, in the parsed files, of what runs code when it is read."""
        return self._declared.properties


def table_of(query: Query, declarations: list[Declaration]) -> SymbolTable:
    return SymbolTable(query, Declared(), declarations)


async def _declared(query: Query, parsed: Mapping[str, object], *, may_stop: bool) -> Declared:
    """With `may_stop`, it leaves time to make a table of the files that are outlined by then."""
    view, index = query.view, query.index
    key = (view.root, ("declared", query.catalog.input_pattern))
    update = Update(query, index.by_snapshot.get(key) or Declared(), parsed)
    pending = update.missing

    async def take_all() -> None:
        await index.prepare(view, pending)
        while pending:
            update.take(pending[-1])
            pending.pop()

    if may_stop and pending:
        async with in_time(query, _UNPARSED, share=0.8):
            await take_all()
    elif pending:
        await take_all()
    if pending:
        for file in pending:
            if index.has_outline(view, file):
                update.take(file)
        return update.finish()
    update.store()
    declared = update.finish()
    # Heavier than a small project's names, so that the tables of past roots leave.
    index.by_snapshot.put(key, declared, min(max(len(declared.files) * 4, 50_000), 1_000_000))
    return declared


async def symbol_table(query: Query, *, with_servers: bool = True) -> SymbolTable:
    """Servers are asked only for the languages that have no grammar here. With them, it may have gaps."""
    view, snapshot, catalog = query.view, query.snapshot, query.catalog
    view.read_all(tuple(query.catalog.by_extension))
    query.entries.basis.everything = True

    def is_source(name: str, entry: Entry) -> bool:
        return entry.in_project and _ending(name, entry) in catalog.by_extension

    def is_parsed(name: str, entry: Entry) -> bool:
        return is_source(name, entry) and not entry.skipped and grammar_of(f"file{_ending(name, entry)}").has_parser

    inputs, pattern = snapshot.inputs, catalog.input_pattern
    parsed = snapshot.mapped(("parsed", pattern), inputs, lambda name, entry: is_parsed(name, entry) or None)
    rest = snapshot.selected(
        ("not parsed", pattern), inputs, lambda name, entry: name not in parsed and is_source(name, entry)
    )
    rest = [file for file in rest if catalog.serves(file) or regular_grammar_of(file).has_parser]
    declared = await _declared(query, parsed, may_stop=with_servers)
    others: list[Declaration] = []
    if with_servers and not query.gaps.about(_UNPARSED):
        others, _ = await declarations_in(query, [file for file in rest if not inputs[file].skipped])
    return SymbolTable(query, declared, others, [file for file in rest if inputs[file].skipped])


def _ending(name: str, entry: Entry) -> str:
    return entry.assumed_ending or name[name.rfind(".") :]
