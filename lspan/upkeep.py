"""`lspan install`, `lspan doctor` and `lspan trust`."""

import asyncio
import os
import shutil
import sys

from adapter.core.roots.roots import checked_root, enclosing_worktree
from adapter.core.roots.workspace import Workspace, untrusted
from adapter.core.state.budget import VARIABLE, Budget
from adapter.files.contents import Contents
from adapter.files.view import View
from lsp_clients.base.errors import Failure
from lsp_clients.base.version import VERSION
from lsp_clients.config import catalog as catalogs
from lsp_clients.config.rows import ServerSpec
from lsp_clients.config.settings import Settings
from lsp_clients.install import installer, locate
from lspan import control, folders, link, words
from lspan.settings import settings_of


def run(command: str, positionals: list[str], options: words.Options) -> int:
    cwd = link.working_folder()
    settings = settings_of(dict(os.environ), cwd)
    named = options.pop("root", [])[-1:] or ([positionals.pop()] if command == "trust" and positionals else [])
    root = checked_root(named[0], cwd) if named else enclosing_worktree(cwd, settings.home)
    use_daemon = not words.switch(options, "no_daemon")
    words.nothing_left(command, positionals if command != "install" else [], options)
    if command == "trust":
        rows = catalogs.trust(root, settings)
        print(f"Trusted {root}/{catalogs.WORKSPACE_FILE} as it reads now ({', '.join(rows) or 'no rows'}).")
        return 0
    workspace = Workspace(root, settings.state_dir, Contents())
    if command == "install":
        return asyncio.run(install(workspace, settings, positionals))
    return asyncio.run(doctor(workspace, settings, use_daemon))


def _needed(view: View) -> list[ServerSpec]:
    return [spec for spec in view.catalog.active if _count(view, spec)]


def _count(view: View, spec: ServerSpec) -> int:
    return len(view.snapshot.share(spec, view.catalog).project)


async def install(workspace: Workspace, settings: Settings, names: list[str]) -> int:
    catalog = catalogs.load(workspace.root, settings)
    for name in catalog.untrusted.intersection(names) - catalog.servers.keys():
        raise untrusted(workspace.root, name)
    specs = [catalog.named(name) for name in names]
    if not specs:
        view = await workspace.view(settings)
        specs = _needed(view) + [spec for spec in catalog.helpers if _count(view, spec)]
    if not specs:
        print(
            f"{workspace.root} has no sources that need a server. Name one to install it: {', '.join(catalog.servers)}."
        )
    installer.forget_failures(settings)
    for spec in specs:
        provided = await installer.provide(spec, workspace.root, settings, _progress, install=True)
        print(f"{spec.name}: {provided.program.path}")
    return 0


def _progress(message: str) -> None:
    print(f"lspan: {message}", file=sys.stderr, flush=True)


async def doctor(workspace: Workspace, settings: Settings, use_daemon: bool) -> int:
    """Fails only for what this workspace needs."""
    print(f"lspan {VERSION} on Python {sys.version.split()[0]}")
    print(f"root: {workspace.root}")
    print(f"state: {settings.state_dir}")
    account = Budget(settings).account()
    print(f"  {account['used_mb']:g} MB of {account['budget_mb']:g} ({VARIABLE}) at the last count")
    for dropped in account.get("dropped", ()):
        print(f"  dropped {dropped}")
    print(f"log: {folders.daemon_dir(settings.state_dir)}/log")
    serves, said = control.examine(settings.state_dir) if use_daemon else (True, "not used")
    print(f"daemon: {said}")
    print(f"servers: {settings.servers_dir}")
    print(f"settings: {settings.config_dir}/servers.toml")
    print(f"git: {shutil.which('git') or 'missing, so .gitignore files are not read. Install git.'}")
    view = await workspace.view(settings)
    needed, healthy = _needed(view), serves and not view.catalog.untrusted
    if view.catalog.untrusted:
        print(untrusted(workspace.root, ", ".join(sorted(view.catalog.untrusted))).message)
    for spec in (*view.catalog.enabled, *view.catalog.helpers):
        count = _count(view, spec) if spec in needed else 0
        role = "for fixes and formatting" if spec.beside else f"{count} files here" if count else "not needed here"
        print(f"\n{spec.name} ({spec.language}): {role}")
        whole = await _examine(spec, workspace.root, settings)
        try:
            for unit in (await workspace.language(spec, view, settings)).layout.units if count else ():
                print(f"  project {unit.name}: {unit.environment}")
        except Failure as failure:
            whole = False
            print(f"  problem: {failure.message}")
        healthy = healthy and (whole or spec not in needed)
    return 0 if healthy else 3


async def _examine(spec: ServerSpec, root: str, settings: Settings) -> bool:
    program = locate.find_server(spec, root, settings)
    fix = f"run `lspan install {spec.name}`"
    if program:
        print(f"  server: {program.path} ({spec.version if program.origin == 'lspan' else 'from ' + program.origin})")
    else:
        by_hand = spec.advice or f"install {spec.command[0]}, or correct its row in servers.toml"
        print(f"  server: missing; {by_hand if locate.names_a_path(spec) or not spec.install else fix}")
    runtimes = [(runtime, await locate.find_runtime(runtime, settings)) for runtime in spec.runtimes]
    for runtime, path in runtimes:
        print(f"  {runtime.name}: {path or f'missing, or older than {runtime.minimum}; {fix}'}")
    return program is not None and all(path for _, path in runtimes)
