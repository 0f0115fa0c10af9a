"""The examples and links in documentation.

rust-analyzer does not analyse examples, so it is shown them as functions at the end of the library's root.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from adapter.core.ledger import Entry, Finding, Ledger
from adapter.core.spelling import Spelling
from adapter.core.uses import Key, Subject
from adapter.languages.rust.grammar import RustGrammar
from adapter.languages.rust.modules import library_of, root_of
from adapter.languages.rust.renamer import in_shorthand
from adapter.languages.rust.trials import without_conditions
from adapter.model.kinds import Odds
from adapter.semantics.frameworks import Framework, other, use
from adapter.semantics.lookup import all_definitions, place_of
from adapter.semantics.server.requests import places_of
from adapter.semantics.server.sweep import definitions_in_trial
from adapter.semantics.word_search import readable, sources_holding
from lsp_clients.base.positions import Place, Text

_DOC_LINE = re.compile(r"^[ \t]*//[/!](?!/)(.*)", re.MULTILINE)
_ANY_LINE = re.compile(r"^(.*)", re.MULTILINE)
_FENCE = re.compile(r"\s*(?:```+|~~~+)(.*)")
_CHECKED = re.compile(r"rust|should_panic|no_run|test_harness|standalone_crate|edition\d+|ignore-\w+|")
_UNCHECKED = re.compile(r"ignore|compile_fail|E\d+")
_NO_CODE = re.compile(r"^\s*#(?= |$)|\bextern crate \w+;|#!\[.*\]|#\[macro_use\]")
_LINK = re.compile(r"\[`?[\w:@]+(?:\(\)|!)?`?\](?![(:])|\]\([\w:@]+\)|\]: [\w:@]+\s*$")
_INCLUDED = re.compile(r'\bdoc\s*=\s*include_str!\(\s*"([^"]+)"')


class Example(NamedTuple):
    file: str
    lines: list[tuple[int, str]]  # each with its offset
    is_checked: bool  # `cargo test` compiles it


def _examples(file: str, content: str) -> Iterator[Example]:
    lines: list[tuple[int, str]] | None = None
    tags: list[str] = []
    for line in (_DOC_LINE if file.endswith(".rs") else _ANY_LINE).finditer(content):
        fence = _FENCE.match(line[1])
        if fence and lines is None:
            lines, tags = [], re.split(r"[\s,]+", fence[1].strip())
        elif fence and lines is not None:
            if "rust" in tags or all(_CHECKED.fullmatch(tag) or _UNCHECKED.fullmatch(tag) for tag in tags):
                yield Example(file, lines, not any(map(_UNCHECKED.fullmatch, tags)))
            lines = None
        elif lines is not None:
            lines.append((line.start(1), _NO_CODE.sub(lambda found: " " * len(found[0]), line[1].rstrip("\r"))))


class Rustdoc(Framework):
    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        if ledger.is_local or not self.query.snapshot.in_project(subject.places[0].file):
            return ()
        mentions = {entry.key for entry in ledger.of("mention") if not entry.in_file_name}
        own = {
            *subject.places,
            *(place_of(self.query, *key) for key, each in ledger.uses.found.items() if each.kind == "declaration"),
        }
        by_library: dict[tuple[str, str], list[Example]] = defaultdict(list)
        for file, documented in self._documents({file for file, _ in mentions}):
            library = library_of(self.query, documented)
            if library and root_of(self.query, documented) == library[0]:
                written = _examples(file, self.query.view.text(file).content)
                by_library[library] += [each for each in written if any(subject.name in line for _, line in each.lines)]
        found = []
        for library, examples in by_library.items():
            found += await self._in_examples(subject, own, library, examples)
        return [*await self._in_links(subject, own, sorted(mentions)), *found]

    def _documents(self, files: set[str]) -> list[tuple[str, str]]:
        """Those of the files that are documentation, each with the source that holds or includes it."""
        query, found = self.query, [(file, file) for file in sorted(files) if file.endswith(".rs")]
        if len(found) < len(files) and (sources := query.snapshot.ending_in((".rs",))):
            for source in readable(query, sources_holding(query, query.spec(sources[0]), "include_str!")):
                paths = _INCLUDED.findall(query.view.text(source).content)
                names = (os.path.normpath(os.path.join(os.path.dirname(source), path)) for path in paths)
                found += [(name, source) for name in names if name in files]
        return list(dict(found).items())

    async def _in_links(self, subject: Subject, own: set[Place], mentions: list[Key]) -> list[Entry]:
        query, linked = self.query, {}
        for file, at in mentions:
            content = query.view.text(file).content
            line = _DOC_LINE.match(content, content.rfind("\n", 0, at) + 1) if file.endswith(".rs") else None
            links = _LINK.finditer(content, *line.span(1)) if line else ()
            # The server takes any word of a link for its last.
            is_last = not content.startswith("::", at + len(subject.name))
            if any(link.start() < at < link.end() for link in links) and (is_last or self._names_owner(subject)):
                linked[place_of(query, file, at)] = (file, at, is_last)
        found = []
        for place, targets in (await all_definitions(query, linked)).items():
            file, at, is_last = linked[place]
            if own.intersection(targets) or (not is_last and any(self._is_inside(subject, each) for each in targets)):
                found.append(use(file, at, Spelling(subject.name), "doc"))
        return found

    def _names_owner(self, subject: Subject) -> bool:
        return not subject.declaration or subject.declaration.symbol.kind not in ("function", "method", "field")

    def _is_inside(self, subject: Subject, member: Place) -> bool:
        if not subject.declaration:
            return member.file == subject.places[0].file
        query = self.query
        symbol = query.index.outline(query.view, member.file).symbol_at(
            query.view.text(member.file).offset(*member[1:])
        )
        is_near = query.snapshot.in_project(member.file)
        return is_near and symbol is not None and symbol.container.rpartition(".")[2] == subject.name

    async def _in_examples(
        self, subject: Subject, own: set[Place], library: tuple[str, str], examples: list[Example]
    ) -> list[Entry]:
        if not examples:
            return []
        query, (root, crate), name = self.query, library, subject.name
        contents = without_conditions(query, {root}, {name})
        real = len(contents[root])
        shown, origins = f"{contents[root]}\nextern crate self as {crate};\n", {}
        for number, example in enumerate(examples):
            shown += f"mod example_{number} {{ fn example() {{\n"
            for at, line in example.lines:
                for start in Spelling(name).places(line):
                    origins[len(shown) + start] = (example, at + start)
                shown += f"{line}\n"
            shown += "} }\n"
        grammar = RustGrammar()
        tree = grammar.parse(Text(shown))
        spelt = {each.at: each for each in grammar.occurrences(tree, name) if each.at in origins}
        asked = [(root, at) for at in spelt]
        leads = await definitions_in_trial(query, {**contents, root: shown}, asked) if asked else {}
        found = []
        for (_, at), spans in leads.items():
            (example, origin), spelling = origins[at], Spelling(name)
            targets = places_of(query, [span for span in spans if span.file != root or span.start < real])
            if own.intersection(targets):
                if shorthand := in_shorthand(tree, shown, at):
                    start, prefix = shorthand
                    spelling = Spelling(prefix + name, respelt=lambda new, old=prefix + name: f"{new}: {old}")  # type: ignore[misc]
                    origin -= at - start
                found.append(use(example.file, origin, spelling, "doc"))
            elif spans:
                found.append(other(example.file, origin, spelling))
            elif example.is_checked:
                found.append(
                    Entry(example.file, origin, spelling, Finding("possible", "doc", "inactive", Odds.SUSPECT))
                )
        return found
