"""A shorthand field may follow `ref` or `mut`, or stand in a macro's arguments, where the parser sees only tokens."""

import re

from adapter.core.uses import Subject, Uses
from adapter.edits.plan import Replacement
from adapter.semantics.lookup import offset_of
from adapter.syntax import parser
from adapter.syntax.parser import Node
from adapter.tools.refactor.rename.renamer import Renamer

_BEFORE = re.compile(r"(?:\bref\s+)?(?:\bmut\s+)?\Z")


def _is_field_among_tokens(name: Node, tree: Node) -> bool:
    before, after, head = name.prev(), name.next(), tree.prev()
    while before and (before.text() in ("ref", "mut") or before.kind().endswith("comment")):
        before = before.prev()
    is_literal = tree.text().startswith("{") and head is not None and head.text()[:1].isupper()
    if not (is_literal and before and after and before.text() in ("{", ",") and after.text() in (",", "}")):
        return False
    # `if size > LIMIT { size }` is a block.
    return not (head and head.text().isupper() and len(head.text()) > 1)


def in_shorthand(root: Node, content: str, at: int) -> tuple[int, str] | None:
    """Where a field is also a variable: the start of that variable's pattern, and its text before the name."""
    *_, parent, name = parser.holding(root, at)
    is_parsed = name.kind() == "shorthand_field_identifier" or parent.kind() == "shorthand_field_initializer"
    if not is_parsed and not (parent.kind() == "token_tree" and _is_field_among_tokens(name, parent)):
        return None
    before = _BEFORE.search(content, max(at - 20, 0), at)
    assert before
    return before.start(), before[0]


class RustRenamer(Renamer):
    async def further_edits(self, subject: Subject, uses: Uses, new_name: str) -> list[tuple[str, Replacement]]:
        query, name, home = self.query, subject.name, subject.places[0]
        at = offset_of(query, home)
        is_field = any(each.qualified for each in query.index.occurrences_within(query.view, home.file, at, at + 1))
        found = []
        for file, at in uses.found:
            content = query.view.text(file).content
            if not query.snapshot.in_project(file) or not content.startswith(name, at):
                continue
            if shorthand := in_shorthand(query.index.tree(query.view, file), content, at):
                start, prefix = shorthand
                field, variable = (new_name, name) if is_field else (name, new_name)
                if prefix:
                    found.append((file, Replacement(start, at, f"{field}: {prefix}")))
                found.append((file, Replacement(at, at + len(name), variable if prefix else f"{field}: {variable}")))
        return found
