"""The servers that one attempt uses, and what their answers rest on."""

import contextlib

from adapter.core import oversize
from adapter.core.call import Call
from adapter.core.roots.workspace import ServerInputs, Workspace
from adapter.files.view import View
from adapter.model.gaps import Gap
from lsp_clients.base.basis import Basis
from lsp_clients.base.errors import Failure
from lsp_clients.config.rows import ServerSpec
from lsp_clients.lsp.client import Client
from lsp_clients.lsp.pool import Pool
from lsp_clients.lsp.session import Session


class Servers:
    def __init__(self, pool: Pool, call: Call, workspace: Workspace, view: View) -> None:
        self._pool, self._call, self._workspace, self._view = pool, call, workspace, view
        self._settings = call.caller.settings
        self._inputs: dict[str, ServerInputs] = {}
        self._sessions: dict[tuple[str, str], Session] = {}  # by row and unit
        self._clients: dict[Session, Client] = {}
        self._synced: set[Session] = set()
        self._reporting = contextlib.ExitStack()
        self.basis = Basis()

    @property
    def sessions(self) -> list[Session]:
        return list(self._clients)

    @property
    def inputs_read(self) -> list[ServerInputs]:
        return list(self._inputs.values())

    @property
    def inputs_served(self) -> list[ServerInputs]:
        """Of the servers that were used."""
        return [self._inputs[name] for name in {session.spec.name for session in self._clients}]

    async def inputs(self, spec: ServerSpec) -> ServerInputs:
        if spec.name not in self._inputs:
            self._view.read_all(tuple(spec.extensions))
            self._inputs[spec.name] = await self._workspace.inputs(spec, self._view, self._settings)
        return self._inputs[spec.name]

    async def session(self, spec: ServerSpec, file: str) -> Session:
        if not self._call.caller.uses_servers:
            raise Failure("not_ready", f"Only {spec.name} could tell, and this caller asks no server.")
        inputs = await self.inputs(spec)
        unit = inputs.layout.unit_of(file)
        key = (spec.name, unit.name)
        if key not in self._sessions:
            session = self._pool.session(inputs.spec, unit, self._settings, inputs.files, inputs.signature(unit))
            self._sessions[key] = session
            self._reporting.enter_context(session.reporting(self._call.progress))
            self._clients[session] = Client(session, inputs.files, self.basis)
        return self._sessions[key]

    async def client(self, spec: ServerSpec, file: str) -> Client:
        session = await self.session(spec, file)
        if session not in self._synced:
            await session.wait_ready()
            await session.documents.sync(self._inputs[spec.name].files)
            self._synced.add(session)
        return self._clients[session]

    def load_errors(self) -> list[Gap]:
        """What the servers could not load, which puts all their answers in doubt."""
        view = self._view
        drivers = (session.driver for session in self._clients if session.ready)
        gaps = [Gap("build", what, why) for driver in drivers for what, why in driver.load_errors()]
        gaps += [Gap("server", path, "a server led into another worktree") for path in sorted(view.foreign_paths)]
        for spec in {session.spec.name: session.spec for session in self._clients}.values():
            for file in oversize.missed(view, spec):
                why = f"skipped: {view.entry(file).skipped}; what it declares is unknown to the files that use it"
                gaps.append(Gap("skipped", file, why))
        return gaps

    def close(self) -> None:
        self._reporting.close()
