"""Gives a call the arguments that a new parameter list needs."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from adapter.edits.dialect.dialect import Dialect
from adapter.edits.dialect.model import Parameter, Passed
from adapter.edits.nested import Copy, Rewrite
from adapter.edits.source import Source
from adapter.syntax import parser
from adapter.syntax.grammar import WORD
from adapter.syntax.parser import Node, span
from adapter.tools.refactor.signature.lists import Extent, relisted
from adapter.tools.refactor.signature.wanted import Wanted

_BEFORE_ARGUMENTS = re.compile(r"\s*(?:[\[<].*[\]>])?\s*", re.DOTALL)


class Unfit(Exception):
    """Why a call cannot be changed safely."""


class Slot(NamedTuple):
    origin: int | None  # the index of an old argument
    label: str = ""  # a new one, for an old argument or a value
    value: str = ""


def argument_list(source: Source, at: int) -> Node | None:
    """Of the call whose name starts at an offset."""
    word = WORD.match(source.content, at)
    listed = next(filter(None, (each.field("arguments") for each in source.nodes_around(at, at + 1))), None)
    if not word or not listed or parser.start(listed) < word.end() or not listed.text().startswith("("):
        return None
    return listed if _BEFORE_ARGUMENTS.fullmatch(source.content, word.end(), parser.start(listed)) else None


@dataclass
class Change:
    dialect: Dialect
    old: list[Parameter]
    wanted: list[Wanted]
    takes_more: bool  # an override has further parameters

    @property
    def keeps_order(self) -> bool:
        """Whether every call by position stays right as it is."""
        kept, added = self.wanted[: len(self.old)], self.wanted[len(self.old) :]
        optional = all(not each.value and (each.shape.default or each.shape.kind != "plain") for each in added)
        return [each.old for each in kept] == list(range(len(self.old))) and optional

    @property
    def keeps_names(self) -> bool:
        return {each.name for each in self.old} <= {each.shape.name for each in self.wanted}

    def rewrite(self, source: Source, listed: Node, skipped: int, *, passes_on: bool) -> tuple[Rewrite, list[Extent]]:
        """Also gives the arguments that it drops. `skipped` leading ones are the receiver."""
        nodes = [listed] if listed.kind() == "generator_expression" else source.items(listed)
        passed = [self.dialect.passed(node) for node in nodes]
        slots = [*map(Slot, range(min(skipped, len(passed)))), *self._slots(passed, skipped, passes_on=passes_on)]

        def text(slot: Slot, copy: Copy) -> str:
            if slot.origin is None:
                return self.dialect.labelled(slot.label, slot.value) if slot.label else slot.value
            start, end, label, _ = passed[slot.origin]
            if label:
                return (slot.label or label) + copy(start + len(label), end)
            return self.dialect.labelled(slot.label, copy(start, end)) if slot.label else copy(start, end)

        def build(copy: Copy) -> str:
            if [each.origin for each in slots] == list(range(len(passed))) and not any(each.label for each in slots):
                return copy(*span(listed))
            return relisted(
                source, listed, [each[:2] for each in passed], [(each.origin, text(each, copy)) for each in slots]
            )

        dropped = [each[:2] for index, each in enumerate(passed) if index not in {slot.origin for slot in slots}]
        return Rewrite(*span(listed), build), dropped

    def _bound(self, passed: list[Passed], skipped: int) -> tuple[dict[int, int], list[int], list[int]]:
        """Which argument each old parameter gets; the further ones by position; and the further ones by label."""
        stop = next((index for index, each in enumerate(self.old) if each.kind == "rest" or each.name == "*"), None)
        open_ones = [index for index, each in enumerate(self.old[:stop]) if each.kind == "plain"]
        by_name = {each.name: index for index, each in enumerate(self.old) if each.kind == "plain"}
        bound, further, labelled = {}, [], []
        for index, each in list(enumerate(passed))[skipped:]:
            if each.label in by_name and each.label:
                bound[by_name[each.label]] = index
            elif each.label or each.spreads == "options":
                labelled.append(index)
            elif each.spreads and open_ones:
                raise Unfit("it spreads a sequence over the parameters")
            elif open_ones:
                bound[open_ones.pop(0)] = index
            else:
                further.append(index)
        if further and not self.takes_more and not any(each.kind == "rest" for each in self.old):
            raise Unfit("it has more arguments than there are parameters")
        if open_ones and not self.dialect.has_labels and not self.dialect.omitted:
            raise Unfit("it has fewer arguments than there are parameters")
        return bound, further, labelled

    def _may_omit(self, old: int | None, shape: Parameter) -> bool:
        """An old parameter that a call leaves out has been undefined there all along."""
        return bool(self.dialect.omitted) and (old is not None or bool(shape.default))

    def _slots(self, passed: list[Passed], skipped: int, *, passes_on: bool) -> list[Slot]:
        spreads = {each.spreads for each in passed}
        if "rest" in spreads and self.keeps_order and self.keeps_names:
            return [*map(Slot, range(skipped, len(passed)))]
        bound, further, labelled = self._bound(passed, skipped)
        names = {each.shape.name for each in self.wanted}
        hidden = [each for index, each in enumerate(self.old) if each.kind == "plain" and index not in bound]
        if "options" in spreads and any(each.name not in names for each in hidden):
            raise Unfit("it may pass a parameter by its old name, in a mapping")
        kept = {each.shape.kind for each in self.wanted if each.old is not None}
        further *= self.takes_more or "rest" in kept
        labelled *= "options" in kept or not any(each.kind == "options" for each in self.old)
        only_by_position = next((index for index, each in enumerate(self.wanted) if each.shape.name == "/"), 0)
        if self.dialect.omitted:
            only_by_position = len(self.wanted)
        by_position: list[Slot] = []
        by_label = [Slot(index) for index in labelled]
        in_order = True
        for index, (old, shape, _, value) in enumerate(self.wanted):
            origin = None if old is None else bound.get(old)
            value = shape.name if passes_on and old is None and shape.kind == "plain" else value
            if shape.kind == "rest":
                if further:
                    by_position += map(Slot, further)
                elif value:
                    by_position.append(Slot(None, value=value))
                further = []
            in_order = in_order and shape.kind != "rest" and shape.name != "*"
            if shape.kind != "plain":
                continue
            must_be_positional = in_order and (bool(further) or index < only_by_position)
            later = (each.old in bound or each.value for each in self.wanted[index + 1 : only_by_position])
            if origin is None and not value and in_order and (further or any(later)):
                value = self.dialect.omitted if self._may_omit(old, shape) else shape.default
            if origin is None and not value:
                if not shape.default and not (old is not None and ("options" in spreads or not self.old[old].default)):
                    raise Unfit(f"it has no value for {shape.name}; add `:= value` to that entry")
                in_order = False
            elif origin is not None and passed[origin].label:
                if must_be_positional:
                    raise Unfit(f"it names {shape.name}, which would have to go by position")
                by_label.append(Slot(origin, shape.name if shape.name != passed[origin].label else ""))
                in_order = False
            elif in_order:
                by_position.append(Slot(origin, value=value))
            else:
                by_label.append(Slot(origin, shape.name, value))

        def order(slot: Slot) -> tuple[bool, int]:
            """Labels keep their order; a new one comes before a spread mapping."""
            return (False, len(passed)) if slot.origin is None else (passed[slot.origin].spreads != "", slot.origin)

        return [*by_position, *map(Slot, further), *sorted(by_label, key=order)]
