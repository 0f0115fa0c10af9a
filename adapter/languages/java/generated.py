"""The sources that annotation processors and a build's plugins write for the server. None is in the user's tree."""

from adapter.core.query import Query
from adapter.semantics.declarations import identity, outline_of
from adapter.semantics.members import is_type, types_named
from adapter.semantics.word_search import files_spelling
from adapter.syntax.declaration import Declaration
from lsp_clients.base.basis import Basis


async def generated_spelling(query: Query, near: str, word: str) -> list[str]:
    """The generated sources, in the build of the file `near`, that spell a word."""

    async def search() -> list[str]:
        key = await query.fact_key(near, "generated", word)
        holding: list[str] | None = key and await query.entries.get(key)
        if holding is None:
            # Where processors run, the graph has every source depend on all others.
            basis = Basis(asked={"definitions": {near}})
            query.rest_on(basis)
            holding = await (await query.client(near)).generated_sources(word)
            basis.read.update(holding)
            if key:
                query.entries.put_fact(key, holding, basis)
        return files_spelling(query, word, holding, note_gaps=False)

    return await query.memo_async(("generated", near, word), search)


async def generated_subtypes(query: Query, declaration: Declaration) -> list[Declaration]:
    name, wanted, found = declaration.symbol.name, identity(query, declaration), []
    for file in await generated_spelling(query, declaration.file, name):
        for symbol in (await outline_of(query, file)).symbols:
            for base in symbol.bases:
                named = await types_named(query, file, base) if base.name == name else None
                if is_type(Declaration(file, symbol)) and any(identity(query, one) == wanted for one in named or ()):
                    found.append(Declaration(file, symbol))
    return found
