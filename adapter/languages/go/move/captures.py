"""Go's names that would mean something else after a move, and still compile."""

import os
from collections.abc import Callable

from adapter.languages.go.dialect import GO, import_path
from adapter.languages.go.move.packages import Packages
from adapter.model.symbols import Symbol
from adapter.semantics.lookup import all_definitions, place_of
from adapter.semantics.word_search import files_spelling
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration

_PARAMETERS = ("parameter_declaration", "variadic_parameter_declaration", "type_parameter_declaration")
_LOCALS = ("var_spec", "const_spec", "type_spec", "short_var_declaration", "range_clause", *_PARAMETERS)
_SCOPES = ("block", "func_literal", "function_type", "if_statement", "for_statement", "expression_case")


def refuse_hidden(mover: Packages, file: str, at: int, name: str) -> None:
    """Refuses to write a name at an offset where a local one is in scope."""
    top = mover.source(file).nodes_around(at, at + 1)[-2]
    for node in parser.find_kinds(top, _LOCALS):
        left = node.field("left")
        if any(each.text() == name for each in (left.named_children() if left else node.field_children("name"))):
            scope = next((each for each in node.ancestors() if each.kind() in _SCOPES), top)
            if parser.end(node) <= at < parser.end(scope):
                mover.refuse(f"A local name would hide {name}. Rename it first", [(file, parser.start(node))])


async def _refuse_foreign(mover: Packages, file: str, chosen: Callable[[str, int], bool], folders: set[str]) -> None:
    """Refuses a chosen bare name that no package in the folders declares: a built-in, or one of a dot import."""
    query, source = mover.query, mover.source(file)
    packages = set(map(mover.bound, GO.imports(source)))  # a clash with one of them does not compile
    bare = (each for each in source.occurrences if not each.qualified and each.kind not in ("import", "declaration"))
    places = {
        place_of(query, file, each.at): each
        for each in bare
        if each.name not in packages and chosen(each.name, each.at)
    }
    for place, found in (await all_definitions(query, places)).items():
        if found and not any(os.path.dirname(each.file) in folders for each in found):
            spelt = places[place]
            mover.refuse(
                f"{spelt.name} would come to mean something else. Rename one of them first", [(file, spelt.at)]
            )


def _dot_imports(mover: Packages, file: str) -> set[str]:
    imports = GO.imports(mover.source(file)) if file in mover.sources else []
    return {import_path(each) for each in imports if each.name == "."}


async def refuse_captures(mover: Packages, moving: list[Declaration], file: str, to: str, package: str) -> None:
    """`package` is the name of the one that `to` is in."""
    old, new = os.path.dirname(file), os.path.dirname(to)
    in_package = [each for each in mover.files_in(new) if mover.package(each) == package and old != new]
    there = {each.symbol.path for other in in_package for each in mover.outermost(other)}
    for home in sorted({each.file for each in moving}):
        own = [each.symbol for each in moving if each.file == home]
        dots, new_dots = _dot_imports(mover, home), _dot_imports(mover, to)
        swapped = bool(dots - new_dots and new_dots - dots)

        def moves(name: str, at: int, own: list[Symbol] = own, *, swapped: bool = swapped) -> bool:
            at_risk = name in there or (swapped and name[0].isupper())
            return at_risk and any(each.start <= at < each.end for each in own)

        await _refuse_foreign(mover, home, moves, {old, new})
    arriving = {each.symbol.path for each in moving if not each.symbol.container}
    for other in sorted({each for name in arriving for each in files_spelling(mover.query, name, in_package)}):
        await _refuse_foreign(mover, other, lambda name, _: name in arriving, {old, new})
