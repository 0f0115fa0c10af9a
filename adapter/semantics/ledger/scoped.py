"""The spellings of a parameter or a local variable, which few places outside its function can mean."""

import re
from collections.abc import Iterator

from adapter.core.ledger import MENTION, OTHER, Entry, Finding
from adapter.core.query import Query
from adapter.core.uses import Uses
from adapter.model.kinds import Odds
from adapter.semantics.ledger.regions import Regions
from adapter.semantics.ledger.shapes import Shape
from adapter.semantics.ledger.sought import Sought, pattern_of
from adapter.semantics.occurrences import inert_around


def in_source(query: Query, sought: Sought, uses: Uses, file: str) -> Iterator[Entry]:
    spelling, content, function = sought.spellings[0], query.view.text(file).content, sought.function
    doubted = {use.at: use.kind for use in uses.possible_in(file)}
    spreads = any(re.search(rf"\b{re.escape(each)}\([^()]*\*\*", content) for each in sought.holders)
    for at in spelling.places(content):
        shape = Shape.at(content, at, at + len(spelling.word))
        inside = file == sought.home and (not function or function.start <= at < function.end)
        near = bool(pattern_of(sought.holders).search(shape.line)) or (spreads and shape.before.endswith(("'", '"')))
        stretch = inert_around(query, file, spelling.word, at) if inside or near else None
        if use := uses.found.get((file, at)):
            finding = Finding("use", use.kind)
        elif at in doubted:
            odds = Odds.LIKELY if not sought.rivals.local else Odds.SUSPECT if near else Odds.FITTING
            if (file, at) in uses.suspects:
                finding = Finding("possible", doubted[at], uses.doubts[file, at], Odds.SUSPECT)
            else:
                finding = Finding("possible", doubted[at], "untyped", odds)
        elif not stretch:
            finding = OTHER
        elif stretch.kind == "comments":
            finding = MENTION if inside else OTHER
        elif inside and function and at < function.at and not shape.in_sentence:  # a decorator or an annotation
            finding = Finding("possible", "string", "string", Odds.LIKELY)
        elif inside or shape.among_words:
            finding = MENTION if inside else OTHER
        elif shape.is_label or (spreads and shape.after[1:].startswith("] =")):  # the key of an argument
            finding = Finding("possible", "string", "string", Odds.SUSPECT if sought.rivals.local else Odds.LIKELY)
        else:
            finding = Finding("possible", "string", "string", Odds.FAINT)
        yield Entry(file, at, spelling, finding)


def in_other_file(sought: Sought, file: str, content: str, *, is_prose: bool) -> Iterator[Entry]:
    """Elsewhere a parameter can only be a label at a call of its function."""
    spelling, regions = sought.spellings[0], Regions(content)
    for at in spelling.places(content):
        shape, finding = Shape.at(content, at, at + len(spelling.word)), OTHER
        if shape.is_label and any(f"{each}(" in shape.before for each in sought.holders):
            if is_prose or regions.in_comment(at, shape):
                finding = MENTION
            else:
                finding = Finding("possible", "write", "other_language", Odds.LIKELY)
        yield Entry(file, at, spelling, finding)
