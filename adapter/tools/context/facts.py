"""What `overview` needs of one source, stored by its content."""

import math
import re
from collections import Counter, defaultdict
from typing import Any, NamedTuple

from adapter.core.overdue import in_time
from adapter.core.query import Query
from adapter.files.roles import is_minified
from adapter.files.store import pack, unpack
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS, Symbol
from adapter.semantics.declarations import is_generated
from adapter.syntax.language import grammar_of, language_of
from adapter.tools.context.rules import rules_of
from lsp_clients.base.turns import checkpoint

_BATCH = 500
_COMMENT_LINE = re.compile(r"^[ \t]*(?://|#(?![\w\[])|/?\*).*", re.MULTILINE)
_BARE = re.compile(r"(?<![\w$.])[A-Za-z_$][\w$]*")
_QUALIFIED = re.compile(r"(?:\.|::|->)([A-Za-z_$][\w$]*)")
_PAIR = re.compile(r"(?<![\w$])([A-Za-z_$][\w$]*+)(?:\.|::)(?=([A-Za-z_$][\w$]*))")
_IMPORTED = re.compile(r"([A-Za-z_$][\w$]*)(?:\s+as\s+([\w$]+))?")


class Import(NamedTuple):
    module: str
    names: list[str]
    is_open: bool  # all of the module's names can stand bare
    # What follows a dot after each of the names, which may be modules. The module's own name is the empty one.
    qualified: dict[str, list[str]]


class Offer(NamedTuple):
    """A declaration at the top of a file."""

    name: str
    heft: float  # what it is worth apart from its uses
    own_uses: int


class Facts(NamedTuple):
    lines: int
    package: str
    imports: list[Import]
    offers: list[Offer]
    # Words with spaces between them take a tenth of the memory of a set.
    bare: str
    qualified: str
    main: int | None  # the offset at which a program starts
    is_generated: bool


def _heft(symbol: Symbol, lines: int) -> float:
    """A much used constant or one-line helper says less about a project than a less used class."""
    kind = 1.0 if symbol.kind in TYPE_KINDS else 0.8 if symbol.kind in CALLABLE_KINDS else 0.3
    is_minor = "private" in symbol.flags or symbol.name.startswith("_") or len(symbol.name) < 3
    return round(kind * math.pow(min(lines, 400), 0.35) * (0.3 if is_minor else 1), 2)


def _import(groups: dict[str, str], following: dict[str, list[str]]) -> Import:
    module, listed = groups["module"], re.sub(r"(?://|#).*", "", groups.get("names") or "")
    local_names = {name: alias or name for name, alias in _IMPORTED.findall(listed)}
    own_name = {} if local_names else {"": groups.get("alias") or re.split(r"[./:]", module)[-1]}
    qualified = {name: following[local] for name, local in (local_names | own_name).items() if local in following}
    return Import(module, list(local_names), groups.get("all") is not None, qualified)


def _read(query: Query, file: str) -> Facts:
    text, rules = query.view.text(file), rules_of(language_of(file))
    if is_minified(query.view.data(file)):
        return Facts(0, "", [], [], "", "", None, is_generated=True)
    outline = query.index.outline(query.view, file, keep=False)
    code = _COMMENT_LINE.sub("", text.content)
    bare = Counter(_BARE.findall(code))
    checkpoint()
    lines = Counter[str]()
    for symbol in outline.symbols:
        # A method may stand outside its type, and adds to it.
        if "local" not in symbol.flags:
            lines[symbol.path] += text.position(symbol.end)[0] - symbol.line + 1
            if symbol.container and not outline.enclosing(symbol.start):
                lines[symbol.container] += lines[symbol.path]
    top = {symbol.name: symbol for symbol in outline.symbols if is_offered(symbol)}
    following: dict[str, list[str]] = defaultdict(list)
    for qualifier, name in dict.fromkeys(_PAIR.findall(code)):
        following[qualifier].append(name)
    statements = (found for pattern in rules.imports for found in re.finditer(pattern, code, re.MULTILINE))
    imports = [_import(found.groupdict(), following) for found in statements]
    checkpoint()
    main = re.search(rules.main, text.content, re.MULTILINE)
    return Facts(
        lines=text.line_count,
        package=outline.package,
        imports=imports,
        offers=[Offer(name, _heft(symbol, lines[symbol.path]), max(bare[name] - 1, 0)) for name, symbol in top.items()],
        bare=" ".join(bare),
        qualified=" ".join(dict.fromkeys(_QUALIFIED.findall(code))),
        main=main.start() if main else None,
        is_generated=is_generated(query, file),
    )


def is_offered(symbol: Symbol) -> bool:
    return not symbol.container and {"local", "titled", "extension", "stub"}.isdisjoint(symbol.flags)


def _unpacked(value: list[Any]) -> Facts:
    lines, package, imports, offers, *rest = value
    return Facts(lines, package, list(map(Import._make, imports)), list(map(Offer._make, offers)), *rest)


async def facts_of(query: Query, files: list[str]) -> dict[str, Facts]:
    """Those that time allows. They are stored as they come, so asking again gets further."""
    index, view = query.index, query.view
    memory_key = (view.root, "overview")
    earlier: dict[tuple[str, str], Facts] = index.by_snapshot.get(memory_key) or {}
    versions = {file: (file, view.entry(file).digest) for file in files}
    known = {file: earlier[version] for file, version in versions.items() if version in earlier}
    keys = {
        file: index.stored_key("overview", digest, grammar_of(file).name, str(view.entry(file).embedded))
        for file, digest in versions.values()
        if file not in known
    }
    stored = index.store.get_many(list(keys.values()))
    for file, key in keys.items():
        checkpoint()
        if key in stored and (value := unpack(key, stored[key])[0]):
            known[file] = _unpacked(value)
    missing = [file for file in files if file not in known]
    async with in_time(query, "the sources that are not read yet", share=0.9):
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            await index.prepare(view, batch)
            known.update((file, _read(query, file)) for file in batch)
            index.store.put_many({keys[file]: pack(keys[file], known[file])[0] for file in batch})
    index.by_snapshot.put(memory_key, {versions[file]: known[file] for file in known}, min(40 * len(known), 900_000))
    return {file: known[file] for file in files if file in known}
