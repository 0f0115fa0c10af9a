"""What differs between two versions of a file, declaration by declaration. Comments and blank lines do not count."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from adapter.core.query import Query
from adapter.files.view import View
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS, Symbol
from adapter.semantics.conventions import Conventions
from adapter.semantics.versions.code import Code
from lsp_clients.base.turns import checkpoint

Key = tuple[str, tuple[str, ...] | None]


class Version(NamedTuple):
    symbols: dict[Key, Symbol]
    code: dict[Key, list[str]]  # without that of its methods and nested types; a type's fields are part of it
    top: list[str]  # the lines outside every declaration
    running: list[list[str]]  # what may fail or have an effect when the file is loaded


class Difference(NamedTuple):
    added: list[Symbol]
    modified: list[Symbol]
    removed: list[Symbol]
    rebound: set[str]  # the words of plain imports that came or went
    unbound: set[str]  # those of them that only went
    top_changed: bool  # in another way than that, or a declaration runs other code when the file is loaded
    offers_changed: bool  # an import of all its names brings others, apart from new declarations
    reshaped: bool  # more than a function's body changed, so other files may no longer compile


def _version(query: Query, view: View, file: str, rules: Conventions) -> Version:
    if not view.snapshot.in_project(file):
        return Version({}, {}, [], [])
    source = Code(file, view.text(file).portable, query.index.stretches(view, file))

    def lines(start: int, end: int, holes: list[Symbol]) -> list[str]:
        checkpoint()
        return source.lines((start, end), [(hole.start, hole.end) for hole in holes])

    symbols = [each for each in query.index.outline(view, file).symbols if not each.is_in_body]
    members: dict[str, list[Symbol]] = defaultdict(list)
    for each in symbols:
        if each.kind in CALLABLE_KINDS | TYPE_KINDS:
            members[each.container].append(each)
    running = [lines(*span, []) for span in query.index.derived(view, file, rules.running)]
    version, before = Version({}, defaultdict(list), lines(0, len(source.content), symbols), running), list[str]()
    for each in symbols:
        code = lines(each.start, each.end, [one for one in members[each.path] if each.start <= one.start < each.end])
        # Such a constant takes its value from its place in a list.
        counted = each.kind == "enum_member" or (
            each.kind == "constant" and not re.search("=(?!.*iota)", "".join(code))
        )
        before = [str(hash((*before, *code)))] if counted else []
        version.symbols[each.path, each.parameters] = each
        version.code[each.path, each.parameters] += [*code, *before]
    return version


def _words(lines: Iterable[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(lines)))


def difference(query: Query, then: View, file: str, rules: Conventions) -> Difference:
    old, new = _version(query, then, file, rules), _version(query, query.view, file, rules)
    imports = {line for line in {*old.top} ^ {*new.top} if rules.plain_import.match(line)}
    rest = [[line for line in version.top if not rules.plain_import.match(line)] for version in (old, new)]
    shapes = [
        {
            key: each.signature if each.kind in CALLABLE_KINDS else version.code[key]
            for key, each in version.symbols.items()
        }
        for version in (old, new)
    ]
    added = [symbol for key, symbol in new.symbols.items() if key not in old.symbols]
    rebound = _words(imports) - {"import", "from", "as", "static"}
    lists = [version.code.get((rules.export_list, None), []) for version in (old, new)]
    return Difference(
        added,
        [symbol for key, symbol in new.symbols.items() if key in old.symbols and old.code[key] != new.code[key]],
        [symbol for key, symbol in old.symbols.items() if key not in new.symbols],
        rebound,
        rebound - _words(new.top),
        rest[0] != rest[1] or old.running != new.running,
        bool((_words(lists[0]) ^ _words(lists[1])) - {each.name for each in added}) or bool(lists[0]) != bool(lists[1]),
        shapes[0] != shapes[1],
    )
