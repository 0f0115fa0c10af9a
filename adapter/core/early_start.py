"""Begins a root's server before its first question, where that question would have to."""

from adapter.core import shared_cache
from adapter.core.cache import Cache
from adapter.core.entries import environment_key
from adapter.core.roots.lifecycle import Lifecycle
from lsp_clients.config.settings import Settings
from lsp_clients.install import installer

VARIABLE = "LSPAN_EARLY_START"


async def start_early(lifecycle: Lifecycle, cache: Cache, root: str, settings: Settings) -> bool:
    """Whether it has begun the server of the root's main language. It does not while any answer may be stored."""
    workspace = lifecycle.workspace(root)  # a connection's root is open from its start
    if settings.env.get(VARIABLE) == "never" or settings.env.get(shared_cache.VARIABLE):
        return False
    view = await workspace.view(settings)
    sources = {spec.name: view.snapshot.share(spec, view.catalog).project for spec in view.catalog.active}
    spec = max(view.catalog.active, key=lambda spec: len(sources[spec.name]), default=None)
    if not spec or not sources[spec.name] or not await workspace.is_harmless_to_load(spec, view, settings):
        return False
    inputs = await workspace.inputs(spec, view, settings)
    if len(inputs.layout.units) > 1 or cache.get(environment_key(inputs), fresh=True):
        return False
    await installer.provide(spec, root, settings, lambda _: None, install=False)  # it fails rather than install
    (unit,) = inputs.layout.units
    lifecycle.pool.session(inputs.spec, unit, settings, inputs.files, inputs.signature(unit))
    return True
