"""Code that asks a value at run time whether it has an interface. No compiler notices when the answer changes."""

import os
import re
from collections.abc import Iterable

from adapter.core.query import Query
from adapter.languages.go.interfaces.imports import library_sources
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration


def assertion_of(name: str) -> re.Pattern[str]:
    """`name` is a pattern. It finds assertions, type switches, reflection and the target of `errors.As`."""
    return re.compile(
        rf"\.\({name}[)\[]|\bcase (?:[^:\n]*, )?{name}[,:\[]|Type(?:Of\(\(\*|For\[){name}[)\]]|AsType\[{name}\]"
        rf"|\bvar (\w+) {name}\n(?:.*\n){{0,8}}?.*\bAs\(.*&\1\)"
    )


def is_asserted_in_project(query: Query, interface: Declaration) -> bool:
    name, is_own = interface.symbol.name, query.snapshot.in_project(interface.file)
    pattern = assertion_of(rf"(?:\w+\.)?{name}" if is_own else rf"\w+\.{name}")
    files = sources_spelling(query, query.spec(interface.file), name)
    return any(pattern.search(query.view.text(file).portable) for file in files)


def is_asserted_at_home(query: Query, interface: Declaration) -> bool:
    """In the library's package that declares it."""
    name, folder = interface.symbol.name, os.path.dirname(query.view.path(interface.file))
    return any(assertion_of(name).search(content) for _, content in library_sources([folder], name))


def is_asserted_in(query: Query, folders: Iterable[str], interface: Declaration) -> bool:
    name = f"{query.index.outline(query.view, interface.file).package}.{interface.symbol.name}"
    return any(assertion_of(re.escape(name)).search(content) for _, content in library_sources(folders, name))
