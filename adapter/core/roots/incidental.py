"""Tells a project's languages from the few scripts and headers that lie beside them."""

import os
from collections import defaultdict

from adapter.files.snapshot import Snapshot
from lsp_clients.base.files import nearest
from lsp_clients.config.catalog import Catalog, without

FEW = 20


def without_incidental(catalog: Catalog, snapshot: Snapshot) -> Catalog:
    if catalog not in snapshot.memo:
        snapshot.memo[catalog] = without(catalog, _absent(catalog, snapshot))
    found: Catalog = snapshot.memo[catalog]
    return found


def _absent(catalog: Catalog, snapshot: Snapshot) -> frozenset[str]:
    """The rows whose files are incidental: no root marker claims one, nor is theirs the root's main language."""
    sources: dict[str, list[str]] = defaultdict(list)
    others: list[str] = []
    for name, entry in snapshot.entries.items():
        if entry.digest and entry.in_project:
            spec = catalog.by_extension.get(entry.assumed_ending or name[name.rfind(".") :])
            (sources[spec.name] if spec else others).append(name)
    hosts = sum(len(sources[spec.name]) for spec in catalog.enabled if not spec.may_be_incidental)
    absent = set()
    for spec in (each for each in catalog.enabled if each.may_be_incidental):
        own = sources[spec.name]
        if not own:
            absent.add(spec.name)
            continue
        marked = [folder for folder, base in map(os.path.split, others + own) if base in spec.root_markers]
        is_main = len(own) > (max(hosts, FEW) if hosts else 0)
        if not is_main and not (marked and any(nearest(name, marked) is not None for name in own)):
            absent.add(spec.name)
    return frozenset(absent)
