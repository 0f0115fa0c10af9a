"""The abridged lists of find_symbol and outline, which an agent weighs against a search of its own."""

import itertools
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from adapter.model.declared import extends, item_type
from adapter.model.items import SymbolItem
from adapter.model.symbols import CALLABLE_KINDS, VALUE_KINDS
from adapter.model.tools.read import OutlineItem
from adapter.model.tools.search import MatchItem
from toon import rows

_MEMBER_KINDS = ("method", "constructor", "property", "field", "enum_member")
_VALUE_WIDTH = 60


def _by_file(items: Sequence[Any]) -> dict[str, list[Any]]:
    groups: dict[str, list[Any]] = {}
    for item in items:
        groups.setdefault(item["file"], []).append(item)
    return groups


def _owner(item: SymbolItem) -> str:
    qualifier = item["symbol"].partition("(")[0].removesuffix(item["name"]).rstrip(".#:")
    return re.split("[.#:]", qualifier)[-1] if item["kind"] in _MEMBER_KINDS else ""


def _unsaid_owner(item: MatchItem) -> str:
    """A member's type, unless its signature or its file's name says it."""
    owner = _owner(item)
    stem = os.path.splitext(os.path.basename(item["file"]))[0]
    is_said = owner == stem or owner in re.findall(r"\w+", item["signature"].partition(item["name"])[0])
    return "" if is_said else owner


def _match(item: MatchItem) -> str:
    signature = item["signature"] or item["name"]
    if item["kind"] in VALUE_KINDS and len(signature) > _VALUE_WIDTH and item["name"] in signature[:_VALUE_WIDTH]:
        signature = f"{signature[:_VALUE_WIDTH]}…"
    marks = " (generated)" if item.get("generated") else ""
    if item["match"] == "typo":
        marks += " (similar name)"
    return f"{item['line']} {signature}{marks}"


def _matches(items: Sequence[MatchItem]) -> Iterator[str]:
    """Each file stands where its best match does. An owner is named once, above its members."""
    for file, own in _by_file(items).items():
        by_owner: dict[str, list[MatchItem]] = {}
        for item in own:
            by_owner.setdefault(_unsaid_owner(item), []).append(item)
        yield file
        for owner, members in by_owner.items():
            if not owner:
                yield from (f" {_match(item)}" for item in members)
            elif len(members) == 1:
                yield f" {_match(members[0])} in {owner}"
            else:
                yield f" in {owner}:"
                yield from (f"  {_match(item)}" for item in members)


def _is_value(item: OutlineItem) -> bool:
    return item["kind"] in VALUE_KINDS and item.keys().isdisjoint({"children", "more"})


def _declarations(items: Sequence[OutlineItem], indent: str = "") -> Iterator[str]:
    """Values that follow one another share a row. Only a type or an overload has its signature."""
    namesakes = Counter((_owner(item), item["name"]) for item in items)
    for are_values, group in itertools.groupby(items, _is_value):
        run = list(group)
        if are_values:
            first, last = min(item["start_line"] for item in run), max(item["end_line"] for item in run)
            lines = f"{first}-{last}" if last > first else first
            yield f"{indent}{lines} {', '.join(item['name'] for item in run)}"
            continue
        for item in run:
            shown, owner = item, _owner(item)
            if item["kind"] in CALLABLE_KINDS and namesakes[owner, item["name"]] == 1:
                name = f"{owner}.{item['name']}" if owner and not indent else item["name"]
                shown = {**item, "signature": name if item["kind"] == "property" else f"{name}()"}
            yield indent + rows.member(shown)
            yield from _declarations(item.get("children", ()), f"{indent} ")


def _outline(items: Sequence[OutlineItem]) -> Iterator[str]:
    for file, own in _by_file(items).items():
        yield file
        yield from _declarations(own)


_LAYOUTS: tuple[tuple[type, Callable[[Sequence[Any]], Iterator[str]]], ...] = (
    (MatchItem, _matches),
    (OutlineItem, _outline),
)


def lines(result_type: type, items: Sequence[Any]) -> list[str]:
    listed = item_type(result_type)
    return list(next(layout for base, layout in _LAYOUTS if extends(listed, base))(items))
