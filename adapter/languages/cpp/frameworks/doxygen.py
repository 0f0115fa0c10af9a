"""Doxygen's output spells every name, and many projects commit it."""

from collections.abc import Iterable

from adapter.core.ledger import MENTION, Entry, Ledger
from adapter.core.uses import Subject
from adapter.edits.mover import folders_above, joined
from adapter.semantics.frameworks import Framework


class Doxygen(Framework):
    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        foreign = (
            entry for entry in ledger.of("possible") if self.query.catalog.for_file(entry.file) is not ledger.spec
        )
        return [entry._replace(finding=MENTION) for entry in foreign if self._is_output(entry.file)]

    def _is_output(self, file: str) -> bool:
        sheets = (joined(folder, "doxygen.css") for folder in folders_above(file))
        return file.endswith((".html", ".js", ".map")) and any(map(self.query.snapshot.in_project, sheets))
