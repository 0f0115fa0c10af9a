"""The places that still spell the old path or qualified name of what has moved."""

import os
import re
from typing import NamedTuple

from adapter.core.paging import excerpt
from adapter.edits.draft import Draft
from adapter.edits.mover import Mover
from adapter.edits.refusals import LISTED_PLACES
from adapter.files.roles import role_of
from adapter.model.items import Excerpt
from adapter.model.symbols import Extents
from adapter.model.tools.refactor import RenameArguments
from adapter.semantics.ledger.regions import Regions
from adapter.semantics.ledger.shapes import Shape
from adapter.semantics.word_search import files_spelling
from adapter.syntax import parser
from adapter.syntax.grammar import stem, whole_word
from adapter.syntax.language import language_of, regular_grammar_of
from lsp_clients.base.errors import Failure

_SPACE = re.compile(r"\s")


class Leftover(NamedTuple):
    item: Excerpt  # its place after the edit
    file: str
    last: tuple[int, int]  # the extent of the last part of the name
    likely: bool
    in_code: bool


def leftovers_of(draft: Draft, movers: list[Mover], old_paths: list[str]) -> list[Leftover]:
    names = {name: whole_word(name) for name in {*old_paths}.union(*(mover.old_names for mover in movers))}
    for name, members in (each for mover in movers for each in mover.old_modules.items()):
        names[name] = re.compile(rf"(?<![\w$]){re.escape(name)}(?=[.:](?:{'|'.join(map(re.escape, members))})\b)")
    languages, found = {mover.language for mover in movers}, list[Leftover]()
    for name, pattern in sorted(names.items()):
        files = files_spelling(draft.query, name, draft.query.snapshot.project, note_gaps=False)
        own = [each for file in files for each in _in_file(draft, file, pattern, is_path=name in old_paths)]
        # Code that is left alone shows that the name has another meaning.
        is_ambiguous = any(each.in_code and language_of(each.file).name in languages for each in own)
        found += [each._replace(likely=each.likely and not is_ambiguous) for each in own]
    for file, text in sorted({each for mover in movers for each in mover.old_texts}):
        found += [each._replace(likely=False) for each in _in_file(draft, file, whole_word(text), is_path=False)]
    by_place = {_place(each): each for each in reversed(found)}
    return sorted(by_place.values(), key=lambda each: (each.item["file"], each.item["line"], each.item["col"]))


def _in_file(draft: Draft, file: str, pattern: re.Pattern[str], *, is_path: bool) -> list[Leftover]:
    text, found = draft.settle(file), []
    regions, grammar = Regions(text.content), regular_grammar_of(file)
    inert = Extents(parser.apply(grammar.stretches, grammar.parse(text)) if grammar.comments else [])
    for match in pattern.finditer(text.content):
        start, end = match.span()
        if text.content[start - 1 : start] == ".":
            continue
        line, col = text.position(start)
        shape = Shape.at(text.content, start, end)
        around = next(inert.holding(start), None)
        if not grammar.comments:
            likely = role_of(file) not in ("prose", "data", "unread") and not regions.in_comment(start, shape)
        elif around and around.kind == "strings":
            likely = not _SPACE.search(text.content, around.start, around.end)
        else:
            likely = not around  # the code of another language
        last = os.path.basename(match[0]) if is_path else re.split(r"[./]", match[0])[-1]
        extent = (end - len(last), end - len(last) + len(stem(last)))
        item: Excerpt = {
            "file": draft.moves.get(file, file),
            "line": line,
            "col": col,
            "text": excerpt(text.line(line), col),
        }
        found.append(Leftover(item, file, extent, likely, in_code=not around))
    return found


def _place(leftover: Leftover) -> str:
    return "{file}:{line}:{col}".format(**leftover.item)


def _is_named(leftover: Leftover, places: list[str]) -> bool:
    return any(f"{_place(leftover)}:".startswith((f"{each}:", f"{each}/")) for each in places)


def settle_renamed(draft: Draft, left: list[Leftover], new_name: str, arguments: RenameArguments) -> list[Leftover]:
    """For the rename of a module, a package or a file, with its `also` and `keep`. Gives what is still left."""
    also, keep = arguments.get("also", []), arguments.get("keep", [])
    for place in {*also, *keep} - {"likely", "rest"}:
        if not any(_is_named(each, [place]) for each in left):
            message = f"{place} is no place that still spells the old name. Give a candidate."
            raise Failure("bad_argument", message, list(map(_place, left[:LISTED_PLACES])))
    rest = []
    for each in left:
        is_kept = _is_named(each, keep)
        if _is_named(each, also) or (each.likely and "likely" in also and not is_kept):
            draft.replace(each.file, *each.last, new_name)
        else:
            rest.append(each._replace(likely=each.likely and not is_kept and "rest" not in keep))
    likely = [_place(each) for each in rest if each.likely]
    if likely and not arguments["force"]:
        raise Failure(
            "refused",
            f"The old name would be left in places that likely mean it ({len(likely)}). Give those that do to also "
            "(`likely` stands for all), and the others to keep (`rest` stands for all).",
            likely[:LISTED_PLACES],
        )
    return rest


def note_likely(draft: Draft, left: list[Leftover]) -> None:
    for each in left:
        if each.likely:
            why = f"line {each.item['line']} names what has moved by its old path, and nothing ties the two. Change it"
            draft.query.gap("unresolved", each.item["file"], why)
