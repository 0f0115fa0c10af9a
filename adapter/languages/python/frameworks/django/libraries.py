"""Whether an installed library, Django included, reads a name of the project's."""

import asyncio
import os
import re

from adapter.languages.python.frameworks.django.project import Project
from adapter.semantics.lookup import definitions, place_of

_IMPORT = re.compile(r"^(?:from|import) (django)\b", re.MULTILINE)


async def packages_folder(project: Project) -> str | None:
    """Where Django is installed, as the server finds it."""
    query = project.query
    for file in project.names.holding("django"):
        if found := _IMPORT.search(project.names.content(file)):
            for place in await definitions(query, place_of(query, file, found.start(1))):
                if os.path.basename(os.path.dirname(place.file)) in ("django", "django-stubs"):
                    return os.path.dirname(os.path.dirname(query.view.path(place.file)))
            return None
    return None


async def library_matching(folder: str, word: str, pattern: str) -> str | None:
    """The first of the libraries' modules and templates that has a word and matches a pattern."""
    return await asyncio.to_thread(_first_match, folder, word.encode(), re.compile(pattern.encode()))


async def reader_of_setting(project: Project, folder: str, name: str) -> str | None:
    """A library that spells a setting, or that puts the setting's first word before names of its own."""
    first = re.escape(name.partition("_")[0])
    for file in project.names.holding("namespace="):
        if re.search(rf"""namespace=["']{first}["']""", project.names.content(file)):
            return f"the configuration in {file}"
    spelt = rf"""settings\.{name}\b|["']{name}["']|["']{first}_(?:["']|%s|\{{)|(?i:prefix = ["']{first}["'])"""
    is_default = rf"Default Django settings(?s:.*)\n{name} ="
    pattern = rf"\A(?=(?s:.*?)django)(?=(?s:.*?)\bsettings\b)(?s:.*?)(?:{spelt})|{is_default}"
    return await library_matching(folder, name.partition("_")[0], pattern)


def _first_match(folder: str, word: bytes, pattern: re.Pattern[bytes]) -> str | None:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - {"__pycache__", "locale", "static", "tests"})
        for name in sorted(names):
            if name.endswith((".py", ".html")):
                try:
                    with open(os.path.join(parent, name), "rb") as file:
                        data = file.read()
                except OSError:
                    continue
                if word in data and pattern.search(data):
                    return os.path.relpath(os.path.join(parent, name), folder)
    return None
