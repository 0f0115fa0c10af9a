"""Changes a function, the functions that must keep the same parameters, and all their calls."""

import re
from collections import defaultdict
from typing import NamedTuple

from adapter.core.query import Query
from adapter.core.uses import Key, Use, Uses
from adapter.edits.dialect.lookup import dialect_of, site_of, source_of
from adapter.edits.dialect.model import Parameter
from adapter.edits.nested import Copy, Rewrite
from adapter.edits.refusals import refusal_at
from adapter.semantics.lookup import all_definitions, declarations_at, definitions, place_of
from adapter.semantics.members import is_type
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node, span
from adapter.tools.refactor.signature.calls import Change, Unfit, argument_list
from adapter.tools.refactor.signature.lists import Extent, relisted
from adapter.tools.refactor.signature.wanted import Wanted
from lsp_clients.base.errors import Failure

_RECEIVER = re.compile(r"(?:\(\*([\w$.]+)\)|([\w$]+))\s*\.\s*\Z")
_REST_OF_LINE = r"[^\r\n]*(?:\r\n|\r|\n)"
# A parameter's entry in a doc comment, with the lines that continue it.
_TAG = (
    r"(^[ \t*]*)?[@:]param +(?:\{{.*\}} +\[?)?({})\b"
    rf"{_REST_OF_LINE}(?:(?:[ \t]*\*[ \t]+[^@\s]|\1[ \t]+[^@:\s]){_REST_OF_LINE})*"
)
AS_VALUE = "it is no call with parentheses, but takes the function as a value"
UNTIED = "it may be a call, but nothing ties it to a declaration"
_SUPER = re.compile(r"\bsuper\b(?:\([^()]*\))?\s*\.\s*\Z")


class Function(NamedTuple):
    declaration: Declaration
    listed: Node
    receiver: list[Parameter]
    parameters: list[Parameter]

    def holds(self, file: str, at: int) -> bool:
        return file == self.declaration.file and self.declaration.symbol.start <= at < self.declaration.symbol.end

    @property
    def only_passes_on(self) -> bool:
        return {each.kind for each in self.parameters} == {"rest", "options"}


def function_of(query: Query, declaration: Declaration) -> Function:
    dialect, site = dialect_of(declaration.file), site_of(query, declaration)
    listed = dialect.parameter_list(site)
    if not listed:
        raise Failure(
            "unsupported", f"{declaration.symbol.label} at {declaration.place} has no parameter list to change."
        )
    parameters = dialect.parameters(site.source, listed)
    own = dialect.receiver(site) in ("declared", "class") and [each.kind for each in parameters[:1]] == ["plain"]
    return Function(declaration, listed, parameters[:own], parameters[own:])


class Edit:
    def __init__(
        self, query: Query, target: Function, family: list[Function], wanted: list[Wanted], *, force: bool
    ) -> None:
        self.query, self.target, self.force = query, target, force
        self.dialect = dialect_of(target.declaration.file)
        # An override that takes anything needs no change.
        self.open = [each for each in family if each.only_passes_on and not target.only_passes_on]
        self.family = [each for each in family if each not in self.open]
        more = any(len(each.parameters) > len(target.parameters) for each in self.family)
        self.change = Change(self.dialect, target.parameters, wanted, more)
        self.rewrites: dict[str, list[Rewrite]] = defaultdict(list)
        self.dropped: dict[str, list[Extent]] = defaultdict(list)
        self.left: dict[Key, str] = {}  # what could not be changed, and why
        self.calls: set[Key] = set()  # that were changed

    def put(self, file: str, start: int, end: int, text: str) -> None:
        self.rewrites[file].append(Rewrite(start, end, lambda _: text))

    def drops(self, use: Use) -> bool:
        return any(start <= use.at < end for start, end in self.dropped[use.file])

    def places(self, uses: Uses) -> list[Key]:
        """Where the project's code calls the functions, or takes them as values."""
        query = self.query
        keys = [use[:2] for use in uses.found.values() if use.kind not in ("declaration", "import", "alias", "doc")]
        for member in self.family:
            site = site_of(query, member.declaration)
            keys += [(member.declaration.file, at) for at in self.dialect.nameless_calls(site)]
        own = (key for key in dict.fromkeys(keys) if query.snapshot.in_project(key[0]))
        return [(file, at) for file, at in own if not source_of(query, file).within(at, "comments")]

    async def follow(self, uses: Uses, unsure: list[Key]) -> None:
        added = [wanted.shape for wanted in self.change.wanted[len(self.change.old) :]]
        compatible = self.change.keeps_order and not self.dialect.required_of_value(added)
        for file, at in self.places(uses):
            source = source_of(self.query, file)
            listed = argument_list(source, at)
            if listed and self.dialect.names_call(source, at, self.target.declaration.symbol):
                await self._call(file, at, listed)
            elif not compatible and not self.dialect.is_export(source, at):
                self.left[file, at] = AS_VALUE
        if not (compatible and self.change.keeps_names):
            self.left |= dict.fromkeys(unsure, UNTIED)

    async def _call(self, file: str, at: int, listed: Node) -> None:
        source = source_of(self.query, file)
        before = source.content[max(at - 200, 0) : at]
        inherits = bool(_SUPER.search(before))
        if inherits and any(each.holds(file, at) for each in self.open):
            return
        passes_on = inherits and any(each.holds(file, at) for each in self.family)
        try:
            rewrite, dropped = self.change.rewrite(
                source, listed, await self._passes_receiver(file, at, before), passes_on=passes_on
            )
        except Unfit as unfit:
            self.left[file, at] = str(unfit)
            return
        self.rewrites[file].append(rewrite)
        self.dropped[file] += dropped
        self.calls.add((file, at))

    async def _passes_receiver(self, file: str, at: int, before: str) -> bool:
        """As `Cart.total(cart)` does."""
        query, declaration = self.query, self.target.declaration
        found = _RECEIVER.search(before)
        named = query.view.text(file).content.startswith(declaration.symbol.name, at)
        if not found or not named or self.dialect.receiver(site_of(query, declaration)) not in ("declared", "passed"):
            return False
        word = (found[1] or found[2]).rpartition(".")[2]
        place = place_of(query, file, at - len(before) + found.end(1 if found[1] else 2) - len(word))
        return any(map(is_type, await declarations_at(query, await definitions(query, place))))

    async def _spelt(self, member: Function, name: str) -> dict[int, list[Key]]:
        """Where a function spells a name in its own code, with what each place refers to."""
        query, (file, symbol) = self.query, member.declaration
        declared = {each.at for each in member.parameters}
        places = {
            place_of(query, file, each.at): each.at
            for each in query.index.occurrences(query.view, file, name)
            if symbol.at < each.at < symbol.end and each.kind != "string" and each.at not in declared
            and not self.dialect.is_member_or_label(source_of(query, file), each)
        }  # fmt: skip
        return {
            places[place]: [(each.file, query.view.text(each.file).offset(each.line, each.col)) for each in found]
            for place, found in (await all_definitions(query, places)).items()
        }

    async def declare(self, member: Function) -> None:
        file, old, wanted = member.declaration.file, self.target.parameters, self.change.wanted
        own = member.parameters
        if [each.kind for each in own[: len(old)]] != [each.kind for each in old]:
            message = f"{member.declaration.symbol.label} has parameters of another form. Make them alike first."
            raise refusal_at(self.query, message, [(file, member.declaration.symbol.at)])
        kept = {each.old: each for each in wanted if each.old is not None}
        new_names = {
            index: each.shape.name
            if each.declaration or (own[index].name and each.shape.name != old[index].name)
            else own[index].name
            for index, each in kept.items()
        }
        for index, parameter in enumerate(own[: len(old)]):
            if parameter.name and parameter.kind != "marker" and new_names.get(index) != parameter.name:
                await self._rename(member, parameter, new_names.get(index))
            elif new_names.get(index) != parameter.name and not self.force:
                self._refuse_pattern(member, parameter)
        fresh = {*new_names.values(), *(each.shape.name for each in wanted if each.old is None)}
        for name in sorted(fresh - {each.name for each in own[: len(old)]} - {"*", "/"}):
            taken = [(file, at) for at, found in (await self._spelt(member, name)).items() if found]
            if taken and not self.force:
                message = f"{name} already means something in {member.declaration.symbol.label}."
                raise refusal_at(self.query, f"{message} Choose another name, or pass force.", taken)
        order = [
            *((each.old, each.declaration) for each in wanted),
            *((index, "") for index in range(len(old), len(own))),
        ]
        self.rewrites[file].append(
            Rewrite(*span(member.listed), lambda copy: self._listed(member, order, new_names, copy))
        )

    def _refuse_pattern(self, member: Function, parameter: Parameter) -> None:
        file, symbol = member.declaration
        if self.dialect.is_pattern(source_of(self.query, file), parameter):
            message = f"{symbol.label} takes a parameter apart, and may use its parts. Use edit_member, or pass force."
            raise refusal_at(self.query, message, [(file, parameter.at)])

    async def _rename(self, member: Function, parameter: Parameter, name: str | None) -> None:
        """With no name, the parameter goes."""
        file, symbol = member.declaration
        source = source_of(self.query, file)
        ours = [
            at for at, found in (await self._spelt(member, parameter.name)).items() if (file, parameter.at) in found
        ]
        tag = re.compile(_TAG.format(re.escape(parameter.name)), re.MULTILINE)
        if tagged := tag.search(source.content, source.line_start(source.doc_start(symbol.start)), symbol.end):
            if name:
                self.put(file, *tagged.span(2), name)
            elif tagged[1] is not None and not tagged[0].rstrip().endswith(("*/", '"""')):
                self.put(file, *tagged.span(), "")
        if name:
            for at in ours:
                is_key_too = source.grammar.shorthand(source.root, at)
                self.put(file, at, at + len(parameter.name), f"{parameter.name}: {name}" if is_key_too else name)
            return
        gone = [*self.dropped[file], parameter[1:3]]
        needed = [(file, at) for at in ours if not any(start <= at < end for start, end in gone)]
        if needed and not self.force:
            message = f"{symbol.label} still uses {parameter.name}. Remove those uses first, or pass force."
            raise refusal_at(self.query, message, needed)

    def _listed(self, member: Function, order: list[tuple[int | None, str]], names: dict[int, str], copy: Copy) -> str:
        own, shift = member.parameters, len(member.receiver)
        unnamed = any(not each.name for each in own)
        items: list[tuple[int | None, str]] = [(0, copy(*each[1:3])) for each in member.receiver]
        for (index, text), (following, next_text) in zip(order, [*order[1:], (None, "")], strict=False):
            if text:
                text = self.dialect.unnamed(text) if unnamed else text
            elif index is not None:
                each = own[index]
                name = names.get(index, each.name)
                if not each.shared_type:
                    text = copy(each.start, each.at) + name + copy(each.at + len(each.name), each.end)
                elif following is not None and not next_text and own[following].shared_type == each.shared_type:
                    text = name
                else:
                    text = f"{name} {copy(*each.shared_type)}"
            items.append((None if index is None else index + shift, text))
        source = source_of(self.query, member.declaration.file)
        return relisted(source, member.listed, [each[1:3] for each in (*member.receiver, *own)], items)
