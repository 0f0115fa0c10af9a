"""Django's entries in the ledger of a declaration."""

import re
from collections.abc import Iterable, Iterator

from adapter.core.ledger import Entry, Finding, Ledger
from adapter.core.spelling import Spelling
from adapter.core.uses import Key
from adapter.files.roles import role_of
from adapter.languages.python import nodes
from adapter.languages.python.frameworks.django.names import is_migration
from adapter.languages.python.frameworks.django.places import Places
from adapter.languages.python.frameworks.django.rules import MODELS, ROWS
from adapter.languages.python.frameworks.django.template_syntax import is_template, names_of
from adapter.languages.python.frameworks.django.templates import Templates
from adapter.languages.python.frameworks.django.values import Meanings, Opaque
from adapter.model.kinds import Odds, Why
from adapter.semantics.frameworks import likely, other, use
from adapter.semantics.ledger.sought import pattern_of
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of

_ENVIRONMENT = re.compile(r"environ|getenv|\benv(?:\.\w+)?\(|\bconfig\(")
_READS_LABEL = re.compile(r"""(?<=["'])\w+["'][\])]\.(?:label|verbose_name)\b""")
_SQL = re.compile(r"\b(?:SELECT|WHERE|ORDER BY|INSERT INTO|UPDATE \S+ SET|COALESCE|CASE WHEN)\b")


def _label(name: str) -> str:
    return name.replace("_", " ")


class Account:
    def __init__(self, places: Places, declaration: Declaration, ledger: Ledger) -> None:
        self._places, self._project, self._ledger = places, places.project, ledger
        self._names, self._models = places.project.names, places.project.models
        self._declaration, self._name = declaration, declaration.symbol.name
        self._setting = self._project.settings.first_of(declaration)
        self._own = {declaration, self._setting, *ledger.uses.family}
        self._owner = self._names.owner(declaration) if declaration.symbol.container else None
        self._is_model = self._models.is_model(declaration)
        self._is_field = bool(self._models.field(declaration) and self._project.classes.role(self._owner))
        self._is_column = self._is_field and self._models.is_model(self._owner)
        self._registered = places.templates.tags.of(declaration) if not self._owner else []
        self._twins = list(self._find_twins()) if self._models.is_model(self._owner) else []
        self._own.update(self._twins)
        is_plain_member = self._owner and not self._is_field
        self._unsettled = (Opaque.UNKNOWN, Opaque.VARIABLE) if is_plain_member else (Opaque.UNKNOWN,)
        self._entries: dict[Key, Entry] = {}

    async def entries(self) -> list[Entry]:
        for file, at in await self._candidates():
            if (self._is_field or self._is_model) and is_migration(file):
                continue
            if meanings := await self._places.meanings(file, at):
                self._judge(file, at, meanings)
        if self._is_field or self._is_model:
            self._add(self._in_history())
        if self._project.classes.role(self._declaration):  # Django makes no `order_item` of `OrderItem`
            prefixes = (entry for entry in self._ledger.of("possible") if entry.spelling.in_code == "prefix")
            self._add(
                other(*entry.key, entry.spelling) for entry in prefixes if entry.spelling.word != self._name.lower()
            )
        self._add(use(file, symbol.at, Spelling(self._name), "write") for file, symbol in self._twins)
        if self._models.is_model(self._owner):
            self._add(self._in_plain_serializers())
        if self._is_column:
            self._add(self._beside_column())
        if self._is_field:
            self._add(await self._made_of_field())
            self._add(self._in_unrelated_files())
        if self._is_model:
            self._entries |= {entry.key: entry for entry in await self._made_of_model()}
        if self._setting:
            self._add(self._in_environment())
        return list(self._entries.values())

    def _add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._entries.setdefault(entry.key, entry)

    async def _files(self, word: str) -> list[str]:
        return [*self._names.holding(word), *filter(is_template, await self._project.other_files(word))]

    def _matches(self, files: Iterable[str], pattern: str) -> Iterator[tuple[str, int]]:
        """Where the pattern's group starts."""
        for file in files:
            yield from ((file, found.start(1)) for found in re.finditer(pattern, self._names.content(file)))

    async def _candidates(self) -> list[Key]:
        """The places that are in doubt. Where Django spells the symbol in its own ways, all that may spell it."""
        ledger, in_project = self._ledger, self._project.query.snapshot.in_project
        found = {entry.key for entry in ledger.of("possible") if in_project(entry.file) and not entry.in_file_name}
        words = {each.name for each in self._registered}
        if self._is_field or self._is_model or self._setting:
            words |= {self._name, self._name.lower() if self._is_model else self._name}
        for word in words:
            found.update(self._matches(await self._files(word), rf"(?<![a-zA-Z0-9])({re.escape(word)})(?![a-zA-Z0-9])"))
        for word in (each.name for each in self._registered if each.how == "simple_block_tag"):
            found.update(self._matches(await self._files(f"end{word}"), rf"\bend({re.escape(word)})\b"))
        others = {key for key, meant in ledger.uses.others.items() if not any(map(self._is_own, meant))}
        return sorted(found - ledger.uses.found.keys() - others)

    def _judge(self, file: str, at: int, meanings: Meanings) -> None:
        ours = [each for each in meanings if each.at == at and self._is_own(each.target)]
        known = self._ledger.entries.get((file, at))
        is_possible = known is not None and known.finding.verdict == "possible"
        if not ours:
            if known and is_possible and not any(each.target in self._unsettled for each in meanings):
                self._entries[file, at] = other(file, at, known.spelling)
        elif len(ours) == len(meanings):
            self._entries[file, at] = use(file, at, self._spelling(ours[0].word, ours[0].kind), ours[0].kind)
        elif not (known and is_possible and known.finding.odds >= Odds.SUSPECT):
            why: Why = "template" if is_template(file) else "untyped"
            finding = Finding("possible", ours[0].kind, why, Odds.SUSPECT)
            self._entries[file, at] = Entry(file, at, self._spelling(ours[0].word, ours[0].kind), finding)

    def _is_own(self, target: object) -> bool:
        return (self._project.settings.first_of(target) or target) in self._own

    def _spelling(self, word: str, kind: str) -> Spelling:
        if kind == "call" and any(each.is_named and each.name == word for each in self._registered):
            return Spelling(word, respelt=lambda _: word)
        return Spelling(word) if word == self._name else Spelling(word, respelt=str.lower)

    def _in_history(self) -> Iterator[Entry]:
        """A migration has models of its own, as they were at its time."""
        for entry in self._ledger.entries.values():
            if is_migration(entry.file) and entry.finding.verdict == "possible":
                yield other(entry.file, entry.at, entry.spelling)

    def _in_unrelated_files(self) -> Iterator[Entry]:
        """A fixture or a description of an API names the model with its fields."""
        holder = pattern_of(frozenset([self._owner.symbol.name] if self._owner else []))
        for entry in self._ledger.possible(Odds.SUSPECT):
            is_weak = entry.finding.why == "config" and entry.finding.odds == Odds.SUSPECT
            if is_weak and not is_template(entry.file) and not holder.search(self._names.content(entry.file)):
                yield entry._replace(finding=entry.finding._replace(odds=Odds.FITTING))

    def _beside_column(self) -> Iterator[Entry]:
        name, spelling, names = self._name, Spelling(self._name), self._names
        field = self._models.field(self._declaration)
        if field and not nodes.keyword(field.call, "db_column"):
            sources = (file for file in names.holding(name) if not is_migration(file))
            for file, at in self._matches(sources, rf"\b({name})(?:_id)?\b"):
                node = names.node_at(file, at)
                calls = (each for each in node.ancestors()[:4] if each.kind() == "call")
                is_raw = _SQL.search(node.text()) or any(nodes.called(call) in ROWS["raw"] for call in calls)
                if node.kind() == "string_content" and is_raw:
                    yield likely(file, at, spelling, "string")

    def _in_plain_serializers(self) -> Iterator[Entry]:
        """A serializer without a model reads the attribute of each field's name from whatever it is given."""
        project = self._project
        for each in project.classes.declared_in(self._names.holding(self._name)):
            if project.classes.role(each) == "serializer" and not project.inference.model_of(each):
                field = self._models.field(self._names.own_member(each, self._name))
                if field and field.reads_its_name:
                    finding = Finding("possible", "read", "untyped", Odds.SUSPECT)
                    yield Entry(each.file, field.declaration.symbol.at, Spelling(self._name), finding)

    def _is_set_on_model(self, member: Declaration) -> bool:
        """An assignment to `self` is not, except in a factory's hook, whose `self` is the object that was made."""
        if "detached" not in member.symbol.flags:
            return True
        method = nodes.enclosing(self._names.statement_of(member), "function_definition")
        return method is not None and "post_generation" in map(nodes.last_name, nodes.decorators(method))

    def _find_twins(self) -> Iterator[Declaration]:
        """The members of forms, serializers and factories that stand for the field by having its name."""
        classes = self._project.classes
        for each in classes.declared_in(self._names.holding(self._name)):
            member = self._names.own_member(each, self._name)
            given = (
                member
                and not self._models.is_model(each)
                and classes.member(each, "Meta")
                and classes.option(each, "model")
            )
            if member and given and member.symbol.kind == "field" and self._is_set_on_model(member):
                named = nodes.string_of(given[1])
                model = self._models.named(named) if named else self._names.resolve(*given)
                if isinstance(model, Declaration) and classes.member(model, self._name) == self._declaration:
                    yield member

    async def _made_of_field(self) -> list[Entry]:
        """The id of a form's input, and the label that a test may expect."""
        name, field = self._name, self._models.field(self._declaration)
        files = [*self._names.holding(f"id_{name}"), *await self._project.other_files(f"id_{name}")]
        found = []
        for file, at in self._matches(files, rf"(?<![\w-])id_({name})(?![a-zA-Z0-9]|_(?!\d|helptext))"):
            found.append(Entry(file, at, Spelling(name), Finding("possible", "string", "string", Odds.SUSPECT)))
        if not field or nodes.keyword(field.call, "verbose_name") or nodes.keyword(field.call, "label"):
            return found
        if field.kind not in MODELS["relations"] and nodes.positional(field.call):
            return found
        for respelt in (_label, lambda word: _label(word).capitalize()):
            label = respelt(name)
            tests = (file for file in self._names.holding(label) if grammar_of(file).is_test(file) and label != name)
            for file, at in self._matches(tests, rf"""["']({label})["']"""):
                found += self._expected_label(file, at, Spelling(label, respelt=respelt))
        return found

    def _expected_label(self, file: str, at: int, label: Spelling) -> list[Entry]:
        """A label that Django makes of the field's name, in a test that reads a label."""
        node, test = self._names.node_at(file, at), self._names.outline(file).enclosing(at)
        if not test or node.text() != label.word:
            return []
        content = self._names.content(file)
        fields = [each.start() for each in _READS_LABEL.finditer(content, test.start, test.end)]
        entries = [self._entries.get((file, each)) for each in fields]
        if entries and all(entry and entry.finding.verdict == "use" for entry in entries):
            return [use(file, at, label)]
        return [likely(file, at, label, "string")] if re.search("label|verbose_name", content[test.start : at]) else []

    async def _made_of_model(self) -> list[Entry]:
        """What Django names after a model and no migration renames: permissions, routes, templates, variables."""
        model, contexts = self._declaration, self._places.templates.contexts
        word, label = self._name.lower(), self._models.label(model)
        spelling = Spelling(word, respelt=str.lower)
        files = [*self._names.holding(word), *await self._project.other_files(word)]
        files = [file for file in files if not is_migration(file) and role_of(file) != "prose"]
        verbs = "|".join(MODELS["permissions"])
        made = (
            rf"""(?:["']|\b{label}\.)(?:{verbs})_({word})\b""",
            rf"""\b{label}_({word})(?:\b|_(?:add|change|changelist|delete|history)\b)""",
            rf"""["']{label}\.({word})["']""",
            rf"""/admin/{label}/({word})/""",
        )
        views = contexts.views_of(model)
        by_default = {contexts.default_template(view, model) for view in views} - {""}
        named = [rf"""["']{name.replace(f"/{word}", f"/({word})")}["']""" for name in by_default]
        found = [
            likely(file, at, spelling, "template" if is_template(file) else "string")
            for pattern in (*made, *named)
            for file, at in self._matches(files, pattern)
            if self._entries.get((file, at), other(file, at, spelling)).finding.verdict != "use"
        ]
        joining = [file for file in self._names.holding(".through") if not is_migration(file)]
        for file, at in self._matches(joining, rf"""(?<![\w.])({word})(?:_id)?(?:__\w+)?(?:=(?!=)|["'])"""):
            meanings = await self._places.meanings(file, at)
            if any(each.target is Opaque.UNKNOWN for each in meanings):
                found.append(likely(file, at, spelling, "untyped", "write"))
        names_variables = any(not self._project.classes.option(view, "context_object_name") for view in views)
        for file in filter(is_template, files):
            if by_default.intersection(names_of(file)):
                found.append(likely(file, -len(file.rpartition("/")[2]), spelling, "config"))
        return [*found, *await self._default_variables(files, spelling)] if names_variables else found

    async def _default_variables(self, files: list[str], spelling: Spelling) -> list[Entry]:
        """A generic view names a variable after its model. Other code may give one of that name too."""
        explicit, by_default, found = Templates(self._project, "explicit"), Templates(self._project, "default"), []
        for file, at in self._matches(files, rf"(?<![\w.-])({spelling.word})(?:_list)?(?![\w-])"):
            content, odds = self._names.content(file), None
            if is_template(file):
                given, otherwise = await self._places.templates.given(file, at), await explicit.given(file, at)
                if given is not None and (not given or Opaque.UNKNOWN in given):
                    odds = Odds.SUSPECT
                elif given and not otherwise:
                    odds = Odds.LIKELY
                elif given and await by_default.given(file, at):
                    odds = Odds.SUSPECT
            elif (string := self._places.string_at(file, at)) and nodes.string_of(string):
                line = content[content.rfind("\n", 0, at) + 1 :].partition("\n")[0]
                if nodes.string_of(string) == f"{spelling.word}_list" and re.search(r"\bcontext", line):
                    odds = Odds.LIKELY
                elif nodes.string_of(string) == spelling.word and re.search(r"\.context|\bcontext(?:\[|\.get)", line):
                    odds = Odds.SUSPECT
            if odds:
                why: Why = "template" if is_template(file) else "string"
                found.append(Entry(file, at, spelling, Finding("possible", "string", why, odds)))
        return found

    def _in_environment(self) -> Iterator[Entry]:
        """A setting is often read from a variable of its name, which the rename leaves as it is."""
        view, is_read = self._project.query.view, False
        strings = [entry for entry in self._ledger.of("possible") if not entry.in_file_name]
        for entry in strings:
            text = view.text(entry.file)
            is_quoted = self._places.is_source(entry.file) and entry.finding.kind == "string"
            if is_quoted and _ENVIRONMENT.search(text.content[max(entry.at - 60, 0) : entry.at].rpartition(")")[2]):
                is_read = True
                yield other(entry.file, entry.at, entry.spelling)
        for entry in strings:
            if is_read and not self._places.is_source(entry.file) and not is_template(entry.file):
                yield other(entry.file, entry.at, entry.spelling)
