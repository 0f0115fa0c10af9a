"""A query on the files as an edit would leave them. Nothing that it finds is stored."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import replace

from adapter.core.attempt import Attempt
from adapter.core.call import Call
from adapter.core.entries import Entries
from adapter.core.query import Query
from adapter.core.roots.workspace import ServerInputs
from adapter.core.servers import Servers
from adapter.files.view import ServerFiles, View
from lsp_clients.base.errors import Failure
from lsp_clients.config.rows import ServerSpec
from lsp_clients.lsp.client import Client
from lsp_clients.lsp.session import Session


class _NoEntries(Entries):
    @property
    def are_kept(self) -> bool:
        return False


class _OneServer(Servers):
    """Only the real files may start or restart a server, so this takes its sessions from the real query."""

    def __init__(self, real: Query, view: View, client: Client) -> None:
        super().__init__(real.host.lifecycle.pool, real.call, real.workspace, view)
        self._real, self._client = real, client

    async def inputs(self, spec: ServerSpec) -> ServerInputs:
        return replace(await self._real.inputs(spec), files=ServerFiles(self._view, spec))

    async def session(self, spec: ServerSpec, file: str) -> Session:
        if await self._real.session(file, spec) is not self._client.session:
            raise Failure("unsupported", f"{file} belongs to a server that is not shown the edit.")
        return self._client.session

    async def client(self, spec: ServerSpec, file: str) -> Client:
        await self.session(spec, file)
        return self._client


@contextlib.asynccontextmanager
async def previewing(real: Query, view: View, client: Client, call: Call) -> AsyncIterator[Query]:
    """A query on `view` that can ask the server of `client`, and has it to itself."""
    async with client.previewing(ServerFiles(view, client.session.spec)) as shown:
        attempt = Attempt(real.host, call, real.workspace, view)
        attempt.servers = _OneServer(real, view, shown)
        attempt.entries = _NoEntries(real.host.cache, real.host.contents, view)
        attempt.lost_a_server = True  # a loss is a gap: the edit itself may be what ends the server
        yield Query(real.host, attempt)
