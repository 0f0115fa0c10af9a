"""Which sources may load a module of some name. It reads their text, as all are needed and a parse of each is dear."""

import re
from collections import defaultdict

from adapter.core.query import Query
from adapter.semantics.word_search import files_spelling
from lsp_clients.base.turns import checkpoint
from lsp_clients.config.rows import ServerSpec

_TOKEN = re.compile(
    r"#.*"
    r'|"(?P<double>""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"""|(?:[^"\\\n]++|\\\r?[\s\S])*+")'
    r"|'(?P<single>''(?:[^'\\]++|\\[\s\S]|'(?!''))*+'''|(?:[^'\\\n]++|\\\r?[\s\S])*+')"
    r"|from(?<!\wfrom)\b(?P<module>(?:[\w. \t]|\\\r?\n)+?)(?=\bimport\b)"
    r"|import(?<!\wimport)\b(?P<names>(?:[ \t]|\\\r?\n)*+\((?:#.*|[^)#])*+\)|(?:\\\r?\n|[^\n;#])*+)"
)
_LAST_NAME = re.compile(r"""["'`](?:[\w./]+[.:#])?([\w-]+)(?=["'`])""")


def loading_words(content: str) -> frozenset[str]:
    """The words of a source's imports, and the last word of each string that could name a module."""
    words: set[str] = set()
    for token in _TOKEN.finditer(content):
        checkpoint()
        if token.lastgroup in ("double", "single"):
            words.update(_LAST_NAME.findall(token[0]))
        elif token.lastgroup:
            words.update(re.findall(r"\w+", re.sub("#.*", "", token[token.lastgroup])))
    return frozenset(words)


def sources_loading(query: Query, spec: ServerSpec, name: str) -> list[str]:
    """The sources that have a module's last name among their loading words."""

    def by_word() -> tuple[dict[str, list[str]], list[str]]:
        found, unread = defaultdict(list), []
        for file in query.sources(spec):
            if query.view.utf8(file) is None:
                unread.append(file)
                continue
            for word in _words_of(query, file):
                found[word].append(file)
        return found, unread

    loading, unread = query.memo(("loading", spec.name), by_word)
    files_spelling(query, name, unread)  # notes the gaps
    return loading.get(name, [])


def _words_of(query: Query, file: str) -> frozenset[str]:
    key = (query.view.entry(file).digest, "loading words")
    words: frozenset[str] | None = query.index.by_snapshot.get(key)
    if words is None:
        words = loading_words(query.view.text(file).content)
        query.index.by_snapshot.put(key, words, len(words) + 4)
    return words
