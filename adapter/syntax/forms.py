"""The sources that a language's `[other_sources]` table adds to those with its endings."""

import functools
import os
import re

from adapter.files.contents import read_bytes
from adapter.files.embedded import Container, Forms
from adapter.files.encoding import decode
from adapter.syntax.language import Language, Part, languages
from lsp_clients.lsp.documents import SIZE_LIMIT

_SCRIPT_ENDINGS = ("", ".cgi", ".fcgi", ".wsgi")
_SHEBANG_LIMIT = 256
# `env` may have options and variables before the program.
_SHEBANG = re.compile(r"#![ \t]*(?:(?:\S*/)?env[ \t]+(?:(?:-\S*|\w+=\S*)[ \t]+)*)?(?:\S*/)?(.*)")


class Embedding(Container, Part):
    """How a language's code lies in the files that its table lists as `embedded`."""

    module = "embedding"

    def __init__(self, ending: str) -> None:
        self.ending = ending


@functools.cache
def _by_ending(key: str) -> dict[str, Language]:
    return {ending: language for language in languages() for ending in language.other_sources.get(key, ())}


@functools.cache
def _embedding(language: Language, ending: str) -> Embedding:
    part = language.part(Embedding)  # type: ignore[type-abstract]
    assert part, f"{language.name} lists embedded files, and so needs {Embedding.module}.py"
    return part(ending)


def _interpreted_as(path: str) -> Language | None:
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
        shebang = _SHEBANG.match((file.read(_SHEBANG_LIMIT) or b"").decode(errors="replace"))
    if not shebang:
        return None
    for language in languages():
        if any(re.match(rf"(?:{command})(?!\S)", shebang[1]) for command in language.other_sources.get("shebangs", ())):
            return language
    return None


class DeclaredForms(Forms):
    def may_be_source(self, name: str) -> bool:
        ending = os.path.splitext(name)[1]
        return ending in _SCRIPT_ENDINGS or ending in _by_ending("endings") or ending in _by_ending("embedded")

    def assumed_ending(self, name: str, path: str) -> str:
        ending = os.path.splitext(name)[1]
        if ending in _SCRIPT_ENDINGS:
            language = _interpreted_as(path)
        elif language := _by_ending("embedded").get(ending):
            data = read_bytes(path)
            # One that is too large to tell counts, so that it is a gap wherever it may matter.
            if len(data) <= SIZE_LIMIT and not _embedding(language, ending).holds_code(decode(data).content):
                return ""
        else:
            language = _by_ending("endings").get(ending)
        return language.extensions[0] if language else ""

    def container(self, name: str) -> Container | None:
        ending = os.path.splitext(name)[1]
        language = _by_ending("embedded").get(ending)
        return _embedding(language, ending) if language else None
