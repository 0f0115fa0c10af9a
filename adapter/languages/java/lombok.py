"""The members that Lombok makes of a field, by their names."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from adapter.core.query import Query
from adapter.model.kinds import OccurrenceKind
from adapter.model.symbols import CALLABLE_KINDS, Symbol
from adapter.semantics.declarations import head_of, outline_of
from adapter.semantics.ledger.naming import capital, small, snake
from adapter.semantics.lookup import declared_at, offset_of
from adapter.semantics.word_search import any_source_holds
from adapter.syntax.declaration import Declaration
from lsp_clients.base.files import inside
from lsp_clients.base.positions import Place

Role = Literal["getter", "setter", "wither", "builder", "constant"]
_ASKED_BY: dict[Role, re.Pattern[str]] = {
    "getter": re.compile(r"@(?:lombok\.)?(?:Getter|Data|Value)\b"),
    "setter": re.compile(r"@(?:lombok\.)?(?:Setter|Data)\b"),
    "wither": re.compile(r"@(?:[\w.]+\.)?With(?:er|By)?\b"),
    "builder": re.compile(r"@(?:[\w.]+\.)?(?:Super)?Builder\b(?!\.)"),
    "constant": re.compile(r"@(?:[\w.]+\.)?FieldNameConstants\b"),
}
_PREFIXES = re.compile(r"\bAccessors\s*\([^)]*?\bprefix\s*=\s*(\{[^}]*\}|\"[^\"]*\")")
_CONFIGURED_PREFIX = re.compile(r"(?im)^\s*lombok\.accessors\.prefix\s*\+=\s*(\S+)")
_FLUENT = re.compile(r"\bfluent\s*=\s*true")
_SETTER_PREFIX = re.compile(r'\bsetterPrefix\s*=\s*"(\w+)"')
_SINGULAR = re.compile(r'@(?:lombok\.)?Singular\b(?:\s*\(\s*(?:value\s*=\s*)?"(\w+)")?')
# Lombok's own table is longer. With a word that it treats otherwise, the rename brings errors and is taken back.
_PLURALS = (
    ("children", "child"), ("Children", "Child"), ("people", "person"), ("People", "Person"), ("ies", "y"),
    ("tatuses", "tatus"), ("liases", "lias"), ("sses", "ss"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("s", ""),
)  # fmt: skip


class Member(NamedTuple):
    """A generated method or constant."""

    role: Role
    named: Callable[[str], str]  # its name, for a name of the field

    @property
    def kind(self) -> OccurrenceKind:
        return "read" if self.role in ("getter", "constant") else "write"


def is_imported(query: Query, file: str) -> bool:
    return "lombok." in query.view.text(file).content


def in_project(query: Query) -> bool:
    spec = query.catalog.for_file("A.java")
    return bool(spec and any_source_holds(query, spec, "lombok."))


def _singular(name: str) -> str:
    return next((name.removesuffix(many) + one for many, one in _PLURALS if name.endswith(many)), name)


def _configuration(query: Query, file: str) -> str:
    """The text of each lombok.config that applies to a file."""
    configs = query.snapshot.ending_in(("lombok.config",))
    return "\n".join(query.view.text(each).content for each in configs if inside(file, each.rpartition("/")[0]))


def _without_prefix(name: str, prefixes: list[str]) -> str:
    for prefix in prefixes:
        rest = name.removeprefix(prefix)
        if name.startswith(prefix) and rest and (not prefix[-1:].isalpha() or not rest[0].islower()):
            return small(rest) if prefix else name
    return name


def builder_members(head: str, holder_head: str, base: Callable[[str], str] = str) -> list[Member]:
    """A builder's methods for a field or a parameter. `holder_head` has the `@Builder`."""
    prefix = _SETTER_PREFIX.search(holder_head)

    def method(word: str) -> str:
        return prefix[1] + capital(word) if prefix else word

    members = [Member("builder", lambda name: method(base(name)))]
    if singular := _SINGULAR.search(head):
        members.append(Member("builder", lambda name: method(singular[1] or _singular(base(name)))))
        members.append(Member("builder", lambda name: f"clear{capital(base(name))}"))
    return members


async def members_of_field(query: Query, field: Declaration) -> list[Member]:
    """Those that the annotations ask for. Lombok leaves out one that is written by hand, which the server knows."""
    file, symbol = field
    if symbol.kind != "field" or not query.snapshot.in_project(file) or not is_imported(query, file):
        return []
    around = [each for each in (await outline_of(query, file)).around(symbol.at) if each != symbol]
    heads = [_annotated_head(query, field), *(head_of(query, Declaration(file, each)) for each in reversed(around))]
    own, configuration = " ".join(heads[:2]), _configuration(query, file)
    listed = _PREFIXES.search(" ".join(heads))
    prefixes = re.findall(r'"([^"]*)"', listed[1]) if listed else _CONFIGURED_PREFIX.findall(configuration)
    is_flag = bool(re.search(r"\bboolean\s+[\w$]+\s*(?:[=,]|$)", symbol.signature))

    def base(name: str) -> str:
        return _without_prefix(name, prefixes)

    def accessor(verb: str) -> Callable[[str], str]:
        def named(name: str) -> str:
            word = re.sub(r"^is(?=[^a-z])", "", base(name)) if is_flag else base(name)
            return verb + capital(word)

        return named

    members = [
        Member("getter", accessor("get")),
        Member("setter", accessor("set")),
        Member("wither", accessor("with")),
        Member("wither", lambda name: f"{accessor('with')(name)}By"),
        Member("constant", str),
        Member("constant", lambda name: snake(name).upper()),
        *builder_members(heads[0], own, base),
    ]
    if is_flag:
        members.append(Member("getter", accessor("is")))
    if _FLUENT.search(" ".join([*heads, configuration])):
        members += [Member("getter", base), Member("setter", base)]
    return [member for member in members if _ASKED_BY[member.role].search(own)]


def _annotated_head(query: Query, field: Declaration) -> str:
    """In `@Getter int a, b;` the annotation stands before both declarations."""
    file, symbol = field
    if symbol.start != symbol.at:
        return head_of(query, field)
    content = query.view.text(file).content
    return content[max(content.rfind(mark, 0, symbol.at) for mark in ";{}") + 1 : symbol.at]


async def annotated_by(query: Query, target: Place) -> Symbol | None:
    """The server puts what Lombok generates at the annotation that asks for it. This is the declaration around that."""
    if not target.col or not query.snapshot.in_project(target.file) or not is_imported(query, target.file):
        return None
    at = offset_of(query, target)
    if not query.view.text(target.file).content.startswith("@", at):
        return None
    return next(reversed((await outline_of(query, target.file)).around(at)), None)


async def made_of(query: Query, target: Place) -> Declaration | None:
    """The declaration behind the definition of a call, if Lombok generates what is called."""
    if holder := await annotated_by(query, target):
        return Declaration(target.file, holder)
    declared = await declared_at(query, target)
    return declared if declared and await members_of_field(query, declared) else None


async def field_behind(query: Query, word: str, target: Place) -> Declaration | None:
    """The field of a generated member, from its name and the annotation that the server gives as its definition."""
    holder = await annotated_by(query, target)
    if not holder or holder.kind in CALLABLE_KINDS:
        return None
    symbols = (await outline_of(query, target.file)).symbols
    fields = [holder] if holder.kind == "field" else [each for each in symbols if each.container == holder.path]
    return await field_with_member(query, [Declaration(target.file, each) for each in fields], word)


async def field_with_member(query: Query, fields: list[Declaration], word: str) -> Declaration | None:
    for field in fields:
        if any(member.named(field.symbol.name) == word for member in await members_of_field(query, field)):
            return field
    return None
