"""One attempt at one request: a snapshot, the sources of knowledge about it, and what they could not see."""

import asyncio
import contextlib
import os
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from adapter.core.roots.workspace import Language, Workspace, untrusted
from adapter.files import oversize
from adapter.files.view import View
from adapter.languages.scala.semanticdb.project import EXTENSION, HOW_TO_INDEX, Compiled
from adapter.model.gaps import Gap, GapKind, Gaps
from lsp_clients.base import turns
from lsp_clients.base.errors import Failure, FilesMoved, Progress
from lsp_clients.base.files import digest_of
from lsp_clients.config.rows import ServerSpec
from lsp_clients.config.settings import Settings
from lsp_clients.lsp.client import Client
from lsp_clients.lsp.session import Session

if TYPE_CHECKING:
    from adapter.core.engine import Engine

T = TypeVar("T")
Arguments = dict[str, Any]
Answer = dict[str, Any]
Search = tuple[str, tuple[str, ...], str]  # a word, the endings left out, and a digest of the files that hold it


@dataclass
class Caller:
    """One connection."""

    root: str
    settings: Settings
    lasting: bool = True  # false for one command, after which nothing needs to be warm
    on_move: Callable[[str], None] = lambda root: None
    id: str = field(default_factory=lambda: os.urandom(8).hex())

    def move_to(self, root: str) -> None:
        self.root = root
        self.on_move(root)


@dataclass(frozen=True)
class Call:
    engine: "Engine"
    caller: Caller
    root: str
    progress: Progress
    deadline: float  # on the event loop's clock
    soft_deadline: float  # when work that can stop halfway should, to answer with what it has


async def together(jobs: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Like gather, but the first failure ends the other jobs."""
    tasks = [turns.task(job) for job in jobs]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


class Query:
    def __init__(self, call: Call, workspace: Workspace, view: View) -> None:
        self.call, self.workspace, self.view = call, workspace, view
        self.engine, self.settings = call.engine, call.caller.settings
        self.index, self.snapshot, self.catalog = call.engine.index, view.snapshot, view.catalog
        self.gaps = Gaps()
        self.sessions: dict[Session, Client] = {}
        self.wrote = False
        self.troubled = False
        self.retried = False  # after the loss of a server
        self._languages: dict[str, Language] = {}
        self._memo: dict[Any, Any] = {}
        self._to_store: dict[str, dict[str, Any]] = {}
        self._searches: list[Search] = []  # of the other files, by all that was computed or recalled so far
        self._using = contextlib.ExitStack()

    def gap(self, kind: GapKind, what: str, why: str) -> None:
        self.gaps.add(Gap(kind, what, why))

    def noted(self, key: Any, compute: Callable[[], T], memo: dict[Any, Any] | None = None) -> T:
        memo = self._memo if memo is None else memo
        if key not in memo:
            memo[key] = compute()
        value: T = memo[key]
        return value

    def file_fact(self, what: str, file: str, compute: Callable[[], T]) -> T:
        """Kept with the snapshot for a project's source, as nothing else can change it."""
        entry = self.snapshot.entries.get(file)
        lasting = entry and entry.in_project and entry.digest
        return self.noted((what, file), compute, self.snapshot.memo if lasting else None)

    async def once(self, key: Any, compute: Callable[[], Awaitable[T]]) -> T:
        if key not in self._memo:
            self._memo[key] = await compute()
        value: T = self._memo[key]
        return value

    def spec(self, file: str) -> ServerSpec:
        if spec := self.catalog.for_file(file):
            return spec
        if waiting := self.catalog.untrusted - self.catalog.servers.keys():
            raise untrusted(self.view.root, ", ".join(sorted(waiting)))
        raise Failure(
            "unsupported",
            f"No language server is set up for {file}; there are servers for {', '.join(self.catalog.by_extension)}. "
            f"Add a row to {self.settings.config_dir}/servers.toml, or use search_text and read.",
        )

    async def language(self, spec: ServerSpec) -> Language:
        if spec.name not in self._languages:
            self.view.read_all(tuple(spec.extensions))
            self._languages[spec.name] = await self.workspace.language(spec, self.view, self.settings)
        return self._languages[spec.name]

    def sources(self, spec: ServerSpec) -> list[str]:
        """The project's files in one language."""
        return self.snapshot.share(spec, self.catalog).project

    async def session(self, file: str, spec: ServerSpec | None = None) -> Session:
        """The server for a file, or one that works beside it; started but perhaps not ready."""
        language = await self.language(spec or self.spec(file))
        unit, pool = language.layout.unit_of(file), self.engine.lifecycle.pool
        if (language.spec.name, unit.name) not in self._memo:
            session = pool.session(language.spec, unit, self.settings, language.files, language.signature(unit))
            self._memo[language.spec.name, unit.name] = session
            self._using.enter_context(session.reporting(self.call.progress))
            self.sessions[session] = Client(session, language.files)
        found: Session = self._memo[language.spec.name, unit.name]
        return found

    async def client(self, file: str, spec: ServerSpec | None = None) -> Client:
        """The server for a file, ready and told of this snapshot."""
        session = await self.session(file, spec)

        async def synced() -> Client:
            await session.wait_ready()
            await session.documents.sync(self._languages[session.spec.name].files)
            return self.sessions[session]

        return await self.once(session, synced)

    async def semanticdb(self) -> Compiled:
        self.view.read_all((EXTENSION,))
        return await self.once("semanticdb", lambda: asyncio.to_thread(self.index.compiled.load, self.view))

    async def compiled(self, file: str) -> Compiled | None:
        """The compiler's index, where it answers for a file: if all of it is fresh, or if no server can."""
        if not file.endswith(EXTENSION) or not self.snapshot.in_project(file):
            return None

        async def choose() -> Compiled | None:
            index = await self.semanticdb()
            try:
                if (index.unfresh or not index.documents) and await self.client(file):
                    return None
            except Failure as failure:
                if failure.code not in ("server_missing", "server_failed", "unsupported"):
                    raise
                self.note_unfresh(index)
                if index.unfresh:
                    self.gap("server", "the Scala server", failure.message)
            return index

        chosen = await self.once("compiled", choose)
        if chosen and file not in chosen.documents and file not in chosen.unfresh:
            self.gap("unrecorded", file, "it is part of sbt's own definition, which has no SemanticDB")
        return chosen

    def note_unfresh(self, index: Compiled) -> None:
        if not index.stamps:
            self.gap("no_index", "SemanticDB", f"none was found; {HOW_TO_INDEX}")
        for file, why in index.unfresh.items():
            self.gap("stale_index", file, why)

    async def cache_key(self, file: str, *question: Any) -> str:
        return digest_of((await self.language(self.spec(file))).digest, *question)

    def recall(self, key: str) -> Any:
        stored = self.engine.cache.get(key)
        if stored is None:
            return None
        libraries = self.view.libraries
        for name, digest in stored["libraries"].items():
            entry = libraries.entry(name)
            if not entry or entry.digest != digest or not self.catalog.for_file(name):
                return None
            libraries.admit(name)
            self.view.libraries_read[name] = entry
        for word, endings, found in stored["searches"]:
            holding = self.view.corpus.holding(self.snapshot, tuple(endings), word)
            if digest_of(holding) != found:
                return None
            self.view.unsaved_read.update(holding.keys() & self.snapshot.unsaved.keys())
        self._searches += [(word, tuple(endings), found) for word, endings, found in stored["searches"]]
        return stored["value"]

    def keep(self, key: str, value: Any, searches: Iterable[Search] = ()) -> None:
        """Stores a value once the files are known not to have moved under it."""
        self._to_store[key] = {"searches": sorted(set(searches)), "value": value}

    async def remember(self, file: str, question: Any, compute: Callable[[], Awaitable[T]]) -> T:
        """For plain data that depends on nothing but the question, the language of `file` and `files_beside`."""
        if file.endswith(EXTENSION) and not (await self.semanticdb()).unfresh:
            return await compute()  # the index is at hand, and is no part of the key
        key = await self.cache_key(file, question)
        value: T | None = self.recall(key)
        if value is None:
            earlier = len(self._searches)
            value = await compute()
            if not self.gaps:
                self.keep(key, value, self._searches[earlier:])
        return value

    async def files_beside(self, spec: ServerSpec, word: str) -> list[str]:
        """The project's text files that may spell a word, other than a language's sources.

        What is remembered from them holds for as long as the same files, with the same content, may spell it.
        """
        await self.load_corpus(spec)
        endings = self.catalog.endings(spec)
        files = list(self.view.corpus.holding(self.snapshot, endings, word))
        self._searches.append((word, endings, digest_of({file: self.view.entry(file).digest for file in files})))
        return files

    async def load_corpus(self, spec: ServerSpec) -> None:
        corpus, endings = self.view.corpus, self.catalog.endings(spec)
        if not corpus.is_loaded(self.snapshot, endings):
            await asyncio.to_thread(corpus.load, self.snapshot, endings)

    async def confirm(self) -> None:
        """Raises FilesMoved unless what the servers read is still what the snapshot says."""
        if not self.sessions:
            return
        now = await self.workspace.view(self.settings)
        for name in {session.spec.name for session in self.sessions}:
            then, spec = self._languages[name], now.catalog.servers.get(name)
            if spec is None:
                raise FilesMoved
            current = await self.workspace.language(spec, now, self.settings)
            shares = (current.files.share, then.files.share)
            if (shares[0] is not shares[1] and shares[0] != shares[1]) or current.digest != then.digest:
                raise FilesMoved

    def note_troubles(self) -> None:
        drivers = (session.driver for session in self.sessions if session.ready)
        troubles = [Gap("build", what, why) for driver in drivers for what, why in driver.troubles()]
        troubles += [Gap("server", path, "a server led into another worktree") for path in sorted(self.view.strays)]
        for spec in {session.spec.name: session.spec for session in self.sessions}.values():
            for file in oversize.missed(self.view, spec):
                why = f"skipped: {self.view.entry(file).skipped}; what it declares is unknown to the files that use it"
                troubles.append(Gap("skipped", file, why))
        self.troubled = bool(troubles)
        self.gaps.add(*troubles)

    def unsaved_fields(self) -> Answer:
        """Which unsaved files the answer rests on. What is doubtful about one becomes a gap."""
        files = sorted(self.view.unsaved_read)
        for file in (each for each in files if self.snapshot.unsaved[each].doubt):
            self.gap("unsaved", file, self.snapshot.unsaved[file].doubt)
        return {"unsaved": files} if files else {}

    def store(self) -> None:
        libraries = {name: entry.digest for name, entry in self.view.libraries_read.items()}
        for key, entry in () if self.troubled else self._to_store.items():
            self.engine.cache.put(key, {"libraries": libraries, **entry})

    def close(self) -> None:
        self._using.close()
