"""Lays editors' unsaved text over a snapshot of the disk."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from adapter.files.contents import read_bytes, why_skipped
from adapter.files.encoding import Decoded, decode
from adapter.files.snapshot import Snapshot, Unsaved
from adapter.files.walk import NEVER_ENTERED
from lsp_clients.base.files import Entry, Stamp, digest, inside, nearest
from lsp_clients.config.catalog import Catalog
from lsp_clients.editor.link import Editor
from lsp_clients.editor.wire import same_text

Held = dict[str, tuple[str, str, bool]]  # each file's text, what is doubtful about it, and whether editors disagree


def disk_text(path: str) -> str | None:
    try:
        data = read_bytes(path)
    except (OSError, ValueError):
        return None
    return None if why_skipped(data) else decode(data).content


def held_by(editors: list[Editor], root: str) -> Held:
    versions = defaultdict(list)
    for editor in editors:
        for path, document in editor.documents.items():
            if document.unsaved is not None and inside(path, root):
                versions[path[len(root) :].lstrip("/")].append((editor, document.unsaved, document.behind))
    held = {}
    for name, own in versions.items():
        editor, text, behind = own[-1]
        disputed = not all(same_text(text, other) for _, other, _ in own)
        doubts = {
            f"{len(own)} editors hold different unsaved text for it; the last one used counts": disputed,
            f"the link to {editor.name} does not answer, so its unsaved text may be out of date": editor.silent,
            f"it has changed on disk and has unsaved text in {editor.name}, which counts": behind,
        }
        held[name] = (text, next((why for why, applies in doubts.items() if applies), ""), disputed)
    return held


def _as_saved(path: str, text: str) -> bytes:
    """A text in the file's own encoding, so that a plan's bytes still fit once the editor has saved."""
    try:
        return decode(read_bytes(path)).encode(text)
    except (OSError, ValueError):
        return Decoded("", "utf-8", b"").encode(text.encode(errors="replace").decode())


def _joins_project(disk: Snapshot, name: str) -> bool:
    """Whether a buffer is a project's file, or a new one that was never saved."""
    if name in disk.entries:
        return disk.in_project(name)
    foreign = nearest(name, disk.left_out) is not None or NEVER_ENTERED.intersection(name.split("/"))
    return not foreign and disk_text(f"{disk.root}/{name}") is None


def _entry(old: Entry | None, data: bytes) -> Entry:
    stamp = old.stamp._replace(size=len(data)) if old else Stamp(0, 0, 0, len(data))
    entry = Entry(stamp, digest(data), True, misread=True)
    return entry._replace(assumed_ending=old.assumed_ending, embedded=old.embedded) if old else entry


def _is_source(name: str, entry: Entry, catalog: Catalog) -> bool:
    return bool(entry.assumed_ending) or os.path.splitext(name)[1] in catalog.by_extension


def overlaid(disk: Snapshot, held: Held, catalog: Catalog) -> Snapshot:
    """Servers read build files from the disk whatever they are told, so only a source's entry changes."""
    entries, unsaved = disk.entries.copy(), {}
    for name, (text, doubt, disputed) in sorted(held.items()):
        old, data = entries.get(name), _as_saved(f"{disk.root}/{name}", text)
        if why_skipped(data) or not _joins_project(disk, name):
            continue
        entry = _entry(old, data)
        unsaved[name] = Unsaved(entry, data, doubt, disputed)
        entries[name] = entry if _is_source(name, entry, catalog) else old or Entry(entry.stamp, "", True)
    return replace(disk, entries=entries, unsaved=unsaved)


def previewed(real: Snapshot, files: Mapping[str, bytes | None], catalog: Catalog) -> Snapshot:
    """The sources as an edit would leave them; None deletes one. No other snapshot derives anything from this one."""
    entries, unsaved = real.entries.copy(), real.unsaved.copy()
    for name, data in files.items():
        entry = _entry(entries.get(name), data or b"")
        if not _is_source(name, entry, catalog):
            continue
        if data is None:
            entries.pop(name, None)
        else:
            entries[name] = entry = entry._replace(skipped=why_skipped(data))
            unsaved[name] = Unsaved(entry, data, doubt="", disputed=False)
    return Snapshot(real.root, entries, real.left_out, real.unreadable, unsaved)
