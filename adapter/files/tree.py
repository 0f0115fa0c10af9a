"""The freshness barrier: a snapshot that holds every write that finished before it was asked for."""

import asyncio
import os
import stat
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from adapter.files import unsaved
from adapter.files.contents import Contents
from adapter.files.snapshot import Snapshot
from adapter.files.walk import NEVER_ENTERED, RULE_FILES, Walk, is_passed_over
from adapter.files.watcher import Watcher
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import FINE_TICK, Entry, Stamp, stamp
from lsp_clients.config.catalog import Catalog
from lsp_clients.config.settings import Settings

_NAMES = 1024


class Tree:
    def __init__(self, root: str, settings: Settings, catalog: Catalog, contents: Contents) -> None:
        self.root = root
        self.catalog = catalog
        self.latest = Snapshot(root, {})
        self.watcher = Watcher(wanted=settings.env.get("LSPAN_WATCH") != "never")
        self._settings = settings
        self._contents = contents
        # A large tree repeats few names.
        self._is_input = lru_cache(_NAMES)(catalog.input_pattern.match)
        self._may_be_source = lru_cache(_NAMES)(contents.forms.may_be_source)
        self._walked: Walk | None = None
        self._unwatched: dict[str, Stamp | None] = {}
        self._indexes: dict[str, Stamp | None] = {}
        self._inode = 0
        self._suspect: set[str] = set()  # to hash again whatever their stamps say
        self._distrusted = False
        self._overlaid: tuple[Snapshot, unsaved.Held, Snapshot] | None = None
        self._refreshing: asyncio.Task[None] | None = None

    def distrust(self) -> None:
        """The next barrier walks and hashes everything."""
        self._distrusted = True

    def renumber(self) -> None:
        """Makes its snapshot the newest, when the table of servers changes back to the one that this tree is for."""
        if not self._refreshing or self._refreshing.done():
            self.latest = replace(self.latest)

    async def snapshot(self) -> Snapshot:
        """The disk, under the editors' unsaved text."""
        held = unsaved.held_by(await self._contents.editors.attached(self.root), self.root)
        disk = await self._of_disk()
        if not held and not self._overlaid:
            return disk
        # Revisions only grow, so the way back to the disk's text is a new snapshot too.
        if not self._overlaid or self._overlaid[:2] != (disk, held):
            self._overlaid = (disk, held, unsaved.overlaid(disk, held, self.catalog))
        return self._overlaid[2]

    async def _of_disk(self) -> Snapshot:
        # A refresh that began before this call may have passed a file before its write.
        while self._refreshing and not self._refreshing.done():
            await asyncio.wait([self._refreshing])
        files, folders, doubt = self.watcher.drain()
        root = stamp(self.root)
        if root is None:
            self._walked = None
            raise Failure(
                "not_found", f"The root {self.root} no longer exists. Choose another with set_workspace_root."
            )
        doubt = doubt or self._distrusted or self._walked is None or root.inode != self._inode
        doubt = doubt or any(os.path.basename(folder) not in NEVER_ENTERED for folder in folders)
        doubt = doubt or _any_moved(self._unwatched)
        if files or doubt or _any_moved(self._indexes):
            self._inode = root.inode
            self._refreshing = refreshing = asyncio.create_task(asyncio.to_thread(self._refresh, files, doubt=doubt))
            # Its waiter may have left, and asyncio would then print the failure.
            refreshing.add_done_callback(lambda task: task.cancelled() or task.exception())
            await asyncio.shield(refreshing)
        return self.latest

    def _refresh(self, touched: set[str], *, doubt: bool) -> None:
        if self._distrusted:
            self._distrusted = False
            self._suspect.update(self.latest.entries)
        self._suspect.update(name for name in touched if name in self.latest.entries)
        walked, self._walked = self._walked, None  # a failure below leaves the next barrier a walk
        if doubt or not walked or not self._patch(touched, walked) or not self._ignores_the_same(walked):
            walked = self._walk()
        self._walked = walked

    def _patch(self, touched: set[str], walked: Walk) -> bool:
        """Updates the files that were touched. False where only a walk can tell what a path is."""
        latest = self.latest
        present: dict[str, os.stat_result] = {}
        updates: dict[str, Entry | None] = {}
        for name in touched:
            folder, base = os.path.split(name)
            if base in RULE_FILES or name in walked.ignored_folders or name in latest.left_out:
                return False
            ignored = name in walked.ignored or folder in walked.ignored_folders
            if ignored and name not in latest.entries and not self.catalog.input_pattern.match(base):
                continue
            try:
                status = os.lstat(f"{self.root}/{name}")
            except (FileNotFoundError, NotADirectoryError):
                updates[name] = None
                continue
            if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
                return False
            if not is_passed_over(base):
                present[name] = status
        new = [name for name in present if name not in latest.entries]
        # git says nothing of a file that was gone when it looked.
        if not walked.place_new(new) or _any_moved({f"{self.root}/{name}": Stamp.of(present[name]) for name in new}):
            return False
        for name, status in present.items():
            old = latest.entries.get(name)
            in_project = old.in_project if old else name not in walked.ignored
            if old or in_project or self.catalog.input_pattern.match(os.path.basename(name)):
                try:
                    updates[name] = self._examine(name, status, in_project=in_project)
                except (FileNotFoundError, NotADirectoryError):
                    updates[name] = None
        self._apply(updates)
        return True

    def _apply(self, updates: dict[str, Entry | None]) -> None:
        latest = self.latest
        changed = {name: entry for name, entry in updates.items() if latest.entries.get(name) != entry}
        if not changed:
            return
        entries = latest.entries.copy()
        for name, entry in changed.items():
            if entry:
                entries[name] = entry
            else:
                del entries[name]
                self._suspect.discard(name)
        self.latest = latest.followed_by(entries, changed, latest.left_out, latest.unreadable)

    def _ignores_the_same(self, walked: Walk) -> bool:
        """Even `git status` rewrites the index, which seldom alters what is ignored."""
        if not _any_moved(self._indexes):
            return True
        self._indexes = _stamps(walked.indexes, time.time_ns())
        return walked.ignores_the_same()

    def _walk(self) -> Walk:
        catalog, old = self.catalog, self.latest
        walk = Walk(
            self.root, self._settings, catalog.input_pattern, lambda name: bool(catalog.for_file(name)),
            self._examine, self.watcher,
        )  # fmt: skip
        began = time.time_ns()
        self.watcher.begin_walk()
        try:
            walk.run()
        finally:
            self.watcher.end_walk()
        self._unwatched, self._indexes = _stamps(walk.unwatched, began), _stamps(walk.indexes, began)
        self._suspect &= walk.entries.keys()
        left_out, unreadable = tuple(sorted(walk.left_out)), tuple(sorted(walk.unreadable))
        changed = [name for name, entry in walk.entries.items() if old.entries.get(name) != entry]
        changed += old.entries.keys() - walk.entries.keys()
        if changed or (left_out, unreadable) != (old.left_out, old.unreadable):
            self.latest = old.followed_by(walk.entries, changed, left_out, unreadable)
        walk.entries = {}  # the walk is kept for longer than this snapshot
        return walk

    def _examine(self, name: str, status: os.stat_result, *, in_project: bool) -> Entry:
        now, old = Stamp.of(status), self.latest.entries.get(name)
        if old and old.stamp == now and old.in_project == in_project and name not in self._suspect:
            return old
        self._suspect.discard(name)
        base = name.rpartition("/")[2]
        is_input = self._is_input(base)
        if not is_input and not (in_project and self._may_be_source(base)):
            return Entry(now, "", in_project)
        path = f"{self.root}/{name}"
        if not now.is_settled():
            self._suspect.add(name)
        if is_input:
            return self._contents.examine(path, now, in_project=in_project)
        return self._contents.examine_unmarked(name, path, now) or Entry(now, "", in_project)

    def close(self) -> None:
        if self._refreshing and not self._refreshing.done():
            self._refreshing.add_done_callback(lambda _: self.watcher.close())
        else:
            self.watcher.close()


def _stamps(paths: list[str], began: int) -> dict[str, Stamp | None]:
    """One that has changed since a look began gets a stamp that cannot match, and so another look."""
    stamps = {path: stamp(path) for path in paths}
    return {
        path: each._replace(size=-1) if each and each.ctime > began - FINE_TICK else each
        for path, each in stamps.items()
    }


def _any_moved(stamps: Mapping[str, Stamp | None]) -> bool:
    return any(stamp(path) != old for path, old in stamps.items())
