"""Serves one MCP client's connection."""

import asyncio
import importlib
import json
import os
from typing import Any

from adapter.core.call import Caller
from adapter.core.engine import Engine
from lsp_clients.config.settings import Settings
from lspan.link import MCP_TIMEOUT
from mcp_front.dispatcher import Dispatcher
from mcp_front.offer import Offer, OwnTools
from mcp_front.profiles.offer import ProfileTools
from mcp_front.profiles.profile import Connection, Profile
from mcp_front.roots import McpCaller, RootedDispatcher

_PROFILES = {"ide-index": "mcp_front.profiles.ide.table", "scala-semantic": "mcp_front.profiles.scala.table"}


def offer_for(engine: Engine, caller: Caller, options: dict[str, Any], timeout: float = MCP_TIMEOUT) -> Offer:
    read_only, kind = options["read_only"], RootedDispatcher if isinstance(caller, McpCaller) else Dispatcher
    if not options["profile"]:
        return OwnTools(
            kind(engine, caller, timeout, read_only=read_only), options["tools"], options["format"], read_only=read_only
        )
    profile: Profile = importlib.import_module(_PROFILES[options["profile"]]).PROFILE
    dispatcher = kind(engine, caller, timeout, read_only=read_only and not profile.previews_only)
    return ProfileTools(Connection(profile, dispatcher, timeout), options["format"], read_only=read_only)


async def serve(
    engine: Engine,
    options: dict[str, Any],
    settings: Settings,
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
) -> None:
    def tell_bridge(**facts: Any) -> None:
        writer.write(b"\0" + json.dumps(facts).encode() + b"\n")

    caller = McpCaller(options["root"], settings, options["origin"])
    caller.id, caller.on_move = options["caller"], lambda moved: tell_bridge(root=moved)
    # A root that is surely a project is listed while the handshake goes on.
    if caller.origin != "start" or (os.path.exists(f"{caller.root}/.git") and caller.root != settings.home):
        engine.in_background(engine.lifecycle.workspace(caller.root).view(settings))
    # The SDK takes a second to import, and commands never need it.
    module = await asyncio.to_thread(importlib.import_module, "mcp_front.server")
    offer = offer_for(engine, caller, options)
    if options["profile"]:
        tell_bridge(writers=[tool.name for tool in offer.listing() if tool.destructive])
    await module.Front(offer, caller).serve(reader, writer)
