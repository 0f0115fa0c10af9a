"""Reads the new parameter list that a user gives."""

import re
from typing import NamedTuple

from adapter.edits.dialect.dialect import Dialect
from adapter.edits.dialect.model import Parameter
from lsp_clients.base.errors import Failure

_FORMS = "An entry is a parameter's name, `old -> new`, or a declaration; `:= value` gives calls their argument."
_STRING = r'"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])*\'|`[^`]*`'
_TYPE_ARGUMENTS = r"(?<=[\w.])<[\w\s,.?&\[\]<>]*>"
_TOKEN = re.compile(rf"{_STRING}|{_TYPE_ARGUMENTS}|:=|.", re.DOTALL)
_RENAME = re.compile(r"\*{0,2}([\w$]+)\s*->\s*(.*)", re.DOTALL)
_BARE = re.compile(r"(?:\*{0,2}|\.{3})([\w$]+)|([*/])")


class Wanted(NamedTuple):
    old: int | None  # its index before
    shape: Parameter  # its name, kind and default from now on
    declaration: str = ""  # nothing where each function keeps its own
    value: str = ""  # for the calls that do not pass it yet


def split_outside_brackets(text: str, separator: str) -> list[str]:
    """A string counts as brackets."""
    parts, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in "([{") - (token in ")]}")
        if token == separator and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts]


def _declared(dialect: Dialect, declaration: str) -> Parameter:
    source = dialect.parsed(dialect.signature.format(declaration))
    opening = dialect.signature.replace("{{", "{").index("({})")
    found = [] if source.is_broken else dialect.parameters(source, source.nodes_around(opening, opening + 1)[1])
    if len(found) != 1 or not found[0].name:
        raise Failure("bad_argument", f"{declaration!r} declares no parameter in {dialect.grammar.name}. {_FORMS}")
    return found[0]


def _entry(dialect: Dialect, entry: str, old: list[Parameter]) -> Wanted:
    indexes = {
        **{str(index + 1): index for index in range(len(old))},
        **{each.name: index for index, each in enumerate(old)},
    }
    declaration, *value = split_outside_brackets(entry, ":=")
    if not value and not dialect.has_labels and not dialect.omitted:
        declaration, *value = (part.strip() for part in declaration.split("=", 1))
    index = None
    if renamed := _RENAME.fullmatch(declaration):
        index, declaration = indexes.get(renamed[1]), renamed[2]
        if index is None:
            raise Failure(
                "not_found", f"There is no parameter {renamed[1]}. Name a candidate.", [each.name for each in old]
            )
    bare = _BARE.fullmatch(declaration)
    name = bare[1] or bare[2] if bare else ""
    if index is None and name in indexes:
        return Wanted(indexes[name], old[indexes[name]], "", "".join(value))
    if index is not None and dialect.grammar.is_name(name):
        return Wanted(index, old[index]._replace(name=name), "", "".join(value))
    shape = _declared(dialect, declaration)
    if shape.kind != "marker" and not dialect.grammar.is_name(shape.name):
        raise Failure("bad_argument", f"{shape.name!r} is not a valid name in {dialect.grammar.name}. Choose another.")
    return Wanted(indexes.get(shape.name) if index is None else index, shape, declaration, "".join(value))


def wanted_list(dialect: Dialect, given: list[str], old: list[Parameter], receiver: str) -> list[Wanted]:
    """`old` is without the receiver, which may be given or not."""
    entries = [entry for each in given for entry in split_outside_brackets(each, ",") if entry]
    entries = entries[1:] if receiver and entries[:1] == [receiver] else entries
    wanted = [_entry(dialect, entry, old) for entry in entries]
    taken = {each.old for each in wanted if each.old is not None and each.shape.name != old[each.old].name}
    # After `a -> b`, a declaration of `a` is a new parameter.
    wanted = [
        each._replace(old=None)
        if each.declaration and each.old in taken and each.shape.name == old[each.old].name
        else each
        for each in wanted
    ]
    for keys in ([each.shape.name or None for each in wanted], [each.old for each in wanted]):
        for index, key in enumerate(keys):
            if key is not None and key in keys[:index]:
                raise Failure("bad_argument", f"{entries[index]!r} repeats a parameter. List each one once.")
    if fault := dialect.order_fault([each.shape for each in wanted]):
        raise Failure("bad_argument", f"The parameters are in no valid order: {fault}. Reorder them.")
    return wanted
