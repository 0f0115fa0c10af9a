"""The spellings in sources that git ignores and the build compiles all the same."""

import os
import re
from collections.abc import Iterator

from adapter.core.ledger import Entry, Finding
from adapter.core.query import Query
from adapter.core.uses import Uses
from adapter.model.kinds import Odds
from adapter.semantics.ledger.other_files import Reader
from adapter.semantics.ledger.sought import Sought
from adapter.semantics.word_search import files_spelling
from adapter.syntax.grammar import stem
from lsp_clients.base.files import nearest
from lsp_clients.config.rows import ServerSpec


def in_ignored_sources(query: Query, sought: Sought, uses: Uses, spec: ServerSpec) -> Iterator[Entry]:
    sources = query.snapshot.share(spec, query.catalog).sources
    outside = query.snapshot.selected(
        ("ignored", query.catalog.endings(spec)), sources, lambda _, each: not each.in_project
    )
    ignored = [name for name in outside if name != sought.home]
    listed = {file for file, _ in uses.found}
    for file in files_spelling(query, sought.name, ignored, note_gaps=False):
        if _is_link(query, file) or not (file in listed or _is_built(query, file, spec)):
            continue
        for entry in Reader(sought, file, query.view.text(file).content, runs_examples=False).entries():
            finding = entry.finding
            if use := uses.found.get(entry.key):
                finding = Finding("possible", use.kind, "generated", Odds.LIKELY)
            elif finding.verdict == "possible":
                finding = finding._replace(why="generated")
            yield entry._replace(finding=finding)


def _is_link(query: Query, file: str) -> bool:
    """Whether a file is a link to a source that has been counted."""
    real = os.path.realpath(query.view.path(file))
    return query.snapshot.in_project(os.path.relpath(real, query.view.root))


def _is_built(query: Query, file: str, spec: ServerSpec) -> bool:
    """Whether a file lies among the project's sources, or in a folder that they import. Others are output or copies."""
    own, folder = query.sources(spec), nearest(file, query.snapshot.left_out)
    if folder is None:
        return stem(file).removesuffix(".d") not in query.memo(("stems", spec.name), lambda: set(map(stem, own)))

    def is_imported() -> bool:
        name = os.path.basename(folder)
        line = re.compile(
            rf"(?:^\s*(?:import|from)\b|\bfrom (?=\W)|\brequire\()[^\n]{{0,200}}?[\s./\"']{re.escape(name)}[\s./\"']",
            re.MULTILINE,
        )
        files = files_spelling(query, name, own, note_gaps=False)
        return name != "vendor" and any(line.search(query.view.text(each).content) for each in files)

    return query.memo(("imported", folder), is_imported)
