"""The history tool."""

import asyncio
import os
import re

from adapter.core.overdue import in_time
from adapter.core.paging import clipped
from adapter.core.query import Query
from adapter.files.history import head_of
from adapter.model.answers import LazyItems
from adapter.model.arguments import Targeted
from adapter.model.tools.history import Change, CommitItem, HistoryResult
from adapter.semantics.declarations import qualified_name
from adapter.semantics.targets.resolve import declaration_by_syntax
from adapter.semantics.versions.comparison import changes_of
from adapter.semantics.versions.version import SymbolVersion, VersionCache, text_of
from adapter.syntax.declaration import Declaration
from adapter.tools.history.checkout import Checkout
from adapter.tools.history.hunks import CONTEXT, Lines, unified
from adapter.tools.history.sighting import Sighting
from adapter.tools.history.walk import UNCOMMITTED, Step, Walk, WorkingTree
from lsp_clients.base.errors import Failure

_MESSAGE_LIMIT = 300
_TRAILER = re.compile(r"^(?:[\w-]+-by|Change-Id|git-svn-id): .*", re.MULTILINE | re.IGNORECASE)
_SHARE_OF_TIME = 0.8  # the rest is for describing what was found


async def history(query: Query, arguments: Targeted) -> HistoryResult:
    declaration = await declaration_by_syntax(query, arguments["target"])
    # The file may be a link, or lie in a submodule.
    real = os.path.realpath(query.view.path(declaration.file))
    repository, head = await asyncio.to_thread(head_of, os.path.dirname(real), "history", "Use read instead")
    checkout, versions = Checkout(query, repository), VersionCache()
    present = _version_of(query, declaration, os.path.relpath(real, repository.top), versions)
    working_tree = WorkingTree(lambda: checkout.changes_since(head) if head else [], checkout.data)
    walk = Walk(checkout.commits, working_tree, versions, query.gaps)
    async with in_time(query, "the older commits", _SHARE_OF_TIME):
        walk.follow(Sighting.of(present, present.source.text, present.symbol.at), head)
    steps = {step.commit.id: step for step in walk.steps()}
    items = LazyItems(list(steps), lambda commit: _item(steps[commit], checkout, versions, arguments))
    return {"symbol": qualified_name(query, declaration), "items": items}


def _version_of(query: Query, declaration: Declaration, path: str, versions: VersionCache) -> SymbolVersion:
    file, symbol = declaration
    text, outline = text_of(file, query.view.data(file)), query.index.outline(query.view, file)
    if text:
        has_same_offsets = text.content == query.view.text(file).content
        source = versions.of(path, text, declaration.grammar, outline if has_same_offsets else None)
        for version in source.symbols:
            if (version.symbol.line, version.symbol.col) == (symbol.line, symbol.col):
                return version
    raise Failure("not_found", f"{symbol.name} cannot be read from {file}. Check the file with diagnostics.")


def _changes(old: Sighting | None, new: Sighting, versions: VersionCache) -> list[Change]:
    if not old:
        return ["added"]
    before, after = old.version(versions), new.version(versions)
    changes: list[Change] = []
    if before.own_name != after.own_name:
        changes.append("renamed")
    if (old.file, before.symbol.container) != (new.file, after.symbol.container):
        changes.append("moved")
    in_text = changes_of(before, after, with_members=True)
    return changes if changes and in_text == ["layout"] else [*changes, *in_text]


def _lines(sighting: Sighting | None) -> Lines:
    return Lines(sighting.text.position(sighting.span[0])[0], sighting.lines) if sighting else Lines(0, [])


def _message(whole: str) -> str:
    """The subject, and the start of the body on one line."""
    subject, _, body = _TRAILER.sub("", whole).strip().partition("\n")
    return clipped(f"{subject}\n{' '.join(body.split())}".strip(), _MESSAGE_LIMIT)


def _item(step: Step, checkout: Checkout, versions: VersionCache, arguments: Targeted) -> CommitItem:
    commit, old, new = step
    is_detailed = arguments.get("detailed", False)
    item: CommitItem = {
        "commit": commit.id[:12],
        "changes": _changes(old, new, versions),
        "file": checkout.name_of(new.file),
        "line": new.text.position(new.at)[0],
        "symbol": new.known.symbol.path,
    }
    if commit.id != UNCOMMITTED:
        item["author"], item["date"] = commit.authorship
        item["message"] = commit.message.strip() if is_detailed else _message(commit.message)
    if len(commit.parents) > 1:
        item["merge"] = True
    if old and (old.file, old.known.symbol.path) != (new.file, item["symbol"]):
        item["was"] = f"{checkout.name_of(old.file)}#{old.known.symbol.path}"
    if is_detailed or item["changes"] != ["layout"]:
        diff = unified(_lines(old), _lines(new), arguments.get("context", CONTEXT), is_whole=is_detailed)
        if diff:
            item["diff"] = diff
    return item
