"""Serves one MCP client's connection."""

import asyncio
import contextlib
import importlib
import json
import os
import sys
from typing import Any

from adapter.core.call import Caller
from adapter.core.early_start import start_early
from adapter.core.engine import Engine
from lsp_clients.base.imports import imported
from lsp_clients.config.settings import Settings
from lsp_clients.lsp.server import CONNECTION_MODULE
from lspan.link import MCP_TIMEOUT
from mcp_front.dispatcher import Dispatcher
from mcp_front.offer import Offer, OwnTools
from mcp_front.profiles.offer import ProfileTools
from mcp_front.profiles.profile import Connection, Profile
from mcp_front.roots import McpCaller, RootedDispatcher

_PROFILES = {"ide-index": "mcp_front.profiles.ide.table", "scala-semantic": "mcp_front.profiles.scala.table"}
_SDK_MODULE = "mcp_front.server"
_LEAD_SECONDS = 0.5  # a large root takes longer to list, and must not hold up the handshake


def offer_for(engine: Engine, caller: Caller, options: dict[str, Any], timeout: float = MCP_TIMEOUT) -> Offer:
    read_only, kind = options["read_only"], RootedDispatcher if isinstance(caller, McpCaller) else Dispatcher
    if not options["profile"]:
        return OwnTools(
            kind(engine, caller, timeout, read_only=read_only), options["tools"], options["format"], read_only=read_only
        )
    profile: Profile = importlib.import_module(_PROFILES[options["profile"]]).PROFILE
    dispatcher = kind(engine, caller, timeout, read_only=read_only and not profile.previews_only)
    return ProfileTools(Connection(profile, dispatcher, timeout), options["format"], read_only=read_only)


async def _give_the_server_a_lead(engine: Engine, root: str, settings: Settings) -> None:
    """Imports take turns. With pygls first, the server loads the project while the SDK is imported."""
    decided, is_starting = asyncio.Event(), False

    async def decide() -> None:
        nonlocal is_starting
        try:
            is_starting = await start_early(engine.lifecycle, engine.cache, root, settings)
        finally:
            decided.set()

    engine.in_background(decide())
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(decided.wait(), _LEAD_SECONDS)
    if is_starting:
        await imported(CONNECTION_MODULE)


async def serve(
    engine: Engine,
    options: dict[str, Any],
    settings: Settings,
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
) -> None:
    def tell_bridge(**facts: Any) -> None:
        writer.write(b"\0" + json.dumps(facts).encode() + b"\n")

    caller = McpCaller(options["root"], settings, options["origin"], options.get("others", ()))
    caller.id, caller.on_move = options["caller"], lambda moved: tell_bridge(root=moved)
    caller.joined, caller.on_join = tuple(options.get("joined", caller.joined)), lambda roots: tell_bridge(joined=roots)
    # A root that is surely a project is listed while the handshake goes on.
    if caller.origin != "start" or (os.path.exists(f"{caller.root}/.git") and caller.root != settings.home):
        if _SDK_MODULE in sys.modules:
            engine.in_background(engine.lifecycle.workspace(caller.root).view(settings))
        else:
            await _give_the_server_a_lead(engine, caller.root, settings)
    # The SDK takes a second to import, and commands never need it.
    module = await imported(_SDK_MODULE)
    offer = offer_for(engine, caller, options)
    if options["profile"]:
        tell_bridge(writers=[tool.name for tool in offer.listing() if tool.destructive])
    try:
        await module.Front(offer, caller).serve(reader, writer)
    finally:
        caller.leave()
