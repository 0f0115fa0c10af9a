"""The languages whose declarations lspan can edit."""

from adapter.core.query import Query
from adapter.edits.dialect.dialect import Dialect
from adapter.edits.dialect.model import Site
from adapter.edits.draft import Draft
from adapter.edits.source import Source
from adapter.languages.go.dialect import Go
from adapter.languages.java.dialect import Java
from adapter.languages.python.dialect import Python
from adapter.languages.scala.dialect import Scala
from adapter.semantics.declarations import Declaration
from adapter.syntax.grammars import GRAMMARS, grammar_of
from lsp_clients.base.errors import Failure

_KINDS: dict[str, type[Dialect]] = {"python": Python, "go": Go, "java": Java, "scala": Scala}
DIALECTS = {language: kind(GRAMMARS[language]) for language, kind in _KINDS.items()}


def dialect_of(file: str) -> Dialect:
    if dialect := DIALECTS.get(grammar_of(file).language):
        return dialect
    raise Failure("unsupported", f"This tool edits only {', '.join(DIALECTS)}. Use replace_text for {file}.")


def source_of(query: Query, file: str) -> Source:
    """As the snapshot has it."""
    return query.noted(("source", file), lambda: Source(grammar_of(file), query.view.text(file)))


def site_of(query: Query, declaration: Declaration) -> Site:
    return Site(source_of(query, declaration.file), declaration.symbol)


def settled(draft: Draft, file: str) -> Source:
    """A file with the draft's replacements so far, for the next ones to go by."""
    text = draft.settle(file)
    return Source(grammar_of(file), text) if file in draft.touched else source_of(draft.query, file)


def refuse_broken(draft: Draft) -> None:
    for file in draft.touched:
        if grammar_of(file).language not in DIALECTS or file in draft.deleted:
            continue
        after = dialect_of(file).parsed(draft.result(file))
        if after.is_broken and not (draft.query.snapshot.in_project(file) and source_of(draft.query, file).is_broken):
            line, _ = after.text.position(after.first_error or 0)
            raise Failure(
                "refused",
                f"{file} would have a syntax error on line {line}: {after.text.line(line).strip()[:120]!r}. "
                "Correct the text, or pass force.",
            )
