"""Which file is which module of which crate, and under which conditions code is compiled."""

import os
import re
import tomllib
from typing import Any, NamedTuple

from adapter.core.query import Query
from adapter.semantics.word_search import readable, sources_holding
from adapter.syntax import parser
from adapter.syntax.grammar import stem
from adapter.syntax.parser import Node

_CONDITION = re.compile(r"#!?\[\s*cfg\s*\((.*)\)\s*\]", re.DOTALL)
_PATH = re.compile(r'\bpath\s*=\s*"([^"]*)"')
_EXCLUSIVE = re.compile(r"\b(?:unix|windows|target_\w+)\b")


class Module(NamedTuple):
    """A `mod name;`, whose code is in another file."""

    parent: str  # the file that declares it
    name: str
    at: int
    inline: tuple[str, ...]  # the modules around it in that file
    paths: tuple[str, ...]  # what its attributes give in place of its name


def attributes_of(node: Node) -> list[Node]:
    """Those before an item, the nearest first."""
    found, before = [], node.prev()
    while before and before.kind().endswith(("comment", "attribute_item")) and before.kind() != "inner_attribute_item":
        if before.kind() == "attribute_item":
            found.append(before)
        before = before.prev()
    return found


def _declared(root: Node) -> list[tuple[str, int, tuple[str, ...], tuple[str, ...]]]:
    found = []
    for node in parser.find_kinds(root, ["mod_item"]):
        if (name := node.field("name")) and not node.field("body"):
            around = (each.field("name") for each in reversed(node.ancestors()) if each.kind() == "mod_item")
            paths = tuple(path for each in attributes_of(node) for path in _PATH.findall(each.text()))
            found.append((name.text(), parser.start(name), tuple(each.text() for each in around if each), paths))
    # A macro such as `cfg_if!` passes them on.
    for tree in parser.find_kinds(root, ["token_tree"], regex=r"\bmod \w+;"):
        for name in tree.named_children():
            before, after = name.prev(), name.next()
            if before and after and (before.text(), after.text()) == ("mod", ";"):
                found.append((name.text(), parser.start(name), (), ()))
    return found


def modules_in(query: Query, file: str) -> list[Module]:
    return [Module(file, *each) for each in query.index.derived(query.view, file, _declared)]


def files_of(query: Query, module: Module) -> list[str]:
    folder, name = os.path.dirname(module.parent), module.name.removeprefix("r#")
    if module.paths:
        named = (os.path.normpath(os.path.join(folder, *module.inline, path)) for path in module.paths)
        return list(filter(query.snapshot.in_project, named))
    # Only a crate's root and a mod.rs have their modules beside them.
    bases = (os.path.join(base, *module.inline, name) for base in (stem(module.parent), folder))
    places = (place for base in bases for place in (f"{base}.rs", f"{base}/mod.rs"))
    return [place for place in places if query.snapshot.in_project(place) and place != module.parent][:1]


def module_name(file: str) -> str:
    return os.path.basename(os.path.dirname(file) if os.path.basename(file) == "mod.rs" else stem(file))


def declarers_of(query: Query, file: str) -> list[Module]:
    def find() -> list[Module]:
        spec, texts = query.spec(file), (f"{module_name(file)};", f'{os.path.basename(file)}"')
        parents = readable(query, sorted({other for text in texts for other in sources_holding(query, spec, text)}))
        return [module for other in parents for module in modules_in(query, other) if file in files_of(query, module)]

    return query.memo(("declarers", file), find)


def chain_of(query: Query, file: str) -> list[Module]:
    """The declarations that lead from a crate's root to a file. Of several crates, the first counts."""
    chain: list[Module] = []
    while (declarers := declarers_of(query, file)) and declarers[0] not in chain:
        chain.insert(0, declarers[0])
        file = declarers[0].parent
    return chain


def root_of(query: Query, file: str) -> str:
    return next((module.parent for module in chain_of(query, file)), file)


def _conditions(root: Node) -> list[tuple[int, int, int, str]]:
    """For each `cfg` but `cfg(test)`: where it starts and ends, where its code ends, and its condition."""
    found = []
    for node in parser.find_kinds(root, ("attribute_item", "inner_attribute_item"), regex=r"^#!?\[\s*cfg\s*\("):
        condition, parent = _CONDITION.fullmatch(node.text()), node.parent() or node
        guarded: Node | None = parent
        if node.kind() == "attribute_item" and not parent.kind().endswith(("match_arm", "field_initializer")):
            rest = (each for each in node.next_all() if not each.kind().endswith(("attribute_item", "comment")))
            guarded = next(rest, None)
        if condition and guarded and condition[1].strip() != "test":
            found.append((*parser.span(node), parser.end(guarded), " ".join(condition[1].split())))
    return found


def conditions_at(query: Query, file: str, at: int) -> list[str]:
    """All that must hold for a place to be compiled."""
    places = [*((module.parent, module.at) for module in chain_of(query, file)), (file, at)]
    return [
        condition
        for name, offset in places
        if "cfg" in query.view.text(name).content
        for start, _, end, condition in query.index.derived(query.view, name, _conditions)
        if start <= offset < end
    ]


def are_alternatives(one: list[str], other: list[str]) -> bool:
    """Whether code under some conditions seems to stand in for code under others."""
    first, second = " ".join(set(one) - set(other)), " ".join(set(other) - set(one))
    by_platform = _EXCLUSIVE.search(first) and _EXCLUSIVE.search(second)
    return bool(first and second and (by_platform or "not(" in first + second))


def unconditional(query: Query, file: str) -> str:
    """A file's text without its `cfg` attributes, and with the same offsets."""
    content = query.view.text(file).portable
    for start, end, *_ in query.index.derived(query.view, file, _conditions) if "cfg" in content else ():
        content = content[:start] + re.sub(r"[^\r\n]", " ", content[start:end]) + content[end:]
    return content


def manifest_of(query: Query, file: str) -> tuple[str, dict[str, Any]]:
    """The folder of the nearest Cargo.toml, and its content."""
    folder = file
    while folder:
        folder = os.path.dirname(folder)
        if query.snapshot.in_project(name := os.path.join(folder, "Cargo.toml")):
            try:
                return folder, tomllib.loads((query.view.utf8(name) or b"").decode(errors="replace"))
            except tomllib.TOMLDecodeError:
                break
    return folder, {}


def library_of(query: Query, file: str) -> tuple[str, str] | None:
    """The root and the name of the library in a file's package."""
    folder, manifest = manifest_of(query, file)
    library = manifest.get("lib", {})
    root = os.path.normpath(os.path.join(folder, library.get("path", "src/lib.rs")))
    name = library.get("name") or manifest.get("package", {}).get("name")
    return (root, name.replace("-", "_")) if name and query.snapshot.in_project(root) else None
