"""The files in which an edit can bring problems."""

import os
from collections.abc import Collection, Iterator
from typing import NamedTuple

from adapter.core.graph import Earlier
from adapter.core.query import Query
from adapter.edits.plan import Change, Plan
from adapter.files.encoding import decode, is_binary
from adapter.files.roles import is_report, role_of
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS
from adapter.semantics.word_search import files_spelling
from adapter.syntax import parser
from adapter.syntax.grammar import WORD
from adapter.syntax.language import grammar_of
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import digest_of
from lsp_clients.base.positions import Text
from lsp_clients.config.rows import ServerSpec

# Up to this many sources, or dependents of a change, all are checked: a type can reach a file that never spells it.
FEW_SOURCES = 30
_BEYOND_A_RENAME = 5
_WORDS_SOUGHT = 20
_ALL_FILES = "all-"


def _specs(query: Query, plan: Plan) -> list[ServerSpec]:
    by_name = {spec.name: spec for change in plan.changes if (spec := query.catalog.for_file(change.file))}
    return list(by_name.values())


def _spelling(query: Query, plan: Plan) -> list[str]:
    """The sources, in the languages that a plan edits, that spell a word whose uses it relies on."""
    sources = [file for spec in _specs(query, plan) for file in query.sources(spec)]
    words = (*plan.renamed, *plan.words)
    return sorted({file for word in words for file in files_spelling(query, word, sources, note_gaps=False)})


def basis_of(query: Query, plan: Plan) -> str:
    """A digest of the files that spell its words. That of an older plan covers only the sources."""
    files, is_older = set(_spelling(query, plan)), bool(plan.basis) and not plan.basis.startswith(_ALL_FILES)
    specs = [] if is_older else _specs(query, plan)
    for spec in specs:
        for word in (*plan.renamed, *plan.reworded, *plan.words):
            holding = query.view.corpus.holding(query.snapshot, query.catalog.endings(spec), word)
            texts = (file for file in holding if role_of(file) not in ("prose", "data"))
            spelling = files_spelling(query, word, texts, note_gaps=False)
            files.update(file for file in spelling if not is_report(query.view.data(file)))  # as a saved preview is
    found = digest_of([(file, query.view.entry(file).digest) for file in sorted(files)])
    return found if is_older else _ALL_FILES + found


class Watch(NamedTuple):
    files: list[str]  # those to check before and after an edit, the likeliest to break first
    unchecked: int  # further files that depend on the change, which were too many
    for_free: set[str]  # the files that are there only as their server checks all at once
    asked: tuple[ServerSpec, ...] = ()  # the rows whose files are checked though they are incidental


async def watched(query: Query, plan: Plan) -> Watch:
    files = {*(change.file for change in plan.changes), *_spelling(query, plan)}
    files |= _neighbours(query, plan)
    further: list[str] = []
    for_free: set[str] = set()
    asked = _asked_about(query, plan)
    for spec in (*query.catalog.active, *asked):
        sources = query.sources(spec)
        own = [change for change in plan.changes if query.catalog.for_file(change.file) is spec]
        build = any(spec.build_pattern.match(os.path.basename(change.file)) for change in plan.changes)
        if own and spec.checks_all_files:
            for_free.update(sources)
        if build or (own and len(sources) <= FEW_SOURCES and not spec.checks_all_files):
            files.update(sources)
        elif own:
            words = set() if plan.renamed else _changed_words(query, spec, own)
            spelling = {file for word in words for file in files_spelling(query, word, sources, note_gaps=False)}
            rings = await _dependents(query, spec, own)
            if rings is None:
                files.update(spelling)
            else:
                dependents = nearest_first(query, spec, rings, ())
                files.update(spelling.intersection(dependents))
                further += dependents
    further = [file for file in further if file not in files]
    room = len(further)
    if room > FEW_SOURCES:
        # What a rename can break spells the name, all but always.
        room = _BEYOND_A_RENAME if plan.renamed else FEW_SOURCES
    for_free.difference_update(files, further[:room])
    return Watch([*sorted(files), *further[:room], *sorted(for_free)], len(further) - room, for_free, asked)


def _asked_about(query: Query, plan: Plan) -> tuple[ServerSpec, ...]:
    """A rename within one language that is on request has used its server, which can then check it too."""
    specs = _specs(query, plan)
    if plan.renamed and len(specs) == 1 and specs[0].on_request and specs[0] not in query.catalog.active:
        return (specs[0],) if specs[0].install else ()
    return ()


def _neighbours(query: Query, plan: Plan) -> set[str]:
    """The sources that spell what an edit changes, in another language whose server compiles the edited files too."""
    found: set[str] = set()
    for spec in (spec for spec in query.catalog.active if spec.checks_all_files):
        changes = [each for each in plan.changes if set(grammar_of(each.file).neighbours) & set(spec.extensions)]
        if changes:
            for word in plan.renamed or _changed_words(query, spec, changes):
                found.update(files_spelling(query, word, query.sources(spec), note_gaps=False))
    return found


def _changed_words(query: Query, spec: ServerSpec, changes: list[Change]) -> set[str]:
    importable = (change for change in changes if not query.snapshot.is_embedded(change.file))
    typed = spec.exhaustive_references
    return set().union(*(offered_differently(each.file, each.before, each.after, typed=typed) for each in importable))


async def _dependents(query: Query, spec: ServerSpec, changes: list[Change]) -> list[list[str]] | None:
    """By their distance from the changes; none where the language has no graph."""
    try:
        graph = await query.graph(spec)
    except Failure:  # the check meets it too, and reports it
        return None
    if not graph.part:
        return None
    # What two versions of a tree can differ in does not depend on which is the earlier.
    after: dict[str, Earlier] = {
        change.file: "absent" if change.after is None else graph.interface_of(change.file, change.after)
        for change in changes
    }
    return graph.affected(after, "diagnostics").rings()


def nearest_first(query: Query, spec: ServerSpec, rings: list[list[str]], words: Collection[str]) -> list[str]:
    """The project's files among the rings around a change. Those that spell one of its words come before all others."""
    files = [file for ring in rings for file in ring if query.snapshot.in_project(file)]
    if len(files) <= FEW_SOURCES:
        return files
    spelling = {file for word in sorted(words)[:_WORDS_SOUGHT] for file in query.view.sources_holding(spec, word)}
    return sorted(files, key=lambda file: file not in spelling)


def offered_differently(file: str, old: bytes | None, new: bytes | None, *, typed: bool) -> set[str]:
    """The words that a file would spell if it depended on what differs between two versions of another."""
    before, after = (set(_offers(file, data, typed=typed)) for data in (old, new))
    return {word for words, _ in before ^ after for word in words if WORD.fullmatch(word)}


def _offers(file: str, data: bytes | None, *, typed: bool) -> Iterator[tuple[tuple[str, ...], str]]:
    """The parts of a file that others may depend on, each with the words that they would spell."""
    if data is None or is_binary(data):
        return
    grammar, text = grammar_of(file), Text(decode(data).content)
    module = os.path.basename(grammar.module_path(file)).partition(".")[0]
    if not grammar.has_parser:
        yield (module,), text.content
        return
    outline, rest, at = parser.apply(grammar.outline, grammar.parse(text), text), [], 0
    for symbol in (each for each in outline.symbols if "local" not in each.flags):
        source, owner = text.content[symbol.start : symbol.end], symbol.container.rpartition(".")[2]
        yield (symbol.name, owner), f"{outline.package} {symbol.signature}"
        if symbol.kind in TYPE_KINDS or (typed and symbol.kind in CALLABLE_KINDS):
            yield (symbol.name,), text.content[symbol.start : symbol.at]
        else:  # its type may be inferred from its body
            yield (owner if symbol.kind == "constructor" else symbol.name,), source
        rest.append(text.content[at : symbol.start])
        at = max(at, symbol.end)
    if not typed:  # a module also offers what it imports
        yield (module,), "".join("".join([*rest, text.content[at:]]).split())
