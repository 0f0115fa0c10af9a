"""Takes back an edit that was not committed, going by what its spare names hold."""

import contextlib
import os

from adapter.edits.plan import Change
from adapter.edits.writer import Overtaken, Writer, content, remove_folder
from adapter.files.exchange import move_to_vacant
from lsp_clients.base.files import digest_of


class Reverter(Writer):
    def revert(self) -> None:
        """Takes back as much as `put` has done. It can be cut short and begun again."""
        for change in reversed(self._changes):
            self._revert(change)
        for folder in sorted(self._plan.made, reverse=True):
            remove_folder(self._path(folder))

    def restage(self) -> None:
        """For a journal of format 1 or 2, whose writer kept no old versions: makes the spares that `revert` needs."""
        for folder, mode in sorted(self._plan.emptied.items()):
            self._make(folder, mode)
        for change in self._changes:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                os.unlink(self._sibling_path(change, digest_of(change.file)))
            self._drop(self._spare(change), change.file, change.before, partly=True)
            if change.before is not None and self.current(change.file) == change.after:
                self._stage(_reversed(change), self._spare(change))

    def _revert(self, change: Change) -> None:
        spare = self._spare(change)
        self._gather(change)
        held, now = content(spare), self.current(change.file)
        if change.before is None:
            if held is None and now is not None:
                self._revert_creation(change)
        elif change.after is None:
            with contextlib.suppress(FileNotFoundError, FileExistsError):
                move_to_vacant(spare, self._path(change.file))
        elif held is not None and (held == change.before or not change.after.startswith(held)):
            self._revert_exchange(Change(change.file, change.after, held, change.mode))
        self._drop(spare, change.file, change.after, partly=True)

    def _revert_creation(self, change: Change) -> None:
        # Other content is another program's file, whether that program was first or has written to ours.
        with contextlib.suppress(Overtaken):
            self._swap(_reversed(change), self._spare(change), insist=True)

    def _revert_exchange(self, back: Change) -> None:
        spare, second = self._spare(back), self._spare(back, "merge")
        with contextlib.suppress(Overtaken):
            self._swap(back, spare, insist=True)
            return
        try:
            self._drop(second, back.file, self._merge(back, second).before)
            self._drop(spare, back.file, back.after)
        except Overtaken:
            what = "may keep its part of an unfinished edit, as another program changed it too. The version before"
            self._displaced.rescue(spare, back.file, what)
            self._drop(self._spare(back, "aside"), back.file, None)

    def _gather(self, change: Change) -> None:
        """What an exchange in several steps, or a merge, left when it was cut short."""
        aside = self._spare(change, "aside")
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            if os.path.samestat(os.lstat(self._spare(change)), os.lstat(self._path(change.file))):
                os.unlink(self._spare(change))  # a move by a second link
        if os.path.lexists(aside):
            try:
                move_to_vacant(aside, self._path(change.file))
            except FileExistsError:  # then the exchange counts as made
                self._drop(self._spare(change), change.file, change.after)
                os.replace(aside, self._spare(change))
        self._drop(self._spare(change, "merge"), change.file, None)


def _reversed(change: Change) -> Change:
    return change._replace(before=change.after, after=change.before)
