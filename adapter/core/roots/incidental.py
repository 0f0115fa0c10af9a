"""Tells a project's languages from the few scripts and headers that lie beside them."""

import os

from adapter.files.snapshot import Snapshot
from lsp_clients.base.files import Entry, nearest
from lsp_clients.config.catalog import Catalog, without
from lsp_clients.config.rows import ServerSpec

FEW = 20


def without_incidental(catalog: Catalog, snapshot: Snapshot) -> Catalog:
    if catalog not in snapshot.memo:
        snapshot.memo[catalog] = without(catalog, _absent(catalog, snapshot))
    found: Catalog = snapshot.memo[catalog]
    return found


def _absent(catalog: Catalog, snapshot: Snapshot) -> frozenset[str]:
    """The rows whose files are incidental: no root marker claims one, nor is theirs the root's main language."""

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
    absent = set()
    for spec in (each for each in catalog.enabled if each.may_be_incidental):
        own = files_of(spec)
        if not own:
            absent.add(spec.name)
            continue
        if len(own) > (max(hosts, FEW) if hosts else 0):
            continue
        marked = [folder for folder, base in map(os.path.split, files_of(None) + own) if base in spec.root_markers]
        if not (marked and any(nearest(name, marked) is not None for name in own)):
            absent.add(spec.name)
    return frozenset(absent)
