"""The tools about roots and servers themselves."""

import asyncio
import contextlib
import os
import time
from dataclasses import replace

from adapter.core.call import Call
from adapter.core.engine import Engine
from adapter.core.query import Query
from adapter.core.roots.others import checked_others
from adapter.core.roots.roots import checked_root
from adapter.files.case import real_path
from adapter.model.answers import Answer, NoResult
from adapter.model.arguments import Common
from adapter.model.tools.run import JobArguments, JobsResult
from adapter.model.tools.workspace import (
    LogArguments,
    LogResult,
    ReleaseArguments,
    ReleaseResult,
    RestartArguments,
    RestartResult,
    RootHealth,
    RootSources,
    RootsResult,
    ServerItem,
    ServerState,
    SetRootArguments,
    SkippedFile,
    StatusArguments,
    StatusResult,
    SyncResult,
    WorkspaceItem,
    WorkspacesResult,
)
from lsp_clients import VERSION
from lsp_clients.base.errors import Failure
from lsp_clients.config.rows import ServerSpec
from lsp_clients.install.installer import forget_failures
from lsp_clients.install.locate import find_server
from lsp_clients.lsp.session import Session

WARM_UP_SECONDS = 600


async def get_workspace_root(engine: Engine, call: Call, arguments: Common) -> RootsResult:
    return _roots(call.root, call.others)


def _roots(root: str, others: tuple[str, ...]) -> RootsResult:
    return {"root": root, "others": list(others)} if others else {"root": root}


def _topmost(query: Query, spec: ServerSpec) -> str:
    return min(query.sources(spec), key=lambda file: file.count("/"))


async def set_workspace_root(engine: Engine, call: Call, arguments: SetRootArguments) -> RootsResult:
    root = checked_root(arguments["path"], call.root)
    others = checked_others(arguments.get("others", ()), call.root, root, real_path(call.caller.settings.home))
    in_use = {session.spec.name for session in engine.lifecycle.running(call.caller.root)}
    call.caller.move_to(root)
    call.caller.join((root, *others))

    async def warm(query: Query, _: Common) -> NoResult:
        """Starts the servers that the last root used, else the one with the most files. It installs nothing."""
        present = [
            spec for spec in query.catalog.active if query.sources(spec) and find_server(spec, root, query.settings)
        ]
        present.sort(key=lambda spec: len(query.sources(spec)))
        for spec in [spec for spec in present if spec.name in in_use] or present[-1:]:
            await query.session(_topmost(query, spec))
        return {}

    if call.caller.lasting:
        deadline = asyncio.get_running_loop().time() + WARM_UP_SECONDS
        behind = replace(
            call,
            root=root,
            others=(),
            asked_from="",
            progress=lambda _: None,
            deadline=deadline,
            soft_deadline=deadline,
        )
        engine.in_background(engine.run(warm, Common(), behind))
    return _roots(root, others)


def _state(session: Session) -> ServerState:
    if session.server.lost:
        return {"state": "failed", "detail": session.failure or session.server.lost}
    detail = session.activity or "; ".join(f"{what}: {why}" for what, why in session.driver.load_errors())
    state: ServerState = {"state": "ready" if session.ready else "starting"}
    if session.server.group:
        state["pid"] = session.server.group.process.pid
    if detail:
        state["detail"] = detail
    return state


async def _servers(query: Query, spec: ServerSpec) -> list[ServerItem]:
    try:
        layout = (await query.inputs(spec)).layout
    except Failure as failure:
        return [{"server": spec.name, "language": spec.language, "state": "failed", "detail": failure.message}]
    lifecycle = query.host.lifecycle
    identities = {unit.identity for unit in layout.units}
    own = (each for each in lifecycle.pool.sessions(query.view.root) if each.spec.name == spec.name)
    sessions = {(each.unit.name, each.unit.identity): each for each in own if each.unit.identity in identities}
    units = {unit.name: unit for unit in (*(each.unit for each in sessions.values()), *layout.units)}
    idle: ServerState = {"state": "stopped" if find_server(spec, query.view.root, query.settings) else "not installed"}
    items = []
    for name, unit in sorted(units.items()):
        session = sessions.get((name, unit.identity))
        item: ServerItem = {
            "server": spec.name,
            "language": spec.language,
            "project": name,
            **(_state(session) if session else idle),
            "environment": unit.environment,
        }
        if session and "pid" in item:
            item["memory_mb"] = (await lifecycle.memory([session]))[0] >> 20
        items.append(item)
    return items


async def status(query: Query, arguments: StatusArguments) -> StatusResult:
    present = [spec for spec in query.catalog.active if query.sources(spec)]
    if arguments["start"]:
        for spec in present:
            try:
                await query.client(_topmost(query, spec))
            except Failure as failure:
                query.gap("server", spec.name, failure.message)
    skipped: list[SkippedFile] = [
        {"what": file, "why": entry.skipped}
        for file, entry in query.snapshot.inputs.items()
        if entry.skipped and entry.in_project and query.catalog.serves(file)
    ]
    catalog = query.catalog
    incidental = {spec.language: len(query.sources(spec)) for spec in catalog.enabled if spec not in catalog.active}
    running = {session.spec.name for session in query.host.lifecycle.pool.sessions(query.view.root)}
    listed = present + [spec for spec in catalog.servers.values() if spec.name in running and spec not in present]
    cache, untrusted = query.host.cache, sorted(query.catalog.untrusted)
    sources: RootSources = {
        "root": query.view.root,
        "version": VERSION,
        "pid": os.getpid(),
        "sources": {spec.language: len(query.sources(spec)) for spec in present},
    }
    if any(incidental.values()):
        sources["strays"] = {name: count for name, count in incidental.items() if count}
    health: RootHealth = {
        "freshness": "watching" if all(tree.watcher.active for tree in query.workspace.trees.values()) else "walking",
        "cache": {"hits": cache.hits, "misses": cache.misses},
    }
    if skipped:
        health["skipped"] = skipped[:20]
    if untrusted:
        health["untrusted"] = untrusted
    return {**sources, **health, "items": [item for spec in listed for item in await _servers(query, spec)]}


async def sync(query: Query, arguments: Common) -> SyncResult:
    """For a change that lspan does not track, such as an edit deep inside an installed library."""
    query.workspace.distrust()
    query.workspace.forget_answers()
    view = await query.workspace.view(query.settings)
    return {"root": view.root, "files": len(view.snapshot.project)}


async def workspaces(engine: Engine, call: Call, arguments: Common) -> WorkspacesResult:
    lifecycle = engine.lifecycle
    with contextlib.suppress(TimeoutError):  # then the last sweep's account will do
        async with asyncio.timeout_at(call.soft_deadline):
            await asyncio.shield(lifecycle.sweep(anyway=True))
    await lifecycle.tend()
    items: list[WorkspaceItem] = []
    for root, workspace in sorted(lifecycle.workspaces.items()):
        sessions = lifecycle.running(root)
        items.append({
            "root": root,
            "state": lifecycle.state(workspace),
            "servers": sorted(session.spec.name for session in sessions),
            "memory_mb": sum(await lifecycle.memory(sessions)) >> 20,
            "unused_seconds": int(time.monotonic() - workspace.used),
        })  # fmt: skip
    return {"budget_mb": lifecycle.budget >> 20, "state_folder": lifecycle.state_budget.account(), "items": items}


async def restart(query: Query, arguments: RestartArguments) -> RestartResult:
    """The next question starts the server, and no earlier answer is served in its place."""
    pool = query.host.lifecycle.pool
    wanted = query.catalog.named(arguments["server"]).name if "server" in arguments else None
    sessions = [session for session in pool.sessions(query.view.root) if wanted in (None, session.spec.name)]
    for session in sessions:
        pool.stop(session, "restart was called", save=False)
    forget_failures(query.settings)
    query.workspace.forget_answers()
    await pool.settled()
    return {"stopped": sorted(session.spec.name for session in sessions)}


async def release(engine: Engine, call: Call, arguments: ReleaseArguments) -> ReleaseResult:
    lifecycle = engine.lifecycle
    root = real_path(os.path.join(call.root, arguments.get("path", "")))
    if root not in lifecycle.workspaces and not os.path.isdir(root):
        raise Failure("not_found", f"{root} is not open. Give one of the candidates.", sorted(lifecycle.workspaces))
    roots = [root, *lifecycle.bases_of(root)]
    stopped = sorted(session.spec.name for each in roots for session in lifecycle.running(each))
    lifecycle.close_root(root, "release was called")
    await lifecycle.pool.settled()
    return {"root": root, "stopped": stopped}


async def log(engine: Engine, call: Call, arguments: LogArguments) -> LogResult:
    lifecycle, limit = engine.lifecycle, arguments.get("limit", 50)
    lifecycle.writes_log = arguments.get("to_file", lifecycle.writes_log)
    if "server" not in arguments:
        return {"events": list(lifecycle.events)[-limit:], "file": lifecycle.log_file, "writing": lifecycle.writes_log}
    sessions = lifecycle.pool.sessions(call.root)
    named = [session for session in sessions if arguments["server"] in (session.spec.name, session.spec.language)]
    if not named:
        known = sorted({session.spec.name for session in sessions})
        raise Failure(
            "not_found", f"{arguments['server']} has not run for {call.root}. status lists the servers.", known
        )
    return {"log": "\n".join(line for session in named for line in list(session.server.log_lines)[-limit:])}


async def job(engine: Engine, call: Call, arguments: JobArguments) -> JobsResult | Answer:
    return await engine.jobs.tool(call, arguments)
