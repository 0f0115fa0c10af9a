"""What an operation works with: a snapshot, the sources of knowledge about it, and what they could not see."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Mapping
from dataclasses import replace
from typing import Any, Protocol, TypeVar

from adapter.core.attempt import Attempt, Shared
from adapter.core.call import Call
from adapter.core.entries import Key
from adapter.core.graph import Graph
from adapter.core.roots.workspace import ServerInputs, untrusted
from adapter.core.semantics import Semantics
from adapter.core.traced import TracedView
from adapter.model.answers import Answer
from adapter.model.arguments import Common
from adapter.model.gaps import Gap, GapKind
from adapter.syntax.index import Index
from adapter.syntax.language import Language, language_of
from lsp_clients.base import turns
from lsp_clients.base.basis import Basis
from lsp_clients.base.endings import assumed_endings
from lsp_clients.base.errors import Failure, ServerLost
from lsp_clients.base.files import digest_of
from lsp_clients.config.rows import ServerSpec
from lsp_clients.lsp.client import Client
from lsp_clients.lsp.session import Session

T = TypeVar("T")
ArgumentsT = TypeVar("ArgumentsT", bound=Common)
ResultT = TypeVar("ResultT", bound=Mapping[str, object])
Operation = Callable[["Query", ArgumentsT], Awaitable[ResultT]]


async def together(jobs: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Like gather, but the first failure ends the other jobs."""
    tasks = [turns.task(job) for job in jobs]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


class Host(Shared, Protocol):
    """The engine is the host."""

    index: Index
    background: set[asyncio.Task[Any]]  # the tasks that end when it does

    def semantics_for(self, query: "Query", file: str) -> Semantics: ...

    async def run(self, operation: Operation[ArgumentsT, ResultT], arguments: ArgumentsT, call: Call) -> Answer: ...


class Query:
    def __init__(self, host: Host, attempt: Attempt) -> None:
        self.host, self.index = host, host.index
        self.call, self.settings = attempt.call, attempt.call.caller.settings
        self.workspace, self.view = attempt.workspace, TracedView(attempt.view, attempt.entries.basis)
        self.snapshot, self.catalog = attempt.view.snapshot, attempt.view.catalog
        self.gaps, self.entries, self.visited = attempt.gaps, attempt.entries, attempt.visited
        self._attempt = attempt
        self._memo: dict[Any, Any] = {}
        self._semantics: dict[Language, Semantics] = {}

    def gap(self, kind: GapKind, what: str, why: str) -> None:
        self.gaps.add(Gap(kind, what, why))

    def note_load_errors(self) -> None:
        """Adds the servers' load errors now, not at the end, for an operation that decides by its gaps."""
        self.gaps.add(*self._attempt.servers.load_errors())

    # Files

    def sources(self, spec: ServerSpec) -> list[str]:
        """The project's files in one language."""
        return self.snapshot.share(spec, self.catalog).project

    async def other_files(self, spec: ServerSpec, word: str) -> list[str]:
        """The project's text files that may spell a word, other than a language's sources.

        What is cached from them holds for as long as the same files, with the same content, may spell it.
        """
        await self.load_corpus(spec)
        endings = self.catalog.endings(spec)
        files = list(self.view.corpus.holding(self.snapshot, endings, word))
        self.entries.searches.append((word, endings, digest_of({file: self.view.entry(file).digest for file in files})))
        return files

    async def load_corpus(self, spec: ServerSpec) -> None:
        corpus, endings = self.view.corpus, self.catalog.endings(spec)
        if not corpus.is_loaded(self.snapshot, endings):
            await asyncio.to_thread(corpus.load, self.snapshot, endings)

    # Sources of knowledge

    def language_semantics(self, file: str) -> Semantics:
        """The semantics of a file's language, before any source is chosen. This starts and loads nothing."""
        language = language_of(file)
        if language not in self._semantics:
            self._semantics[language] = self.host.semantics_for(self, file)
        return self._semantics[language]

    async def semantics(self, file: str) -> Semantics:
        """The source that answers for a file."""
        return await self.language_semantics(file).source_for(file)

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

    async def inputs(self, spec: ServerSpec) -> ServerInputs:
        return await self._attempt.servers.inputs(spec)

    async def graph(self, spec: ServerSpec) -> Graph:
        return self.entries.versions(await self.inputs(spec)).graph

    def rest_on(self, basis: Basis) -> None:
        """Says what a server's answer depends on, where the request alone does not show that."""
        self._attempt.servers.basis.add(basis)

    def unused_build_files(self) -> set[str]:
        """Where a folder has the builds of two tools, the files of the one that its server does not import."""
        workspace = self._attempt.workspace
        specs = (spec for spec in self.catalog.active if self.sources(spec))
        return {name for spec in specs for name in workspace.unused_build_files(spec, self.view, self.settings)}

    async def session(self, file: str, spec: ServerSpec | None = None) -> Session:
        """The server for a file, or an auxiliary one; started but perhaps not ready."""
        return await self._attempt.servers.session(spec or self.spec(file), file)

    async def client(self, file: str, spec: ServerSpec | None = None) -> Client:
        """The server for a file, ready and told of this snapshot."""
        return await self._attempt.servers.client(spec or self.spec(file), file)

    @property
    def sessions(self) -> list[Session]:
        """The servers that this query has used so far."""
        return self._attempt.servers.sessions

    # Keeping values: for this query, for the snapshot, and on disk

    def memo(self, key: Any, compute: Callable[[], T]) -> T:
        return _memoized(self._memo, key, compute)

    async def memo_async(self, key: Any, compute: Callable[[], Awaitable[T]]) -> T:
        if key not in self._memo:
            self._memo[key] = await compute()
        value: T = self._memo[key]
        return value

    def per_snapshot(self, key: Any, compute: Callable[[], T]) -> T:
        """Keeps a value that depends on the snapshot alone. A cached answer that uses it outlasts no edit."""
        self.entries.basis.everything = True
        return self.per_listing(key, compute)

    def per_listing(self, key: Any, compute: Callable[[], T]) -> T:
        """The same for a value that depends only on the names of the files."""
        return _memoized(self.snapshot.memo, key, compute)

    def per_file(self, what: str, file: str, compute: Callable[[], T]) -> T:
        """Keeps a fact about a file: with the snapshot for a project's source, as nothing else can change it."""
        entry = self.snapshot.entries.get(file)
        if entry and entry.in_project and entry.digest:
            self.entries.basis.read.add(file)
            return self.per_listing((what, file), compute)
        return self.memo((what, file), compute)

    async def fact_key(self, file: str, *question: Any) -> Key | None:
        """For what a server says about this version of a file. None where nothing is stored."""
        if not self.entries.are_kept or not await self.language_semantics(file).is_cacheable():
            return None
        return self.entries.key(await self.inputs(self.spec(file)), file, self.view.entry(file).digest, *question)

    async def cached(self, file: str, question: Any, compute: Callable[[], Awaitable[T]]) -> T:
        """Caches plain data that depends on nothing but the question, the language of `file` and `other_files`.

        It holds until a source changes that this query has read, searched for or asked a server about.
        """
        if not await self.language_semantics(file).is_cacheable():
            return await compute()
        key = self.entries.key(await self.inputs(self.spec(file)), question)
        value: T | None = await self.entries.get(key)
        self.entries.count(hits=value is not None, misses=value is None)
        if value is None:
            earlier = len(self.entries.searches)
            value = await compute()
            if not self.gaps:
                self.entries.put_answer(key, value, self.entries.searches[earlier:])
        return value

    # Effects

    async def confirm(self) -> None:
        """Before an effect: starts the request again if a file that it depends on has moved."""
        await self._attempt.confirm(for_effect=True)

    @property
    def committed(self) -> bool:
        return self._attempt.committed

    def commit(self) -> None:
        """After an effect: the request is never started again."""
        self._attempt.committed = True

    async def commit_findings(self) -> None:
        """Before an effect that may change any file, such as a build: what was found so far is final."""
        if not self.committed:
            await self._attempt.settle()
            self.commit()

    def will_retry(self, failure: Failure) -> bool:
        """Whether the request starts again if a failure is raised, which is better than a gap."""
        return isinstance(failure, ServerLost) and not self._attempt.lost_a_server

    async def run_apart(self, work: Callable[["Query"], Awaitable[T]], call: Call) -> tuple[T, list[Gap]]:
        """Runs work as a request of its own, on a new snapshot. Its gaps are the caller's to judge."""

        async def operation(query: Query, _: Common) -> dict[str, T]:
            return {"found": await work(query)}

        answer = await self.host.run(operation, Common(), replace(call, asked_from=""))
        return answer["found"], list(map(Gap.of, answer.get("gaps", ())))

    async def fresh(self) -> "Query":
        """A query on the files as they are now, for work that asks no server."""
        view = await self.workspace.view(self.settings)
        assumed_endings.set({**self.snapshot.assumed_endings, **view.snapshot.assumed_endings})
        return Query(self.host, Attempt(self.host, self.call, self.workspace, view))


def _memoized(memo: dict[Any, Any], key: Any, compute: Callable[[], T]) -> T:
    if key not in memo:
        memo[key] = compute()
    value: T = memo[key]
    return value
