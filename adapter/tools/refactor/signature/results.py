"""Changes what a function and its overrides return."""

from adapter.core.uses import Key, Uses
from adapter.edits.dialect.lookup import site_of
from adapter.edits.dialect.model import Site
from adapter.syntax import parser
from adapter.syntax.language import Part
from adapter.syntax.parser import Node, span
from adapter.tools.refactor.signature.edit import Edit, Function
from lsp_clients.base.errors import Failure


class Results(Part):
    """As it stands, it is for one result whose type follows the parameters. The check for new errors does the rest."""

    module = "results"

    signature = ""  # a function with the result type {}
    field = "return_type"  # of a declaration's node
    lead = ""  # what stands between the parameters and the type

    def __init__(self, edit: Edit, given: str) -> None:
        self.edit, self.query, self.given = edit, edit.query, given
        self.ignoring: list[Key] = []  # the calls that take no notice of a new result

    @property
    def changes_type_of_value(self) -> bool:
        """Whether the function no longer fits where it was passed, nor the library's method that it implements."""
        return False

    async def follow(self, uses: Uses, unsure: list[Key]) -> None:
        if not self.signature:
            raise Failure("unsupported", f"returns does not work in {self.edit.dialect.grammar.name}. Use edit_member.")
        self._check_type()
        for member in (*self.edit.family, *self.edit.open):
            self.declare(member)

    def _check_type(self) -> None:
        source, start = (
            self.edit.dialect.parsed(self.signature.format(self.given)),
            self.signature.format("\0").index("\0"),
        )
        extent = (start, start + len(self.given))
        written = (node.field(self.field) for node in source.nodes_around(*extent))
        if source.is_broken or not any(node and span(node) == extent for node in written):
            raise Failure("bad_argument", f"{self.given!r} is no type in {source.grammar.name}. Give one type alone.")

    def site(self, member: Function) -> Site:
        return site_of(self.query, member.declaration)

    def written(self, member: Function) -> Node | None:
        """Its result type, if it declares one."""
        return (member.listed.parent() or member.listed).field(self.field)

    def type_for(self, member: Function) -> str:
        return self.given

    def declare(self, member: Function) -> None:
        file, text = member.declaration.file, self.type_for(member)
        if old := self.written(member):
            self.edit.put(file, *span(old), text)
        else:
            lists = [member.listed, *(node for node in member.listed.next_all() if node.kind() == member.listed.kind())]
            end = max(map(parser.end, lists))
            self.edit.put(file, end, end, self.lead + text)
