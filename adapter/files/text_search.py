"""Finds the sources that hold a text. A search that was made before looks only at the files that have changed."""

from adapter.files.contents import Contents
from adapter.files.lineage import patched_names
from adapter.files.snapshot import Snapshot
from lsp_clients.base.files import Entry
from lsp_clients.base.turns import checkpoint
from lsp_clients.config.catalog import Catalog
from lsp_clients.config.rows import ServerSpec


def sources_holding(snapshot: Snapshot, contents: Contents, spec: ServerSpec, catalog: Catalog, text: str) -> list[str]:
    sources, endings = snapshot.share(spec, catalog).sources, catalog.endings(spec)
    spelt = text.encode(errors="replace")

    def utf8(name: str, entry: Entry) -> bytes | None:
        checkpoint()
        if not entry.in_project or entry.skipped:
            return None
        path = f"{snapshot.root}/{name}"
        data = snapshot.unsaved[name].data if name in snapshot.unsaved else contents.data(path, entry.digest)
        if not entry.misread:
            return data
        decoded = contents.text(path, entry.digest, data)
        if entry.embedded:
            decoded = contents.embedded_text(name, entry.digest, decoded)
        return decoded.content.encode(errors="replace")

    def holds(name: str) -> bool:
        entry = sources.get(name)
        if not entry or not entry.in_project:
            return False
        data = utf8(name, entry)
        return data is None or spelt in data

    def search() -> list[str]:
        found = [
            *snapshot.selected(("skipped", endings), sources, lambda _, each: each.in_project and bool(each.skipped))
        ]
        for name, data in snapshot.mapped(("utf8", endings), sources, utf8).items():
            checkpoint()
            if spelt in data:
                found.append(name)
        return sorted(found)

    return snapshot.searched(("text", endings, spelt), search, lambda old, changed: patched_names(old, changed, holds))
