"""Finds the files that hold a word, by their text alone."""

import mmap
import re
from collections.abc import Iterable

from adapter.core.query import Query
from adapter.syntax.grammar import whole_word
from adapter.syntax.language import language_of, whole_word_in
from lsp_clients.base.turns import checkpoint
from lsp_clients.config.rows import ServerSpec
from lsp_clients.lsp.documents import SIZE_LIMIT

_WINDOW = 4 << 20
_SEARCHED_LIMIT = 8 * SIZE_LIMIT


def files_spelling(query: Query, name: str, files: Iterable[str], *, note_gaps: bool = True) -> list[str]:
    """The files that hold a name as a word. One that holds it but cannot be read is a gap."""
    view, spelt, word = query.view.plain, name.encode(errors="replace"), whole_word(name)
    basis, found = query.entries.basis, []
    for file in files:
        data = view.utf8(file)
        if data is None:
            basis.read.add(file)
            if note_gaps and _skipped_holds(view.path(file), spelt):
                query.gap("skipped", file, f"skipped: {view.entry(file).skipped}")
        elif spelt in data and (not name or _spells(file, view.text(file).content, name, word)):
            found.append(file)
    if name:
        basis.words.add(name)
        basis.read.update(found)
    if note_gaps:
        for folder in query.snapshot.unreadable:
            query.gap("skipped", folder, "the folder cannot be read")
    return found


def _spells(file: str, content: str, name: str, word: re.Pattern[str]) -> bool:
    if word.search(content):
        return True
    return language_of(file).has_sigil and bool(whole_word_in(file, name).search(content))


def sources_holding(query: Query, spec: ServerSpec, text: str) -> list[str]:
    """The sources of a language that have a text anywhere in them, and those that are skipped."""
    query.view.read_all(query.catalog.endings(spec))
    return query.view.sources_holding(spec, text)


def any_source_holds(query: Query, spec: ServerSpec, text: str) -> bool:
    """One such source settles it, so an answer does not come to rest on all of them."""
    view = query.view.plain
    view.read_all(query.catalog.endings(spec))
    witness = next((file for file in view.sources_holding(spec, text) if not view.entry(file).skipped), None)
    if witness:
        query.entries.basis.read.add(witness)
    else:
        sources_holding(query, spec, text)
    return witness is not None


def sources_spelling(query: Query, spec: ServerSpec, name: str) -> list[str]:
    return files_spelling(query, name, sources_holding(query, spec, name))


def _skipped_holds(path: str, spelt: bytes) -> bool:
    try:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if len(data) > _SEARCHED_LIMIT:
                return True
            for start in range(0, len(data), _WINDOW):
                checkpoint()
                if data.find(spelt, start, start + _WINDOW + len(spelt)) >= 0:
                    return True
            return False
    except (OSError, ValueError):
        return True


def readable(query: Query, files: Iterable[str]) -> list[str]:
    """The files that can be read, for work on all of them. The others become gaps."""
    return files_spelling(query, "", files)
