"""Changing the return annotation of a Python function."""

import re

from adapter.edits.refusals import refusal_at
from adapter.tools.refactor.signature.edit import Function
from adapter.tools.refactor.signature.results import Results

_OVERLOAD = re.compile(r"@(?:\w+\.)?overload\b")
_WRITER = re.compile(r"@[\w.]+\.(?:setter|deleter)\b")


class PythonResults(Results):
    signature = "def f() -> {}: pass"
    lead = " -> "

    def _has(self, decorator: re.Pattern[str], member: Function) -> bool:
        source, symbol = self.site(member)
        return bool(decorator.search(source.content, symbol.start, symbol.at))

    def declare(self, member: Function) -> None:
        file, symbol = member.declaration
        if self._has(_OVERLOAD, member):
            message = f"Each overload of {symbol.label} has a result of its own. Change them with edit_member."
            raise refusal_at(self.query, message, [(file, symbol.at)])
        # A property's getter and its setter are one family, but do not return the same.
        if self._has(_WRITER, member) == self._has(_WRITER, self.edit.target):
            super().declare(member)
