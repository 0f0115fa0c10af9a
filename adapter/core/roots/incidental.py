"""Tells a project's languages from the few scripts and headers that lie beside them."""

import os

from adapter.files.snapshot import Snapshot
from lsp_clients.base.files import Entry, nearest
from lsp_clients.config.catalog import Catalog, without
from lsp_clients.config.rows import ServerSpec
from lsp_clients.config.settings import Settings
from lsp_clients.install.locate import find_server, names_a_path

FEW = 20


def without_incidental(catalog: Catalog, snapshot: Snapshot) -> Catalog:
    if catalog not in snapshot.memo:
        snapshot.memo[catalog] = without(catalog, _absent(catalog, snapshot))
    found: Catalog = snapshot.memo[catalog]
    return found


def without_missing(catalog: Catalog, root: str, settings: Settings) -> Catalog:
    """A guest that is on request does not count while its server can neither be found nor installed."""
    by_hand = (spec for spec in catalog.active if spec.on_request and spec.may_be_incidental and not spec.install)
    missing = {spec.name for spec in by_hand if not (names_a_path(spec) or find_server(spec, root, settings))}
    return without(catalog, catalog.absent | missing) if missing else catalog


def _absent(catalog: Catalog, snapshot: Snapshot) -> frozenset[str]:
    """The rows whose files are incidental: no root marker claims one, nor is theirs the root's main language.

    Of the rows that are on request, only the root's main language counts.
    """

    def row_of(name: str, entry: Entry) -> ServerSpec | None:
        return catalog.by_extension.get(entry.assumed_ending or name[name.rfind(".") :])

    def is_host(name: str, entry: Entry) -> bool:
        spec = row_of(name, entry)
        return entry.in_project and spec is not None and not spec.may_be_incidental

    def other(name: str, entry: Entry) -> Entry | None:
        return entry if entry.in_project and not is_host(name, entry) else None

    def files_of(spec: ServerSpec | None) -> list[str]:
        key = ("files of", spec and spec.name, catalog)
        return snapshot.selected(key, others, lambda name, entry: row_of(name, entry) is spec)

    hosts = len(snapshot.selected(("hosts", catalog), snapshot.inputs, is_host))
    others = snapshot.mapped(("no hosts", catalog), snapshot.inputs, other)

    def is_marked(spec: ServerSpec) -> bool:
        own = files_of(spec)
        marked = [folder for folder, base in map(os.path.split, files_of(None) + own) if base in spec.root_markers]
        return bool(marked) and any(nearest(name, marked) is not None for name in own)

    def outnumbers(spec: ServerSpec, count: int) -> bool:
        return len(files_of(spec)) > (max(count, FEW) if count else 0)

    guests = [spec for spec in catalog.enabled if spec.may_be_incidental]
    present = [spec for spec in guests if files_of(spec)]
    counting = [spec for spec in present if not spec.on_request and (outnumbers(spec, hosts) or is_marked(spec))]
    waiting = [spec for spec in present if spec.on_request]
    if waiting and not hosts:
        main = max(waiting, key=lambda spec: (is_marked(spec), len(files_of(spec))))
        if outnumbers(main, sum(len(files_of(spec)) for spec in counting)):
            counting.append(main)
    return frozenset(spec.name for spec in guests if spec not in counting)
