"""The changes of some sources as items: one for each symbol, but for those that only went along with their owner."""

from collections.abc import Iterator

from adapter.model.tools.history import Change, ChangeItem
from adapter.semantics.versions.comparison import change_of_rest, changes_of, members_of
from adapter.semantics.versions.matching import Matching
from adapter.semantics.versions.version import FileVersion, SymbolVersion
from adapter.tools.history.hunks import Lines, unified
from lsp_clients.base.turns import checkpoint

_VALUE_KINDS = ("field", "enum_member")


def file_item(file: str, *changes: Change) -> ChangeItem:
    return {"file": file, "line": 1, "kind": "file", "symbol": "", "changes": list(changes)}


class Account:
    def __init__(self, matching: Matching, context: int | None) -> None:
        """With a `context`, the items have diffs."""
        self._matching, self._context = matching, context

    def of_new(self, source: FileVersion) -> list[ChangeItem]:
        """Of a file that the newer revision has, without what left it."""
        items = [item for symbol in source.symbols if (item := self._of_symbol(symbol))]
        before = self._matching.earlier_files.get(source)
        if not before:
            return [file_item(source.file, "added"), *items]
        own = file_item(source.file)
        if before.file != source.file:
            own["changes"].append("moved")
            own["was"] = before.file
        if before.module != source.module and any(symbol.is_public for symbol in before.outermost):
            own["api"] = True
        if change := change_of_rest(before, source):
            own["changes"].append(change)
        if len(items) > 1 and all(item["changes"] == ["layout"] for item in items) and change in (None, "layout"):
            own["changes"] = list(dict.fromkeys([*own["changes"], "layout"]))
            return [own]
        return [own, *items] if own["changes"] else items

    def of_old(self, source: FileVersion, *, is_gone: bool) -> Iterator[ChangeItem]:
        """What a file of the older revision has lost."""
        later = self._matching.later
        if is_gone:
            yield file_item(source.file, "removed")
        for old in source.symbols:
            if old not in later and not old.is_local and (not old.outer or old.outer in later):
                yield self._item(old, None, ["removed"])

    def _of_symbol(self, new: SymbolVersion) -> ChangeItem | None:
        checkpoint()
        earlier = self._matching.earlier
        old = earlier.get(new)
        if not old:
            is_listed = not new.is_local and (not new.outer or new.outer in earlier)
            return self._item(None, new, ["added"]) if is_listed else None
        if new.is_local:
            return None if old.is_local else self._item(old, new, ["moved"])
        changes: list[Change] = []
        if old.own_name != new.own_name:
            changes.append("renamed")
        if not self._matching.has_stayed(old, new):
            changes.append("moved")
        in_text = changes_of(old, new, with_members=False)
        if self._has_other_order(old, new):
            in_text = [*(change for change in in_text if change in ("annotations", "signature")), "body"]
        # Its owner's new name, or a new place, is no change of layout.
        if in_text != ["layout"] or (not changes and old.symbol.container == new.symbol.container):
            changes += in_text
        # A list of exports may have changed, which is no part of its text.
        if not changes and not new.outer and old.file == new.file and old.is_public != new.is_public:
            changes = ["signature"]
        return self._item(old, new, changes) if changes else None

    def _has_other_order(self, old: SymbolVersion, new: SymbolVersion) -> bool:
        """The order of a type's fields or constants may be their meaning."""
        kept = [self._matching.later.get(each) for each in members_of(old) if each.symbol.kind in _VALUE_KINDS]
        present = set(kept).intersection(new.inner)
        return [each for each in kept if each in present] != [each for each in new.inner if each in present]

    def _item(self, old: SymbolVersion | None, new: SymbolVersion | None, changes: list[Change]) -> ChangeItem:
        shown = new or old
        assert shown
        symbol = shown.symbol
        item: ChangeItem = {
            "file": shown.file, "line": symbol.line, "kind": symbol.kind, "symbol": symbol.label, "changes": changes,
        }  # fmt: skip
        if old and ("renamed" in changes or "moved" in changes):
            item["was"] = f"{old.file}#{old.symbol.label}"
        if _changes_api(old, new, changes):
            item["api"] = True
        if old and new and "signature" in changes and old.symbol.signature != new.symbol.signature:
            item["signature"], item["old_signature"] = new.symbol.signature, old.symbol.signature
        if self._context is not None and (diff := unified(_lines(old), _lines(new), self._context, is_whole=True)):
            # A type's diff would repeat those of its members.
            item["diff"] = diff if not (old and new and members_of(new)) else self._diff_of_head(old, new)
        return item

    def _diff_of_head(self, old: SymbolVersion, new: SymbolVersion) -> str:
        return unified(_own_lines(old), _own_lines(new), self._context or 0, is_whole=True)


def _changes_api(old: SymbolVersion | None, new: SymbolVersion | None, changes: list[Change]) -> bool:
    if not any(each and each.is_public for each in (old, new)):
        return False
    if not old or not new or "renamed" in changes or "signature" in changes or old.symbol.kind != new.symbol.kind:
        return True
    return "moved" in changes and (old.source.module, old.symbol.path) != (new.source.module, new.symbol.path)


def _lines(version: SymbolVersion | None) -> Lines:
    return Lines(version.source.text.position(version.span[0])[0], version.lines) if version else Lines(0, [])


def _own_lines(version: SymbolVersion) -> Lines:
    """Those before its first member."""
    first, lines = _lines(version)
    end = min((each.span[0] for each in members_of(version)), default=version.span[1])
    return Lines(first, lines[: max(version.source.content.count("\n", version.span[0], end), 1)])
