"""Spring, JPA and MapStruct: the properties, methods and classes that templates, strings and XML name.

The readers of this package turn files into sites: words with the type that each is looked up on. `meaning` then says
what a site is to one declaration.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, partial

from adapter.core.ledger import Entry, Finding, Ledger
from adapter.core.spelling import Spelling
from adapter.core.uses import Subject
from adapter.languages.java.frameworks.spring import database, names
from adapter.languages.java.frameworks.spring.classes import Class, Classes, Member, decapitalized
from adapter.languages.java.frameworks.spring.configuration import add_configuration, is_configuration
from adapter.languages.java.frameworks.spring.controllers import Controllers
from adapter.languages.java.frameworks.spring.meaning import Meaning, declaration_of, words_of_field
from adapter.languages.java.frameworks.spring.sites import Site, Sites
from adapter.languages.java.frameworks.spring.sources import Source
from adapter.languages.java.frameworks.spring.syntax import Quoted
from adapter.languages.java.frameworks.spring.templates import Templates, is_template
from adapter.model.kinds import OccurrenceKind, Odds, Why
from adapter.semantics.frameworks import Framework, likely, other, use
from adapter.semantics.ledger.naming import capital
from adapter.semantics.lookup import place_of
from adapter.semantics.subject import find_uses, subject_at
from adapter.semantics.word_search import sources_holding
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place
from lsp_clients.config.rows import ServerSpec

_LIBRARIES = ("org.springframework", "jakarta.persistence", "javax.persistence", "org.mapstruct")
_KINDS: dict[str, OccurrenceKind] = {"write": "write", "bind": "write", "call": "call", "type": "type"}
_READ = (".html", ".xhtml", ".jsp", ".jspx", ".jspf", ".tag", ".tagx", ".xml", ".properties")


def _why(file: str) -> Why:
    if file.endswith(".java"):
        return "string"
    return "config" if file.endswith((".xml", ".properties")) else "template"


def _may_have_site(source: bytes, word: str) -> bool:
    """Whether a word may stand in a string, in a derived query or as a handler's parameter. It saves a parse."""
    if b'"""' in source or b"Mapping" in source:
        return True
    spelt = re.escape(word.encode())
    return bool(re.search(rb'"[^"\n]*\b%b\b|By\w*%b' % (spelt, spelt), source))


def _by_place(sites: Iterable[Site]) -> Iterable[list[Site]]:
    grouped = defaultdict(list)
    for site in sites:
        grouped[site.word].append(site)
    return grouped.values()


class Spring(Framework):
    @cached_property
    def _spec(self) -> ServerSpec:
        return self.query.spec("Any.java")

    @cached_property
    def _classes(self) -> Classes:
        return Classes(self.query)

    @cached_property
    def _controllers(self) -> Controllers:
        return Controllers(self._classes, self._spec)

    @cached_property
    def _is_imported(self) -> bool:
        """XML and templates can name a class that knows nothing of Spring. Its own strings cannot."""
        holding = ((file, name) for name in _LIBRARIES for file in sources_holding(self.query, self._spec, name))
        return any(self._is_in_code(file, name) for file, name in holding)

    def _is_in_code(self, file: str, library: str) -> bool:
        query = self.query
        if query.view.entry(file).skipped or f"\nimport {library}" in (content := query.view.text(file).content):
            return True
        places = (found.start() for found in re.finditer(re.escape(library), content))
        return any(query.index.stretch_at(query.view, file, at) != "comments" for at in places)

    async def is_used(self) -> bool:
        return self.query.catalog.for_file("Any.java") is not None

    def _declared(self, declaration: Declaration | None) -> Class | Member | None:
        if not declaration or not declaration.file.endswith(".java"):
            return None
        in_project = self.query.snapshot.in_project(declaration.file)
        return self._classes.declared_at(declaration.file, declaration.symbol.at) if in_project else None

    async def _sites_in(self, files: Iterable[str]) -> list[Site]:
        view, sites, templates = self.query.view, Sites(self._classes), []
        for file in files:
            if view.entry(file).skipped:
                continue
            if file.endswith(".java") and self._is_imported:
                sites.found += self.query.memo(("spring sites", file), partial(self._in_source, file))
            elif file.endswith(_READ):
                content = view.text(file).content
                if is_template(file, content):
                    templates.append(file)
                elif is_configuration(file, content):
                    add_configuration(sites, self._controllers, Quoted(file, 0, content))
        await Templates(sites, self._controllers, self._spec).add(templates)
        return sites.found

    def _in_source(self, file: str) -> list[Site]:
        sites = Sites(self._classes)
        Source(sites, self._controllers, file).add()
        return sites.found

    async def _sites_spelling(self, words: set[str]) -> list[Site]:
        query, files = self.query, set[str]()
        for word in words:
            files.update(await query.other_files(self._spec, word))
            if self._is_imported:
                for spelt in {word, capital(word)}:
                    holding = sources_holding(query, self._spec, spelt)
                    files.update(file for file in holding if _may_have_site(query.view.utf8(file) or b"", spelt))
        return [site for site in await self._sites_in(sorted(files)) if (site.name or site.word.text) in words]

    async def _may_be_named(self, declaration: Declaration) -> bool:
        """Most projects have no Spring. For them this saves reading the members of the declaration's classes."""
        query, name = self.query, declaration.symbol.name
        if self._is_imported or database.may_be_mapped(query.view.text(declaration.file).content):
            return True
        words = words_of_field(name)  # they include those of a method or a class
        files = [file for word in sorted(words) for file in await query.other_files(self._spec, word)]
        return any(file.endswith(_READ) for file in files)

    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        if not subject.declaration or not await self._may_be_named(subject.declaration):
            return []
        declared = self._declared(subject.declaration)
        if not declared:
            return []
        own = self._of_class(declared) if isinstance(declared, Class) else self._of_member(declared, ledger)
        return [*await own, *await database.in_sql(self._classes, declared, ledger)]

    async def _of_class(self, declared: Class) -> list[Entry]:
        found, name = [], Spelling(declared.name)
        for sites in _by_place(await self._sites_spelling({declared.name})):
            file, at, _ = sites[0].word
            if sites[0].access not in ("type", "nothing"):
                continue
            ours = [declaration_of(self._classes, site) is declared for site in sites]
            if all(ours):
                found.append(use(file, at, name, "type"))
            else:
                found.append(likely(file, at, name, _why(file)) if any(ours) else other(file, at, name))
        return found + await self._attributes_named_after(declared)

    async def _attributes_named_after(self, declared: Class) -> list[Entry]:
        """A model's attribute that is given no name has its class's, which other handlers may spell out."""
        attributes = self._controllers.attributes if self._is_imported else []
        words = {
            name
            for name, value, is_implicit, _ in attributes
            if is_implicit and value and (value.element or value).declared is declared
        }
        spelling = Spelling(decapitalized(declared.name), "nothing", respelt=decapitalized)
        sites = (site for site in await self._sites_spelling(words) if site.access == "attribute")
        return [likely(site.word.file, site.word.at, spelling, _why(site.word.file)) for site in sites]

    async def _of_member(self, member: Member, ledger: Ledger) -> list[Entry]:
        meaning = Meaning(self._classes, member, {(file, symbol.at) for file, symbol in ledger.uses.family})
        every = await self._sites_spelling(meaning.words)
        found, is_in_form = [], False
        for sites in _by_place(site for site in every if site.access != "parameter"):
            site, verdicts = sites[0], {meaning.verdict(site) for site in sites}
            file, (at, spelling), kind = site.word.file, meaning.spelling(site), _KINDS.get(site.access, "read")
            if verdicts == {"use"}:
                entry = use(file, at, spelling, kind)
                is_in_form |= kind == "write" and _why(file) == "template"
            elif verdicts == {"other"}:
                entry = other(file, at, spelling)
            elif verdicts & {"use", "shared"}:
                entry = likely(file, at, spelling, _why(file), kind)
            else:
                known = ledger.entries.get((file, at))
                odds = max(Odds.SUSPECT, known.finding.odds) if known else Odds.SUSPECT
                entry = Entry(file, at, spelling, Finding("possible", kind, _why(file), odds))
            found.append(entry)
            if site.method >= 0:
                found += await self._in_calls(site, entry)
        for site in every:
            # A form's field is also a parameter of the request, which a handler may take by its name.
            if site.access == "parameter" and is_in_form:
                found.append(
                    Entry(site.word.file, *meaning.spelling(site), Finding("possible", "read", "string", Odds.SUSPECT))
                )
        return found

    async def _in_calls(self, site: Site, entry: Entry) -> list[Entry]:
        """What a part of a derived query's name is at its declaration, it is wherever that is called."""
        query, file = self.query, site.word.file
        method = await subject_at(query, place_of(query, file, site.method))
        uses, shift = await find_uses(query, method, whole_family=True), entry.at - site.method
        found = []
        for file, at, _ in (*uses.found.values(), *uses.possible):
            if query.snapshot.in_project(file) and query.view.text(file).content.startswith(method.name, at):
                if (file, at) in uses.found:
                    found.append(entry._replace(file=file, at=at + shift))
                elif entry.finding.verdict != "other":
                    found.append(likely(file, at + shift, entry.spelling, "unresolved"))
        return found

    async def declaration_at(self, file: str, at: int) -> Place | None:
        if file.endswith(".java") and self.query.index.stretch_at(self.query.view, file, at) != "strings":
            return None
        here = [
            site
            for site in await self._sites_in([file])
            if site.word.file == file and site.word.at <= at < site.word.at + len(site.word.text)
        ]
        meant = {declaration_of(self._classes, site) for site in here}
        if len(meant) != 1 or not (declared := meant.pop()):
            return None
        return place_of(self.query, declared.file if isinstance(declared, Class) else declared.owner.file, declared.at)

    async def accounts_for(self, declaration: Declaration) -> bool:
        declared = self._declared(declaration)
        return self._is_imported and isinstance(declared, Member) and names.is_free(self._classes, declared)

    async def check_rename(self, subject: Subject, ledger: Ledger, new_name: str) -> None:
        declared = self._declared(subject.declaration)
        if isinstance(declared, Member) and (why := names.objection(self._classes, declared, ledger, new_name)):
            message = f"{subject.name} cannot become {new_name}: {why}, or pass force."
            raise Failure("refused", message, [str(subject.origin)])
