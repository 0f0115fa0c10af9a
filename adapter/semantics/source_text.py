"""Where a declaration's source is to be read."""

import os
import re

from adapter.core.query import Query
from adapter.semantics.declarations import module_of, outline_of
from adapter.syntax.declaration import Declaration

_COMMENT = re.compile(r"\s*(?://|#|/\*|\*)")


def extent(query: Query, declaration: Declaration) -> tuple[int, int]:
    """A declaration's first and last line, with the comment right above it."""
    text, symbol = query.view.text(declaration.file), declaration.symbol
    first = text.position(symbol.start)[0]
    while declaration.grammar.comments and first > 1 and _COMMENT.match(text.line(first - 1)):
        first -= 1
    return first, text.position(max(symbol.start, symbol.end - 1))[0]


async def prefer_source(query: Query, declaration: Declaration) -> Declaration:
    """For a library's stub, the same symbol in the library's code, where there is any."""
    file, grammar = declaration.file, declaration.grammar
    if query.snapshot.in_project(file) or os.path.splitext(file)[1] != grammar.stub_extension:
        return declaration
    module = module_of(query, file, await outline_of(query, file))
    units = (await query.inputs(query.spec(file))).layout.units
    folders = [folder for unit in units for folder in unit.libraries]
    for path in (f"{folder}/{name}" for folder in folders for name in grammar.module_files(module)):
        if source := query.view.admit(path):
            for symbol in (await outline_of(query, source)).symbols:
                if symbol.path == declaration.symbol.path and "stub" not in symbol.flags:
                    return Declaration(source, symbol)
    return declaration
