"""The find_file tool."""

import os
import re

from adapter.filters import Filter, glob_pattern, is_glob
from adapter.query import Answer, Arguments, Query
from adapter.search.table import Names
from adapter.syntax.grammars import grammar_of


def _ranks(word: str, files: list[str]) -> dict[str, int]:
    if is_glob(word):
        pattern = re.compile(glob_pattern(word), re.DOTALL)
        return {file: 0 for file in files if pattern.fullmatch(file)}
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


async def find_file(query: Query, arguments: Arguments) -> Answer:
    files = Filter(query, arguments).project_files()
    ranks = _ranks(arguments["query"].replace("\\", "/").removeprefix("./"), files)
    ordered = sorted(ranks, key=lambda file: (ranks[file], grammar_of(file).is_test(file), file))
    return {"items": [{"file": file} for file in ordered]}
