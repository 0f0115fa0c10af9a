"""The changes tool."""

import asyncio
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from adapter.core.filters import Filter
from adapter.core.overdue import in_time
from adapter.core.query import Query
from adapter.files import history
from adapter.files.commits import NOT_FETCHED, ON_DISK, FileChange, blob_name
from adapter.files.contents import why_skipped
from adapter.files.store import pack, unpack
from adapter.model.gaps import Gap
from adapter.model.tools.history import ChangeItem, ChangesArguments, ChangesResult
from adapter.semantics.versions.matching import Matching, Traces
from adapter.semantics.versions.version import FileVersion, VersionCache, text_of
from adapter.syntax.language import grammar_of
from adapter.tools.history.account import Account, file_item
from adapter.tools.history.checkout import Checkout
from adapter.tools.history.hunks import CONTEXT
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import digest_of
from lsp_clients.base.turns import checkpoint
from lsp_clients.lsp.documents import SIZE_LIMIT

_RANGE = re.compile(r"([^.].*?)(\.{2,3})([^.].*)?")
_SHARE_OF_TIME = 0.5  # for parsing; pairing and comparing follow


class Pair(NamedTuple):
    old: FileVersion | None
    new: FileVersion | None


async def changes(query: Query, arguments: ChangesArguments) -> ChangesResult:
    root = query.view.root
    repository, head = await asyncio.to_thread(history.head_of, root, "changes", "Name a repository as root")
    if not head:
        raise Failure("not_found", "The branch has no commit to compare with. Commit first.")
    since, until, warning = await asyncio.to_thread(_revisions, root, arguments)
    checkout = Checkout(query, repository)
    listed = checkout.commits.between(since, until) if until else _on_disk(checkout, checkout.changes_since(since))
    files = {checkout.name_of(each.path): each for each in listed if checkout.is_in_root(each.path)}
    admits = Filter(query, {"paths": arguments.get("paths", [])}, with_deleted=True, past_files=list(files))
    context = arguments.get("context", CONTEXT) if arguments.get("detailed") else None
    items = await _Comparison(query, checkout, files, admits, context, is_committed=bool(until)).items()
    result: ChangesResult = {
        "since": since[:12],
        "files": len({item["file"] for item in items}),
        "api": sum("api" in item for item in items),
        "items": [item for item in items if "api" in item] if arguments["api"] else items,
    }
    if until:
        result["until"] = until[:12]
    if warning:
        result["warning"] = warning
    return result


def _revisions(root: str, arguments: ChangesArguments) -> tuple[str, str | None, str]:
    """The two commits, of which the working tree may be the second, and a warning."""
    since, until, is_exact = arguments["since"], arguments.get("until"), arguments["exact"]
    if not until and (both := _RANGE.fullmatch(since)):
        since, until, is_exact = both[1], both[3] or "HEAD", is_exact or both[2] == ".."
    named, last = history.commit_named(root, since), history.commit_named(root, until) if until else None
    first = named if is_exact else history.common_ancestor(root, since, until or "HEAD")
    if first == last != named:
        return first, last, f"{until} comes before {since}, so it has no changes since. Swap them, or pass exact."
    return first, last, ""


def _on_disk(checkout: Checkout, listed: list[FileChange]) -> list[FileChange]:
    """Those that do differ, with the name of their content."""
    found = []
    for change in listed:
        checkpoint()
        if change.new != ON_DISK or change.kind == "submodule" or not checkout.is_in_root(change.path):
            found.append(change)
            continue
        path = f"{checkout.commits.top}/{change.path}"
        data = os.fsencode(os.readlink(path)) if os.path.islink(path) else checkout.data(change.path)
        is_whole = len(data) <= SIZE_LIMIT
        name = blob_name(data, change.old) if is_whole else checkout.commits.name_of_file(change.path)
        if change.old not in (name, blob_name(data.replace(b"\r\n", b"\n"), change.old)):
            found.append(change._replace(new=name))
    return found


class _Comparison:
    def __init__(
        self,
        query: Query,
        checkout: Checkout,
        files: dict[str, FileChange],
        admits: Filter,
        context: int | None,
        *,
        is_committed: bool,
    ) -> None:
        self._query, self._checkout, self._files, self._context = query, checkout, files, context
        self._is_committed = is_committed
        self._wanted = {file for file in files if admits.by_name(file)}
        self._versions = VersionCache()
        self._plain: list[str] = []  # the files that are compared as a whole

    async def items(self) -> list[ChangeItem]:
        """They are stored, as each page asks again."""
        query = self._query
        key = query.index.stored_key("changes", digest_of(self._files, sorted(self._wanted), self._context))
        packed = query.index.store.get_many([key]).get(key)
        if stored := packed and unpack(key, packed)[0]:
            query.gaps.add(*map(Gap._make, stored[1]))
            return list(stored[0])
        items = await self._compare()
        if not query.gaps.first("limit") and not query.gaps.first("absent"):
            query.index.store.put_many({key: pack(key, [items, list(query.gaps)])[0]})
        return items

    async def _compare(self) -> list[ChangeItem]:
        query, pairs, items = self._query, list[Pair](), list[ChangeItem]()
        async with in_time(query, "the other files, without which a move may show as added or removed", _SHARE_OF_TIME):
            for pair in self._pairs(sorted(self._wanted)):
                for source in filter(None, pair):
                    source.read_outline()
                self._note_errors(pair)
                pairs.append(pair)
            if len(self._wanted) < len(self._files):
                pairs += self._related(pairs)
        async with in_time(query, "the other changes"):
            matching = _matching(pairs)
            if not matching.is_exhaustive:
                why = "too many symbols came and went to compare each with each; narrow paths"
                query.gap("limit", "symbols that were both renamed and moved", why)
            account, kept = Account(matching, self._context), set(matching.earlier_files.values())
            for old, new in pairs:
                if new:
                    items += account.of_new(new)
                if old:
                    items += account.of_old(old, is_gone=old not in kept)
        items += self._whole_files()
        wanted = (item for item in items if not self._wanted.isdisjoint(_files_of(item)))
        return sorted(
            wanted, key=lambda item: (_rank(item["file"]), item["file"], item["kind"] != "file", item["line"])
        )

    def _pairs(self, files: list[str]) -> Iterator[Pair]:
        """The versions of the sources among some files."""
        sources = {file: self._files[file] for file in files}
        sources = {file: each for file, each in sources.items() if each.kind == "file" and grammar_of(file).has_parser}
        self._plain += [file for file in files if file not in sources]
        sides = ([each.old, each.new] if self._is_committed else [each.old] for each in sources.values())
        blobs = self._checkout.commits.blobs([name for names in sides for name in names if name])
        for file, change in sources.items():
            contents = {"old": next(blobs)} if change.old else {}
            if change.new:
                contents["new"] = next(blobs) if self._is_committed else self._checkout.data(change.path)
            found = {side: self._version(file, data) for side, data in contents.items()}
            if None in found.values():
                self._plain.append(file)
            else:
                yield Pair(found.get("old"), found.get("new"))

    def _version(self, file: str, data: bytes | None) -> FileVersion | None:
        if data is None:
            self._query.gap("absent", file, f"a version of it cannot be read: {NOT_FETCHED}")
            return None
        text = text_of(file, data)
        if not text and file in self._wanted:
            self._query.gap("skipped", file, f"it is compared as a whole, as {why_skipped(data) or 'it is malformed'}")
        return self._versions.of(file, text, grammar_of(file)) if text else None

    def _note_errors(self, pair: Pair) -> None:
        for source, when in ((pair.new, ""), (pair.old, " of its earlier version")):
            if source and source.is_broken:
                line = source.text.position(source.error or 0)[0]
                self._query.gap("syntax", source.file, f"a syntax error at line {line}{when} may hide symbols")

    def _related(self, pairs: list[Pair]) -> list[Pair]:
        """The sources outside `paths` that a symbol may have come from or gone to."""
        matching, found = _matching(pairs), []
        sides = matching.added, matching.removed
        came, went = (Traces([(each.symbol.name, each.text) for each in side]) for side in sides)
        others = sorted(self._files.keys() - self._wanted) if matching.added or matching.removed else []
        for old, new in self._pairs(others):
            old_content, new_content = (each.content if each else "" for each in (old, new))
            if (old and came.strength(old, new_content)) or (new and went.strength(new, old_content)):
                found.append(Pair(old, new))
        return found

    def _whole_files(self) -> Iterator[ChangeItem]:
        changes = {file: self._files[file] for file in self._plain}
        gone = {change.old: file for file, change in changes.items() if not change.new}
        moved = set()
        for file, change in changes.items():
            if change.kind == "submodule" and file in self._wanted:
                self._query.gap("skipped", file, "it is a submodule; ask with it as root")
            if change.old and change.new:
                yield file_item(file, "body")
            elif change.new in gone:
                moved.add(was := gone.pop(change.new))
                yield {**file_item(file, "moved"), "was": was}
            elif change.new:
                yield file_item(file, "added")
        yield from (file_item(file, "removed") for file, each in changes.items() if not each.new and file not in moved)


def _matching(pairs: list[Pair]) -> Matching:
    return Matching([old for old, _ in pairs if old], [new for _, new in pairs if new])


def _rank(file: str) -> int:
    """Code comes first, then its tests, then documents and data."""
    grammar = grammar_of(file)
    return int(grammar.is_test(file)) if grammar.identifiers else 2


def _files_of(item: ChangeItem) -> list[str]:
    """Its file, and each start of `was` that may be its earlier one."""
    was = item.get("was", "")
    return [item["file"], was, *(was[: mark.start()] for mark in re.finditer("#", was))]
