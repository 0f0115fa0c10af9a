"""Writes all of a plan's files or none.

The plan is saved as the root's journal, new contents are staged beside their files, and only then are they renamed
into place. A journal that is still there at the next request means that a writer died: its edit is taken back.
"""

import contextlib
import os
from contextlib import AbstractAsyncContextManager

from adapter.edits.plan import Change, Plan
from lsp_clients.errors import Failure
from lsp_clients.files import digest_of, inside, read_or_empty, write_atomically
from lsp_clients.locks import locked

KEPT = 200


class Journal:
    def __init__(self, root: str, state_dir: str) -> None:
        self.root = root
        self.folder = f"{state_dir}/edits/{digest_of(root)[:16]}"
        self._pending = f"{self.folder}/journal.json"

    def turn(self) -> AbstractAsyncContextManager[None]:
        """Writers on one root take turns, also across processes."""
        return locked(f"{self.folder}/lock")

    async def recover(self) -> None:
        if os.path.exists(self._pending):
            async with self.turn():
                self._take_back()

    def _take_back(self) -> None:
        if not os.path.exists(self._pending):
            return
        changes = Plan.load(read_or_empty(self._pending), self._pending).inverse().changes
        for change in changes:
            with contextlib.suppress(OSError):
                os.unlink(self._staged(change))
        # A file that holds neither version has been edited since, and that work stays.
        self._replace([change for change in changes if self._current(change.file) == change.before])
        os.unlink(self._pending)

    def check(self, plan: Plan) -> None:
        for change in plan.changes:
            path = f"{self.root}/{change.file}"
            protected = {".git", ".lspan"} & set(change.file.split("/"))
            if protected or os.path.realpath(path) != path or not inside(path, self.root):
                raise Failure(
                    "refused", f"{change.file} is a link, outside the root or protected. Nothing was written."
                )
            if self._current(change.file) != change.before:
                what = "already exists" if change.before is None else "has changed since"
                raise Failure("conflict", f"{change.file} {what}, so nothing was written. Make the edit anew.")
            if change.before is not None and not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222):
                raise Failure("refused", f"{change.file} is read-only, so nothing was written. Make it writable.")

    def write(self, plan: Plan) -> str:
        """Returns the id that undoes it. It never yields, so a cancelled request cannot stop it halfway."""
        try:
            self._take_back()
            self.check(plan)
            undo = f"{max(map(int, self.applied()), default=0) + 1}"
            os.makedirs(f"{self.folder}/undo", exist_ok=True)
            write_atomically(self._pending, plan.dump(), durable=True)
            self._replace(plan.changes)
            os.replace(self._pending, self._record("undo", undo))
        except OSError as error:
            with contextlib.suppress(OSError):  # then the next request does it
                self._take_back()
            raise Failure(
                "refused", f"Nothing was changed, because writing failed: {error}. Fix that and ask again."
            ) from None
        self._prune("undo")
        return undo

    def _replace(self, changes: list[Change]) -> None:
        written = [change for change in changes if change.after is not None]
        for change in written:
            self._stage(change)
        for change in written:
            os.replace(self._staged(change), f"{self.root}/{change.file}")
        for change in changes:
            if change.after is None:
                os.unlink(f"{self.root}/{change.file}")

    def _stage(self, change: Change) -> None:
        os.makedirs(os.path.dirname(self._staged(change)), exist_ok=True)
        with open(self._staged(change), "xb") as file:
            file.write(change.after or b"")
            mode = change.mode
            with contextlib.suppress(FileNotFoundError, PermissionError):
                old = os.stat(f"{self.root}/{change.file}")
                mode = old.st_mode & 0o7777
                os.fchown(file.fileno(), old.st_uid, old.st_gid)
            os.fchmod(file.fileno(), mode)
            file.flush()
            os.fsync(file.fileno())

    def _staged(self, change: Change) -> str:
        return os.path.join(self.root, os.path.dirname(change.file), f".lspan-{digest_of(change.file)[:12]}.tmp")

    def _current(self, file: str) -> bytes | None:
        path = f"{self.root}/{file}"
        return read_or_empty(path) if os.path.lexists(path) else None

    def _record(self, kind: str, name: str) -> str:
        return f"{self.folder}/{kind}/{name}.json"

    def _names(self, kind: str) -> list[str]:
        """Oldest first."""
        try:
            records = [each for each in os.scandir(f"{self.folder}/{kind}") if each.name.endswith(".json")]
            ordered = sorted(records, key=lambda each: (each.stat().st_mtime_ns, len(each.name), each.name))
        except FileNotFoundError:
            return []
        return [each.name.removesuffix(".json") for each in ordered]

    def _prune(self, kind: str) -> None:
        for name in self._names(kind)[:-KEPT]:
            with contextlib.suppress(OSError):
                os.unlink(self._record(kind, name))

    def applied(self) -> list[str]:
        return sorted(self._names("undo"), key=int)

    def save(self, plan: Plan) -> str:
        write_atomically(self._record("plans", plan.id), plan.dump())
        self._prune("plans")
        return plan.id

    def stored(self, kind: str, name: str) -> Plan | None:
        path = self._record(kind, name)
        return Plan.load(read_or_empty(path), path) if name.isalnum() and os.path.exists(path) else None
