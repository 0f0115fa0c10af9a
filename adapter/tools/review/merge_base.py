"""The files of a merge base, as a root of their own in lspan's state folder."""

import asyncio
import contextlib
import filecmp
import os
import shutil
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from adapter.core.query import Query
from adapter.core.state import bases
from adapter.files import git, history
from adapter.files.view import View
from adapter.model.gaps import Gap
from lsp_clients.base.files import inside, read_or_empty, stamp, write_atomically
from lsp_clients.base.locks import locked
from lsp_clients.config import catalog

T = TypeVar("T")


@dataclass
class Base:
    query: Query
    repository: git.Repository
    commit: str

    @classmethod
    async def of(cls, query: Query, ref: str) -> "Base":
        repository, commit = await asyncio.to_thread(history.merge_base, query.view.root, ref)
        return cls(query, repository, commit)

    @cached_property
    def _folder(self) -> str:
        return f"{self._stem}{self.commit[:16]}"

    @property
    def _stem(self) -> str:
        return bases.stem(self.query.settings.state_dir, self.query.view.root)

    @cached_property
    def root(self) -> str:
        # The same name at the top, which a build may take for the project's.
        return f"{self._top}{self.query.view.root[len(self.repository.top) :]}"

    @property
    def _top(self) -> str:
        return f"{self._folder}/tree/{os.path.basename(self.repository.top) or 'root'}"

    async def view(self) -> View:
        async def prepared() -> View:
            query = self.query
            query.call.progress(f"checking out {self.commit[:12]} beside the root")
            # The lock must last as long as the thread that writes, also when this request is cancelled.
            writing = asyncio.create_task(self._write())
            writing.add_done_callback(lambda task: task.cancelled() or task.exception())
            await asyncio.shield(writing)
            lifecycle = query.host.lifecycle
            for root, workspace in list(lifecycle.workspaces.items()):
                if root.startswith(self._stem) and root != self.root and not workspace.requests:
                    lifecycle.stop_servers(root, "its root has another base")
            return await lifecycle.workspace(self.root).view(query.settings)

        return await self.query.memo_async("base", prepared)

    async def _write(self) -> None:
        for_writing, for_use = bases.locks_of(self._folder)
        async with locked(for_writing):
            self.query.host.lifecycle.hold_base(self.root, self.query.workspace, for_use)
            await asyncio.to_thread(self._prepare)

    def _prepare(self) -> None:
        query, mark = self.query, f"{self._folder}/complete"
        if not os.path.exists(mark):
            shutil.rmtree(self._folder, ignore_errors=True)
            history.export(self.repository, self.commit, self._top, f"{self._folder}/git")
            os.makedirs(self.root, exist_ok=True)
        write_atomically(mark, b"")
        # What git does not hold is taken as it is now: environments and generated sources.
        ignored = (name for name, entry in query.snapshot.inputs.items() if not entry.in_project)
        for name in (*query.snapshot.left_out, *ignored):
            path, link = query.view.path(name), f"{self.root}/{name}"
            parent = os.path.dirname(link)
            if not inside(self._folder, path) and os.path.isdir(parent) and os.path.realpath(parent) == parent:
                with contextlib.suppress(FileExistsError):
                    os.symlink(path, link)
        self._copy_settings()

    def _copy_settings(self) -> None:
        """Both sides are judged by today's settings, with the trust that those have."""
        query, copy = self.query, f"{self.root}/{catalog.WORKSPACE_FILE}"
        own = read_or_empty(query.view.path(catalog.WORKSPACE_FILE))
        if os.path.islink(os.path.dirname(copy)):
            os.unlink(os.path.dirname(copy))
        if own != read_or_empty(copy):
            write_atomically(copy, own)
        if own and catalog.load(self.root, query.settings).untrusted - query.catalog.untrusted:
            catalog.trust(self.root, query.settings)

    async def changed(self) -> list[str]:
        """The project's files that were added, edited or deleted, whether committed or not."""
        then, now = await self.view(), self.query.view
        return await self._differing("changed", {*then.snapshot.project, *now.snapshot.project})

    async def changed_inputs(self) -> list[str]:
        """The sources and build files among them, which are told apart without being read."""
        snapshots = ((await self.view()).snapshot, self.query.snapshot)
        names = {name for snapshot in snapshots for name, entry in snapshot.inputs.items() if entry.in_project}
        return await self._differing("changed inputs", names)

    async def _differing(self, key: str, among: set[str]) -> list[str]:
        then, now = await self.view(), self.query.view

        def differs(name: str) -> bool:
            if not (then.snapshot.in_project(name) and now.snapshot.in_project(name)):
                return True
            old, new = then.snapshot.entries[name], now.snapshot.entries[name]
            if old.digest and not old.skipped:
                return old.digest != new.digest
            return not _same_bytes(then.path(name), now.path(name), new.stamp.size)

        names = sorted(among - {catalog.WORKSPACE_FILE})
        return await self.query.memo_async(key, lambda: asyncio.to_thread(lambda: list(filter(differs, names))))

    async def changed_outside_root(self) -> list[str]:
        """Where the root is a folder of the repository: what changed in the folders that it takes code from, and the
        build files above it. The names start with `..`."""
        query, top, root = self.query, self.repository.top, self.query.view.root
        if top == root:
            return []
        await self.view()
        specs = [spec for spec in query.catalog.active if query.sources(spec)]
        units = [unit for spec in specs for unit in (await query.inputs(spec)).layout.units]
        paths: set[str] = set()
        for folder in {each for unit in units for each in unit.outside if inside(each, top)}:
            now = await query.workspace.sibling_snapshot(folder, query.view, query.settings)
            then = (f"{at}/{name}" for at, _, names in os.walk(self._top + folder[len(top) :]) for name in names)
            paths.update(f"{folder}/{name}" for name in now.project)
            paths.update(top + each[len(self._top) :] for each in then if not os.path.islink(each))
        for folder in (str(each) for each in Path(root).parents if inside(str(each), top)):
            names = {*os.listdir(folder), *os.listdir(self._top + folder[len(top) :])}
            paths.update(f"{folder}/{name}" for name in names if any(spec.build_pattern.match(name) for spec in specs))

        def differs(path: str) -> bool:
            now = stamp(path)
            return not now or not _same_bytes(self._top + path[len(top) :], path, now.size)

        others = (each for each in sorted(paths) if not inside(each, root) and os.path.basename(each) != ".git")
        return await asyncio.to_thread(lambda: [os.path.relpath(each, root) for each in others if differs(each)])

    async def run(self, work: Callable[[Query], Awaitable[T]]) -> tuple[T, list[Gap]]:
        await self.view()
        call = self.query.call
        deadline = call.soft_deadline
        earlier = replace(
            call, root=self.root, progress=lambda message: call.progress(f"at the base, {message}"),
            deadline=deadline, soft_deadline=deadline - (call.deadline - deadline),
        )  # fmt: skip
        return await self.query.run_apart(work, earlier)


def _same_bytes(old: str, new: str, size: int) -> bool:
    """git holds only a pointer to a file in LFS."""
    try:
        pointer = read_or_empty(old) if os.path.getsize(old) < min(size, 300) else b""
        if pointer.startswith(b"version https://git-lfs"):
            return f"\nsize {size}\n".encode() in pointer
        return filecmp.cmp(old, new, shallow=False)
    except OSError:
        return False
