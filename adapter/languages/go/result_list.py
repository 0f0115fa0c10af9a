"""Reads the new list of results that a user gives for a Go function, and pairs it with the old one."""

import re
from typing import NamedTuple

from adapter.edits.source import Source
from adapter.languages.go.dialect import GO
from adapter.syntax.parser import Node
from adapter.tools.refactor.signature.wanted import split_outside_brackets
from lsp_clients.base.errors import Failure

_FORMS = "An entry is a type, a name and a type, or an old result's position; `:= value` is what a new one returns."
_POSITION = re.compile(r"(\d+)(?:\s*->\s*(.+))?", re.DOTALL)


class Result(NamedTuple):
    name: str
    type: str
    old: int | None = None  # its index before
    value: str = ""  # that the return statements give for a new one


def results_in(source: Source, written: Node | None) -> list[Result]:
    if not written:
        return []
    if written.kind() != "parameter_list":
        return [Result("", written.text())]
    found = []
    for node in source.items(written):
        names = [each.text() for each in node.field_children("name") if each.is_named()]
        found += [Result(name, (node.field("type") or node).text()) for name in names or [""]]
    return found


def as_code(results: list[Result]) -> str:
    """With the space that parts it from the parameters."""
    if any(each.name for each in results):
        types = [each.type for each in results]
        # Neighbours of one type share it.
        parts = [
            (each.name or "_") + ("" if types[index + 1 : index + 2] == [each.type] else f" {each.type}")
            for index, each in enumerate(results)
        ]
        return f" ({', '.join(parts)})"
    listed = ", ".join(each.type for each in results)
    return f" ({listed})" if len(results) > 1 else f" {listed}".rstrip()


def same_type(one: str, other: str) -> bool:
    return one.replace(" ", "") == other.replace(" ", "")


def _declared(text: str) -> Result:
    source = GO.parsed(f"func f() ({text}) {{}}")
    functions = source.items(source.root)
    found = [] if source.is_broken or len(functions) > 1 else results_in(source, functions[0].field("result"))
    if len(found) != 1 or "..." in text.partition("(")[0]:
        raise Failure("bad_argument", f"{text!r} declares no result in go. {_FORMS}")
    return found[0]


def _entry(text: str, old: list[Result]) -> Result:
    declaration, *value = split_outside_brackets(text, ":=")
    names = [each.name for each in old]
    if declaration in names:
        declaration = str(names.index(declaration) + 1)
    if not (position := _POSITION.fullmatch(declaration)):
        return _declared(declaration)._replace(value="".join(value))
    index = int(position[1]) - 1
    if not 0 <= index < len(old):
        raise Failure("not_found", f"There is no result {position[1]}, as the function has {len(old)}. {_FORMS}")
    return (_declared(position[2]) if position[2] else old[index])._replace(old=index)


def _with_shared_types(results: list[Result]) -> list[Result]:
    """In `a, b int`, `a` is a name."""
    for index in reversed(range(len(results) - 1)):
        each, following = results[index : index + 2]
        if not each.name and following.name and following.old is None and GO.grammar.is_name(each.type):
            results[index] = each._replace(name=each.type, type=following.type)
    return results


def wanted_results(given: str, old: list[Result]) -> list[Result]:
    """An entry is the old result of its name, or else of its type, or else the one that stood in its place."""
    inner = given[1:-1] if given.startswith("(") and given.endswith(")") else given
    wanted = _with_shared_types([_entry(text, old) for text in split_outside_brackets(inner, ",") if text])
    kept = [each.old for each in wanted if each.old is not None]
    if len(kept) != len(set(kept)):
        raise Failure("bad_argument", f"{given!r} repeats a result. List each one once.")

    def free() -> list[int]:
        return [index for index in range(len(old)) if all(each.old != index for each in wanted)]

    def unpaired() -> list[int]:
        return [index for index, each in enumerate(wanted) if each.old is None and not each.value]

    def pair(index: int, candidates: list[int]) -> None:
        if candidates:
            wanted[index] = wanted[index]._replace(old=candidates[0])

    for index in unpaired():
        pair(index, [at for at in free() if old[at].name == wanted[index].name not in ("", "_")])
    for index in unpaired():
        written = wanted[index].type
        alike = [at for at in free() if same_type(old[at].type, written)]
        asked = sum(same_type(wanted[at].type, written) for at in unpaired())
        if len(alike) > asked and len(free()) != len(unpaired()):
            message = f"Several results have the type {written}. Give the position, from 1, of each that stays."
            raise Failure("ambiguous", message, [str(at + 1) for at in alike])
        pair(index, [index] if index in alike and len(alike) > asked else alike)
    for index in unpaired():
        pair(index, [at for at in free() if at == index])
    return wanted
