"""The branches that a server skips, such as those for another platform.

It is shown the file once more, with the same offsets and with conditions that it cannot decide.
"""

from adapter.core.query import Query
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.language import grammar_of
from lsp_clients.lsp.client import Client, Problem


def conditional(query: Query, file: str) -> list[tuple[int, int]]:
    """The code that depends on a static condition."""

    def find() -> list[tuple[int, int]]:
        grammar = grammar_of(file)
        has_any = grammar.static_condition.search(query.view.text(file).content)
        return query.index.derived(query.view, file, grammar.conditional) if has_any else []

    return query.memo(("conditional", file), find)


def is_in_branch(query: Query, file: str, offset: int) -> bool:
    return any(start <= offset < end for start, end in conditional(query, file))


def undecided(query: Query, file: str, *, only_platforms: bool = False) -> str | None:
    """None where the file has no such condition, or its grammar cannot hide one."""
    content = query.view.text(file).content
    shown = grammar_of(file).undecided(content, only_platforms=only_platforms)
    return None if shown == content else shown


def with_declarers(query: Query, files: set[str], names: set[str]) -> dict[str, str]:
    """The undecided texts of files, and of those that declare one of the names in a branch."""
    spec = query.spec(min(files))
    declarers = {
        file
        for name in names
        for file in sources_spelling(query, spec, name)
        if conditional(query, file)
        for symbol in query.index.outline(query.view, file).symbols
        if symbol.name == name and is_in_branch(query, file, symbol.at)
    }
    return {file: text for file in sorted(files | declarers) if (text := undecided(query, file))}


async def problems_on_other_platforms(query: Query, client: Client, file: str) -> list[Problem]:
    driver, text = client.driver, query.view.text(file)
    content = undecided(query, file, only_platforms=True) if driver.checks_other_platforms else None
    if not content:
        return []
    async with client.trying(file, content) as trial:
        problems, _ = await trial.diagnostics(file)
    skipped = query.index.derived(query.view, file, grammar_of(file).platform_branches)
    return [
        problem
        for problem in problems
        if any(start <= text.offset(problem.line, problem.col) < end for start, end in skipped)
        and driver.holds_on_any_platform(problem.code, problem.message, text)
    ]
