"""Writes all of a plan's files or none, and keeps a refactoring only once it has passed its check.

Three files in the root's state folder say what a writer that died has left to do:

- `journal.json` is the plan that is being written. It is taken back. Renaming it into `undo` is the commit.
- `writing` names the edit whose old versions are still beside their files. They are cleared away.
- `unchecked` names a refactoring that is written and awaits its check. It is taken back.
"""

import asyncio
import contextlib
import fcntl
import os
import stat
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from adapter.core.state.displaced import Displaced
from adapter.edits.plan import Plan
from adapter.edits.records import Records
from adapter.edits.reverter import Reverter
from adapter.edits.writer import Overtaken, Writer
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import digest_of, read_or_empty, write_atomically
from lsp_clients.base.locks import locked, try_lock

T = TypeVar("T")
NEW_FOLDER_MODE = 0o755


async def uninterrupted(work: Awaitable[T], on_cancel: Callable[[], None] = lambda: None) -> T:
    """Awaits work, so that a cancellation takes effect only once that has ended."""
    task = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        on_cancel()
        while not task.done():
            with contextlib.suppress(asyncio.CancelledError):
                await asyncio.wait([task])
        if not task.cancelled():
            task.exception()  # nobody is left to hear of it
        raise


class Journal(Records):
    def __init__(self, root: str, state_dir: str) -> None:
        super().__init__(f"{state_dir}/edits/{digest_of(root)[:16]}")
        self.root = root
        self.displaced = Displaced(self.folder)
        self._pending = f"{self.folder}/journal.json"
        self._writing = f"{self.folder}/writing"
        self._unchecked = f"{self.folder}/unchecked"
        self._turn_lock = f"{self.folder}/lock"
        self._write_lock = f"{self.folder}/write.lock"  # held only while files are replaced; readers wait for it

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Writers on one root take turns, also across processes. The one before may have died."""
        async with locked(self._turn_lock):
            if any(map(os.path.exists, (self._pending, self._writing, self._unchecked))):
                await uninterrupted(asyncio.to_thread(self._succeed))
            yield

    async def recover(self) -> None:
        """Waits for an edit that is being written, but not for its check. Clears up after a writer that died."""
        if os.path.exists(self._writing):
            async with locked(self._write_lock):
                if os.path.exists(self._writing):
                    await uninterrupted(asyncio.to_thread(self._repair))
        elif os.path.exists(self._pending):  # a writer of formats 1 and 2 holds only its turn
            async with self.turn():
                pass
        if os.path.exists(self._unchecked) and (lock := try_lock(self._turn_lock)):
            with lock:
                await uninterrupted(asyncio.to_thread(self._succeed))

    def check(self, plan: Plan) -> None:
        writer = Writer(self.root, plan, self.displaced)
        for change in plan.on_disk:
            path = f"{self.root}/{change.file}"
            if writer.current(change.file) != change.before:
                raise Overtaken(change)
            if change.before is not None and _is_read_only(path):
                raise Failure("refused", f"{change.file} is read-only, so nothing was written. Make it writable.")

    async def carry(self, plan: Plan, *, on_trial: bool = False, merging: bool = False) -> str:
        """`write`, off the event loop. A cancellation before the commit leaves nothing written."""
        stop = threading.Event()

        def proceed() -> None:
            if stop.is_set():
                raise Failure("timeout", "The request ended, so nothing was written. Ask again.")

        writing = asyncio.to_thread(self.write, plan, on_trial=on_trial, merging=merging, proceed=proceed)
        return await uninterrupted(writing, stop.set)

    def write(
        self, plan: Plan, *, on_trial: bool = False, merging: bool = False, proceed: Callable[[], None] = lambda: None
    ) -> str:
        """Returns the id that undoes it. An edit `on_trial` is taken back unless `accept` follows in the same turn."""
        try:
            with self._alone():
                try:
                    return self._write(plan, on_trial=on_trial, merging=merging, proceed=proceed)
                except (OSError, Failure):
                    self._repair()
                    raise
        except OSError as error:
            outcome = "Nothing was changed"
            if os.path.exists(self._pending):
                outcome = "The edit is half written; the next request takes it back"
            raise Failure("refused", f"{outcome}, because writing failed: {error}. Fix that and ask again.") from None

    def _write(self, plan: Plan, *, on_trial: bool, merging: bool, proceed: Callable[[], None]) -> str:
        if merging:
            plan = Writer(self.root, plan, self.displaced).with_moves_rebased()
        else:
            self.check(plan)
        Writer(self.root, plan, self.displaced).prepare()
        plan, undo = self._as_found(plan), self.next_id()
        os.makedirs(f"{self.folder}/undo", exist_ok=True)
        write_atomically(self._writing, undo.encode(), durable=True)
        if on_trial:
            write_atomically(self._unchecked, undo.encode(), durable=True)
        write_atomically(self._pending, plan.dump(), durable=True)
        written = {each.file: each for each in Writer(self.root, plan, self.displaced).put(proceed, merging=merging)}
        if any(written[each.file] != each for each in plan.on_disk):
            plan = replace(plan, changes=[written.get(each.file, each) for each in plan.changes])
            write_atomically(self._pending, plan.dump(), durable=True)
        os.replace(self._pending, self.path("undo", undo))
        with contextlib.suppress(OSError):  # the edit stands, and the next request clears up
            Writer(self.root, plan, self.displaced).tidy()
            os.unlink(self._writing)
        self.prune()
        return undo

    @property
    def unchecked(self) -> str | None:
        """The edit on trial. A later record can only be its taking back."""
        name = read_or_empty(self._unchecked).decode(errors="replace")
        return name if name and [name] == self.applied()[-1:] else None

    def accept(self) -> None:
        """Ends the trial, whichever way it went."""
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._unchecked)

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        os.makedirs(self.folder, exist_ok=True)
        with open(self._write_lock, "ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _repair(self) -> None:
        if os.path.exists(self._pending):
            reverter = Reverter(self.root, Plan.load(read_or_empty(self._pending), self._pending), self.displaced)
            if not os.path.exists(self._writing):
                reverter.restage()
                write_atomically(self._writing, b"")
            reverter.revert()
            os.unlink(self._pending)
        elif plan := self.stored("undo", read_or_empty(self._writing).decode(errors="replace")):
            Writer(self.root, plan, self.displaced).tidy()
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._writing)

    def _succeed(self) -> None:
        """With the turn in hand, whatever is unfinished has no owner."""
        with self._alone():
            self._repair()
        if (name := self.unchecked) and (plan := self.stored("undo", name)):
            about = f"Edit {name} ({plan.title}) was cut off before its check"
            try:
                again = self.write(replace(plan.inverse(name), changes=plan.inverse().on_disk), merging=True)
            except Failure:
                why = "as the same lines have changed since or could not be written"
                self.displaced.note(f"{about} and stays, {why}. Call diagnostics.")
            else:
                self.displaced.note(f"{about} and was taken back; undo with id {again} makes it again.")
                if plan.buffered:
                    self.displaced.note(f"Undo its part in {', '.join(sorted(plan.buffered))} in the editor.")
        self.accept()

    def _as_found(self, plan: Plan) -> Plan:
        """The plan with the modes that its files have now, and the folders that it makes and empties."""
        modes = {each.file: self._mode(each.file) for each in plan.on_disk if each.before is not None}
        modes |= {new: modes[old] for old, new in plan.moves.items() if old in modes}
        filled = set(folders_holding(each.file for each in plan.on_disk if each.after is not None))
        missing = [folder for folder in sorted(filled) if not os.path.lexists(f"{self.root}/{folder}")]
        gone, emptied = {each.file for each in plan.on_disk if each.after is None}, {}
        for folder in reversed(folders_holding(gone)):
            held = {f"{folder}/{name}" for name in os.listdir(f"{self.root}/{folder}")}
            # An undo leaves a folder that was there, and empty, before the edit.
            if held <= gone and folder not in filled and (folder in plan.emptied or not plan.undoes):
                gone.add(folder)
                emptied[folder] = self._mode(folder)
        changes = [each._replace(mode=modes.get(each.file, each.mode)) for each in plan.changes]
        made = {folder: plan.made.get(folder, NEW_FOLDER_MODE) for folder in missing}
        return replace(plan, changes=changes, made=made, emptied=emptied)

    def _mode(self, name: str) -> int:
        return stat.S_IMODE(os.stat(f"{self.root}/{name}").st_mode)


def _is_read_only(path: str) -> bool:
    try:
        return not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK))
    except FileNotFoundError:  # another program is saving it just now, which the write will find
        return False


def folders_holding(files: Iterable[str]) -> list[str]:
    """All the folders above the files. Each comes before those in it."""
    folders: set[str] = set()
    for file in files:
        while (file := file.rpartition("/")[0]) and file not in folders:
            folders.add(file)
    return sorted(folders)
