"""A file's dialect, and its text as that parses it."""

import functools

from adapter.core.query import Query
from adapter.edits.dialect.dialect import Dialect
from adapter.edits.dialect.model import Site
from adapter.edits.draft import Draft
from adapter.edits.source import Source
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import Grammar
from adapter.syntax.language import Language, grammar_of, language_of, languages_with
from lsp_clients.base.errors import Failure


@functools.cache
def _dialect_for(language: Language, grammar: Grammar) -> Dialect | None:
    found = language.part(Dialect)
    return found(grammar) if found else None


def find_dialect(file: str) -> Dialect | None:
    return _dialect_for(language_of(file), grammar_of(file))


def dialect_of(file: str) -> Dialect:
    if dialect := find_dialect(file):
        return dialect
    known = ", ".join(language.name for language in languages_with(Dialect))
    raise Failure("unsupported", f"This tool edits only {known}. Use replace_text for {file}.")


def source_of(query: Query, file: str) -> Source:
    """A file as the snapshot has it."""
    return query.memo(("source", file), lambda: Source(grammar_of(file), query.view.text(file)))


def site_of(query: Query, declaration: Declaration) -> Site:
    return Site(source_of(query, declaration.file), declaration.symbol)


def settled(draft: Draft, file: str) -> Source:
    """A file with the draft's replacements so far, for the next ones to go by."""
    text = draft.settle(file)
    return Source(grammar_of(file), text) if file in draft.touched else source_of(draft.query, file)


def refuse_broken(draft: Draft) -> None:
    for file in draft.touched:
        if not find_dialect(file) or file in draft.deleted:
            continue
        dialect, query = dialect_of(file), draft.query
        after = dialect.parsed(draft.result(file))
        if dialect.is_broken(after) and not (
            query.snapshot.in_project(file) and dialect.is_broken(source_of(query, file))
        ):
            line, _ = after.text.position(after.first_error or 0)
            raise Failure(
                "refused",
                f"{file} would have a syntax error on line {line}: {after.text.line(line).strip()[:120]!r}. "
                "Correct the text, or pass force.",
            )
