"""A library's symbol in its sources jar."""

import asyncio
import os
import zipfile
from collections.abc import Iterator

from adapter.core.query import Query
from adapter.files.libraries import VIRTUAL
from adapter.languages.scala.index.building import build_of
from adapter.languages.scala.semanticdb import names
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS, Outline, Symbol
from lsp_clients.base.files import Stamp, stamp
from lsp_clients.base.lru import Lru
from lsp_clients.base.positions import Place, path_to_uri

# What the compiler makes for a class, which then stands for it.
_MADE_UP = ("<init>", "apply", "unapply", "copy")
_entries: Lru[tuple[str, Stamp | None], list[str]] = Lru(500_000)


async def library_source(query: Query, file: str, symbol: str) -> Place | None:
    """Where the libraries of a file's build declare a symbol. None where no sources jar does."""
    if not names.is_global(symbol):
        return None
    build = await build_of(query, file)
    jars = [*await build.source_jars(), f"{build.java_home}/lib/src.zip"]
    for jar, entry, content in await asyncio.to_thread(lambda: list(_candidates(jars, symbol))):
        name = f"{VIRTUAL}{os.path.basename(jar).removesuffix('-sources.jar')}/{entry}"
        query.view.libraries.admit_virtual(name, f"jar:{path_to_uri(jar)}!/{entry}", content)
        if found := declared_in(query.index.outline(query.view, name), symbol):
            return Place(name, found.line, found.col)
    return None


def _candidates(jars: list[str], symbol: str) -> Iterator[tuple[str, str, str]]:
    """The sources that may declare a symbol: those named after its outermost owner, else others of its package."""
    parts = names.parts(symbol)
    package = [part.name for part in parts if part.mark == "/"]
    top = parts[len(package)].name.removesuffix("$package")
    folder, word = "/".join(package), package[-1] if top == "package" else top
    named, others = [], []
    for jar in jars:
        for entry in _sources_in(jar):
            above, base = os.path.split(entry)
            is_in_package = f"/{above}".endswith(f"/{folder}")
            if is_in_package and base.rpartition(".")[0] == top:
                named.append((jar, entry))
            elif entry.endswith(".scala") and (
                is_in_package or (base == f"{top}.scala" and top != "package") or not above
            ):
                others.append((jar, entry))
    for jar, entry in (*named, *others):
        with zipfile.ZipFile(jar) as archive:
            content = archive.read(entry).decode(errors="replace")
        if (jar, entry) in named or _may_declare(content, word):
            yield jar, entry, content


def _may_declare(content: str, word: str) -> bool:
    return any(f"{keyword} {word}" in content for keyword in ("class", "trait", "object", "enum"))


def _sources_in(jar: str) -> list[str]:
    key = (jar, stamp(jar))
    if (known := _entries.get(key)) is not None:
        return known
    try:
        with zipfile.ZipFile(jar) as archive:
            found = [name for name in archive.namelist() if name.endswith((".scala", ".java")) and ".." not in name]
    except (OSError, zipfile.BadZipFile):
        found = []
    return _entries.put(key, found, len(found) + 1)


def declared_in(outline: Outline, symbol: str) -> Symbol | None:
    """SemanticDB numbers overloads in the order of the source, Java's static ones last."""
    mark, dotted = names.mark(symbol), names.dotted(symbol)
    if mark in ("(", "["):
        return None
    namesakes = [each for each in outline.symbols if f"{outline.package}.{each.path}".lstrip(".") == dotted]
    namesakes = [each for each in namesakes if _has_owner(outline, each, names.owner(symbol))]
    if mark == "#":
        fitting = [each for each in namesakes if each.kind in TYPE_KINDS and each.kind != "object"]
    elif mark == ".":  # a case class and a Java class also stand for their companions
        fitting = sorted(namesakes, key=lambda each: each.kind in TYPE_KINDS and each.kind != "object")
    else:
        methods = [each for each in namesakes if each.kind in CALLABLE_KINDS] or namesakes
        fitting = sorted(methods, key=lambda each: "static" in each.flags)[int(mark.strip("(+).") or 0) :]
    if not fitting and names.name(symbol) in _MADE_UP:
        return declared_in(outline, names.sibling(names.owner(symbol), "#"))
    return next(iter(fitting), None)


def _has_owner(outline: Outline, member: Symbol, owner: str) -> bool:
    """A class and its companion give their members the same dotted names."""
    around = (each for each in outline.symbols if each.path == member.container and each.start <= member.at < each.end)
    holder = next(around, None)
    if not holder or not any(each.path == holder.path and each is not holder for each in outline.symbols):
        return True
    return (holder.kind == "object") == (names.mark(owner) == ".")
