"""Adds and removes imports and declarations, one at a time, each in the text that the step before left."""

from adapter.edits.dialect.lookup import dialect_of, settled, source_of
from adapter.edits.dialect.model import Site
from adapter.edits.draft import Draft
from adapter.semantics.word_search import files_spelling
from adapter.syntax.declaration import Declaration


def add_import(draft: Draft, file: str, code: str) -> None:
    dialect, source = dialect_of(file), settled(draft, file)
    present = dialect.imports(source)
    top = {each.code for each in present if (each.statement.parent() or each.statement).parent() is None}
    if code not in top:
        draft.replace(file, *dialect.import_insertion(source, code, present))


def remove_imports(draft: Draft, file: str, codes: set[str]) -> None:
    dialect = dialect_of(file)
    while codes:
        source = settled(draft, file)
        found = next((each for each in dialect.imports(source) if each.code in codes), None)
        if not found:
            return
        draft.replace(file, *dialect.import_removal(source, found))


def drop_orphans(draft: Draft, file: str) -> None:
    """Removes the imports whose last use the draft has removed."""
    query, dialect = draft.query, dialect_of(file)
    orphans = dialect.orphaned_names(source_of(query, file), settled(draft, file))

    def passed_on(name: str) -> bool:
        others = files_spelling(query, name, query.sources(query.spec(file)), note_gaps=False)
        return any(dialect.takes_from(settled(draft, other), file, name) for other in others)

    imports = dialect.imports(settled(draft, file))
    remove_imports(draft, file, {each.code for each in imports if each.name in orphans and not passed_on(each.name)})


def borrow_imports(draft: Draft, file: str) -> None:
    """For a name that is new to a file, adds the import that the project's other files agree on."""
    query, dialect, old = draft.query, dialect_of(file), source_of(draft.query, file)
    spelt = {each.name for each in old.occurrences} | {each.name for each in dialect.imports(old)}
    for name in sorted(dialect.used_names(settled(draft, file)) - spelt):
        declared = any(each.name == name and each.kind == "declaration" for each in settled(draft, file).occurrences)
        others = [] if declared else files_spelling(query, name, query.sources(query.spec(file)), note_gaps=False)
        codes = {
            each.code for other in others for each in dialect.imports(source_of(query, other)) if each.name == name
        }
        portable = list(filter(dialect.is_portable, codes)) or dialect.usual_imports(name)
        if not declared and len(portable) == 1:
            add_import(draft, file, portable[0])


def remove_declarations(draft: Draft, declarations: list[Declaration]) -> None:
    """The draft's replacements so far must have kept the files' outlines."""
    order = [(file, source_of(draft.query, file).outline.symbols.index(symbol)) for file, symbol in declarations]
    for file, index in sorted(order, reverse=True):
        source = settled(draft, file)
        draft.replace(file, *dialect_of(file).removal(Site(source, source.outline.symbols[index])))
