"""The fixtures of pytest itself and of the plugins in a project's environment."""

import asyncio
import configparser
import glob
import os
from typing import NamedTuple

from adapter.core.query import Query
from adapter.core.uses import Key
from adapter.languages.python.frameworks.pytest.facts import facts_of
from adapter.languages.python.toolchain import interpreter_for
from adapter.semantics.word_search import files_spelling
from lsp_clients.base.files import read_or_empty
from lsp_clients.servers import python_env


class Installed(NamedTuple):
    """Where the libraries have a name."""

    fixture: Key | None = None
    request: Key | None = None


async def installed(query: Query, file: str, name: str) -> Installed:
    paths, found = await _plugin_sources(query, file), Installed()
    spelling = await asyncio.to_thread(lambda: [path for path in paths if name.encode() in read_or_empty(path)])
    admitted = (each for each in map(query.view.admit, spelling) if each and not query.snapshot.in_project(each))
    for source in files_spelling(query, name, admitted, note_gaps=False):
        facts, outline = query.index.derived(query.view, source, facts_of), query.index.outline(query.view, source)
        asked = list(facts.lookups)
        for at, fixture in facts.fixtures.items():
            own = fixture.named or outline.symbol_at(at)
            if own and own.name == name:
                found = found._replace(fixture=(source, own.at))
            asked += facts.parameters.get(at, ())
        for request in asked:
            if request.name == name:
                found = found._replace(request=(source, request.at))
    return found


async def _plugin_sources(query: Query, file: str) -> list[str]:
    python = await interpreter_for(query, file)

    async def find() -> list[str]:
        interpreter = await python_env.probe(python, query.view.root, query.settings) if python else None
        sites = [each for each in interpreter.libraries if each.endswith("-packages")] if interpreter else []
        return await asyncio.to_thread(lambda: [path for site in sites for path in _sources_in(site)])

    return await query.memo_async(("pytest plugins", python), find)


def _sources_in(site: str) -> list[str]:
    modules = ["_pytest"]
    for path in glob.glob(f"{glob.escape(site)}/*-info/entry_points.txt"):
        points = configparser.ConfigParser(delimiters="=", interpolation=None, strict=False)
        try:
            points.read_string(read_or_empty(path).decode(errors="replace"))
        except configparser.Error:
            continue
        if points.has_section("pytest11"):
            modules += [value.partition(":")[0].strip() for value in points["pytest11"].values()]
    found = []
    for module in modules:
        # A plugin's own package spreads its fixtures over modules; a library with a plugin keeps them in one.
        top = module.partition(".")[0]
        path = glob.escape(os.path.join(site, top if "pytest" in top else module.replace(".", "/")))
        found += glob.glob(f"{path}.py") + glob.glob(f"{path}/**/*.py", recursive=True)
    return sorted(set(found))
