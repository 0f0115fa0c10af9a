"""`lspan doctor`."""

import asyncio
import os
import shutil
import sys

from adapter.core.roots.workspace import Workspace, untrusted
from adapter.core.state.budget import VARIABLE, Budget
from adapter.files.contents import Contents
from adapter.syntax.forms import DeclaredForms
from lsp_clients import VERSION
from lsp_clients.base.errors import Failure
from lsp_clients.config.rows import ServerSpec
from lsp_clients.config.settings import Settings
from lsp_clients.install import locate
from lspan import folders, link, words
from lspan.cli import control
from lspan.cli.upkeep import chosen_root, needed_servers, source_count
from lspan.settings import settings_of


def run(positionals: list[str], options: words.Options) -> int:
    settings = settings_of(dict(os.environ), link.working_folder())
    root = chosen_root(options, settings)
    use_daemon = not words.switch(options, "no_daemon")
    words.nothing_left("doctor", positionals, options)
    return asyncio.run(
        _report(Workspace(root, settings.state_dir, Contents(DeclaredForms())), settings, use_daemon=use_daemon)
    )


async def _report(workspace: Workspace, settings: Settings, *, use_daemon: bool) -> int:
    """Prints the findings. The exit code is a failure only for what this workspace needs."""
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
    needed, healthy = needed_servers(view), serves and not view.catalog.untrusted
    if view.catalog.untrusted:
        print(untrusted(workspace.root, ", ".join(sorted(view.catalog.untrusted))).message)
    for spec in (*view.catalog.enabled, *view.catalog.auxiliaries):
        if spec.on_request and spec not in needed:
            continue
        count = source_count(view, spec) if spec in needed else 0
        if spec.auxiliary:
            role = "for fixes and formatting"
        elif count:
            role = f"{count} files here"
        else:
            role = "not needed here"
        print(f"\n{spec.name} ({spec.language}): {role}")
        whole = await _examine(spec, workspace.root, settings)
        if count:
            try:
                layout = (await workspace.inputs(spec, view, settings)).layout
                for unit in layout.units:
                    print(f"  project {unit.name}: {unit.environment}")
                    for advice in layout.advice(unit):
                        print(f"    advice: {advice}")
            except Failure as failure:
                whole = False
                print(f"  problem: {failure.message}")
        healthy = healthy and (whole or spec not in needed)
    return 0 if healthy else 3


async def _examine(spec: ServerSpec, root: str, settings: Settings) -> bool:
    """Prints where a server and its runtimes are, and returns whether all were found."""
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
