"""The format tool."""

from adapter.core.filters import Filter
from adapter.core.query import Query
from adapter.edits.apply import carry_out
from adapter.edits.draft import Draft
from adapter.model.tools.transform import FormatArguments, FormatResult
from adapter.semantics.declarations import is_generated
from adapter.semantics.frameworks import frameworks_of
from adapter.semantics.word_search import readable
from adapter.tools.transform.fixes import servers_of
from adapter.tools.transform.regions import range_of, refuse_libraries
from lsp_clients.base.errors import Failure, ServerRefused
from lsp_clients.lsp.actions import tried
from lsp_clients.lsp.client import Client

Lines = tuple[int, int] | None


def _selected(query: Query, arguments: FormatArguments) -> dict[str, Lines]:
    """Generated files only where they are named."""
    given = arguments.get("paths", [])
    ranges = {path: span for path in given if not path.startswith("!") and (span := range_of(query, path))}
    chosen: dict[str, Lines] = {}
    for file, start, end in ranges.values():
        refuse_libraries(query, file)
        if file in chosen:
            raise Failure("bad_argument", f"paths has two ranges in {file}. Give one for each file.")
        text = query.view.text(file)
        chosen[file] = text.position(start)[0], text.position(end)[0]
    rest = [path for path in given if path not in ranges]
    if not ranges or any(not path.startswith("!") for path in rest):
        admits = Filter(query, {"paths": rest, "scope": arguments.get("scope", "project")})
        sources = readable(query, admits.sources())
        chosen.update(dict.fromkeys(file for file in sources if file in admits.named or not is_generated(query, file)))
    for file in list(filter(query.snapshot.is_embedded, chosen)):
        if file in given or chosen[file]:
            raise Failure(
                "unsupported", f"{file} only embeds its code, which format leaves alone. Run a formatter on it."
            )
        del chosen[file]
    return chosen


async def _formatter(query: Query, file: str) -> Client:
    """A server beside the file's own comes first, and then that one need not start."""
    for spec in reversed(servers_of(query, file)):
        client = await query.client(file, spec)
        if client.session.can("documentFormatting"):
            return client
    raise Failure(
        "unsupported", f"{client.session.spec.name} does not format. Add a row with `beside` to servers.toml."
    )


async def _without_unused_imports(query: Query, client: Client, file: str, content: str) -> str:
    needed = {name for framework in await frameworks_of(query, file) for name in await framework.needed_imports(file)}
    # One fix removes all the unused names of a statement, so the linter must see a use of each that is needed.
    uses = "".join(f"{name}\n" for name in sorted(needed))
    line_end = "\n" if uses and not content.endswith("\n") else ""
    before, content = None, content + line_end + uses
    while content != before:
        async with tried(client, file, content) as actions:
            before, content = content, await actions.without_an_unused_import()
    return content.removesuffix(uses).removesuffix(line_end)


async def _formatted(query: Query, file: str, lines: Lines, arguments: FormatArguments) -> str:
    client, text = await _formatter(query, file), query.view.text(file)
    content = text.content

    async def layout() -> str:
        async with tried(client, file, content) as actions:
            return await actions.formatted(lines)

    # Imports come first, as a formatter closes the holes that they leave; but they would shift a range's lines.
    if arguments["code"] and lines:
        content = await layout()
    if arguments["imports"]:
        content = await _without_unused_imports(query, client, file, content)
        async with tried(client, file, content) as actions:
            content = await actions.organized()
    if arguments["code"] and not lines:
        content = await layout()
    # A formatter passes over a broken file in silence.
    if content == text.content and (error := query.index.first_error(query.view, file)) is not None:
        query.gap("syntax", file, f"left alone, perhaps for a syntax error on line {text.position(error)[0]}")
    return content


async def format_files(query: Query, arguments: FormatArguments) -> FormatResult:
    if not arguments["code"] and not arguments["imports"]:
        raise Failure("bad_argument", "With code and imports both false there is nothing to do. Set one of them.")
    chosen, draft = _selected(query, arguments), Draft(query)
    languages = {query.spec(file).language for file in chosen}
    for count, (file, lines) in enumerate(chosen.items(), 1):
        language = f"the {query.spec(file).language} files"
        try:
            if not query.gaps.about(language):
                content = await _formatted(query, file, lines, arguments)
                draft.rewrite(file, 0, len(query.view.text(file).content), content)
        except ServerRefused as refusal:
            query.gap("server", file, f"not formatted: {refusal.reason[:200]}")
        except Failure as failure:
            # One broken language must not keep the others from being formatted.
            if len(languages) == 1 or (query.will_retry(failure)):
                raise
            query.gap("server", language, failure.message)
        if count % 100 == 0:
            query.call.progress(f"formatted {count} files")
    done = await carry_out(query, draft.plan("format", keep_on_errors=not arguments["imports"]), arguments)
    return {"examined": len(chosen), **done}
