"""Go's conventions."""

import itertools
import os
import re
from fnmatch import fnmatchcase

from adapter.core.query import Query
from adapter.languages.go import values
from adapter.semantics import types
from adapter.semantics.conventions import Conventions, Span
from adapter.semantics.members import owner_of
from adapter.semantics.word_search import files_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node
from lsp_clients.base.files import inside, nearest
from lsp_clients.servers.go_vendor import Vendored

_IMPORT_C = re.compile(r'\s*(?:import\s*\(?\s*)?"C"')
_OUTPUT = re.compile(r"/[/*]\s*(?:unordered )?output:", re.IGNORECASE)


class GoConventions(Conventions):
    called_implicitly = re.compile(
        r"(?:main|init|TestMain|String|GoString|Format|Error|Unwrap|Is|As|Timeout|Temporary|Scan|Value|LogValue"
        r"|(?:Unm|M)arshal\w*|Gob(?:En|De)code)$"
    )
    directive = re.compile(r"//(?:go:|export |line | ?\+build )")
    plain_import = re.compile(r'\s*(?:import\s+)?(?:[a-zA-Z]\w*\s+)?"[^"]+"$|import \($|\)$')
    failed_import = "BrokenImport"
    loads = True

    def is_registered(self, query: Query, declaration: Declaration) -> bool:
        above = query.view.text(declaration.file).line(declaration.symbol.line - 1)
        return above.startswith(("//export ", "//go:linkname", "//go:wasmexport"))

    def is_reflected(self, query: Query, way: list[Declaration]) -> bool:
        symbol = way[-1].symbol
        return symbol.kind == "field" and ("private" not in symbol.flags or "`" in symbol.signature)

    def copies(self, query: Query, file: str) -> list[str]:
        vendored = query.memo("vendored", lambda: Vendored(query.view.root, query.snapshot.inputs))
        return list(vendored.copies_of(file))

    def loaders(self, query: Query, file: str) -> list[str]:
        folder, sources = os.path.dirname(file), query.sources(query.spec(file))
        in_folder = [each for each in sources if os.path.dirname(each) == folder]
        if file.endswith("_test.go"):
            return [each for each in in_folder if each.endswith("_test.go")]
        module = nearest(file, (os.path.dirname(each) for each in query.snapshot.inputs if each.endswith("go.mod")))
        manifest = "" if module is None else query.view.text(os.path.join(module, "go.mod")).content
        named = re.search(r'^module\s+"?([^\s"]+)', manifest, re.MULTILINE)
        path = f"{named[1]}/{folder[len(module or '') :].lstrip('/')}".rstrip("/") if named else ""
        return in_folder + (files_spelling(query, f'{path}"', sources) if path else [])

    def running(self, root: Node) -> list[Span]:
        return values.running(root)

    def code_comments(self, file: str, content: str, comments: list[Span]) -> list[Span]:
        """The directives, the C code above `import "C"`, and the output that an example must give."""
        groups: list[list[Span]] = []
        for each in comments:
            if not groups or content[groups[-1][-1][1] : each[0]].strip():
                groups.append([])
            groups[-1].append(each)
        found = super().code_comments(file, content, comments)
        for group in groups:
            if _IMPORT_C.match(content, group[-1][1]):
                found += group
            elif file.endswith("_test.go"):
                found += itertools.dropwhile(lambda each: not _OUTPUT.match(content, *each), group)
        return found

    def embeds(self, query: Query, source: str, file: str) -> list[int]:
        folder = os.path.dirname(source)
        if not inside(file, folder) or b"//go:embed" not in (query.view.utf8(source) or b""):
            return []
        path = file[len(folder) :].lstrip("/")
        found = []
        for line in re.finditer(r"//go:embed(.*)(?:\s*//.*)*\s*", query.view.text(source).content):
            words = re.findall(r"""["`]([^"`]*)["`]|(\S+)""", line[0])
            patterns = ("".join(each).removeprefix("all:") for each in words)
            if any(fnmatchcase(path, each) or fnmatchcase(path, f"{each}/*") for each in patterns):
                found.append(line.end())
        return found

    def is_set_by_position(self, query: Query, declaration: Declaration) -> bool:
        return declaration.symbol.kind == "field" and values.is_positional(query, declaration)

    def counted_from(self, query: Query, declaration: Declaration) -> list[Declaration]:
        return values.counted_from(query, declaration) if declaration.symbol.kind == "constant" else []

    async def is_promoted_unseen(self, query: Query, member: Declaration) -> bool:
        owner = await owner_of(query, member) if member.symbol.kind == "method" else None
        if not owner:
            return False
        sources, inheritors = query.sources(query.spec(member.file)), await types.inheritors(query, owner)

        def is_unlisted(name: str, kind: str, after: str) -> bool:
            for file in files_spelling(query, name, sources, note_gaps=False):
                symbols, content = query.index.outline(query.view, file).symbols, query.view.text(file).content
                listed = {each.at for each in symbols} | {base.at for each in symbols for base in each.bases}
                spelt = (each.at for each in query.index.occurrences(query.view, file, name) if each.kind == kind)
                if any(at not in listed and content.startswith(after, at + len(name)) for at in spelt):
                    return True
            return False

        embedded = any(is_unlisted(each.symbol.name, "inheritance", "") for each in (owner, *inheritors))
        return embedded or (bool(inheritors) and is_unlisted(member.symbol.name, "declaration", "("))
