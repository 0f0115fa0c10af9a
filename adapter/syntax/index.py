"""Syntax facts by content hash, shared by all roots."""

import asyncio
import contextlib
import re
from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

from adapter.files.encoding import decode
from adapter.files.store import Store, pack, unpack
from adapter.files.view import View
from adapter.model.kinds import OccurrenceKind
from adapter.model.symbols import Extents, Occurrence, Outline, Stretch
from adapter.syntax import parser
from adapter.syntax.grammar import WORD, first_error, whole_word
from adapter.syntax.language import grammar_named, grammar_of
from adapter.syntax.parser import Node
from adapter.syntax.stored import pack_outline, parser_release, unpack_outline
from adapter.syntax.words import Words, words_in
from adapter.syntax.workers import CORES, WorkerLost, Workers
from lsp_clients.base import turns
from lsp_clients.base.files import digest
from lsp_clients.base.lru import Lru
from lsp_clients.base.positions import Text

# Below this many bytes, starting workers costs more than it saves.
_WORTH_WORKERS = 1 << 20
_WORTH_STORING = 512  # a smaller file is parsed as quickly as it is looked up
_BATCH = 1 << 18
_LARGE_TREES = 4
_LARGE_TREE_SECONDS = 20
_LONG = 50_000
_PASSES = 16
_WORDS_KEPT = 200_000
_QUOTED = re.compile(r"[\"'`](?:[\w./]+[.:#])?\Z")

T = TypeVar("T")
Key = tuple[str, str]


class Index:
    def __init__(self, store: Store, code_digest: Callable[[], str]) -> None:
        self.store, self._code_digest = store, code_digest
        self._outlines: Lru[Key, Outline] = Lru(300_000)
        self._packed: Lru[Key, bytes] = Lru(96 << 20)  # outlines
        self._occurrences: Lru[tuple[Key, str], list[Occurrence]] = Lru(1_000_000)
        self._words: Lru[Key, Words | int] = Lru(_WORDS_KEPT)  # or how many names were asked for
        self._derived: Lru[tuple[Key, Hashable], tuple[Any]] = Lru(400_000)
        self._trees: Lru[Key, Node] = Lru(2 << 20)  # a tree takes thirty times the memory of its text
        self._large_trees: dict[Key, Node] = {}  # in workers, which end once they hold none
        self.by_snapshot: Lru[tuple[str, Any], Any] = Lru(2_000_000)  # derived from many files
        self.workers = Workers()
        self._preparing: dict[Key, asyncio.Task[None]] = {}

    def _key(self, view: View, file: str) -> Key:
        turns.checkpoint()
        entry = view.entry(file)
        return f"{entry.digest} embedded" if entry.embedded else entry.digest, grammar_of(file).name

    def tree(self, view: View, file: str) -> Node:
        """To visit all of it, use `derived` or `parser.apply`: a large file's nodes are slow to reach one by one."""
        key, text = self._key(view, file), view.text(file)
        root = self._trees.get(key) or self._large_trees.get(key)
        if root and parser.is_usable(root):
            return root
        root = grammar_of(file).parse(text)
        if not parser.is_remote(root):
            return self._trees.put(key, root, len(text.content) + 200)
        self._large_trees[key] = root
        if len(self._large_trees) > _LARGE_TREES:
            del self._large_trees[next(iter(self._large_trees))]
        asyncio.get_running_loop().call_later(_LARGE_TREE_SECONDS, self._drop_tree, key)
        return root

    def _drop_tree(self, key: Key) -> None:
        self._large_trees.pop(key, None)

    def derived(self, view: View, file: str, function: Callable[..., T], *arguments: Hashable) -> T:
        """What a function makes of the file's tree and the arguments alone. The value is shared, and holds no node."""
        return self._kept(
            view, file, (function, arguments), lambda: parser.apply(function, self.tree(view, file), *arguments)
        )

    def _kept(self, view: View, file: str, what: Hashable, compute: Callable[[], T]) -> T:
        key = (self._key(view, file), what)
        kept: tuple[T] | None = self._derived.get(key)
        if kept is None:
            value = compute()
            size = len(value) if isinstance(value, (list, set, dict, Extents)) else 0
            kept = self._derived.put(key, (value,), min(size + 4, 150_000))
        return kept[0]

    def stored_key(self, *parts: str) -> str:
        """The store's key for a fact that follows from these parts, the parser and lspan's own code."""
        return digest("\0".join([self._code_digest(), *parser_release(), *parts]).encode())

    def outline(self, view: View, file: str, *, keep: bool = True) -> Outline:
        """`keep=False` is for a pass over all files, whose outlines would fill the memory."""
        key = self._key(view, file)
        if known := self._outlines.get(key):
            return known
        stored_key, is_stored = self.stored_key(*key), _is_worth_storing(view, file)
        packed = self._packed.get(key)
        if not packed and is_stored:
            packed = self.store.get_many([stored_key]).get(stored_key)
        outline = unpack_outline(stored_key, packed) if packed else None
        if outline is None:
            outline = parser.apply(grammar_of(file).outline, self.tree(view, file), view.text(file))
            packed = self._keep_packed(key, pack_outline(stored_key, outline))
            if is_stored:
                self.store.put_many({stored_key: packed})
        return self._outlines.put(key, outline, len(outline.symbols) + 2) if keep else outline

    def may_declare(self, view: View, file: str, name: str) -> bool:
        """By its text alone, which costs far less than its outline."""

        def search() -> bool:
            grammar, content = grammar_of(file), view.text(file).content
            spelt = grammar.spelling(name)
            return bool((not spelt or whole_word(spelt).search(content)) and grammar.may_declare(name).search(content))

        return self._kept(view, file, ("may declare", name), search)

    def has_outline(self, view: View, file: str) -> bool:
        return self._has(self._key(view, file))

    def _has(self, key: Key) -> bool:
        return bool(self._outlines.get(key) or self._packed.get(key))

    def _keep_packed(self, key: Key, packed: bytes) -> bytes:
        return self._packed.put(key, packed, len(packed) + 300)

    async def prepare(self, view: View, files: list[str]) -> None:
        """Has the files' outlines at hand and in the store: many are made on all cores, also if the waiter gives up."""
        missing = {key: file for file in files if not self._has(key := self._key(view, file))}
        self._load([key for key, file in missing.items() if _is_worth_storing(view, file)])
        missing = {key: file for key, file in missing.items() if not self._has(key)}
        # A worker reads only whole files.
        own = {
            key: file
            for key, file in missing.items()
            if key not in self._preparing and not view.snapshot.is_embedded(file)
        }
        if sum(view.entry(file).stamp.size for file in own.values()) > _WORTH_WORKERS:
            jobs = [(key, view.data(file)) for key, file in own.items()]
            self._preparing.update(dict.fromkeys(own, turns.task(self._in_workers(jobs))))
        if under_way := {self._preparing[key] for key in missing if key in self._preparing}:
            with turns.working():
                await asyncio.wait(under_way)
        for key, file in missing.items():
            if not self._has(key) and grammar_of(file).has_parser and not view.entry(file).skipped:
                self.outline(view, file)

    def _load(self, keys: list[Key]) -> None:
        wanted = {self.stored_key(*key): key for key in keys}
        for stored_key, packed in self.store.get_many(list(wanted)).items():
            if isinstance(packed, bytes):
                self._keep_packed(wanted[stored_key], packed)

    async def _in_workers(self, jobs: list[tuple[Key, bytes]]) -> None:
        """What a worker fails to do is done in this process, so a failure costs only time."""
        pending = sorted(jobs, key=lambda job: len(job[1]))

        async def work() -> None:
            while pending and not self.workers.closed:
                batch, size = [], 0
                while pending and size < _BATCH:
                    batch.append(pending.pop())
                    size += len(batch[-1][1])
                with contextlib.suppress(WorkerLost):
                    asked = [(self.stored_key(*key), key[1], data) for key, data in batch]
                    outlines = await self.workers.free().call(_outlines, asked)
                    for (key, _), (stored_key, _, _) in zip(batch, asked, strict=True):
                        self._keep_packed(key, outlines[stored_key])
                    self.store.put_many({key: outlines[key] for key, _, data in asked if len(data) >= _WORTH_STORING})

        try:
            await asyncio.gather(*(turns.task(work()) for _ in range(CORES)), return_exceptions=True)
        finally:
            for key, _ in jobs:
                self._preparing.pop(key, None)

    def occurrences(self, view: View, file: str, name: str) -> list[Occurrence]:
        """The identifiers that spell a name, and the strings that could name it to getattr or reflection."""
        key = (self._key(view, file), name)
        found = self._occurrences.get(key)
        if found is None:
            content, words = view.text(file).content, self._all_words(view, file)
            if words:
                found = words.occurrences(name)
            elif grammar_of(file).has_parser:
                found = parser.apply(grammar_of(file).occurrences, self.tree(view, file), name)
            else:
                found = _words(content, whole_word(name), 0, len(content))
            if not words or name in words.before_quotes or not WORD.fullmatch(name):
                found += self._in_strings(view, file, name)
            self._occurrences.put(key, found, len(found) + 10)
        return found

    def _in_strings(self, view: View, file: str, name: str) -> Iterator[Occurrence]:
        content = view.text(file).content
        for match in re.finditer(rf"{re.escape(name)}(?=[\"'`])", content):
            at = match.start()
            turns.checkpoint()
            if _QUOTED.search(content, max(at - 200, 0), at) and self.stretch_at(view, file, at) == "strings":
                yield Occurrence(name, at, "string")

    def _all_words(self, view: View, file: str) -> Words | None:
        """A pass for each name would be quadratic in a file's size, so after some one pass takes them all."""
        if words := self._stored_words(view, file):
            return words
        if not grammar_of(file).has_parser or len(view.text(file).content) < _LONG:
            return None
        key = self._key(view, file)
        passes = self._words.get(key)
        if isinstance(passes, int) and passes < _PASSES:
            self._words.put(key, passes + 1, 10)
            return None
        return self.store_words(view, file)

    def _stored_words(self, view: View, file: str) -> Words | None:
        key = self._key(view, file)
        known = self._words.get(key)
        if known is None:
            stored_key = self.stored_key("words", *key)
            packed = self.store.get_many([stored_key]).get(stored_key)
            data = unpack(stored_key, packed)[0] if packed else None
            known = self._keep_words(key, data) if data else self._words.put(key, 0, 10)
        return known if isinstance(known, Words) else None

    def store_words(self, view: View, file: str) -> Words:
        """After this, a search for any name in the file needs no tree."""
        if words := self._stored_words(view, file):
            return words
        key, data = self._key(view, file), parser.apply(words_in, self.tree(view, file), grammar_of(file))
        stored_key = self.stored_key("words", *key)
        self.store.put_many({stored_key: pack(stored_key, data)[0]})
        return self._keep_words(key, data)

    def _keep_words(self, key: Key, data: list[Any]) -> Words:
        words = Words(data)
        self._words.put(key, words, min(len(words), _WORDS_KEPT // 3))
        return words

    def occurrences_within(self, view: View, file: str, start: int, end: int) -> list[Occurrence]:
        grammar = grammar_of(file)
        if not grammar.has_parser:
            return _words(view.text(file).content, WORD, start, end)
        return parser.apply(grammar.occurrences, self.tree(view, file), None, (start, end))

    def first_error(self, view: View, file: str) -> int | None:
        if words := self._stored_words(view, file):
            return words.first_error
        return self.derived(view, file, first_error) if grammar_of(file).identifiers else None

    def stretches(self, view: View, file: str, *holding: str) -> list[Stretch]:
        """The comments and strings; given a word, at least those that hold it. The list is shared."""
        if words := self._stored_words(view, file):
            return words.stretches
        grammar = grammar_of(file)
        return self.derived(view, file, grammar.stretches, *holding) if grammar.comments else []

    def stretch_at(self, view: View, file: str, offset: int) -> str:
        """`comments` or `strings`; nothing in code."""
        extents = self._kept(view, file, "extents", lambda: Extents(self.stretches(view, file)))
        return next((each.kind for each in extents.holding(offset)), "")


def _is_worth_storing(view: View, file: str) -> bool:
    return view.entry(file).stamp.size >= _WORTH_STORING


def _outlines(files: list[tuple[str, str, bytes]]) -> dict[str, bytes]:
    """In a worker: the packed outline for each stored key."""
    texts = ((key, grammar_named(language), Text(decode(data).content)) for key, language, data in files)
    return {key: pack_outline(key, grammar.outline(grammar.parse(text), text)) for key, grammar, text in texts}


def _words(content: str, pattern: re.Pattern[str], start: int, end: int) -> list[Occurrence]:
    found = []
    for match in pattern.finditer(content, start, end):
        turns.checkpoint()
        kind: OccurrenceKind = "call" if content.startswith("(", match.end()) else "read"
        found.append(Occurrence(match[0], match.start(), kind, True))
    return found
