"""Where Java needs more than a new word at each use. jdtls's rename brings most of this too, but may fail."""

from adapter.core.query import Query
from adapter.core.uses import Subject, Uses
from adapter.edits.dialect.lookup import source_of
from adapter.edits.plan import Replacement
from adapter.languages.java.dialect import JAVA
from adapter.semantics.declarations import qualified_name
from adapter.semantics.ledger.naming import capital
from adapter.semantics.members import is_type, members_of, owner_of
from adapter.semantics.overrides import overridden
from adapter.semantics.subject import find_uses
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import whole_word
from adapter.tools.refactor.rename.renamer import Renamer


class JavaRenamer(Renamer):
    async def further_edits(self, subject: Subject, uses: Uses, new_name: str) -> list[tuple[str, Replacement]]:
        query = self.query
        declaration, name = subject.declaration, subject.name
        if not declaration:
            return []
        members = await members_of(query, declaration) if is_type(declaration) else []
        constructors = (each for each in members if each.symbol.kind == "constructor")
        edits = [(file, Replacement(each.at, each.at + len(name), new_name)) for file, each in constructors]
        if owner := await owner_of(query, declaration):
            edits += await _static_imports(query, owner, name, uses, new_name)
            if declaration.symbol.kind == "field":
                edits += await _accessors(query, owner, name, new_name)
            if (owner.symbol.kind, name) == ("annotation", "value"):
                edits += _unnamed_values(query, owner, uses, new_name)
        return edits


async def _accessors(query: Query, owner: Declaration, name: str, new_name: str) -> list[tuple[str, Replacement]]:
    """A field's getter and setter keep its name, as a template or a query may mean any of the three by it."""
    edits = []
    members = await members_of(query, owner)
    for prefix, count in (("get", 0), ("is", 0), ("set", 1)):
        old, new = prefix + capital(name), prefix + capital(new_name)
        named = [each for each in members if each.symbol.name == old and each.symbol.kind == "method"]
        accessors = [each for each in named if len(each.symbol.parameters or ()) == count]
        if len(accessors) != 1 or await overridden(query, accessors[0]):
            continue
        for file, at, _ in (await find_uses(query, Subject.of(accessors[0]), whole_family=True)).found.values():
            if query.snapshot.in_project(file) and whole_word(old).match(query.view.text(file).content, at):
                edits.append((file, Replacement(at, at + len(old), new)))
    return edits


def _unnamed_values(query: Query, owner: Declaration, uses: Uses, new_name: str) -> list[tuple[str, Replacement]]:
    """`@Tag("x")` is short for `@Tag(value = "x")`."""
    edits = []
    for file, at in (key for key in uses.found if query.snapshot.in_project(key[0])):
        source = source_of(query, file)
        for node in source.nodes_around(at, at + 1):
            label, arguments = node.field("name"), node.field("arguments")
            if node.kind() != "annotation" or not label or not arguments or parser.start(arguments) > at:
                continue
            if label.text().rpartition(".")[2] != owner.symbol.name:
                continue
            value = next(each for each in arguments.named_children() if not each.kind().endswith("comment"))
            if value.kind() != "element_value_pair":
                start = parser.start(value)
                edits.append((file, Replacement(start, start, f"{new_name} = ")))
                if at != start:  # the argument spells `value` for a reason of its own
                    edits.append((file, Replacement(at, at + 1, source.content[at])))
            break
    return edits


async def _static_imports(
    query: Query, owner: Declaration, name: str, uses: Uses, new_name: str
) -> list[tuple[str, Replacement]]:
    # One static import stands for all members of its name.
    if sum(each.symbol.name == name for each in await members_of(query, owner)) < 2:
        return []
    edits = []
    code = f"import static {qualified_name(query, owner)}.{name};"
    for file in sorted({use.file for use in (*uses.found.values(), *uses.possible)} & set(query.snapshot.project)):
        source = source_of(query, file)
        for imported in (each for each in JAVA.imports(source) if each.code == code):
            end = parser.end(imported.statement)
            at = source.content.rindex(name, 0, end)
            bare = [
                each
                for each in source.occurrences
                if each.name == name and not each.qualified and each.kind != "import"
            ]
            ours = [(file, each.at) in uses.found for each in bare]
            edits.append((file, Replacement(at, at + len(name), new_name if ours and all(ours) else name)))
            if any(ours) and not all(ours):
                edits.append((file, Replacement(end, end, f"\n{code.removesuffix(f'{name};')}{new_name};")))
    return edits
