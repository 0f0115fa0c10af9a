"""Which sources may load a module, and whether any may hold it as a value."""

import os
import re
from collections import defaultdict

from adapter.core.query import Query
from adapter.core.uses import Key
from adapter.languages.python.grammar import module_path
from adapter.semantics.word_search import files_spelling, readable, sources_holding
from adapter.syntax.language import grammar_of
from lsp_clients.base.turns import checkpoint
from lsp_clients.config.rows import ServerSpec

_TOKEN = re.compile(
    r"#.*"
    r'|"(?P<double>""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"""|(?:[^"\\\n]++|\\\r?[\s\S])*+")'
    r"|'(?P<single>''(?:[^'\\]++|\\[\s\S]|'(?!''))*+'''|(?:[^'\\\n]++|\\\r?[\s\S])*+')"
    r"|from(?<!\wfrom)\b(?P<module>(?:[\w. \t]|\\\r?\n)+?)(?=\bimport\b)"
    r"|import(?<!\wimport)\b(?P<names>(?:[ \t]|\\\r?\n)*+\((?:#.*|[^)#])*+\)|(?:\\\r?\n|[^\n;#])*+)"
)
_REFLECTION_WORDS = (
    "import_module",
    "__import__",
    "pkgutil",
    "runpy",
    "spec_from",
    "sys.modules",
    "globals(",
    "vars()",
    "eval(",
    "exec(",
    "getmodule",
    "__globals__",
    "entry_points",
)
# An import of a module that a plain string names is no search.
_REFLECTION = re.compile(
    r"""\bimport_module\((?!["'][\w.]+\.\w+["']\))|(?<![\w.])(?:eval|exec|globals)\(|\bvars\(\)"""
    r"|__import__|pkgutil|runpy|spec_from|sys\.modules|getmodule|__globals__|entry_points"
)
_PACKAGE = re.compile(r"(\w+)\.\Z")
_LAST_NAME = re.compile(r"""["'`](?:[\w./]+[.:#])?([\w-]+)(?=["'`])""")


def loading_words(content: str) -> frozenset[str]:
    """The words of a source's imports, and the last word of each string that could name a module.

    They come from its text, as those of all sources are needed, and a parse of each is dear.
    """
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


def is_held(query: Query, file: str) -> bool:
    """Whether a module may be a value: one that is passed on, or named by a string."""
    spec, path = query.spec(file), module_path(file)
    folder, name = os.path.split(path)
    as_string = re.compile(rf"""["'](?:(?:[\w.]*\.)?{re.escape(os.path.basename(folder))})?\.{re.escape(name)}["':]""")
    # What is imported from these under the module's name is something else.
    namesakes = (os.path.split(module_path(each)) for each in query.sources(spec) if name in each)
    others = {name, *(os.path.basename(above) for above, own in namesakes if own == name)} - {os.path.basename(folder)}
    for user in sources_loading(query, spec, name):
        content = query.view.text(user).content
        if as_string.search(content) or _uses_as_value(query, user, name, others):
            return True
    return False


def module_searches(query: Query, spec: ServerSpec) -> list[Key]:
    """The places that may get any module, or any of a module's names."""
    holding = {file for word in _REFLECTION_WORDS for file in sources_holding(query, spec, word)}
    return [
        (file, spelt.start())
        for file in readable(query, sorted(holding))
        for spelt in _REFLECTION.finditer(query.view.text(file).content)
        if not query.index.stretch_at(query.view, file, spelt.start())
    ]


def _uses_as_value(query: Query, user: str, module: str, other_origins: set[str]) -> bool:
    """Whether a name that an import may bind to a module stands anywhere but before a dot."""
    content, aliases = query.view.text(user).content, query.index.outline(query.view, user).aliases
    renamed = {each.original.at: each.alias.name for each in aliases}
    names = set()
    for spelt in query.index.occurrences(query.view, user, module):
        is_bound = spelt.kind == "import" and not content.startswith((".", " import"), spelt.at + len(module))
        dotted = _PACKAGE.search(content, max(spelt.at - 80, 0), spelt.at) if is_bound else None
        origin = dotted[1] if dotted else grammar_of(user).imported_from(content, spelt.at)
        if is_bound and origin not in other_origins:
            names.add(renamed.get(spelt.at, module))
    return any(
        spelt.kind == "read" and not content.startswith(".", spelt.at + len(name))
        for name in names
        for spelt in query.index.occurrences(query.view, user, name)
    )
