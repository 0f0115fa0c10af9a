"""What a name means, by kotlin-language-server's definitions.

At a place that refers to nothing, it gives the target of the call around that. It has no place for a library's symbol
or for a generic class's property, but its log describes what it has found.
"""

import itertools
import os
import re
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import quote, unquote

from lsp_clients.base.errors import ServerRefused
from lsp_clients.base.files import digest, read_or_empty
from lsp_clients.base.positions import Text
from lsp_clients.servers import mirrored

_LIBRARY = "kotlin-library:"
_WORD = re.compile(r"\w+")
_DECLARES = 1  # among a token's modifiers
_DESCRIBED = re.compile(r"Found declaration descriptor (.*)", re.DOTALL)
_LIBRARY_CLASS = re.compile(r"(?:deserialized|Lazy Java) (?:expect )?class ([\w.]+)")
_MEMBER = re.compile(r"(.*) defined in (?:root package|([\w.]+))(?: in file [^\[]*)?\[\w+@\w+\]", re.DOTALL)
_JAVA_PROPERTY = re.compile(r".*?\b(va[lr]) (?:<.*?> )?([\w.]+?)(?:<.*>)?\.(\w+)(: .*)\[MyPropertyDescriptor@\w+\]")
_UNKNOWN = re.compile(r"\[Error|<Error")
_PACKAGE = re.compile(r"^package\s+([\w.]+)", re.MULTILINE)
_QUALIFIER = re.compile(r"\b(?:[a-z]\w*\.)+(?=[A-Z])")
_STANDS_FOR_ITS_CLASS = re.compile(r"\(|[^{(\n]*\b(?:constructor|companion)\b")
_NOTE = "// A library's signature. Its source is not at hand.\n"


class Names:
    def __init__(self, driver: mirrored.Driver, compiled: Callable[[str], Awaitable[list[int]]]) -> None:
        """`compiled` gives a file's semantic tokens."""
        self._driver, self._compiled = driver, compiled
        self.java_sources: list[str] = []
        self._texts: dict[str, Text] = {}
        self._tokens: dict[str, dict[int, bool]] = {}  # by offset: whether a name declares, if it is resolved at all
        self._served: dict[tuple[str, int], tuple[Any, str]] = {}  # a location, and the log's description
        self._described = ""

    def forget(self) -> None:
        self._texts, self._tokens, self._served = {}, {}, {}

    def note_log(self, message: str) -> None:
        if described := _DESCRIBED.search(message):
            self._described = described[1]

    async def definitions(self, name: str, position: dict[str, int]) -> list[Any]:
        word = self._word_at(name, position)
        if not word:
            return []
        found = await self._in_project(name, word)
        if not found and word.start() in await self._resolved(name):
            _, described = await self._target(name, word.start())
            found = self._getter(described) or self._in_library(word[0], described)
        return [found] if found else []

    async def references(self, name: str, position: dict[str, int]) -> list[Any]:
        """Those in its own file, and the labels of arguments. lspan asks about the other places that spell a name."""
        word = self._word_at(name, position)
        target = word and await self._in_project(name, word)
        if not word or not target:
            return []
        home, found = self._driver.name_at(target["uri"]), []
        for other, content in self._driver.texts.items():
            after = r"\b" if other in (name, home) else r"(?=\s*=(?!=))"
            if word[0] in content and not self._driver.cannot_analyse(other):
                for spelt in re.finditer(rf"\b{word[0]}{after}", content):
                    if await self._in_project(other, spelt) == target:
                        found.append(self._location(other, *spelt.span()))
        return found

    def _text(self, name: str) -> Text:
        if name not in self._texts:
            content = self._driver.texts.get(name)
            if content is None:
                content = read_or_empty(f"{self._driver.session.tree}/{name}").decode("utf-8-sig", errors="replace")
            self._texts[name] = Text(content)
        return self._texts[name]

    def _word_at(self, name: str, position: dict[str, int]) -> re.Match[str] | None:
        text = self._text(name)
        at = text.wire_offset(position)
        words = _WORD.finditer(text.content, text.content.rfind("\n", 0, at) + 1)
        word = next((word for word in words if word.end() > at), None)
        return word if word and word.start() <= at else None

    def _position(self, name: str, at: int) -> dict[str, int]:
        return self._text(name).to_wire(*self._text(name).position(at))

    def _location(self, name: str, start: int, end: int) -> dict[str, Any]:
        ends = {"start": self._position(name, start), "end": self._position(name, end)}
        return {"uri": self._driver.session.uri(name), "range": ends}

    async def _resolved(self, name: str) -> dict[int, bool]:
        if name not in self._tokens:
            data, text, tokens = await self._compiled(name), self._text(name), {}
            line = character = 0
            for index in range(0, len(data), 5):
                down, right, _, _, modifiers = data[index : index + 5]
                line, character = line + down, right if down else character + right
                tokens[text.wire_offset({"line": line, "character": character})] = bool(modifiers & _DECLARES)
            self._tokens[name] = tokens
        return self._tokens[name]

    async def _target(self, name: str, at: int) -> tuple[Any, str]:
        if (name, at) not in self._served:
            session, self._described = self._driver.session, ""
            asked = {"textDocument": {"uri": session.uri(name)}, "position": self._position(name, at)}
            try:
                found = await session.server.request("textDocument/definition", asked)
            except ServerRefused:
                if not self._described:
                    raise
                found = None  # it could not decompile a library's class
            self._served[name, at] = next(iter(found or ()), None), self._described
        return self._served[name, at]

    async def _in_project(self, name: str, word: re.Match[str]) -> Any:
        declares = (await self._resolved(name)).get(word.start())
        if declares:
            return self._location(name, *word.span())
        target, described = await self._target(name, word.start())
        if not target:
            return None if declares is None else self._property(word[0], described)
        home = self._driver.name_at(target["uri"])
        if not home or os.path.isabs(home):
            return None
        # An infix call, a label and a type alias have no token.
        before = word.start() - (2 if word.string.endswith("@", 0, word.start()) else 1)
        if declares is None and target == (await self._target(name, max(before, 0)))[0]:
            return None
        if home in self._driver.texts:
            return self._at_name(home, target, word[0])
        return self._at_java_name(home, target, word[0])

    def _at_java_name(self, home: str, target: Any, word: str) -> Any:
        """It gives all of a Java declaration, with its comment."""
        text = self._text(home)
        start, end = (text.wire_offset(target["range"][side]) for side in ("start", "end"))
        if text.content.startswith("/*", start):
            start = max(text.content.find("*/", start, end), start)
        named = re.compile(rf"\b{word}\b").search(text.content, start, end)
        return self._location(home, *named.span()) if named else target

    def _files_of(self, container: str) -> list[str]:
        """The sources in the package of a qualified name, which is its part in lower case."""
        package = ".".join(itertools.takewhile(lambda part: part[:1].islower(), container.split(".")))
        packages = {name: _PACKAGE.search(content) for name, content in self._driver.texts.items()}
        return [name for name, own in packages.items() if (own[1] if own else "") == package]

    def _property(self, word: str, described: str) -> Any:
        """The one property of this name that stands directly in the class or the package that the log names."""
        member = _MEMBER.fullmatch(described)
        if not member or not re.search(rf"\bva[lr] .*\b{word}:", member[1]):
            return None
        container, found = member[2] or "", []
        owner = container.rpartition(".")[2]
        opening = rf"\b(?:class|interface)\s+{owner}\b" if owner[:1].isupper() else r"\A"
        for name in self._files_of(container):
            content = self._driver.texts[name]
            for start in re.finditer(opening, content):
                found += [self._location(name, *span) for span in _own_properties(content, start.end(), word)]
        return found[0] if len(found) == 1 else None

    def _at_name(self, home: str, target: Any, word: str) -> Any:
        """A class's name leads to its constructor or its companion."""
        text = self._text(home)
        start, end = (text.wire_offset(target["range"][side]) for side in ("start", "end"))
        line_start = text.content.rfind("\n", 0, start) + 1
        is_companion = text.content[line_start:start].rstrip().endswith("companion object")
        if text.content[start:end] != word and (is_companion or _STANDS_FOR_ITS_CLASS.match(text.content, start, end)):
            classes = list(re.finditer(r"\b(?:class|interface)\s+(\w+)", text.content[:start]))
            named = [found for found in classes if found[1] == word]
            if classes:
                start, end = (named or classes)[-1].span(1)
        return self._location(home, start, end)

    def _getter(self, described: str) -> Any:
        """What Kotlin takes for a property of a Java class."""
        found = _JAVA_PROPERTY.fullmatch(described)
        if not found:
            return None
        keyword, owner, word, typed = found.groups()
        homes = [name for name in self.java_sources if f"/{name}".endswith(f"/{owner.replace('.', '/')}.java")]
        if not homes:
            return _library_location(owner, word, f"{keyword} {word}{_QUALIFIER.sub('', typed)}")
        getter = re.search(rf"[\w>\]]\s+((?:get)?(?i:{word}))\(\s*\)\s*[{{;t]", self._text(homes[0]).content)
        return getter and self._location(homes[0], *getter.span(1))

    def _in_library(self, word: str, described: str) -> Any:
        """A member of an unknown type is resolved too, as is one that a class of the project's inherits."""
        if library_class := _LIBRARY_CLASS.fullmatch(described):
            return _library_location(library_class[1].rpartition(".")[0], word, f"class {word}")
        member = _MEMBER.fullmatch(described)
        if not member or not member[2] or _UNKNOWN.search(described) or self._files_of(member[2]):
            return None
        return _library_location(member[2], word, " ".join(_QUALIFIER.sub("", member[1]).split()))


def _library_location(container: str, word: str, signature: str) -> dict[str, Any]:
    spelt = re.search(rf"\b{word}(?=[(<:]|$)", signature)
    at = spelt.start() if spelt else 0
    ends = {"start": {"line": 1, "character": at}, "end": {"line": 1, "character": at + len(word)}}
    return {"uri": f"{_LIBRARY}{quote(f'{container}.{word}')}/{quote(signature, safe='')}", "range": ends}


def _own_properties(content: str, start: int, word: str) -> list[tuple[int, int]]:
    """Those that the class whose name ends at `start` declares, in its head or its body; from 0, those of the file."""
    found, nesting = [], ""
    own = ("(", "{") if start else ("",)
    parts = re.compile(rf"[(){{}}]|(?<!:)\b(?:class|interface)\b|\bva[lr]\s[^=:(){{}}]*?\b({word})\b(?!\.)")
    for part in parts.finditer(content, start):
        if part[1]:
            if nesting in own:
                found.append(part.span(1))
        elif part[0] in "({":
            nesting += part[0]
        elif start and (not nesting or (nesting, part[0]) == ("{", "}")):
            break
        elif part[0] in ")}":
            nesting = nesting[:-1]
    return found


def library_name(uri: str) -> str | None:
    if not uri.startswith(_LIBRARY):
        return None
    path = unquote(uri.removeprefix(_LIBRARY).partition("/")[0]).strip(".").replace(".", "/")
    return f"jar:{path}-{digest(uri.encode())[:6]}.kt"


def library_source(uri: str) -> str:
    return f"{_NOTE}{unquote(uri.partition('/')[2])}\n"
