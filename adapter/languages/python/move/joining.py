"""Joins a `from` import that a move has made to one of the same module that was there."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from adapter.edits.dialect.lookup import settled, source_of
from adapter.edits.draft import Draft
from adapter.edits.plan import Replacement
from adapter.edits.source import Source
from adapter.languages.python.dialect import IMPORTS, PYTHON
from adapter.syntax import parser
from adapter.syntax.parser import Node

_USUAL_WIDTH = 88


def join_imports(draft: Draft, file: str) -> None:
    before = Counter[str]()
    if draft.query.snapshot.in_project(file):
        before.update(module for module, _ in _joinable(source_of(draft.query, file)))
    # A file that has two statements for one module keeps them apart on purpose.
    if max(before.values(), default=0) > 1:
        return
    old = {each.code for each in PYTHON.imports(source_of(draft.query, file))} if before else set()
    while pair := _pair(source := settled(draft, file), old):
        kept, joining = pair
        draft.replace(file, *_with_name(source, kept, joining.field_children("name")[0].text()))
        draft.replace(file, *source.removal(*parser.span(joining)))


def _joinable(source: Source) -> Iterator[tuple[str, Node]]:
    """Import sorters keep a star and an alias apart."""
    for statement in parser.find_kinds(source.root, ["import_from_statement"]):
        module, names = statement.field("module_name"), statement.field_children("name")
        if module and names and all(name.kind() == "dotted_name" for name in names):
            yield module.text(), statement


def _run_of(statement: Node) -> int:
    """Where the imports start that follow one another up to this one."""
    while (earlier := statement.prev()) and earlier.kind() in (*IMPORTS, "comment"):
        statement = earlier
    return parser.start(statement)


def _pair(source: Source, old: set[str]) -> tuple[Node, Node] | None:
    """A statement to keep, and a new one with one name and no comment."""
    groups: dict[tuple[str, int], list[Node]] = defaultdict(list)
    for module, statement in _joinable(source):
        start, end = parser.span(statement)
        if source.starts_line(start) and source.past_remark(end) is not None:
            groups[module, _run_of(statement)].append(statement)
    for (module, _), statements in groups.items():
        for statement in reversed(statements if len(statements) > 1 else []):
            names, (start, end) = statement.field_children("name"), parser.span(statement)
            has_comment = "#" in source.content[start : source.line_end(end)]
            if len(names) == 1 and f"from {module} import {names[0].text()}" not in old and not has_comment:
                return next(other for other in statements if parser.start(other) != start), statement
    return None


def _order(name: str) -> tuple[int, str]:
    """Constants, classes and then the rest, as import sorters have them."""
    return 0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2, name.lower()


def _with_name(source: Source, statement: Node, name: str) -> Replacement:
    items = statement.field_children("name")
    names = [item.text() for item in items]
    if name in names:
        return Replacement(parser.start(statement), parser.start(statement), "")
    order = next((key for key in (_order, str.lower, str) if names == sorted(names, key=key)), None)
    index = sorted([*names, name], key=order).index(name) if order else len(names)
    first, last = parser.start(items[0]), parser.end(items[-1])
    is_wrapped = source.starts_line(first) and statement.text().endswith(")")
    if is_wrapped and all(source.starts_line(parser.start(item)) for item in items):
        indent = source.indent_at(first)
        if index < len(items):
            at = source.doc_start(parser.start(items[index]))
            return Replacement(at, at, f"{name},\n{indent}")
        if source.content.startswith(",", last) and (end := source.past_remark(last + 1)):
            return Replacement(end, end, f"\n{indent}{name},")
        return Replacement(last, last, f",\n{indent}{name}")
    line = source.content[source.line_start(first) : source.line_end(first)]
    width = max(_USUAL_WIDTH, *map(len, source.content.splitlines()))
    if len(f"{line}, {name}") > width and statement.text() == line.strip() and not line.endswith(")"):
        indent, step = source.indent_at(first), PYTHON.step(source)
        listed = "".join(f"{indent}{step}{each},\n" for each in (*names[:index], name, *names[index:]))
        return Replacement(first, last, f"(\n{listed}{indent})")
    if index < len(items):
        return Replacement(parser.start(items[index]), parser.start(items[index]), f"{name}, ")
    return Replacement(last, last, f", {name}")
