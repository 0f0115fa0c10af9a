"""The names that attributes make visible outside the code: in data, on a command line, or to the linker."""

import re
from collections.abc import Iterable

from adapter.core.ledger import Entry, Ledger
from adapter.core.spelling import Spelling
from adapter.core.uses import Subject
from adapter.languages.rust.outside import known_outside
from adapter.semantics.frameworks import Framework, other, use
from lsp_clients.base.errors import Failure

_MESSAGE = re.compile(r'#\[(?:error|display)\(\s*r?#*"((?:\\.|[^"\\])*)"', re.DOTALL)
_OUTER_NAME = re.compile(r'#\[[^\]]*\b(?:rename|alias|long|(?:link_|export_|js_)?name)\s*[=(]\s*"\Z')
_PATH = re.compile(
    r'\b(?:default|with|(?:de)?serialize_with|skip_serializing_if|getter|from|try_from|into)\s*=\s*"([\w:]+)"'
)


class Attributes(Framework):
    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        strings = (entry for entry in ledger.of("possible") if entry.file.endswith(".rs") and not entry.in_file_name)
        kept = [other(*entry[:3]) for entry in strings if self._is_outer_name(entry)]
        return [*kept, *self._uses(subject)]

    def _is_outer_name(self, entry: Entry) -> bool:
        """Such a string is there to outlast a rename."""
        return bool(_OUTER_NAME.search(self.query.view.text(entry.file).content, max(entry.at - 200, 0), entry.at))

    def _uses(self, subject: Subject) -> list[Entry]:
        """thiserror's messages name fields, and serde's settings name functions and types."""
        own, name = subject.declaration, subject.name
        if not own or not self.query.snapshot.in_project(own.file):
            return []
        content, outline = self.query.view.text(own.file).content, self.query.index.outline(self.query.view, own.file)
        if own.symbol.kind == "field" and (owner := outline.enclosing(own.symbol.at)):
            capture = re.compile(rf"(?<!\{{)\{{({re.escape(name)})[:}}]")
            messages = _MESSAGE.finditer(content, owner.start, owner.at)
            found = (each for message in messages for each in capture.finditer(content, *message.span(1)))
            return [use(own.file, each.start(1), Spelling(name)) for each in found]
        is_only = sum(each.path == own.symbol.path for each in outline.named(name)) == 1
        paths = (path for path in _PATH.finditer(content) if is_only and path[1] == own.symbol.path.replace(".", "::"))
        return [use(own.file, path.end(1) - len(name), Spelling(name)) for path in paths]

    async def check_rename(self, subject: Subject, ledger: Ledger, new_name: str) -> None:
        for file, symbol in ledger.uses.family:
            if why := known_outside(self.query.index.tree(self.query.view, file), symbol):
                message = f"{subject.name} may have to keep its name: {why}. Keep it, or pass force."
                raise Failure("refused", message, [f"{file}:{symbol.line}:{symbol.col}"])
