"""A root's stored plans: `plans` has those that were previewed, `undo` those that were applied, by number."""

import contextlib
import os
import re

from adapter.edits.plan import Plan
from lsp_clients.base.files import read_or_empty, write_atomically

KEPT = 200
_NUMBERED = re.compile(r"([1-9][0-9]{0,14})\.json")


class Records:
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def path(self, kind: str, name: str) -> str:
        return f"{self.folder}/{kind}/{name}.json"

    def stored(self, kind: str, name: str) -> Plan | None:
        path = self.path(kind, name)
        return Plan.load(read_or_empty(path), path) if name.isalnum() and os.path.isfile(path) else None

    def applied(self) -> list[str]:
        """The ids of the applied edits, oldest first. Whatever else lies in the folder is none of lspan's."""
        return sorted((found[1] for each in self._listed("undo") if (found := _NUMBERED.fullmatch(each.name))), key=int)

    def next_id(self) -> str:
        return str(max([*map(int, self.applied()), self._last_dropped()]) + 1)

    def was_dropped(self, name: str) -> bool:
        """Whether an edit's record was dropped to keep the state folder small."""
        if not _NUMBERED.fullmatch(f"{name}.json") or os.path.exists(self.path("undo", name)):
            return False
        return int(name) < int(self.next_id())

    def _last_dropped(self) -> int:
        """The highest id that was dropped. The state folder's budget notes it, so that no id is given twice."""
        noted = read_or_empty(f"{self.folder}/dropped").strip()
        return int(noted) if noted.isdigit() else 0

    def save(self, plan: Plan) -> str:
        name = plan.id
        write_atomically(self.path("plans", name), plan.dump())
        with contextlib.suppress(OSError):  # another process is pruning too
            for each in sorted(self._listed("plans"), key=lambda each: each.stat().st_mtime_ns)[:-KEPT]:
                os.unlink(each)
        return name

    def prune(self) -> None:
        for name in self.applied()[:-KEPT]:
            with contextlib.suppress(OSError):
                os.unlink(self.path("undo", name))

    def _listed(self, kind: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(f"{self.folder}/{kind}") as listing:
                return [each for each in listing if each.name.endswith(".json")]
        except FileNotFoundError:
            return []
