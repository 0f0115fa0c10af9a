"""Makes an engine, with what it needs of the layers above its own."""

from adapter.core.call import Call
from adapter.core.engine import Engine, Upper
from adapter.edits.journal import Journal
from adapter.semantics.server.choice import semantics_for
from lsp_clients.config.settings import Settings


async def _recover(call: Call) -> None:
    await Journal(call.root, call.caller.settings.state_dir).recover()


def new_engine(settings: Settings) -> Engine:
    return Engine(settings, Upper(_recover, semantics_for))
