"""Finds the languages, each a folder of `adapter/languages/` with a `language.toml`.

A language's code is imported only once one of its files is asked about.
"""

import functools
import importlib
import os
import pkgutil
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from adapter.syntax.grammar import Grammar, whole_word
from lsp_clients.base.endings import source_ending

_PACKAGE = "adapter.languages"
_FOLDER = Path(__file__).parent.parent / "languages"
_UNRANKED = 100


class Part:
    """The base of something that a language may fill in, by one subclass in a module of its folder."""

    module: ClassVar[str]


PartT = TypeVar("PartT", bound=Part)
T = TypeVar("T")


class Language:
    def __init__(self, name: str, data: Mapping[str, Any]) -> None:
        self.name, self.data = name, data
        self.folder = str(_FOLDER / name)
        self.rank: int = data.get("rank", _UNRANKED)  # its place in lists
        self.extensions_by_grammar: Mapping[str, list[str]] = data.get("extensions", {})
        self.extensions = tuple(ending for own in self.extensions_by_grammar.values() for ending in own)
        # The endings of files in other languages that can use this one's symbols.
        self.kin: frozenset[str] = frozenset(data.get("kin", ()))
        # Further sources, which count as having its first ending: see `forms.py`.
        self.other_sources: Mapping[str, list[str]] = data.get("other_sources", {})
        self.is_prose: bool = data.get("prose", False)
        # To a question about another language its files are plain text, as an unknown language's are.
        self.is_on_request: bool = data.get("on_request", False)
        self.has_sigil: bool = data.get("sigil", False)  # a `$` before a name may be no part of it
        # By ending, the names that people know it by, where those are not its own name with a capital.
        titled: Mapping[str, list[str]] = data.get("titles", {})
        self.titles = {ending: title for title, endings in titled.items() for ending in endings}
        self.framework_title: str = data.get("framework_title", "")  # the same for its tests' framework
        self.parameter: str = data.get("parameter", "{name}: {type}")  # how one is declared
        self._parts: dict[type[Part], type[Any] | None] = {}
        self._listed_parts: dict[type[Part], list[type[Any]]] = {}

    @functools.cached_property
    def grammars(self) -> dict[str, Grammar]:
        """By the parser's name for each."""
        classes = {found.name: found for found in self._subclasses("grammar", Grammar)}
        return {name: classes[name](tuple(endings)) for name, endings in self.extensions_by_grammar.items()}

    def has(self, base: type[Part]) -> bool:
        """Whether it fills a part in, which this does not import."""
        return bool(self.name) and os.path.exists(f"{self.folder}/{base.module}.py")

    def part(self, base: type[PartT]) -> type[PartT] | None:
        if base not in self._parts:
            found = self._subclasses(base.module, base) if self.has(base) else [None]
            if len(found) != 1:
                raise TypeError(f"{self.folder}/{base.module}.py must define one subclass of {base.__name__}")
            self._parts[base] = found[0]
        return self._parts[base]

    def parts(self, base: type[PartT]) -> list[type[PartT]]:
        """The subclasses of a part that is a folder, by the names of their modules. A module may have none."""
        if base not in self._listed_parts:
            modules = pkgutil.iter_modules([f"{self.folder}/{base.module}"])
            names = sorted(f"{base.module}.{module.name}" for module in modules)
            self._listed_parts[base] = [found for name in names for found in self._subclasses(name, base)]
        return self._listed_parts[base]

    def _subclasses(self, module_name: str, base: type[T]) -> list[type[T]]:
        if not self.extensions:
            return []
        module = importlib.import_module(f"{_PACKAGE}.{self.name}.{module_name}")
        classes = (value for value in vars(module).values() if isinstance(value, type))
        return [found for found in classes if issubclass(found, base) and found.__module__ == module.__name__]


_NO_LANGUAGE = Language("", {})
_NO_GRAMMAR = Grammar()


@functools.cache
def folders() -> list[Language]:
    """The languages, and the folders that only hold what several of them share."""
    files = _FOLDER.glob("*/language.toml")
    found = [Language(file.parent.name, tomllib.loads(file.read_text(encoding="utf-8"))) for file in files]
    return sorted(found, key=lambda language: (language.rank, language.name))


def languages() -> list[Language]:
    return [language for language in folders() if language.extensions]


@functools.cache
def languages_with(base: type[Part]) -> list[Language]:
    return [language for language in languages() if language.has(base)]


def language_named(name: str) -> Language:
    return next(language for language in languages() if language.name == name)


def grammar_named(name: str) -> Grammar:
    return next(language.grammars[name] for language in languages() if name in language.extensions_by_grammar)


@functools.cache
def _by_extension() -> dict[str, Language]:
    return {ending: language for language in languages() for ending in language.extensions}


def language_of(file: str) -> Language:
    """A file's language. An unknown one gives a language that has no part."""
    return _by_extension().get(source_ending(file), _NO_LANGUAGE)


def part_of(file: str, base: type[PartT]) -> type[PartT]:
    """The part of a file's language; the base itself where the language leaves it out."""
    return language_of(file).part(base) or base


def grammar_of(file: str) -> Grammar:
    return _grammar_for(source_ending(file))


def whole_word_in(file: str, name: str) -> re.Pattern[str]:
    """Matches a name as a file's language may spell it."""
    if language_of(file).has_sigil:
        return re.compile(rf"{re.escape(name)}(?!\w)(?<!\w{re.escape(name)})")
    return whole_word(name)


def regular_grammar_of(file: str) -> Grammar:
    """The grammar by which a question about another language reads a file."""
    return _NO_GRAMMAR if language_of(file).is_on_request else grammar_of(file)


@functools.lru_cache(maxsize=1024)
def _grammar_for(extension: str) -> Grammar:
    grammars = _by_extension().get(extension, _NO_LANGUAGE).grammars.values()
    return next((grammar for grammar in grammars if extension in grammar.extensions), _NO_GRAMMAR)
