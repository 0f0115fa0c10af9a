"""Why a server ties a place to no declaration, or to one that only stands in for the symbol."""

import os
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable

from adapter.core.query import Query
from adapter.core.uses import Key, Use, Uses
from adapter.model.kinds import Why
from adapter.model.symbols import Occurrence, Symbol
from adapter.semantics.branches import is_in_branch
from adapter.semantics.declarations import module_of, qualified_name
from adapter.semantics.lookup import all_definitions, offset_of, place_of
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import WORD, stem
from adapter.syntax.language import grammar_of
from lsp_clients.base.files import inside, nearest
from lsp_clients.base.positions import Place

_RECEIVER = re.compile(r"(?<![\w.$])([\w$]+)(?:\??\.[\w$]+|\([^()]*\)|\[[^\[\]]*\])*\??\.\Z")
_DEPENDENCY = re.compile(r"(?:^|/)(?:node_modules|vendor|[\w.]+-packages)/")
_COPIES = re.compile(r"^(.*?)(?:^|/)(dist|build|out|lib|_?vendor|vendored|third_party)(?=/)")
_USUAL_FOLDERS = frozenset({"src", "lib", "dist", "packages", "internal", "pkg", "types", "utils", "main", "java"})


def is_import(query: Query, place: Place) -> bool:
    """Where an import fails, a server may give the import itself as the declaration."""
    if not place.col or not query.snapshot.in_project(place.file):
        return False
    at = offset_of(query, place)
    word = WORD.match(query.view.text(place.file).content, at)
    if word:  # by name, stored words serve
        spelt = query.index.occurrences(query.view, place.file, word[0])
        return any(each.kind == "import" and each.at == at for each in spelt)
    return any(each.kind == "import" for each in query.index.occurrences_within(query.view, place.file, at, at + 1))


def stands_in(query: Query, user: str, target: Place, found: Declaration | None, own: Declaration) -> bool:
    """Whether what a file's name leads to is a copy of a declaration: built from it, vendored or installed."""
    if not query.snapshot.in_project(own.file) or target.file == own.file:
        return False
    same = found is not None and found.symbol.label == own.symbol.label
    twin = found is not None and same and qualified_name(query, found) == qualified_name(query, own)
    if query.snapshot.in_project(target.file):
        return same and _is_committed_copy(user, target.file, own.file, twin)
    if twin:
        return True
    if os.path.isabs(target.file) or "-packages/" in target.file:
        return False
    if dependency := _DEPENDENCY.search(target.file):
        return same and _is_same_package(target.file[dependency.end() :], own.file)
    output = nearest(target.file, query.snapshot.left_out) or target.file
    return (
        (same or not found)
        and inside(own.file, os.path.dirname(output))
        and not query.spec(own.file).exhaustive_references
    )


def _is_same_package(copy: str, source: str) -> bool:
    (*folders, name), (*own_folders, own_name) = copy.split("/"), source.split("/")
    is_same_file = name == own_name and own_folders[-1:] in ([], folders[-1:])
    return is_same_file or bool(set(own_folders) & set(folders) - _USUAL_FOLDERS)


def _is_committed_copy(user: str, copy: str, source: str, has_its_name: bool) -> bool:
    if has_its_name and stem(stem(copy)) == stem(source):
        return True  # it declares the source's types
    folder = _COPIES.search(copy)
    if not folder or inside(source, folder[0]) or inside(user, folder[0]):
        return False
    is_output = folder[2] in ("dist", "build", "out") or copy.endswith(".d.ts")
    return has_its_name or (is_output and inside(source, folder[1]))


def is_passed_key(query: Query, key: Key, declaration: Declaration) -> bool:
    """A key that declares itself may be compared with a field, or replace an export of the module named before it."""
    (file, at), symbol = key, declaration.symbol
    if at not in query.index.derived(query.view, file, grammar_of(file).passed_keys):
        return False
    if symbol.container:
        return symbol.kind == "field"
    modules = re.findall(
        r"""\(["'](?:[^"'\n]*/)?([\w-]+)[.\w]*["'],""", query.view.text(file).content[max(at - 600, 0) : at]
    )
    return bool(modules) and modules[-1] in re.split(r"[./]", declaration.file)[-3:-1]


def imported_instead(query: Query, uses: Uses, spelt: dict[Key, Occurrence], own: Declaration) -> list[Key]:
    """Where one branch imports the symbol, the imports by which another takes its name from another module.

    A server has one variable for both, and may list them all as uses.
    """

    def scope_of(file: str, at: int) -> tuple[str, Symbol | None] | None:
        if not grammar_of(file).dynamic_members or not is_in_branch(query, file, at):
            return None
        outline, content = query.index.outline(query.view, file), query.view.text(file).content
        is_module = content.startswith(grammar_of(file).after_module, at + len(spelt[file, at].name))
        binds_nothing = is_module or any(alias.original.at == at for alias in outline.aliases)
        return None if binds_nothing else (file, outline.enclosing(at))

    modules: dict[Hashable, dict[Key, str | None]] = defaultdict(dict)
    for (file, at), each in spelt.items():
        if each.kind == "import" and (scope := scope_of(file, at)):
            modules[scope, each.name][file, at] = grammar_of(file).imported_from(query.view.text(file).content, at)
    rivalling = (by_key for by_key in modules.values() if len(set(by_key.values())) > 1)
    holders = _holders(query, own)
    return [
        key
        for by_key in rivalling
        if not uses.found.keys().isdisjoint(by_key)
        for key, module in by_key.items()
        if module not in holders
    ]


def is_fallback(query: Query, uses: Uses, found: Declaration) -> bool:
    """Whether its file also imports the symbol under this name, so that the name means either."""
    file, symbol = found
    if symbol.container or not query.snapshot.in_project(file) or not grammar_of(file).dynamic_members:
        return False
    aliased = {each.original.at for each in query.index.outline(query.view, file).aliases}
    imports = (each.at for each in query.index.occurrences(query.view, file, symbol.name) if each.kind == "import")
    return any((file, at) in uses.found and at not in aliased for at in imports)


def of_pattern(query: Query, key: Key, declaration: Declaration) -> Why | None:
    """For a pattern like `{ total } = cart`, where nothing is known of what it takes apart."""
    if grammar_of(key[0]).is_taken_from_module(query.view.text(key[0]).content, key[1]):
        return None if declaration.symbol.container else "unresolved"
    return "untyped"


async def explain(query: Query, uses: Uses, spelt: dict[Key, Occurrence], declaration: Declaration) -> None:
    """For a language whose receivers may have no type. A name that plainly means the symbol becomes a use."""
    by_file = defaultdict(list)
    for use in uses.possible:
        if use.kind != "string" and use[:2] not in uses.doubts:
            by_file[use.file].append(use)
    for file, own in by_file.items():
        # An unknown receiver matters only where nothing else could be meant, and asking about each is dear.
        receivers = [] if uses.rivals else [_receiver(query, use, spelt[use[:2]]) for use in own]
        failed = await _failed_imports(query, file, {*_holders(query, declaration), *filter(None, receivers)})
        for use in sorted(own, key=lambda use: use.kind != "import"):  # an import binds the others
            each = spelt[use[:2]]
            why = _why(query, use, each, failed, declaration)
            means_it = None if why == "untyped" else _by_syntax(query, uses, use, each, why, declaration)
            if means_it:
                uses.found[use[:2]] = use
            elif means_it is None:
                uses.doubts[use[:2]] = why
            if each.callee >= 0 and _receiver(query, use, each) in failed - _holders(query, declaration):
                uses.leaning[use[:2]] = False  # an argument of a library that is not installed
    uses.possible = [use for use in uses.possible if use.kind == "string" or use[:2] in uses.doubts]


def _why(query: Query, use: Use, spelt: Occurrence, failed: set[str], declaration: Declaration) -> Why:
    if is_conditional(query, use):
        return "inactive"
    if not spelt.qualified or not failed.isdisjoint({*_holders(query, declaration), _receiver(query, use, spelt)}):
        return "unresolved"
    return "untyped"


def is_conditional(query: Query, use: Use) -> bool:
    return is_in_branch(query, use.file, use.at)


def _by_syntax(query: Query, uses: Uses, use: Use, spelt: Occurrence, why: Why, own: Declaration) -> bool | None:
    """Whether a name in code that the server skips means the symbol. None where syntax cannot tell."""
    file, content, grammar = use.file, query.view.text(use.file).content, grammar_of(use.file)
    if spelt.kind == "import":
        if content.startswith(grammar.after_module, use.at + len(spelt.name)):
            return False  # a module of that name
        source = grammar.imported_from(content, use.at)
        return (why == "inactive" and source is not None and source in _holders(query, own)) or None
    if spelt.qualified:
        around = query.index.outline(query.view, file).around(use.at)
        in_owner = file == own.file and any(each.path == own.symbol.container for each in around[-2:-1])
        return (in_owner and content.endswith(grammar.own_receivers, 0, use.at)) or None
    bare = [each for each in query.index.occurrences(query.view, file, spelt.name) if not each.qualified]
    bindings = [each for each in bare if each.kind in ("import", "declaration", "write")]
    bindings = [each for each in bindings if not content.startswith(grammar.after_module, each.at + len(each.name))]
    ours = [(file, each.at) in uses.found for each in bindings]
    if own.symbol.container or not bindings:
        return None
    if all(ours):
        return True
    has_star = any(star in content for star in grammar.star_imports)
    may_be_imported = has_star or any(each.kind == "import" for each in bindings)
    return None if any(ours) or may_be_imported else False


def _holders(query: Query, declaration: Declaration) -> set[str]:
    """The names by which a file would import what holds the symbol."""
    file, symbol = declaration
    if symbol.container:
        return {symbol.container.partition(".")[0]}
    module = module_of(query, file, query.index.outline(query.view, file)) if declaration.grammar.has_parser else ""
    return set(re.findall(r"\w+$", module))


def _receiver(query: Query, use: Use, spelt: Occurrence) -> str:
    """`a` of `a.b().name`, and of `a.b(name=1)`."""
    at = spelt.callee if spelt.callee >= 0 else use.at
    found = _RECEIVER.search(query.view.text(use.file).content[max(at - 120, 0) : at])
    return found[1] if found else ""


async def _failed_imports(query: Query, file: str, names: Iterable[str]) -> set[str]:
    content, imports = query.view.text(file).content, {}
    for name in names:
        if name in content and name not in ("self", "this"):
            own = (each for each in query.index.occurrences(query.view, file, name) if each.kind == "import")
            imports.update({place_of(query, file, each.at): name for each in own})
    leads = await all_definitions(query, imports)
    return {imports[place] for place, targets in leads.items() if all(is_import(query, each) for each in targets)}
