"""The tables and columns that JPA names after classes and fields. A database is not renamed with the code."""

import re
from collections.abc import Iterator

from adapter.core.ledger import Entry, Ledger
from adapter.core.spelling import Spelling
from adapter.languages.java.frameworks.spring.classes import Class, Classes, Member, Type
from adapter.languages.java.frameworks.spring.syntax import literals, values
from adapter.semantics.frameworks import likely, other
from adapter.semantics.ledger.naming import snake
from lsp_clients.base.turns import checkpoint

_MAPPED = frozenset({"Entity", "MappedSuperclass", "Embeddable"})
_TO_ONE = frozenset({"ManyToOne", "OneToOne"})
_COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/|'[^']*'", re.DOTALL)
_BEFORE_TABLE = r"""\b(?:into|from|join|table|update|references|exists|on)\s+["`]?(?:\w+\.)?"""


def _given(file: str, declared: Class | Member, *marks: str) -> list[str]:
    """The names that annotations spell out."""
    nodes = [node for mark in marks for node in values(declared.annotations.get(mark), "name")]
    return [name.text for name in literals(file, nodes)] or [node.text() for node in nodes]


def _table(entity: Class) -> str:
    given = _given(entity.file, entity, "Table") or _given(entity.file, entity, "Entity")
    return given[0] if given else entity.name


def _has_column(field: Member) -> bool:
    """Whether a column is named after it."""
    marks = field.annotations
    if "Transient" in marks or any(values(mark, "mappedBy") for mark in marks.values()):
        return False
    return not _given(field.owner.file, field, "Column", "JoinColumn", "JoinTable")


def _styles(name: str) -> str:
    return f"(?:{re.escape(snake(name))}|{re.escape(name)})"


def _has_own_table(classes: Classes, entity: Class) -> bool:
    bases = (base.declared for base in classes.ancestry(Type.of(entity))[1:] if base.declared)
    is_root = "Entity" in entity.annotations and not any("Entity" in base.annotations for base in bases)
    return is_root and not entity.annotations.keys() & {"Inheritance", "SecondaryTable", "SecondaryTables"}


def may_be_mapped(source: str) -> bool:
    return any(mark in source for mark in _MAPPED)


async def in_sql(classes: Classes, declared: Class | Member, ledger: Ledger) -> list[Entry]:
    """The spellings in SQL scripts: likely where the name is the database's, and else something else."""
    owner = declared if isinstance(declared, Class) else declared.owner
    is_method = isinstance(declared, Member) and declared.is_method
    if not _MAPPED & owner.annotations.keys() or has_property_access(classes, owner):
        return []
    ruled = [other(*entry[:3]) for entry in ledger.of("possible") if entry.file.endswith(".sql")]
    if isinstance(declared, Class):
        if "Entity" not in owner.annotations or _given(owner.file, owner, "Table", "Entity"):
            return ruled
        word, pattern, table = declared.name, f"{_BEFORE_TABLE}({_styles(declared.name)})\\b", ""
    elif is_method or not _has_column(declared):
        return ruled
    else:
        suffix = "_id" if _TO_ONE & declared.annotations.keys() else ""
        word, pattern = declared.name + suffix, rf"\b({_styles(declared.name)}){suffix}\b"
        table = rf"\b{_styles(_table(owner))}\b" if _has_own_table(classes, owner) else ""
    query = classes.query
    for file in sorted({file for name in (word, snake(word)) for file in await query.other_files(ledger.spec, name)}):
        if file.endswith(".sql") and not query.view.entry(file).skipped:
            ruled += _in_script(file, query.view.text(file).content, pattern, table)
    return ruled


def _in_script(file: str, content: str, pattern: str, table: str) -> Iterator[Entry]:
    """The matches in the statements that name a table."""
    code = _COMMENT.sub(lambda found: " " * len(found[0]), content)
    wanted = re.compile(pattern, re.IGNORECASE)
    for statement in re.finditer("[^;]+", code):
        checkpoint()
        if re.search(table, statement[0], re.IGNORECASE):
            for found in wanted.finditer(code, *statement.span()):
                yield likely(file, found.start(1), Spelling(found[1], "nothing", respelt=snake), "config")


def has_property_access(classes: Classes, entity: Class) -> bool:
    """Whether JPA maps its getters, not its fields."""
    members = [member for member, _ in classes.members(Type.of(entity)) if member.is_method]
    return any(member.annotations.keys() & {"Id", "EmbeddedId", "Access"} for member in members)
