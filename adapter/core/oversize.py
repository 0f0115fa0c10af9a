"""Servers see a source over the size limit as empty. That matters where other sources may use what it declares."""

import os
import re

from adapter.files.view import View
from adapter.syntax.grammar import stem, whole_word
from adapter.syntax.language import grammar_of
from lsp_clients.config.rows import ServerSpec
from lsp_clients.lsp.documents import is_oversize


def missed(view: View, spec: ServerSpec) -> list[str]:
    """The oversize sources that share a namespace with another source, or whose module one spells."""
    memo, key = view.snapshot.memo, ("oversize", spec.digest)
    if key not in memo:
        sources = view.snapshot.share(spec, view.catalog).sources
        large = view.snapshot.selected(
            ("oversize", view.catalog.endings(spec)), sources, lambda _, each: is_oversize(each)
        )
        others = [name for name, entry in sources.items() if not entry.skipped] if large else []
        memo[key] = [name for name in large if any(_may_use(view, other, name) for other in others)]
    found: list[str] = memo[key]
    return found


def _may_use(view: View, user: str, file: str) -> bool:
    grammar = grammar_of(file)
    if grammar.scope(user) == grammar.scope(file):
        return True
    words = re.findall(r"[^./]+", grammar.module(file, "", view.exists))[-1:]
    if not words:  # its text would tell its module, which is mostly named as the file or the folder is
        folder, base = os.path.split(file)
        if folder in ("", os.path.dirname(user)):
            return True
        words = [stem(base), os.path.basename(folder)]
    data = view.utf8(user) or b""
    return any(os.fsencode(word) in data and whole_word(word).search(view.text(user).content) for word in words)
