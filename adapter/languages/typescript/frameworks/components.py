"""What Vue and Svelte make of a name in markup, beyond the compiler's scopes: props, tags, directives and stores."""

import os
import re
from collections.abc import Iterable, Iterator

from adapter.core.ledger import Entry, Ledger
from adapter.core.spelling import Spelling
from adapter.core.uses import Subject
from adapter.languages.typescript.components.code import ATTRIBUTE, markup_in
from adapter.languages.typescript.exports import is_confined
from adapter.languages.typescript.naming import kebab
from adapter.semantics.declarations import head_of
from adapter.semantics.frameworks import Framework, likely, other, use
from adapter.semantics.lookup import all_definitions, offset_of, place_of
from adapter.semantics.word_search import files_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import stem, whole_word

_ENDINGS = (".vue", ".svelte")


class Components(Framework):
    async def is_used(self) -> bool:
        return bool(self.query.snapshot.ending_in(_ENDINGS))

    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        name = subject.name
        if not re.fullmatch(r"[\w$]+", name):
            return []
        tied = {file for file, _ in ledger.uses.found if file.endswith(_ENDINGS)}
        found = [entry for file in sorted(tied) for entry in self._in_user(file, name)]
        if subject.declaration and not subject.declaration.symbol.container:
            found += self._registered(name, tied)
            found += self._out_of_reach(subject.declaration, ledger)
        if takers := self._takers_of_member(subject):
            found += [entry for file in takers for entry in await self._unbound(file, name, ledger)]
            found += [entry for file in takers for entry in self._attributes_for(file, name)]
        return found

    def _names(self, file: str, word: str) -> Iterator[int]:
        """The tags and attributes that are spelt so."""
        content = self.query.view.text(file).content
        return (each.start(1) for each in re.finditer(rf'{re.escape(ATTRIBUTE)}"({re.escape(word)})"', content))

    def _registered(self, name: str, tied: set[str]) -> Iterator[Entry]:
        """A component or a directive that is registered for all templates needs no import."""
        query = self.query
        if not re.match("v?[A-Z]", name) or "-" not in kebab(name):
            return
        for file in files_spelling(query, kebab(name), query.snapshot.ending_in((".vue",)), note_gaps=False):
            if file not in tied and not query.index.occurrences(query.view, file, name):
                spelling = Spelling(kebab(name), "tied", respelt=kebab)
                yield from (likely(file, at, spelling, "unresolved", "read") for at in self._names(file, kebab(name)))

    def _out_of_reach(self, declaration: Declaration, ledger: Ledger) -> list[Entry]:
        """A template's unbound name is mostly a prop, and never what another module keeps to itself."""
        query, (home, symbol) = self.query, declaration
        if not is_confined(symbol, head_of(query, declaration), query.view.text(home).content):
            return []
        elsewhere = (each for each in ledger.of("possible") if each.file != home and each.file.endswith(_ENDINGS))
        return [other(each.file, each.at, each.spelling) for each in elsewhere if each.finding.kind != "import"]

    def _in_user(self, file: str, name: str) -> Iterator[Entry]:
        """Where a component has the name in its scope."""
        query, text = self.query, self.query.view.text(file)
        if file.endswith(".svelte"):
            stores = query.index.occurrences(query.view, file, f"${name}")
            yield from (use(file, each.at + 1, Spelling(name, "tied")) for each in stores if each.kind != "string")
            return
        is_tag, is_directive = name[0].isupper(), re.match("v[A-Z]", name)
        if (is_tag or is_directive) and "-" in kebab(name):
            spelling = Spelling(kebab(name), "tied", respelt=kebab)
            yield from (use(file, at, spelling) for at in self._names(file, kebab(name)))
        if re.search(r"""<template\b[^>]*\blang=["'](?!html)""", text.whole.content):
            yield from (likely(file, at, Spelling(name, "tied"), "template") for at in self._names(file, name))

    def _takers_of_member(self, subject: Subject) -> list[str]:
        """The components of which a member may be a prop, or a part of the instance."""
        query, home = self.query, subject.places[0]
        if not home.col or not query.snapshot.in_project(home.file):
            return []
        at, symbol = offset_of(query, home), subject.declaration and subject.declaration.symbol
        if not home.file.endswith(_ENDINGS):
            owner = symbol.container.partition(".")[0] if symbol and symbol.kind == "field" else ""
            components = files_spelling(query, owner, query.snapshot.ending_in(_ENDINGS)) if owner else []
            taking = re.compile(rf"defineProps<[^(]*\b{re.escape(owner)}\b|\b{re.escape(owner)}\b[^=\n]*=\s*\$props")
            return [file for file in components if taking.search(query.view.text(file).content)]
        spelt = query.index.occurrences_within(query.view, home.file, at, at + 1)
        line = query.view.text(home.file).content[max(at - 2000, 0) : at + 2000]
        is_svelte_prop = re.search(rf"export let {re.escape(subject.name)}\b", line)
        return [home.file] if is_svelte_prop or any(each.qualified for each in spelt) else []

    async def _unbound(self, file: str, name: str, ledger: Ledger) -> list[Entry]:
        """A Vue template has the props and the instance's members as bare names."""
        query = self.query
        markup = markup_in(query.view.text(file).content)
        bare = (each.at for each in query.index.occurrences(query.view, file, name) if not each.qualified)
        places = {
            place_of(query, file, at): at
            for at in bare
            if (file, at) not in ledger.uses.found and any(start <= at < end for start, end in markup)
        }
        leads = await all_definitions(query, places)
        # A library's global, such as `name`, is out of a template's reach.
        unbound = (at for place, at in places.items() if not any(each.file == file for each in leads.get(place, ())))
        return [likely(file, at, Spelling(name, "tied"), "template", "read") for at in unbound]

    def _attributes_for(self, component: str, name: str) -> Iterator[Entry]:
        """Those of its name in the files that spell the component's."""
        query, own = self.query, stem(os.path.basename(component))
        own = os.path.basename(os.path.dirname(component)) if own == "index" else own
        for file in query.snapshot.ending_in(_ENDINGS):
            content = query.view.text(file).content
            if not whole_word(own).search(content) and kebab(own) not in content:
                continue
            spellings = {kebab(name): Spelling(kebab(name), "tied", respelt=kebab), name: Spelling(name, "tied")}
            for word, spelling in spellings.items():
                yield from (likely(file, at, spelling, "template") for at in self._names(file, word))
            short = (each.start(1) for each in re.finditer(rf"\(\{{({re.escape(name)})\}}\);", content))
            yield from (likely(file, at, Spelling(name, "tied"), "template") for at in short if file != component)
