"""One try at a request, on one snapshot. Only the engine begins, settles and ends it."""

import contextlib
from dataclasses import dataclass, field
from typing import Protocol

from adapter.core.cache import Cache
from adapter.core.call import Call
from adapter.core.difference import ABSENT, Difference, Versions
from adapter.core.entries import Entries
from adapter.core.graph import Graph
from adapter.core.roots.lifecycle import Lifecycle
from adapter.core.roots.workspace import Workspace
from adapter.core.servers import Servers
from adapter.files.contents import Contents
from adapter.files.view import View
from adapter.model.gaps import Gap, Gaps
from lsp_clients.base.basis import Basis
from lsp_clients.base.errors import Failure, FilesMoved
from lsp_clients.lsp.documents import Changes


class Shared(Protocol):
    """What all requests share."""

    cache: Cache
    contents: Contents
    lifecycle: Lifecycle


@dataclass
class Visited:
    """What an answer has taken from other roots."""

    digests: dict[str, str] = field(default_factory=dict)  # of their snapshots
    unsaved: set[str] = field(default_factory=set)


class Attempt:
    def __init__(self, shared: Shared, call: Call, workspace: Workspace, view: View) -> None:
        self._shared, self.call, self.workspace, self.view = shared, call, workspace, view
        self.gaps, self.visited = Gaps(), Visited()
        self.servers = Servers(shared.lifecycle.pool, call, workspace, view)
        self.entries = Entries(shared.cache, shared.contents, view)
        self.committed = False  # it has had an effect, so it is the last
        self.lost_a_server = False  # an earlier attempt did

    async def confirm(self, *, for_effect: bool = False) -> None:
        """Raises FilesMoved if a server may have answered from files that are newer than the snapshot.

        lspan's own reads are the snapshot's, so they count only for an effect, which lands on the present files.
        """
        basis = self.servers.basis
        if for_effect:
            basis = Basis()
            basis.add(self.servers.basis)
            basis.add(self.entries.whole_basis())
            basis.listing = self.servers.basis.listing
        for difference in (await self._moves(all_used=for_effect)).values():
            if difference is None or await difference.touches(basis):
                raise FilesMoved

    async def _moves(self, *, all_used: bool = False) -> dict[str, Difference | None]:
        """By server, how its sources have moved since the snapshot. None where more than they did."""
        used = self.servers.inputs_read if all_used else self.servers.inputs_served
        if not used:
            return {}
        shared, settings = self._shared, self.call.caller.settings
        view = await self.workspace.view(settings)
        moves: dict[str, Difference | None] = {}
        for then in used:
            spec = view.catalog.servers.get(then.spec.name)
            now = await self.workspace.inputs(spec, view, settings) if spec else None
            if not now or now.environment != then.environment or now.files.build_files != then.files.build_files:
                moves[then.spec.name] = None
            elif now.files.share is not then.files.share:
                old = then.files.sources
                moved = Changes.between(old, now.files.sources).names
                before = {name: old[name].digest if name in old else ABSENT for name in moved}
                versions = Versions(shared.cache, shared.contents, view, Graph(view, now))
                moves[then.spec.name] = Difference(view, versions, before, is_live=True)
        return moves

    async def settle(self) -> None:
        """Raises FilesMoved if its findings are stale. Else it caches them, unless a server failed to load."""
        await self.confirm()
        if errors := self.servers.load_errors():
            self.gaps.add(*errors)
        else:
            self.entries.basis.add(self.servers.basis)
            self.entries.write()

    async def salvage(self) -> None:
        """For an attempt that ends with no answer: it caches the facts that are sure all the same."""
        if self.committed or not self.entries.has_facts:
            return
        with contextlib.suppress(FilesMoved, Failure):
            if not self.servers.load_errors():
                await self.entries.drop_touched(await self._moves())
                self.entries.write()

    def note_unsaved(self) -> list[str]:
        """The unsaved files that the answer rests on. What is doubtful about one becomes a gap."""
        files = sorted(self.view.unsaved_read)
        for file in files:
            if doubt := self.view.snapshot.unsaved[file].doubt:
                self.gaps.add(Gap("unsaved", file, doubt))
        return [*files, *sorted(self.visited.unsaved)]
