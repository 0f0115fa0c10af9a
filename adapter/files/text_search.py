"""Finds the sources that hold a text. A search that was made before looks only at the files that have changed."""

import itertools
from collections.abc import Iterable, Iterator

from adapter.files.contents import Contents
from adapter.files.lineage import patched_names
from adapter.files.snapshot import Snapshot
from adapter.files.vocabulary import Vocabulary
from lsp_clients.base.files import Entry
from lsp_clients.base.turns import checkpoint
from lsp_clients.config.catalog import Catalog
from lsp_clients.config.rows import ServerSpec

_PASSES = 48  # over all sources, which cost about as much as their vocabulary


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
        texts = snapshot.mapped(("utf8", endings), sources, utf8)
        for name in _candidates(snapshot, endings, texts, spelt):
            checkpoint()
            if spelt in texts[name]:
                found.append(name)
        return sorted(found)

    return snapshot.searched(("text", endings, spelt), search, lambda old, changed: patched_names(old, changed, holds))


def _candidates(snapshot: Snapshot, endings: tuple[str, ...], texts: dict[str, bytes], spelt: bytes) -> Iterable[str]:
    def build() -> tuple[Vocabulary, set[str]]:
        return Vocabulary(texts), set()

    def update(old: tuple[Vocabulary, set[str]], changed: set[str]) -> tuple[Vocabulary, set[str]]:
        vocabulary, newer = old[0], old[1] | {name for name in changed if name in texts}
        return build() if len(newer) > len(texts) // 4 else (vocabulary, newer)

    passes: Iterator[int] = snapshot.derived(("passes", endings), itertools.count, lambda old, _: old)
    if next(passes) < _PASSES:
        return texts
    vocabulary, newer = snapshot.derived(("vocabulary", endings), build, update)
    candidates = vocabulary.candidates(spelt)
    return texts if candidates is None else [name for name in candidates | newer if name in texts]
