"""The daemon's side of the search hook: what lspan knows of some names without asking a server."""

import asyncio
import contextlib
import json
import os
import time
from typing import Any

from adapter.core.call import Caller
from adapter.core.engine import Engine
from adapter.core.paging import clipped
from adapter.core.roots.roots import checked_root, enclosing_worktree
from adapter.model.answers import Json
from lsp_clients.base.files import inside, nearest
from lsp_clients.config.settings import Settings
from lspan.setup.clients import CLIENTS, folder_of
from lspan.setup.searches import Search, search_in
from mcp_front.dispatcher import Dispatcher

_DECLARATIONS = 4
_USES = 5
_MATCHES = 30
_SIGNATURE = 120
# Work that is late for this search goes on, so that the next one finds the root parsed.
_WORK_SECONDS = 60
_ADVICE = "lspan's `references` or `explore` gives a symbol's uses without its namesakes, and with its aliases."


async def reply_to(engine: Engine, request: dict[str, Any], cwd: str, settings: Settings) -> str:
    client = CLIENTS.get(request["client"])
    try:
        event = json.loads(request["event"])
    except (ValueError, RecursionError):
        event = None
    if not client or not client.hook or not isinstance(event, dict):
        return "{}\n"
    search = search_in(event, folder_of(event, cwd))
    notes: dict[str, str] = {}
    if search.names:
        done = asyncio.Event()
        engine.in_background(_look_up(engine, search, settings, notes, done))
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), request["deadline"] - time.monotonic())
    return client.hook.reply("\n".join([*notes.values(), _ADVICE]) if notes else "") + "\n"


def _root(open_roots: list[str], folder: str, home: str) -> str | None:
    """A root that is open, else a git worktree. Any other folder may be no project."""
    folder = checked_root(folder, "/")
    top, opened = enclosing_worktree(folder, home), nearest(folder, open_roots)
    if top != home and os.path.exists(f"{top}/.git") and not (opened and inside(opened, top)):
        return top
    return opened


async def _look_up(
    engine: Engine, search: Search, settings: Settings, notes: dict[str, str], done: asyncio.Event
) -> None:
    """Fills `notes` as it goes, so that a part of them can be in time."""
    try:
        if not (
            root := await asyncio.to_thread(_root, list(engine.lifecycle.workspaces), search.folder, settings.home)
        ):
            return
        dispatcher = Dispatcher(engine, Caller(root, settings, lasting=False, uses_servers=False), _WORK_SECONDS)
        shown = []
        for name in search.names:
            answer = await dispatcher.call("find_symbol", {"query": name, "limit": _MATCHES}, _unheard)
            found = [item for item in answer.get("items", ()) if _is_named(item, name)]
            if found:
                count = f"{len(found)} or more" if len(found) == _MATCHES or not answer["complete"] else len(found)
                notes[name] = f"lspan: declarations of {name}: {count}"
            for item in found[:_DECLARATIONS]:
                shown.append(place := f"{item['file']}:{item['line']}:{item['col']}")
                notes[place] = (
                    f"  {item['file']}:{item['line']} {item['symbol']}: {clipped(item['signature'], _SIGNATURE)}"
                )
        for place in shown:
            notes[place] += _uses(await dispatcher.call("references", {"target": place, "limit": _USES}, _unheard))
    finally:
        done.set()


def _is_named(item: Json, name: str) -> bool:
    return bool(item["name"] == name.rpartition(".")[2])


def _uses(answer: Json) -> str:
    """Only a stored answer can be had without a server."""
    if not answer.get("complete"):
        return ""
    places = [f"{item['file']}:{item['line']}" for item in answer["items"]]
    if "next" in answer:
        places.append("…")
    counts = f"uses: {answer['total']}" + (f", and {answer['possible']} possible" if answer["possible"] else "")
    return f"\n    {counts}; at {', '.join(places)}" if places else f"\n    {counts}"


def _unheard(progress: str) -> None:
    """Nobody waits for the progress."""
