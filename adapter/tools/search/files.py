"""The find_file tool."""

import os
import re

from adapter.core.as_typed import listed, looks_like_regex
from adapter.core.filters import Filter, glob_pattern, is_glob, warnings_of
from adapter.core.paths import relative_name
from adapter.core.query import Query
from adapter.model.tools.search import FindFileResult, SearchArguments
from adapter.semantics.targets.ranking import Names
from adapter.semantics.targets.reading import heads, paths_meant
from adapter.syntax.language import grammar_of
from lsp_clients.base.files import inside


def _ranks(word: str, files: list[str]) -> dict[str, int]:
    if is_glob(word):
        pattern = re.compile(glob_pattern(word), re.DOTALL)
        return {file: 0 for file in files if pattern.fullmatch(file) or inside(file, word)}
    folders, _, base = word.rpartition("/")
    within = re.compile("".join(f"(?>.*?{re.escape(part)})" for part in folders.split("/")), re.IGNORECASE)
    files = [file for file in files if within.match(os.path.dirname(file))]
    if not base:
        return dict.fromkeys(files, 0)
    shown = {
        file: os.path.basename(file if "." in base else os.path.splitext(file)[0]).replace("\n", " ") for file in files
    }
    ranks = Names(sorted(set(shown.values()))).ranked(base)
    loose = re.compile("".join(f"(?>.*?{re.escape(letter)})" for letter in base), re.IGNORECASE)
    found = {file: ranks[name] for file, name in shown.items() if name in ranks}
    return found or {file: 9 for file in files if loose.match(file)}


def _words(query: Query, given: str) -> list[str]:
    """A path from anywhere, or a place in a file, finds that file."""
    words = []
    for path in (each for entry in listed(given) or [given] for each in paths_meant(query, entry)):
        if not query.snapshot.in_project(path):
            path = next(filter(query.view.exists, heads(path)), path)
        if path.startswith(f"{query.view.root}/") or (os.path.isabs(path) and os.path.isfile(path)):
            path = relative_name(query, path)
        words.append(path.removeprefix("./"))
    return words


async def find_file(query: Query, arguments: SearchArguments) -> FindFileResult:
    files = Filter(query, arguments).project_files()
    ranks: dict[str, int] = {}
    for word in _words(query, arguments["query"]):
        ranks = _ranks(word, files) | ranks
    if not ranks and looks_like_regex(arguments["query"]):
        warnings_of(query)["The query is a name or a glob, such as **/test_*.py, never a regex."] = None
    ordered = sorted(ranks, key=lambda file: (ranks[file], grammar_of(file).is_test(file), file))
    return {"items": [{"file": file} for file in ordered]}
