"""Texts in which rust-analyzer analyses what other features or platforms compile."""

import re

from adapter.core.query import Query
from adapter.languages.rust.modules import chain_of, unconditional
from adapter.semantics.word_search import readable, sources_holding, sources_spelling

_GUARDED_PATH = re.compile(r"#\[cfg\((?!test\)).*\]\s*(?:#\[.*\]\s*)*(?:pub(?:\(.*?\))? )?(?:mod \w+;|use )")


def without_conditions(query: Query, files: set[str], names: set[str]) -> dict[str, str]:
    """Some files, and the others whose conditions may hide what one of the names leads to."""
    spec = query.spec(min(files))
    guarded = set(readable(query, sources_holding(query, spec, "[cfg(")))
    spelling = {file for name in names for file in sources_spelling(query, spec, name)}
    parents = {module.parent for file in files | spelling for module in chain_of(query, file)}
    leading = {file for file in guarded if _GUARDED_PATH.search(query.view.text(file).content)}
    return {file: unconditional(query, file) for file in sorted(files | leading | (guarded & (spelling | parents)))}
