"""What a rename does about the spellings that no server ties to its symbol: `also`, `keep`, and what is left."""

import re

from adapter.core.ledger import Entry, Finding, Ledger
from adapter.core.paging import clipped
from adapter.core.paths import relative_name
from adapter.core.query import Query
from adapter.core.uses import Key
from adapter.edits.leftover_items import leftover, leftover_fields
from adapter.edits.plan import Replacement
from adapter.edits.refusals import LISTED_PLACES
from adapter.model.items import PossibleItem
from adapter.model.kinds import Odds
from adapter.model.tools.refactor import Remainder, RenameArguments
from adapter.semantics.ledger.items import note_unresolved, place_text, possible_fields, possible_items
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import is_generated

Edits = dict[str, set[Replacement]]
_PLACE = re.compile(r"(.*?)(?::(\d+)(?::(\d+|[\w$]+))?)?", re.DOTALL)
_QUOTED_LINES = 3
_TEXT = ("string", "template", "config")


class Rest:
    def __init__(self, query: Query, ledger: Ledger, edits: Edits, arguments: RenameArguments) -> None:
        self._query, self._arguments = query, arguments
        self._ruled = ledger.ruled
        edited = {(file, each.start) for file in edits for each in edits[file]} - self._ruled.keys()
        tied = (each for each in ledger.of("use") if each.spelling.in_code == "tied" and each.key not in edited)
        self._tied = [each for each in tied if not is_generated(each.file)]  # those follow by themselves
        foreign = (each for each in ledger.of("other") if query.catalog.for_file(each.file) is not ledger.spec)
        rest = (*ledger.possible(), *ledger.of("mention"), *foreign)
        self._open = [each for each in rest if each.key not in edited]
        also, keep = arguments.get("also", []), arguments.get("keep", [])
        self._kept = self._named([each for each in keep if each != "rest"], "keep")
        self._chosen = self._named([each for each in also if each != "likely"], "also")
        if both := sorted(self._kept & self._chosen):
            raise Failure("bad_argument", f"{place_text(query, *both[0])} is in both also and keep. Give it to one.")
        if "likely" in also:
            likely = (each for each in self._open if each.finding.odds == Odds.LIKELY)
            self._chosen |= {each.key for each in likely if query.snapshot.in_project(each.file)} - self._kept
        if "rest" in keep:
            self._kept = {each.key for each in self._open} - self._chosen
        self.reworded: dict[str, str] = {}  # the other spellings that change

    def _named(self, places: list[str], argument: str) -> set[Key]:
        """A place, a line, a file or a folder stands for all that is open in it."""
        found: set[Key] = set()
        for place in places:
            parts = _PLACE.fullmatch(place)
            assert parts
            path = relative_name(self._query, parts[1])
            own = {each.key for each in self._open if self._is_at(each, path, parts[2], parts[3])}
            if not own:
                word = "likely" if argument == "also" else "rest"
                raise Failure(
                    "bad_argument",
                    f"{argument} names {place}, which is no possible place or mention. Give a candidate, or `{word}`.",
                    [place_text(self._query, *each.key) for each in self._open[:LISTED_PLACES]],
                )
            found |= own
        return found

    def _is_at(self, entry: Entry, path: str, line: str | None, col: str | None) -> bool:
        if not line:
            return entry.file == path or entry.file.startswith(f"{path}/")
        if entry.file != path:
            return False
        own = (1, 1) if entry.in_file_name else self._query.view.text(path).position(entry.at)
        return own[0] == int(line) and (not col or not col.isdigit() or own[1] == int(col))

    def change(self, new_name: str, edits: Edits, moves: dict[str, str]) -> None:
        for file in {file for file, _ in self._ruled} & edits.keys():  # a framework's word overrules the server's
            edits[file] = {each for each in edits[file] if (file, each.start) not in self._ruled}
        for file, at, spelling, _ in (*self._tied, *(each for each in self._open if each.key in self._chosen)):
            old, new = spelling.word, spelling.respelt(new_name)
            if old != new and spelling.in_code != "itself":
                self.reworded[old] = new
            if old == new:
                continue
            if at >= 0:
                edits.setdefault(file, set()).add(Replacement(at, at + len(old), new))
            else:
                name = moves.get(file, file)
                moves[file] = name[:at] + new + name[len(name) + at + len(old) :]

    def _left(self) -> list[Entry]:
        return [each for each in self._open if each.key not in self._chosen]

    async def refuse_doubtful(self, name: str) -> None:
        # Strings agree with one another, so they change together or not at all.
        changes_strings = any(each.key in self._chosen and each.finding.why in _TEXT for each in self._open)

        def is_doubtful(finding: Finding) -> bool:
            return finding.odds >= Odds.SUSPECT or (changes_strings and finding.why in _TEXT)

        doubtful = [each for each in self._left() if is_doubtful(each.finding) and each.key not in self._kept]
        if not doubtful:
            return
        items = await possible_items(self._query, doubtful[:_QUOTED_LINES])
        likely = sum(each.finding.odds == Odds.LIKELY for each in doubtful)
        advice = "Give those that are the symbol to also (`likely` stands for the likely ones)"
        if not all(self._query.snapshot.in_project(each.file) for each in doubtful):
            advice += ", generate the ignored files anew afterwards"
        more = f" The first {LISTED_PLACES} are listed; references with detailed has all."
        raise Failure(
            "refused",
            f"{name} would be left in places that nothing ties to it (likely: {likely}; doubtful: "
            f"{len(doubtful) - likely}): {'; '.join(map(_quoted, items))}. {advice}, and the others to keep "
            f"(`rest` stands for all).{more if len(doubtful) > LISTED_PLACES else ''}",
            [place_text(self._query, *each.key) for each in doubtful[:LISTED_PLACES]],
        )

    async def fields(self) -> Remainder:
        query, left = self._query, self._left()
        possible = [each for each in left if each.finding.verdict == "possible"]
        items = await possible_items(query, possible)
        note_unresolved(query, (item for each, item in zip(possible, items, strict=True) if each.key not in self._kept))
        notes = possible_fields(items, self._arguments)
        if not self._arguments.get("detailed"):
            notes.pop("possible_items", None)  # they lead the leftovers
        return {**notes, **leftover_fields([leftover(query, *each.key) for each in left], self._arguments)}


def _quoted(item: PossibleItem) -> str:
    return f"{item['file']}:{item['line']} ({item['why']}) `{clipped(item['text'], 80)}`"
