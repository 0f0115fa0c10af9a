"""The strings that never name a symbol: a test's title only speaks of it, and an import's names a file."""

import re
from collections.abc import Iterable

from adapter.core.ledger import MENTION, Entry, Ledger
from adapter.core.uses import Subject
from adapter.semantics.frameworks import Framework, other
from adapter.syntax.language import language_of

_IN_SPECIFIER = re.compile(r"""\b(?:from\s*|import\s*\(?\s*|require\(\s*|\.mock\(\s*)["'][^"'\s]*\Z""")


class Strings(Framework):
    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        query, found = self.query, []
        for entry in ledger.of("possible"):
            file, at = entry.key
            if language_of(file).name != "typescript" or at < 0 or not query.snapshot.in_project(file):
                continue
            if query.index.stretch_at(query.view, file, at) != "strings":
                continue
            around = query.index.outline(query.view, file).around(at)
            if around and "titled" in around[-1].flags and 0 < at - around[-1].at < len(around[-1].name):
                found.append(entry._replace(finding=MENTION))
            elif _IN_SPECIFIER.search(query.view.text(file).content[max(at - 200, 0) : at]):
                found.append(other(file, at, entry.spelling))
        return found
