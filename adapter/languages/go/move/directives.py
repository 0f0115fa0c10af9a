"""Go's comments that the compiler reads, and what they need of their file and folder."""

import os
import re

from adapter.edits.dialect.lookup import settled
from adapter.edits.dialect.steps import add_import, remove_imports
from adapter.edits.source import Source
from adapter.languages.go.dialect import GO, import_code, import_path
from adapter.languages.go.move.packages import Packages
from adapter.syntax.declaration import Declaration

_IMPORTS = {"//go:embed": "embed", "//go:linkname": "unsafe"}
_ONLY_COMMENTS = re.compile(r"(?:\s|//[^\r\n]*+)*")


def _directive_offsets(source: Source, directive: str) -> list[int]:
    comments = (each.start for each in source.stretches if each.kind == "comments")
    return [at for at in comments if source.content.startswith(directive, at)]


def refuse_embedding(mover: Packages, file: str, to: str, start: int, end: int) -> None:
    places = [(file, at) for at in _directive_offsets(mover.source(file), "//go:embed") if start <= at < end]
    if places and os.path.dirname(file) != os.path.dirname(to):
        mover.refuse("The paths of go:embed count from the file's folder. Move the whole folder instead", places)


def refuse_tied(mover: Packages, declaration: Declaration, to: str) -> None:
    file, symbol = declaration
    source = mover.source(file)
    start = source.doc_start(symbol.start)
    refuse_embedding(mover, file, to, start, symbol.end)
    above = (at for at in _directive_offsets(source, "//go:embed") if at < start)
    if apart := [(file, at) for at in above if _ONLY_COMMENTS.fullmatch(source.content, at, start)]:
        mover.refuse(f"A blank line parts {symbol.name} from its go:embed. Remove that line first", apart)
    if any(import_path(each) == "C" for each in GO.imports(source)):
        own = (each for each in source.occurrences if symbol.start <= each.at < symbol.end and not each.qualified)
        if places := [(file, each.at) for each in own if each.name == "C"]:
            mover.refuse(f"{symbol.name} needs the C code of its file. Move the whole file instead", places)


def settle_directives(mover: Packages, file: str) -> None:
    """A directive needs an import that no code names."""
    for directive, path in _IMPORTS.items():
        source = settled(mover.draft, file)
        if _directive_offsets(source, directive):
            if not any(import_path(each) == path for each in GO.imports(source)):
                add_import(mover.draft, file, import_code(path, "_"))
        elif file in mover.sources and _directive_offsets(mover.source(file), directive):
            remove_imports(mover.draft, file, {import_code(path, "_")})
