"""Puts a plan's files in place without overwriting any.

Each file has a spare name beside it. The new version is staged there and exchanged with the old, which is then
examined. So the spare names tell at any moment how far an edit has come, and hold all that it has displaced.
"""

import contextlib
import errno
import os
import stat
import time
from collections.abc import Callable
from dataclasses import replace

from adapter.core.state.displaced import Displaced
from adapter.edits.differences import merged
from adapter.edits.plan import Change, Plan
from adapter.files.exchange import Lease, exchange, move_to_vacant
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import digest_of

# What a link, a folder or an unreadable file is taken to hold. It equals no version, and being binary merges with none.
_NO_PLAIN_FILE = b"\0no plain file"
_LARGEST = 256 << 20
_MERGE_TRIES = 50
_WRITER_WAIT, _WRITER_PAUSE = 0.5, 0.002  # the system has no signal for a file's last close


class Overtaken(Failure):
    """Another program has changed a file since the plan was made."""

    def __init__(self, change: Change) -> None:
        what = "already exists" if change.before is None else "has changed since"
        super().__init__("conflict", f"{change.file} {what}, so nothing was written. Make the edit anew.")


def content(path: str) -> bytes | None:
    """A file's bytes; None if nothing has that name."""
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as file:
            status = os.fstat(file.fileno())
            return file.read() if stat.S_ISREG(status.st_mode) and status.st_size <= _LARGEST else _NO_PLAIN_FILE
    except OSError as error:
        if error.errno in (errno.EMFILE, errno.ENFILE, errno.EIO):
            raise
        return _NO_PLAIN_FILE if os.path.lexists(path) else None


class Writer:
    def __init__(self, root: str, plan: Plan, displaced: Displaced) -> None:
        self._root, self._plan, self._displaced = root, plan, displaced
        # Deletions come first, as a new name may differ from an old one only in case.
        self._changes = sorted(plan.on_disk, key=lambda each: each.after is not None)
        self._gone = {each.file.casefold() for each in self._changes if each.after is None}
        self._made = {each.file.casefold() for each in self._changes if each.before is None}

    def current(self, file: str) -> bytes | None:
        """A disk that ignores case would answer for a file's new name with the file under its old one."""
        path = self._path(file)
        found, folded = content(path), file.casefold()
        if found is not None and folded in self._gone and folded in self._made:
            return found if os.path.basename(file) in os.listdir(os.path.dirname(path)) else None
        return found

    def with_moves_rebased(self) -> Plan:
        """A file that moves takes along what others have written to it."""
        changes = {each.file: each for each in self._plan.changes}
        for old, new in self._plan.moves.items():
            before, found, after = changes[old].before, self.current(old), changes[new].after
            if before is not None and found is not None and after is not None:
                if (after := merged(before, found, after)) is None:
                    raise Overtaken(changes[old])
                changes[old], changes[new] = changes[old]._replace(before=found), changes[new]._replace(after=after)
        return replace(self._plan, changes=list(changes.values()))

    def prepare(self) -> None:
        """Refuses a file that is open for writing, as what follows would go to the old version."""
        for change in self._changes:
            for purpose in ("", "aside", "merge"):  # left by an edit whose journal was deleted
                self._drop(self._spare(change, purpose), change.file, None)
            if change.before is not None:
                with self._lease(change) as lease:
                    _refuse_writer(change, lease)

    def put(self, proceed: Callable[[], None], *, merging: bool) -> list[Change]:
        """Returns what was written. `proceed` may raise, to stop. With `merging`, others' later changes are kept."""
        for folder, mode in sorted(self._plan.made.items()):
            self._make(folder, mode)
        for change in self._changes:
            proceed()
            if change.after is not None:
                self._stage(change, self._spare(change))
        done = []
        for change in self._changes:
            proceed()
            try:
                self._swap(change, self._spare(change))
            except Overtaken:
                if not merging or change.before is None or change.after is None:
                    raise
                self._drop(self._spare(change), change.file, change.after)
                change = self._merge(change, self._spare(change))
            done.append(change)
        return done

    def tidy(self) -> None:
        """After the edit is on record: the old versions leave the tree."""
        for change in self._changes:
            self._drop(self._spare(change), change.file, change.before)
        for folder in sorted(self._plan.emptied, reverse=True):
            remove_folder(self._path(folder))

    def _swap(self, change: Change, spare: str, *, insist: bool = False) -> None:
        """Afterwards `spare` holds the old version. On Overtaken, the file is as the other program left it."""
        path, aside = self._path(change.file), self._spare(change, "aside")
        try:
            if change.before is None:
                move_to_vacant(spare, path)
                return
            with self._lease(change) as lease:
                if not insist:
                    _refuse_writer(change, lease)
                if content(path) != change.before:
                    raise Overtaken(change)
                if change.after is None:
                    os.replace(path, spare)
                else:
                    exchange(spare, path, aside)
                if content(spare) != change.before or not lease.is_on(spare) or lease.is_contested:
                    if change.after is None:
                        move_to_vacant(spare, path)
                    else:
                        exchange(spare, path, aside)
                    raise Overtaken(change)
        except (FileExistsError, FileNotFoundError):
            raise Overtaken(change) from None

    def _merge(self, change: Change, spare: str) -> Change:
        """Makes the change on top of whatever others have written to the file."""
        assert change.before is not None and change.after is not None
        for _ in range(_MERGE_TRIES):
            found = content(self._path(change.file))
            after = None if found is None else merged(change.before, found, change.after)
            if after is None or os.path.lexists(self._spare(change, "aside")):
                break
            rebased = change._replace(before=found, after=after)
            self._stage(rebased, spare)
            with contextlib.suppress(Overtaken):
                self._swap(rebased, spare, insist=True)
                return rebased
            self._drop(spare, change.file, after)
        raise Overtaken(change)

    def _drop(self, path: str, file: str, expected: bytes | None, *, partly: bool = False) -> None:
        """Takes a spare out of the tree. `partly`: its staging may have been cut short."""
        if not os.path.lexists(path):
            return
        status, held = os.lstat(path), content(path)
        if held == expected or (partly and held is not None and expected is not None and expected.startswith(held)):
            self._displaced.retire(path, file, status)
        else:
            self._displaced.rescue(path, file, "was saved by another program during an edit. Another version of it")

    def _lease(self, change: Change) -> Lease:
        """Waits a moment for a program that is saving the file."""
        deadline = time.monotonic() + _WRITER_WAIT
        while True:
            try:
                lease = Lease(self._path(change.file))
            except (FileNotFoundError, NotADirectoryError):
                raise Overtaken(change) from None
            if not lease.has_writer or time.monotonic() > deadline:
                return lease
            lease.close()
            time.sleep(_WRITER_PAUSE)

    def _stage(self, change: Change, spare: str) -> None:
        os.makedirs(os.path.dirname(spare), exist_ok=True)
        with open(spare, "xb") as file:
            file.write(change.after or b"")
            with contextlib.suppress(FileNotFoundError, PermissionError):
                old = os.stat(self._path(change.file))
                os.fchown(file.fileno(), old.st_uid, old.st_gid)
            if stat.S_IMODE(os.fstat(file.fileno()).st_mode) != change.mode:
                os.fchmod(file.fileno(), change.mode)
            file.flush()
            os.fsync(file.fileno())

    def _make(self, folder: str, mode: int) -> None:
        os.makedirs(self._path(folder), exist_ok=True)
        if stat.S_IMODE(os.stat(self._path(folder)).st_mode) != mode:
            os.chmod(self._path(folder), mode)

    def _path(self, name: str) -> str:
        return f"{self._root}/{name}"

    def _spare(self, change: Change, purpose: str = "") -> str:
        # An lspan with another state folder or root takes no turns with this one, so it must have other names.
        return self._sibling_path(change, digest_of(change.file, purpose, self._displaced.folder))

    def _sibling_path(self, change: Change, digest: str) -> str:
        return os.path.join(self._root, os.path.dirname(change.file), f".lspan-{digest[:12]}.tmp")


def _refuse_writer(change: Change, lease: Lease) -> None:
    if lease.has_writer:
        raise Failure(
            "conflict",
            f"Another program has {change.file} open for writing, so nothing was written. Ask again once it is closed.",
        )


def remove_folder(path: str) -> None:
    """A folder may be gone already, or hold somebody's new file. Only a failing disk is a reason to try again."""
    try:
        os.rmdir(path)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EIO):
            raise
