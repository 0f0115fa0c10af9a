"""How a list of items is laid out as text and as TOON. The declared type of the items chooses the layout."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

from adapter.model.answers import Json
from adapter.model.declared import extends, item_type
from adapter.model.items import FileItem, FileState, Location, PossibleItem, ProblemItem
from adapter.model.tools.context import CommandItem, Omission, PartItem, PathItem, RankedItem, RelatedItem
from adapter.model.tools.debug import BreakpointItem, PauseItem
from adapter.model.tools.history import ChangeItem, CommitItem
from adapter.model.tools.navigate import DefinitionItem, InfoItem
from adapter.model.tools.read import OutlineItem, SourceItem
from adapter.model.tools.refactor import ReplacementItem
from adapter.model.tools.run import FaultItem
from adapter.model.tools.transform import FixItem
from toon import context, history, rows
from toon.blocks import Block, Line

T = TypeVar("T")
L = TypeVar("L", bound=Location)


class Records(Generic[T]):
    """Items that are no places: a line of text for each, and in TOON as they are."""

    def line(self, item: T) -> str:
        return rows.plain(item)

    def text(self, items: Sequence[T]) -> Sequence[Line]:
        """Over MCP, a list with a `Block` in it is shown like this too."""
        return [self.line(item).rstrip() for item in items]

    def toon(self, key: str, items: Sequence[T]) -> Json:
        return {key: items}


class Files(Records[FileItem]):
    def line(self, item: FileItem) -> str:
        return item["file"]

    def toon(self, key: str, items: Sequence[FileItem]) -> Json:
        return {key: [item["file"] for item in items]}


class FileStates(Records[FileState]):
    def line(self, item: FileState) -> str:
        return f"{item['file']} {item['state']}: {item['why']}"


def _children(item: Mapping[str, Any]) -> list[Any]:
    return list(item.get("children", ()))


class Places(Records[L]):
    """A row for each place, with its details and its children below it."""

    def describe(self, item: L) -> str:
        """All that follows an item's location."""
        return rows.place(item)

    def details(self, item: L) -> Iterator[str]:
        yield from rows.call_sites(item)
        yield from rows.context(item)

    def code(self, item: L) -> Block | None:
        return None

    def fits_one_row(self, item: L) -> bool:
        return item.keys().isdisjoint({"children", "calls", "before"})

    def lines(self, items: Sequence[L], indent: str = "") -> Iterator[str]:
        for item in items:
            yield f"{indent}{item['file']}:{item['line']}:{item['col']} {self.describe(item)}"
            yield from (f"{indent}  {line}" for line in self.details(item))
            yield from self.lines(_children(item), f"{indent}  ")

    def text(self, items: Sequence[L]) -> Sequence[Line]:
        lines: list[Line] = []
        for item in items:
            head, *below = self.lines([item])
            lines.append(head.rstrip())
            if code := self.code(item):
                lines.append(code)
            lines += below
        return lines

    def toon(self, key: str, items: Sequence[L]) -> Json:
        if any(map(self.code, items)):
            return {key: list(map(self._with_code, items))}
        return {key: self._by_file(items) or [{"row": line} for line in self.lines(items)]}

    def _with_code(self, item: L) -> Json:
        head, *details = self.lines([item])
        code = self.code(item)
        numbered = enumerate(code.text.split("\n"), code.first_line or 1) if code else ()
        shown: Json = {"at": head.rstrip(), "code": [{"n": number, "text": line} for number, line in numbered]}
        if details:
            shown["types"] = [line.strip() for line in details]
        return shown

    def _by_file(self, items: Sequence[L]) -> dict[str, list[str]] | None:
        """Each path once, where that loses neither order nor nesting."""
        groups: dict[str, list[str]] = {}
        for item in items:
            if not self.fits_one_row(item) or (item["file"] in groups and item["file"] != next(reversed(groups))):
                return None
            groups.setdefault(item["file"], []).append(f"{item['line']}:{item['col']} {self.describe(item)}")
        return groups


class Problems(Places[ProblemItem]):
    def describe(self, item: ProblemItem) -> str:
        return rows.problem(item)


class Faults(Places[FaultItem]):
    def describe(self, item: FaultItem) -> str:
        return rows.problem(item)

    def details(self, item: FaultItem) -> Iterator[str]:
        yield from rows.origin(item)
        yield from super().details(item)

    def fits_one_row(self, item: FaultItem) -> bool:
        return not any(self.details(item))


class Pauses(Places[PauseItem]):
    def details(self, item: PauseItem) -> Iterator[str]:
        yield from rows.pause(item)
        yield from super().details(item)

    def fits_one_row(self, item: PauseItem) -> bool:
        return False

    def text(self, items: Sequence[PauseItem]) -> Sequence[Line]:
        """Values are full of quotes, which TOON would escape."""
        return [Block("\n".join(line.rstrip() for line in self.lines(items)))]


class Breakpoints(Places[BreakpointItem]):
    def describe(self, item: BreakpointItem) -> str:
        return rows.binding(item)


class PossiblePlaces(Places[PossibleItem]):
    def describe(self, item: PossibleItem) -> str:
        return rows.possible(item)


class Fixes(Places[FixItem]):
    def describe(self, item: FixItem) -> str:
        return rows.fix(item)


class Replacements(Places[ReplacementItem]):
    """A client applies them, so TOON keeps every field."""

    def toon(self, key: str, items: Sequence[ReplacementItem]) -> Json:
        return {key: items}


class Documented(Places[InfoItem]):
    def details(self, item: InfoItem) -> Iterator[str]:
        yield from super().details(item)
        if item["doc"]:
            yield from item["doc"].split("\n")

    def fits_one_row(self, item: InfoItem) -> bool:
        return False


class Definitions(Places[DefinitionItem]):
    def describe(self, item: DefinitionItem) -> str:
        return rows.label(item) if "body" in item else rows.place(item)

    def code(self, item: DefinitionItem) -> Block | None:
        return Block(item["body"], item["start_line"]) if "body" in item else None


class Sources(Places[SourceItem]):
    def describe(self, item: SourceItem) -> str:
        return rows.label(item)

    def code(self, item: SourceItem) -> Block:
        return Block(item["text"], item["start_line"])

    def details(self, item: SourceItem) -> Iterator[str]:
        for hint in item.get("types", ()):
            yield f"{hint['line']}:{hint['col']} {hint['name']}: {hint['type']}"


class Outlines(Places[OutlineItem]):
    """The declarations of one file stand below its name. Others are places like any."""

    def text(self, items: Sequence[OutlineItem]) -> Sequence[Line]:
        file = self._only_file(items)
        return [file, *self._members(items)] if file else super().text(items)

    def toon(self, key: str, items: Sequence[OutlineItem]) -> Json:
        if file := self._only_file(items):
            return {"file": file, key: [{"row": line} for line in self._members(items)]}
        return super().toon(key, items)

    def _only_file(self, items: Sequence[OutlineItem]) -> str | None:
        file = items[0]["file"]
        if any(item["file"] != file or "inherited" in item or "overrides" in item for item in items):
            return None
        return file

    def _members(self, items: Sequence[OutlineItem], indent: str = "") -> Iterator[str]:
        for item in items:
            yield indent + rows.member(item)
            yield from self._members(item.get("children", []), f"{indent}  ")


class Lines(Records[T]):
    """Items that are a line of text in TOON too."""

    def __init__(self, describe: Callable[[T], str]) -> None:
        self._describe = describe

    def line(self, item: T) -> str:
        return self._describe(item)

    def toon(self, key: str, items: Sequence[T]) -> Json:
        return {key: list(map(self._describe, items))}


class ByFile(Records[L]):
    """Each file is named once, where its first item stands."""

    def __init__(self, describe: Callable[[Sequence[L]], list[str]]) -> None:
        self._describe = describe

    def _groups(self, items: Sequence[L]) -> dict[str, list[str]]:
        groups: dict[str, list[L]] = {}
        for item in items:
            groups.setdefault(item["file"], []).append(item)
        return {file: self._describe(own) for file, own in groups.items()}

    def text(self, items: Sequence[L]) -> Sequence[Line]:
        return [line for file, own in self._groups(items).items() for line in (file, *(f"  {row}" for row in own))]

    def toon(self, key: str, items: Sequence[L]) -> Json:
        return {key: self._groups(items)}


class Commits(Records[CommitItem]):
    def text(self, items: Sequence[CommitItem]) -> Sequence[Line]:
        lines: list[Line] = []
        for item in items:
            lines += history.commit(item)
            if "diff" in item:
                lines.append(Block(item["diff"]))
        return lines


class Changes(Records[ChangeItem]):
    def text(self, items: Sequence[ChangeItem]) -> Sequence[Line]:
        lines: list[Line] = []
        for item in items:
            lines.append(f"{item['file']}:{item['line']} {history.change(item)}")
            if item.get("diff"):
                lines.append(Block(item["diff"]))
        return lines

    def toon(self, key: str, items: Sequence[ChangeItem]) -> Json:
        if any("diff" in item for item in items):
            return {key: items}
        by_file: dict[str, list[str]] = {}
        for item in items:
            by_file.setdefault(item["file"], []).append(f"{item['line']} {history.change(item)}")
        return {key: by_file}


# The first whose type an item's type extends.
_LAYOUTS: tuple[tuple[type, Records[Any]], ...] = (
    (RelatedItem, ByFile(context.related_in_one_file)),
    (RankedItem, ByFile(context.ranked_in_one_file)),
    (PartItem, Lines(context.part)),
    (PathItem, Lines(context.path)),
    (CommandItem, Lines(context.command)),
    (Omission, Lines(context.omission)),
    (FaultItem, Faults()),
    (PauseItem, Pauses()),
    (BreakpointItem, Breakpoints()),
    (ProblemItem, Problems()),
    (PossibleItem, PossiblePlaces()),
    (FixItem, Fixes()),
    (ReplacementItem, Replacements()),
    (InfoItem, Documented()),
    (OutlineItem, Outlines()),
    (SourceItem, Sources()),
    (DefinitionItem, Definitions()),
    (Location, Places()),
    (CommitItem, Commits()),
    (ChangeItem, Changes()),
    (FileState, FileStates()),
    (FileItem, Files()),
)


@functools.cache
def layout_of(result_type: type, field: str) -> Records[Any] | None:
    """None for a field that is no list of items."""
    if not (items := item_type(result_type, field)):
        return None
    return next((layout for base, layout in _LAYOUTS if extends(items, base)), Records())
