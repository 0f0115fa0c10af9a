"""One try at a request, on one snapshot. Only the engine begins, settles and ends it."""

from adapter.core.cache import Cache
from adapter.core.call import Call
from adapter.core.entries import Entries
from adapter.core.roots.workspace import Workspace
from adapter.core.servers import Servers
from adapter.files.view import View
from adapter.model.gaps import Gap, Gaps
from lsp_clients.lsp.pool import Pool


class Attempt:
    def __init__(self, call: Call, workspace: Workspace, view: View, pool: Pool, cache: Cache) -> None:
        self.call, self.workspace, self.view = call, workspace, view
        self.gaps = Gaps()
        self.servers = Servers(pool, call, workspace, view)
        self.entries = Entries(cache, view)
        self.committed = False  # it has had an effect, so it is the last
        self.lost_a_server = False  # an earlier attempt did

    async def settle(self) -> None:
        """Raises FilesMoved if its findings are stale. Else it caches them, unless a server failed to load."""
        await self.servers.confirm()
        if errors := self.servers.load_errors():
            self.gaps.add(*errors)
        else:
            self.entries.write()

    def note_unsaved(self) -> list[str]:
        """The unsaved files that the answer rests on. What is doubtful about one becomes a gap."""
        files = sorted(self.view.unsaved_read)
        for file in files:
            if doubt := self.view.snapshot.unsaved[file].doubt:
                self.gaps.add(Gap("unsaved", file, doubt))
        return files
