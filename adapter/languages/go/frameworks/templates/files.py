"""The texts that the project runs as Go templates. A Helm chart or a Hugo layout beside it has the same syntax."""

import os
import re

from adapter.core.query import Query
from adapter.languages.go.conventions import GoConventions
from adapter.languages.go.frameworks.templates import syntax
from adapter.semantics.word_search import files_spelling, sources_holding
from adapter.syntax import parser
from adapter.syntax.parser import Node
from lsp_clients.base.files import inside
from lsp_clients.config.rows import ServerSpec

_ENDINGS = (".html", ".htm", ".tmpl", ".tpl", ".gohtml", ".gotmpl", ".gotxt", ".txt")
IMPORTS = ('"html/template"', '"text/template"')
_PATH = re.compile(r'"(?:\./)?([\w./-]+?)/?(?:"|\*)')


def _raw_strings(root: Node) -> list[tuple[int, int]]:
    """And those others that hold no escape."""
    strings = parser.find_kinds(root, ["raw_string_literal", "interpreted_string_literal"], regex=r"\{\{")
    plain = (each for each in strings if each.kind() == "raw_string_literal" or '\\"' not in each.text())
    return [(parser.start(each) + 1, parser.end(each) - 1) for each in plain]


class TemplateFiles:
    def __init__(self, query: Query, spec: ServerSpec) -> None:
        self._query, self._spec = query, spec
        self._read: dict[str, syntax.Template | None] = {}

    async def spelling(self, text: str) -> list[tuple[str, syntax.Template]]:
        query, word = self._query, max(re.findall(r"\w+", text), key=len, default="")
        files = [*await query.other_files(self._spec, word), *sources_holding(query, self._spec, text)] if word else []
        return [(file, template) for file in sorted(files) if (template := self.read(file))]

    def read(self, file: str) -> syntax.Template | None:
        if file not in self._read:
            stretches = self._stretches(file)
            self._read[file] = syntax.read(self._query.view.text(file).content, stretches) if stretches else None
        return self._read[file]

    def _stretches(self, file: str) -> list[tuple[int, int]]:
        query = self._query
        if not file.endswith((".go", *_ENDINGS)) or b"{{" not in (query.view.utf8(file) or b""):
            return []
        content = query.view.text(file).content
        if not file.endswith(".go"):
            return [(0, len(content))] if self._is_loaded(file) else []
        return query.index.derived(query.view, file, _raw_strings) if any(each in content for each in IMPORTS) else []

    def _is_loaded(self, file: str) -> bool:
        """Whether a source embeds it, or names it or a folder above it."""
        query, rules = self._query, GoConventions()
        embedding = files_spelling(query, "embed", sources_holding(query, self._spec, "//go:embed"), note_gaps=False)
        if any(rules.embeds(query, source, file) for source in embedding):
            return True
        for marker in (*IMPORTS, "LoadHTML"):
            for source in files_spelling(query, "", sources_holding(query, self._spec, marker), note_gaps=False):
                for path in _PATH.findall(query.view.text(source).content):
                    if inside(file, path) or inside(file, os.path.join(os.path.dirname(source), path)):
                        return True
        return False
