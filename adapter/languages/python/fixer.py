"""What no Python server offers: the import of an undefined name."""

import re
import sys

from adapter.core.query import Query
from adapter.edits.dialect.lookup import source_of
from adapter.languages.python.dialect import import_among_cells
from adapter.languages.python.grammar import is_module
from adapter.semantics.declarations import qualified_name
from adapter.semantics.targets import names
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.tools.transform.fixer import Fixer
from lsp_clients.base.positions import Span
from lsp_clients.lsp.edits import ServerEdit

LISTED_IMPORTS = 5


_HEAD = ("comment", "import_statement", "import_from_statement", "future_import_statement")


class PythonFixer(Fixer):
    async def imports_for(self, query: Query, span: Span) -> dict[str, ServerEdit]:
        """By title. A library's names count only where the project has none."""
        file = span.file
        word = query.view.text(file).content[span.start : span.end]

        def modules(found: list[Declaration]) -> set[str]:
            offered = (
                each for each in found if not each.symbol.container and query.spec(each.file) is query.spec(file)
            )
            dotted = (
                qualified_name(query, each).rpartition(".")[0]
                for each in offered
                if each.file != file and is_module(each.file)
            )
            return {module for module in dotted if all(map(str.isidentifier, module.split(".")))}

        async def statements() -> list[str]:
            name = names.Name(word, (word,), None)
            whole = [f"import {word}"] if word in sys.stdlib_module_names or names.module_file(query, word) else []
            found = modules(await names.in_project(query, name))
            if not found and not whole:
                found = {each for each in modules(await names.in_libraries(query, name)) if "._" not in f".{each}"}
            nearest = sorted(found, key=lambda module: (module.count("."), module))[:LISTED_IMPORTS]
            return whole + [f"from {module} import {word}" for module in nearest]

        with query.gaps.ignored():  # these are suggestions
            lines = await query.memo_async(("imports for", word), statements)
        return {f"Add `{line}`": _with_import(query, span, line) for line in lines}


def _with_import(query: Query, use: Span, statement: str) -> ServerEdit:
    """After the docstring and the imports that the file starts with."""
    file = use.file
    if query.snapshot.is_embedded(file):
        start, end, new = import_among_cells(source_of(query, file), statement, use.start)
        return ServerEdit([(Span(file, start, end), new)])
    text, last = query.view.text(file), 0
    for index, node in enumerate(query.index.tree(query.view, file).named_children()):
        is_docstring = [each.kind() for each in node.named_children()] == ["string"]
        if node.kind() not in _HEAD and not is_docstring:
            break
        # A comment belongs to what follows it, unless it names the interpreter or the encoding.
        if node.kind() != "comment" or (index < 2 and re.match(r"#!|#.*coding[:=]", node.text())):
            last = text.code.position(parser.end(node))[0]
    at = text.code.offset(last + 1, 1)
    return ServerEdit([(Span(file, at, at), f"{statement}\n")])
