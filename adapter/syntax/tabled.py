"""A grammar that tells kinds of use apart by tables of node kinds."""

from adapter.model.kinds import OccurrenceKind
from adapter.model.symbols import Mention
from adapter.syntax import parser
from adapter.syntax.grammar import Grammar, is_field, mention
from adapter.syntax.parser import Node

Fields = dict[str, str]  # the kind of a parent, and the field in which the name stands


def stands_in(node: Node, parent: Node, table: Fields) -> bool:
    return parent.kind() in table and is_field(node, parent, table[parent.kind()])


def named_at(root: Node, at: int) -> Node:
    """The leaf at an offset."""
    inner = next((each for each in root.named_children() if parser.start(each) <= at < parser.end(each)), None)
    return root if inner is None else named_at(inner, at)


class Tabled(Grammar):
    members: tuple[str, ...] = ()  # the identifiers that name a member
    paths: Fields = {}  # what stands for its last name: a.b, a::b, a<T>
    declares: Fields = {}
    calls: Fields = {}
    assigns: Fields = {}
    imports: tuple[str, ...] = ()
    inherits: tuple[str, ...] = ()

    def last_name(self, node: Node | None) -> Node | None:
        while node is not None and node.kind() in self.paths:
            node = node.field(self.paths[node.kind()])
        return node if node is not None and node.kind() in self.identifiers else None

    def mentions(self, nodes: list[Node]) -> tuple[Mention, ...]:
        return tuple(mention(name) for name in map(self.last_name, nodes) if name)

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        member, is_type = node.kind() in self.members, node.kind() == "type_identifier"
        if stands_in(node, parent, self.declares):
            return "declaration", member
        while stands_in(node, parent, self.paths) and (above := parent.parent()):
            node, parent = parent, above
        if parent.kind() in self.imports:
            return "import", False
        if parent.kind() in self.inherits:
            return "inheritance", member
        if stands_in(node, parent, self.calls):
            return "call", member
        if stands_in(node, parent, self.assigns):
            return "write", member
        return "type" if is_type else "read", member
