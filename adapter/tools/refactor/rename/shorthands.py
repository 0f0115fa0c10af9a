"""A shorthand field, as in `{ total }`, names a member and a variable at once. A rename changes only one of them."""

from adapter.core.query import Query
from adapter.core.uses import Subject, Uses
from adapter.edits.plan import Replacement
from adapter.semantics.lookup import offset_of
from adapter.syntax.language import grammar_of


def edits(query: Query, subject: Subject, uses: Uses, new_name: str) -> list[tuple[str, Replacement]]:
    name, at = subject.name, offset_of(query, subject.origin)
    member = any(each.qualified for each in query.index.occurrences_within(query.view, subject.origin.file, at, at + 1))
    member = member or (subject.declaration is not None and subject.declaration.symbol.kind == "field")
    found = []
    for file, start in uses.found:
        grammar = grammar_of(file)
        if not grammar.has_parser or not query.snapshot.in_project(file):
            continue
        shorthand = grammar.shorthand(query.index.tree(query.view, file), start)
        if shorthand and query.view.text(file).content.startswith(name, start):
            # A pattern takes a module's function by its name, as it takes a member.
            is_key = member or (shorthand == "pattern" and subject.declaration is not None)
            text = f"{new_name}: {name}" if is_key else f"{name}: {new_name}"
            found.append((file, Replacement(start, start + len(name), text)))
    return found
