"""The spellings in the sources of the symbol's own language, where its server or index has had the first word."""

from collections.abc import Iterator

from adapter.core.ledger import MENTION, OTHER, Entry, Finding
from adapter.core.query import Query
from adapter.core.spelling import Spelling, name_around
from adapter.core.uses import Uses
from adapter.model.kinds import OccurrenceKind, Odds, Why
from adapter.model.symbols import Occurrence, Outline, Stretch, Symbol
from adapter.semantics.ledger.regions import Regions
from adapter.semantics.ledger.scales import Scales
from adapter.semantics.ledger.shapes import Shape
from adapter.semantics.ledger.sought import Sought
from adapter.semantics.ledger.strings import Quoted, in_string
from adapter.semantics.occurrences import inert_around, takes_member
from adapter.syntax.language import grammar_of


def _as_pattern(spelling: Spelling) -> Spelling:
    """The spelling in a pattern that takes a member, whose variable keeps the old name."""
    return spelling._replace(respelt=lambda name: f"{name}: {spelling.word}")


def _may_name(spelt: Occurrence, spelling: Spelling, *, is_typed: bool) -> bool:
    """Whether an identifier stands where another spelling of the symbol can."""
    if spelling.in_code in ("nothing", "instance", "prefix", "key") or spelt.kind == "declaration":
        return False
    is_label = spelt.callee >= 0
    return is_label or (spelling.in_code == "made" and (is_typed or spelt.qualified))


class SourceReader:
    """Classes the spellings in one source. What only a server can tell, it leaves in `unasked`."""

    def __init__(
        self, query: Query, sought: Sought, uses: Uses, file: str, outline: Outline, *, examples: bool
    ) -> None:
        self._query, self._sought, self._uses, self._file, self._outline = query, sought, uses, file, outline
        self._content, self._runs_examples = query.view.text(file).content, examples
        self._doubted = {use.at for use in uses.possible_in(file) if use.kind != "string"}
        self._scales: dict[Symbol | None, Scales] = {}
        self._names: dict[str, dict[int, Occurrence]] = {}
        self._regions = Regions(self._content)
        self.unasked: list[Entry] = []

    def entries(self) -> Iterator[Entry]:
        for spelling in self._sought.spellings:
            for at in spelling.places(self._content):
                entry = Entry(self._file, at, spelling, self._judge(at, spelling))
                if entry.key in self._uses.suspects and entry.finding.verdict == "possible":
                    entry = entry._replace(finding=entry.finding._replace(odds=max(entry.finding.odds, Odds.SUSPECT)))
                if at in self._doubted and takes_member(self._query, self._file, at):
                    entry = entry._replace(spelling=_as_pattern(spelling))
                if (
                    spelling.in_code == "made"
                    and entry.finding.verdict == "possible"
                    and entry.finding.kind != "string"
                ):
                    self.unasked.append(entry)
                yield entry

    def _scales_at(self, at: int) -> Scales:
        """What a declaration at the top of the file spells is near to all that it holds."""
        top = next(iter(self._outline.around(at)), None)
        if top not in self._scales:
            surroundings = self._content[top.start : top.end] if top else self._content
            self._scales[top] = Scales(self._sought, "", surroundings)
        return self._scales[top]

    def _identifier(self, start: int, end: int) -> Occurrence | None:
        name = self._content[start:end]
        if name not in self._names:
            spelt = self._query.index.occurrences(self._query.view, self._file, name)
            self._names[name] = {each.at: each for each in spelt if each.kind != "string"}
        return self._names[name].get(start)

    def _judge(self, at: int, spelling: Spelling) -> Finding:
        query, file = self._query, self._file
        is_part = spelling.before or spelling.after
        start, end = name_around(self._content, at) if is_part else (at, at + len(spelling.word))
        if spelling.in_code == "itself" and (use := self._uses.found.get((file, at))):
            return Finding("use", use.kind)
        if spelt := self._identifier(start, end):
            return self._in_code(spelt, Shape.at(self._content, start, end), spelling)
        stretch = inert_around(query, file, spelling.word, at)
        if stretch:
            shape = Shape.at(self._content, start, end, stretch[:2])
            if stretch.kind == "comments" or self._sought.naming.is_documentation(self._content, stretch.start):
                return self._in_comment(at, shape, stretch)
            around = self._outline.around(at)[-1:]
            string = Quoted(self._content, at, stretch, shape, Shape.at(self._content, start, end), around)
            return in_string(self._sought, self._scales_at(at), spelling, string)
        is_unparsed = spelling.in_code == "itself" and grammar_of(file).may_be_code(self._query.view.text(file), at)
        if at in self._doubted or (is_unparsed and (file, at) not in self._uses.others):
            odds = self._scales_at(at).own_code(
                Shape.at(self._content, start, end), "read", qualified=True, broken=False
            )
            return Finding("possible", "read", "inactive", odds)
        return OTHER  # a keyword, part of a longer name, or text in markup

    def _in_code(self, spelt: Occurrence, shape: Shape, spelling: Spelling) -> Finding:
        sought, scales, key = self._sought, self._scales_at(spelt.at), (self._file, spelt.at)
        why: Why = "unresolved" if self._query.spec(self._file).exhaustive_references else "untyped"
        if spelling.in_code == "itself":
            if spelt.at not in self._doubted:
                return OTHER
            if not grammar_of(self._file).has_parser and self._regions.in_comment(spelt.at, shape):
                return MENTION
            why = self._uses.doubts.get(key, why)
            if key in self._uses.leaning:
                kind: OccurrenceKind = "read" if spelt.kind == "declaration" else spelt.kind
                return Finding("possible", kind, why, Odds.LIKELY if self._uses.leaning[key] else Odds.FITTING)
        elif spelling.in_code == "tied":
            shares_scope = grammar_of(self._file).scope(self._file) == grammar_of(sought.home).scope(sought.home)
            return Finding("use", "doc") if shares_scope and spelt.kind == "declaration" else OTHER
        elif spelling.in_code == "derived":
            if not sought.rivals.exist:
                return Finding("possible", "read", "untyped", Odds.LIKELY)
            return Finding("possible", "read", "untyped", Odds.SUSPECT if scales.spells_holder else Odds.FITTING)
        elif not _may_name(spelt, spelling, is_typed=why != "untyped"):
            return OTHER
        kind = "import" if shape.is_imported and why == "unresolved" else spelt.kind
        is_lookup = spelling.in_code != "itself" and not sought.rivals.exist
        odds = (
            Odds.LIKELY
            if is_lookup
            else scales.own_code(shape, kind, qualified=spelt.qualified, broken=why == "unresolved")
        )
        if sought.level == "top" and shape.is_qualified and self._file == sought.home:
            odds = Odds.FITTING  # its own module needs no receiver for it
        return Finding("possible", spelt.kind, why, odds)

    def _in_comment(self, at: int, shape: Shape, stretch: Stretch) -> Finding:
        naming = self._sought.naming
        if naming.directive.match(self._content, stretch.start) and not shape.is_part:
            is_meant = self._is_at_home() or self._scales_at(at).is_path_to_it(shape)
            return Finding("possible", "string", "config", Odds.LIKELY if is_meant else Odds.FITTING)
        if self._runs_examples and naming.example.match(shape.before):
            return Finding(
                "possible", "string", "string", self._scales_at(at).other_code(shape, imported=shape.is_imported)
            )
        return MENTION

    def _is_at_home(self) -> bool:
        grammar = grammar_of(self._file)
        shares_scope = grammar.scope(self._file) == grammar.scope(self._sought.home)
        return shares_scope or not (self._sought.rivals.exist or self._sought.confined)
