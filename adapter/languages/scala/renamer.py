"""A rename's replacements. The check afterwards may not run, so whatever could change the meaning is refused."""

import re
from collections import defaultdict

from adapter.core.query import Query
from adapter.core.uses import Subject, Uses
from adapter.edits.plan import Replacement
from adapter.languages.scala import identifiers
from adapter.languages.scala.index.loading import index_for
from adapter.languages.scala.index.symbols import place_of
from adapter.languages.scala.index.uses import Recorded, recorded_uses
from adapter.languages.scala.semanticdb import names
from adapter.languages.scala.semanticdb.document import Document
from adapter.languages.scala.semanticdb.project import Compiled
from adapter.syntax import parser
from adapter.syntax.parser import Node
from adapter.tools.refactor.rename.renamer import Renamer
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place

_PRECEDENCE = ("|", "^", "&", "=!", "<>", ":", "+-", "*/%")
_PATTERNS = re.compile(r"case_clause|(?!typed_|capture_)\w+_pattern")


def _refusal(why: str, place: Place | None = None) -> Failure:
    return Failure("refused", f"{why} Change the request, or pass force.", [str(place)] if place else [])


class ScalaRenamer(Renamer):
    async def edits(
        self, place: Place, subject: Subject, uses: Uses, new_name: str
    ) -> tuple[dict[str, set[Replacement]], dict[str, str]]:
        if compiled := await index_for(self.query, place.file):
            return _replacements(self.query, compiled, place, subject.name, new_name, force=self.force), {}
        return await super().edits(place, subject, uses, new_name)


def _replacements(
    query: Query, compiled: Compiled, place: Place, old: str, new: str, *, force: bool
) -> dict[str, set[Replacement]]:
    uses, old = recorded_uses(query, compiled, place, whole=True), old.removesuffix("_=")
    document = compiled.documents.get(place.file)
    if not document or not uses.family:
        raise Failure("refused", f"The compiler has no current record of {old} at {place}. Compile, and ask again.")
    alias = _alias_of(query, document, old, uses)
    if not force:
        _refuse_doubts(query, compiled, uses, old, new.strip("`"), alias=alias is not None)
    edits: dict[str, set[Replacement]] = defaultdict(set)
    spelt = [key for key in uses.found if key not in uses.unspelt and (alias is None or key[0] == place.file)]
    for file, at in spelt if alias is None else [*spelt, (place.file, alias)]:
        node = identifiers.node_at(query.index.tree(query.view, file), at)
        content = compiled.documents[file].text.content
        word = re.compile(rf"{re.escape(old)}(_=)?").match(content, at)
        if word and (node.text().strip("`") == word[0] or "identifier" not in node.kind()):
            name = f"{new}_=" if word[1] else new
            kept = _other_overloads(compiled, compiled.documents[file], at, uses) and alias is None
            edits[file].add(_replacement(content, node, word, name, keep_old=kept))
            if not force:
                _refuse_regrouping(compiled.documents[file], node, old, new.strip("`"))
    if not edits:
        raise Failure("unsupported", f"{old} has no name in the source. Give it one with replace_text.")
    return edits


def _alias_of(query: Query, document: Document, old: str, uses: Recorded) -> int | None:
    """Where an import gave the symbol the name that is being renamed."""
    aliases = query.index.outline(query.view, document.file).aliases
    own = (each for each in aliases if (document.file, each.original.at) in uses.found and each.original.name != old)
    return next((each.alias.at for each in own if each.alias.name == old), None)


def _other_overloads(compiled: Compiled, document: Document, at: int, uses: Recorded) -> bool:
    """Whether an imported name also brings in something that keeps it."""
    if uses.found.get((document.file, at)) != "import":
        return False
    marks = [each.symbol for each in document.at(at)]
    namesakes = (
        each for one in marks for each in compiled.named(names.name(one)) if names.owner(each) == names.owner(one)
    )
    return any(compiled.written(each) not in uses.family for each in (*marks, *namesakes))


def _replacement(content: str, node: Node, word: re.Match[str], name: str, *, keep_old: bool) -> Replacement:
    quoted = content[word.start() - 1 : word.start()] == "`"
    start, end = word.start() - quoted, word.end() + quoted
    parent = node.parent() or node
    # In a pattern, a name in lower case would bind a new variable.
    compares = _PATTERNS.fullmatch(parent.kind()) and node.kind() == "identifier" and parent.field("body") != node
    if compares and (quoted or word[0][0].isupper()) and not name[0].isupper() and not name.startswith("`"):
        name = f"`{name}`"
    if keep_old:
        if "renamed" in parent.kind():
            raise Failure("refused", f"An import gives several overloads of {word[0]} one alias. Split it first.")
        both = f"{content[start:end]}, {name}"
        name = both if parent.kind() == "namespace_selectors" else f"{{{both}}}"
    if content[start - 1 : start] == "$" and not re.fullmatch(r"\w+", name):
        name = f"{{{name}}}"
    return Replacement(
        start,
        end,
        _separator(content[start - 1 : start], name[0]) + name + _separator(name[-1], content[end : end + 1]),
    )


def _separator(before: str, after: str) -> str:
    """A space, where two tokens would run together."""
    return " " if re.fullmatch(r"\w\w|[-!#%&*+/:<=>?@\\^|~_]{2}", before + after) else ""


def _precedence(name: str) -> tuple[int, bool]:
    """An infix operator's precedence, and whether it groups to the right."""
    if identifiers.is_assignment(name):
        return -1, False
    level = next((index + 1 for index, first in enumerate(_PRECEDENCE) if name[0] in first), len(_PRECEDENCE) + 1)
    return 0 if re.match(r"[\w$]", name) else level, name.endswith(":")


def _refuse_regrouping(document: Document, node: Node, old: str, new: str) -> None:
    parent = node.parent()
    if not parent or not parent.kind().startswith("infix") or parent.field("operator") != node:
        return
    chained = any(each.kind() == parent.kind() for each in (*parent.ancestors()[:1], *parent.named_children()))
    if _precedence(old)[1] != _precedence(new)[1] or (chained and _precedence(old) != _precedence(new)):
        where = place_of(document, parser.start(node))
        raise _refusal(f"As an operator, {new} would group the expression at {where} differently.", where)


def _refuse_doubts(query: Query, compiled: Compiled, uses: Recorded, old: str, new: str, *, alias: bool) -> None:
    def where(key: tuple[str, int]) -> Place:
        return Place(key[0], *query.view.text(key[0]).position(key[1]))

    if not alias:
        for symbol in uses.family:
            if symbol not in compiled.homes:
                raise _refusal(f"{old} is {names.dotted(symbol)}, which a library owns.")
            if not compiled.is_written(symbol):
                raise _refusal(f"The compiler makes {names.dotted(symbol)} under this name.")
        for key in sorted(uses.unspelt):
            if uses.found[key] != "implicit":
                raise _refusal(
                    f"The call at {where(key)} reaches {old} without spelling it, and only by that name.", where(key)
                )
    for key, kind in sorted(uses.possible.items()):
        if kind != "string":
            raise _refusal(f"{where(key)} spells {old}, and the compiler did not record what it means.", where(key))
    for file in sorted({file for file, _ in uses.found}):
        ours = [each for each in query.index.occurrences(query.view, file, old) if (file, each.at) in uses.found]
        for rival in query.index.occurrences(query.view, file, new):
            if rival.kind != "string" and not rival.qualified:
                reach = _scope_of(query, compiled, file, rival.at)
                if any(not each.qualified and each.at in reach for each in ours):
                    raise _refusal(f"{new} is already in use at {where((file, rival.at))}.", where((file, rival.at)))


def _scope_of(query: Query, compiled: Compiled, file: str, at: int) -> range:
    """Where a name may mean what it means at an offset: a local one in its function, any other in its whole file."""
    document = compiled.documents[file]
    marks = document.at(at)
    local = marks and all(names.is_local(each.symbol) or names.mark(each.symbol) in "([" for each in marks)
    home = document.definition(marks[0].symbol) if local else None
    around = query.index.outline(query.view, file).enclosing(home.start) if home else None
    return range(around.start, around.end) if around else range(len(document.text.content))
