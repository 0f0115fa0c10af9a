"""The problems of many files, with an account of each. A file's problems are cached alone."""

import asyncio
import re
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from typing import Literal

from adapter.core.entries import Key
from adapter.core.query import Query, together
from adapter.model.gaps import GapKind
from adapter.model.items import FileState, LeftOut
from adapter.model.tools.review import FileAccount
from adapter.semantics.branches import problems_on_other_platforms
from adapter.semantics.frameworks import frameworks_of
from adapter.semantics.word_search import readable
from lsp_clients.base.basis import Basis
from lsp_clients.base.errors import Failure, NotBuilt, ServerRefused
from lsp_clients.lsp.client import Problem
from lsp_clients.lsp.session import Session

_GAP_KINDS: dict[LeftOut, GapKind] = {"timed_out": "limit", "failed": "server", "skipped": "skipped"}
_PLACE = re.compile(r"\w\.[a-z]+:\d")  # in another file, which a mere comment there would move
_LATE = "not reached in time; ask again to go on, or raise timeout"


class Survey:
    def __init__(self, query: Query, files: list[str], matters: Callable[[str], Awaitable[bool]] | None = None) -> None:
        """A file that no build takes is a gap, unless `matters` denies it."""
        self._query, self.files, self._matters = query, files, matters
        self.found: dict[str, list[Problem]] = {}
        self._left_out: dict[str, tuple[LeftOut, str]] = {}  # the state, and why
        self._begun: set[str] = set()

    def state(self, file: str) -> tuple[Literal[LeftOut, "analysed"], str]:
        if file in self._left_out:
            return self._left_out[file]
        return ("analysed", "") if file in self.found else ("not_reached", "its turn has not come")

    def account(self, files: list[str], listed: int) -> FileAccount:
        """The counts add up to `considered`."""
        states = [(file, *self.state(file)) for file in files]
        counts = Counter(state for _, state, _ in states)
        others: list[FileState] = [
            {"file": file, "state": state, "why": why} for file, state, why in states if state != "analysed"
        ]
        account: FileAccount = {
            "considered": len(files), "analysed": counts["analysed"], "timed_out": counts["timed_out"],
            "failed": counts["failed"], "skipped": counts["skipped"], "not_reached": counts["not_reached"],
        }  # fmt: skip
        if others and listed:
            account["unanalysed"] = others[:listed]
        return account

    def _leave_out(self, file: str, state: LeftOut, why: str) -> None:
        self._left_out[file] = (state, why)
        self._query.gap(_GAP_KINDS[state], file, why)

    def pass_over(self, file: str, why: str, *, is_gap: bool) -> None:
        """Before the run, that keeps the file from its server."""
        self._left_out[file] = ("skipped", why)
        if is_gap:
            self._query.gap("skipped", file, why)

    async def run(self) -> None:
        query = self._query
        wanted = [file for file in self.files if file not in self._left_out]
        usable = readable(query, wanted)
        for file in sorted(set(wanted).difference(usable)):
            self._leave_out(file, "skipped", f"skipped: {query.view.entry(file).skipped}")
        keys = {file: await query.fact_key(file, "problems") for file in usable}
        stored = await query.entries.get_many({file: key for file, key in keys.items() if key})
        query.entries.count(hits=len(stored), misses=len(keys) - len(stored))
        by_server: dict[str, dict[str, Key | None]] = defaultdict(dict)
        for file, key in keys.items():
            if file in stored:
                self.found[file] = await self._true(file, [Problem(*each) for each in stored[file]])
            else:
                by_server[query.spec(file).name][file] = key
        alone = len(by_server) == 1 and not self.found
        await together(self._with_server(name, own, alone=alone) for name, own in by_server.items())

    async def _with_server(self, name: str, keys: dict[str, Key | None], *, alone: bool) -> None:
        query = self._query

        def left() -> list[str]:
            return [file for file in keys if self.state(file)[0] == "not_reached"]

        try:
            async with asyncio.timeout_at(query.call.soft_deadline):
                await self._analyse(keys)
        except TimeoutError:
            if alone and not self.found and not self._begun:
                await asyncio.Event().wait()  # with nothing to show, the deadline itself says what the server is at
            for file in sorted(self._begun.intersection(left())):
                self._leave_out(file, "timed_out", f"{name} did not finish it in time; raise timeout")
            if late := left():
                query.gap("limit", late[0] if len(late) == 1 else f"{len(late)} files of {name}", _LATE)
        except Failure as failure:
            # One broken language must not hide the others' problems.
            if (alone and not self.found) or query.will_retry(failure):
                raise
            query.gap("server", f"{len(left())} files of {name}", failure.message)
            self._left_out.update(dict.fromkeys(left(), ("failed", failure.message)))

    async def _analyse(self, keys: dict[str, Key | None]) -> None:
        by_session: dict[Session, list[str]] = defaultdict(list)
        for file in keys:
            by_session[await self._query.session(file)].append(file)

        async def work(pending: list[str]) -> None:
            while pending:
                file = pending.pop()
                await self._analyse_file(file, keys[file])
                if len(self.found) % 10 == 0 and self.found:
                    self._query.call.progress(f"analysed {len(self.found)} of {len(self.files)} files")

        for session, files in by_session.items():
            (await self._query.client(files[0])).expect_diagnostics(files)
            files.reverse()
            await together(work(files) for _ in range(session.driver.diagnostics_batch))

    async def _analyse_file(self, file: str, key: Key | None) -> None:
        client = await self._query.client(file)
        if reason := client.driver.cannot_analyse(file):
            return self._leave_out(file, "skipped", reason)
        self._begun.add(file)
        try:
            problems, final = await client.diagnostics(file)
            problems = sorted({*problems, *await problems_on_other_platforms(self._query, client, file)})
        except NotBuilt as refusal:
            return self.pass_over(file, refusal.gap, is_gap=not self._matters or await self._matters(file))
        except ServerRefused as refusal:
            return self._leave_out(file, "failed", refusal.gap)
        self.found[file] = await self._true(file, problems)
        if not final:
            why = f"{client.session.spec.name} gave no sign that its diagnostics are final"
            return self._leave_out(file, "failed", why)
        if key:
            names_a_place = any(_PLACE.search(problem.message) for problem in problems)
            basis = Basis(asked={"diagnostics": {file}}, everything=names_a_place)
            self._query.entries.put_fact(key, problems, basis)
            self._query.entries.put_interfaces(await self._query.inputs(client.session.spec), [file])

    async def _true(self, file: str, problems: list[Problem]) -> list[Problem]:
        """Without those that a server reports only because it does not know a framework."""
        if problems:
            for framework in await frameworks_of(self._query, file):
                problems = [each for each in problems if not await framework.is_false(file, each)]
        return problems
