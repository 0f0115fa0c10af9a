"""`lspan install [SERVER ...]`."""

import asyncio
import os
import sys

from adapter.core.roots.workspace import Workspace, untrusted
from adapter.files.contents import Contents
from adapter.syntax.forms import DeclaredForms
from lsp_clients.config import catalog as catalogs
from lsp_clients.config.rows import ProgramSpec
from lsp_clients.config.settings import Settings
from lsp_clients.install import installer
from lspan import link, words
from lspan.cli.upkeep import chosen_root, needed_servers, source_count
from lspan.settings import settings_of


def run(positionals: list[str], options: words.Options) -> int:
    settings = settings_of(dict(os.environ), link.working_folder())
    root = chosen_root(options, settings)
    options.pop("no_daemon", None)
    words.nothing_left("install", [], options)
    return asyncio.run(_install(Workspace(root, settings.state_dir, Contents(DeclaredForms())), settings, positionals))


async def _install(workspace: Workspace, settings: Settings, names: list[str]) -> int:
    catalog = catalogs.load(workspace.root, settings)
    if withheld := catalog.untrusted.intersection(names) - catalog.servers.keys():
        raise untrusted(workspace.root, next(iter(withheld)))
    specs: list[ProgramSpec] = [catalog.debuggers.get(name) or catalog.named(name) for name in names]
    if not specs:
        view = await workspace.view(settings)
        specs = [*needed_servers(view), *(spec for spec in catalog.auxiliaries if source_count(view, spec))]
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
