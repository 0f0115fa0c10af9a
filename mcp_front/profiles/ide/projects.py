"""Projects and their lives. A project is a root, and a mode is its state; lspan manages every root that is open."""

import os
from collections import Counter

from adapter.core.roots.others import checked_others, sorted_out
from adapter.core.roots.roots import checked_root
from adapter.files.case import real_path
from adapter.model.tools.workspace import (
    LogResult,
    ReleaseResult,
    RestartResult,
    RootsResult,
    StatusResult,
    SyncResult,
    WorkspacesResult,
)
from lsp_clients.base.errors import Failure
from mcp_front.arguments import Argument
from mcp_front.profiles.ide.shared import row
from mcp_front.profiles.profile import MOST, Asking, Given, Shown, number

_MODES = {"active": "active", "idle": "background", "dormant": "dormant"}
# By the words of an event: its name, the mode that follows and its trigger.
_EVENTS = {
    "opens": ("opened", "active", "auto_open"),
    "closes: unused": ("closed", "closed", "timer:close"),
    "closes": ("closed", "closed", "mcp_call"),
    "unused": ("transition", "dormant", "timer:inactivity"),
    "": ("server", None, "mcp_call"),
}


async def index_status(asking: Asking, arguments: Given) -> Shown:
    status = await asking.ask("status", StatusResult)
    busy = any(item["state"] == "starting" for item in status["items"])
    name = os.path.basename(status["root"])
    return {"isDumbMode": busy, "isSmartMode": not busy, "isIndexing": busy, "projectName": name}


async def sync_files(asking: Asking, arguments: Given) -> Shown:
    """Every question looks at the disk first, and `sync` would only throw good answers away."""
    paths = arguments.get("paths", [])
    await asking.ask("status", StatusResult)
    message = f"Synced {len(paths)} path(s)" if paths else "Synced the whole project"
    return {"syncedPaths": paths, "syncedAll": not paths, "message": message}


async def reload_project(asking: Asking, arguments: Given) -> str:
    await asking.ask("sync", SyncResult)
    await asking.ask("restart", RestartResult)
    return f"The build files of '{os.path.basename(await asking.root())}' are read anew with the next question."


async def link_build_system(asking: Asking, arguments: Given) -> str:
    status = await asking.ask("status", StatusResult, root=arguments.get("path", asking.project))
    found = [
        f"{item['language']} in {item['project']} ({item['environment']})"
        for item in status["items"]
        if "project" in item
    ]
    if not found:
        raise Failure("not_found", f"{status['root']} holds no project that a server is set up for. Give another path.")
    return f"Linked, as lspan finds build files by itself: {'; '.join(found)}."


async def restart(asking: Asking, arguments: Given) -> str:
    stopped = (await asking.ask("restart", RestartResult))["stopped"]
    return f"Stopped {', '.join(stopped) or 'no server'}. The next question starts them, on this same connection."


async def _opened(asking: Asking, path: str, seconds: int) -> str:
    try:
        root = (await asking.ask("status", StatusResult, root=path, start=True, timeout=seconds))["root"]
    except Failure as failure:
        if failure.code not in ("not_ready", "timeout"):
            raise
        return f"Project '{os.path.basename(path)}' is open and still indexing. Check ide_index_status."
    return f"Project '{os.path.basename(root)}' is open and ready."


async def open_project(asking: Asking, arguments: Given) -> str:
    return await _opened(asking, arguments["path"], arguments["timeoutSeconds"])


async def open_workspace(asking: Asking, arguments: Given) -> str:
    if ("path" in arguments) == bool(arguments.get("modules")):
        raise Failure("bad_argument", "Give either path or modules.")
    paths = arguments.get("modules") or [arguments["path"]]
    lines = [await _opened(asking, path, arguments["timeoutSeconds"]) for path in paths]
    if len(paths) > 1:
        root, home = await asking.root(), real_path(asking.caller.settings.home)
        first, *rest = sorted((checked_root(path, root) for path in paths), key=lambda folder: folder != root)
        others, unfit = sorted_out(first, rest, home)
        asking.caller.join((first, *others))
        if others:
            lines.append(
                f"Workspace opened with {len(others) + 1} projects. With one as project_path, a question covers all."
            )
        lines += [f"{folder} stands apart, as it {why}." for folder, why in unfit.items()]
    return "\n".join(lines)


async def import_modules(asking: Asking, arguments: Given) -> str:
    present = await asking.aside("get_workspace_root", RootsResult)
    root, known = present["root"], present.get("others", [])
    others = checked_others([*known, *arguments["paths"]], root, root, real_path(asking.caller.settings.home))
    asking.caller.join((root, *others))
    added = [folder for folder in others if folder not in known]
    lines = [f"Imported {len(added)} module(s):", *(f"  + {folder}" for folder in added)]
    if skipped := len(arguments["paths"]) - len(added):
        lines.append(f"Skipped {skipped}, as the project covers them already.")
    return "\n".join(lines)


async def close_project(asking: Asking, arguments: Given) -> str:
    root = (await asking.ask("release", ReleaseResult, path=arguments.get("path")))["root"]
    return f"Project '{os.path.basename(root)}' is closed. Any question opens it again."


async def _projects(asking: Asking) -> list[Shown]:
    """This call's project is among them, as the IDE's is."""
    await asking.aside("status", StatusResult)
    return [
        {"name": os.path.basename(item["root"]), "path": item["root"], "mode": _MODES[item["state"]]}
        for item in (await asking.ask("workspaces", WorkspacesResult))["items"]
    ]


async def project_status(asking: Asking, arguments: Given) -> Shown:
    projects = [{**each, "open": True, "managed": True} for each in await _projects(asking)]
    counts = dict.fromkeys(("total", "open", "managed"), len(projects))
    return {"projects": projects, "summary": {**counts, "open_not_managed": 0, "managed_closed": 0}}


async def get_project_modes(asking: Asking, arguments: Given) -> Shown:
    projects = await _projects(asking)
    return {"managed_projects": projects, "total": len(projects)}


async def _set_mode(asking: Asking, root: str, mode: str) -> None:
    if mode in ("dormant", "closed"):
        await asking.ask("release", ReleaseResult, root=root)
    if mode != "closed":
        await asking.ask("status", StatusResult, root=root, start=mode != "dormant" or None)


def _reached(mode: str) -> str:
    return "active, and in the background after a minute without a call" if mode == "background" else mode


async def set_project_mode(asking: Asking, arguments: Given) -> str:
    root = await asking.root()
    await _set_mode(asking, root, arguments["mode"])
    return f"Project '{os.path.basename(root)}' is {_reached(arguments['mode'])}."


async def set_all_project_modes(asking: Asking, arguments: Given) -> str:
    projects = await _projects(asking)
    for project in projects:
        await _set_mode(asking, project["path"], arguments["mode"])
    return f"{len(projects)} project(s) are {_reached(arguments['mode'])}."


async def enroll_all_projects(asking: Asking, arguments: Given) -> str:
    modes = Counter(project["mode"] for project in await _projects(asking))
    return f"Every open project is managed: {', '.join(f'{count} {mode}' for mode, count in modes.items())}."


async def release_all_projects(asking: Asking, arguments: Given) -> str:
    roots = [item["root"] for item in (await asking.ask("workspaces", WorkspacesResult))["items"]]
    for root in roots:
        await asking.ask("release", ReleaseResult, path=root)
    return f"Released {len(roots)} project(s). Any question opens one again."


async def lifecycle_log(asking: Asking, arguments: Given) -> Shown:
    log, modes, events = await asking.ask("log", LogResult, limit=MOST), dict[str, str](), []
    for each in log["events"]:
        root = each["root"]
        name, mode, trigger = next(kind for words, kind in _EVENTS.items() if words in each["event"])
        before = modes.get(root, "closed")
        modes[root] = mode or ("active" if "starts" in each["event"] else before)
        events.append({
            "timestamp": each["time"], "project": os.path.basename(root), "path": root, "event": name,
            "from": before, "to": modes[root], "trigger": trigger, "detail": each["event"],
        })  # fmt: skip
    kept = [event for event in reversed(events) if arguments.get("project", "") in event["path"]]
    return {"events": kept[: arguments["limit"]], "log_file": log["file"], "buffered": len(events)}


async def set_lifecycle_log_file(asking: Asking, arguments: Given) -> str:
    file = (await asking.ask("log", LogResult, to_file=arguments["enabled"]))["file"]
    return f"Lifecycle log file {'enabled' if arguments['enabled'] else 'disabled'}: {file}"


def _mode(*modes: str) -> Argument:
    return Argument("mode", "dormant stops the servers.", required=True, choices=("active", "background", *modes))


_OPENING = number("timeoutSeconds", "How long to wait for the servers.", 600)

# fmt: off
ROWS = (
    row("index_status", "status", "Whether a server is still starting. Questions wait for it by themselves.", (),
        index_status),
    row("sync_files", "status", "Look at the disk now. Every question does, so this is never needed.",
        (Argument("paths", "Files or folders.", "array"),), sync_files),
    row("reload_project", "restart", "Read the build files and the libraries anew.", (), reload_project),
    row("link_build_system", "status", "Show the build files that lspan found in a folder.",
        (Argument("path", "Default: the root."),), link_build_system),
    row("restart", "restart", "Restart the project's language servers.", (), restart),
    row("open_project", "status", "Start a project's servers and wait for them. Then pass it as project_path.",
        (Argument("path", "Its folder.", required=True), _OPENING), open_project),
    row("open_workspace", "status", "Open a folder of projects as one, or several that questions cover together.",
        (Argument("path", "The folder."), Argument("modules", "Instead: the projects.", "array"), _OPENING),
        open_workspace),
    row("import_modules", "status", "Add other projects, so that uses, subtypes and searches cover them too.",
        (Argument("paths", "Their folders.", "array", required=True),), import_modules),
    row("close_project", "release", "Stop a project's servers and close it.", (), close_project),
    row("project_status", "workspaces", "The open projects and their modes.", (), project_status),
    row("get_project_modes", "workspaces", "The mode of each open project.", (), get_project_modes),
    row("set_project_mode", "release", "Start or stop a project's servers.", (_mode("dormant", "closed"),),
        set_project_mode),
    row("set_all_project_modes", "release", "Start or stop every open project's servers.", (_mode("dormant"),),
        set_all_project_modes),
    row("enroll_all_projects", "workspaces", "Count the managed projects; every open one is.", (), enroll_all_projects),
    row("release_project", "release", "Stop a project's servers and forget it.",
        (Argument("path", "Default: this project."),), close_project),
    row("release_all_projects", "release", "Stop every project's servers and forget them.", (), release_all_projects),
    row("lifecycle_log", "log", "Recent openings, starts and stops, the newest first.",
        (number("limit", "Events.", 50), Argument("project", "Part of a project's path.")), lifecycle_log),
    row("set_lifecycle_log_file", "log", "Start or stop copying those events to a file.",
        (Argument("enabled", "Whether to write.", "boolean", required=True),), set_lifecycle_log_file),
)
# fmt: on
