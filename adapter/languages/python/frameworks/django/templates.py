"""What a word in a template means, by the variables that reach the template."""

import re

from adapter.languages.python.frameworks.django.contexts import Contexts, Sources
from adapter.languages.python.frameworks.django.project import Project
from adapter.languages.python.frameworks.django.tags import Tags
from adapter.languages.python.frameworks.django.template_syntax import (
    Tag,
    Token,
    is_page_text,
    is_template,
    names_of,
    parse,
)
from adapter.languages.python.frameworks.django.values import (
    FOREIGN,
    NOT_OURS,
    NOTHING,
    UNKNOWN,
    Instance,
    Meaning,
    Meanings,
    Opaque,
    Value,
    Values,
    items_of,
    union,
    values_of,
)
from adapter.syntax.declaration import Declaration

_DEPTH = 12
_FILE_OR_STYLE = re.compile(r"\w[-/]\w")


class Templates:
    def __init__(self, project: Project, sources: Sources = "all") -> None:
        self._project, self._inference = project, project.inference
        self.tags, self.contexts = Tags(project), Contexts(project, sources)
        self._given: dict[tuple[str, str], Values] = {}
        self._open: list[tuple[str, str]] = []

    def _parsed(self, file: str) -> list[Tag]:
        query = self._project.query
        return query.memo(("template", file), lambda: parse(query.view.text(file).content))

    def token_at(self, file: str, at: int) -> tuple[Tag, Token] | None:
        """In a template, or in a source that has one in a string."""
        before = [tag for tag in self._parsed(file) if tag.start <= at][-1:]
        return next(((tag, token) for tag in before for token in tag.tokens if token.at <= at < token.end), None)

    async def meanings(self, file: str, at: int) -> Meanings:
        """Empty where no rule applies."""
        if not (found := self.token_at(file, at)):
            return [NOT_OURS] if is_template(file) and is_page_text(self._project.names.content(file), at) else []
        tag, token = found
        if tag.name == "load":
            is_picked = any(each.text == "from" and each.at > token.at for each in tag.tokens)
            meanings = self._registered(file, token, "load") if is_picked else [NOT_OURS]
        elif token.kind in ("tag", "filter"):
            meanings = self._registered(file, token, token.kind)
        elif token.kind == "string":
            is_name = tag.name in ("url", "include", "extends", "static") and token == tag.tokens[1]
            meanings = [NOT_OURS] if is_name or _FILE_OR_STYLE.search(token.text) else []
        elif token.kind == "label":
            meanings = [NOT_OURS]
        else:
            steps = token.text.split(".")[: token.text.count(".", 0, at - token.at) + 1]
            start = len(".".join(steps)) - len(steps[-1])
            meanings = [each.moved(start) for each in await self._chain(file, tag, steps)]
        return [each.moved(token.at) for each in meanings]

    async def given(self, file: str, at: int) -> Values | None:
        """What a variable gets from outside its template. None for any other word."""
        found = self.token_at(file, at)
        if not found or found[1].kind != "chain" or found[1].at != at:
            return None
        tag, name = found[0], found[1].text.partition(".")[0]
        binders = (*tag.around, tag) if tag.name == "for" else tag.around
        if any([await self._bound_by(file, block, name) is not None for block in binders]):
            return None
        return await self._from_outside(file, name)

    def _registered(self, file: str, token: Token, kind: str) -> Meanings:
        return self.tags.meanings(token.text, self._project.names.content(file), kind=kind)

    async def _chain(self, file: str, tag: Tag, steps: list[str]) -> Meanings:
        values = await self._variable(file, tag, steps[0]) or UNKNOWN
        meanings = [Meaning(Opaque.VARIABLE if Opaque.UNKNOWN in values else Opaque.FOREIGN, values)]
        for step in steps[1:]:
            meanings = [each for value in values_of(meanings) or UNKNOWN for each in self._looked_up(value, step)]
        return meanings

    def _looked_up(self, value: Value, name: str) -> Meanings:
        """A template tries a key, an attribute and an index in turn, and calls what it finds."""
        if name.isdigit():
            return [Meaning(Opaque.FOREIGN, items_of(frozenset({value})))]
        if (result := self._inference.method_result(value, name)) is not None:
            return [Meaning(Opaque.FOREIGN, result)]
        if form := self._project.form_of(value):
            fields = self._project.form_field(form, name)
            if isinstance(fields[0].target, Declaration):
                return fields
        (found,) = self._inference.attribute(frozenset({value}), name)
        if isinstance(found.target, Declaration) and found.target.symbol.kind == "method":
            return [found._replace(values=self._inference.returned(found.target), kind="call")]
        return [found]

    # Variables

    async def _value(self, file: str, tag: Tag, token: Token | None) -> Values:
        if not token or token.is_filtered:
            return UNKNOWN
        return values_of(await self._chain(file, tag, token.text.split("."))) if token.kind == "chain" else FOREIGN

    async def _bound_by(self, file: str, tag: Tag, name: str) -> Values | None:
        """What a `for`, a `with` or an `include` binds to a name."""
        words = [token.text for token in tag.tokens]
        if tag.name == "for" and "in" in words:
            targets = words[1 : words.index("in")]
            if targets == [name]:
                return items_of(await self._value(file, tag, tag.after(tag.tokens[2])))
            return UNKNOWN if name in targets else FOREIGN if name == "forloop" else None
        for index, token in enumerate(tag.tokens):
            if token.text == name and token.kind == "label":
                return await self._value(file, tag, tag.after(token))
            if token.text == name and index > 2 and words[index - 1] == "as":
                is_plain = tag.name == "with" and index == 3
                return await self._value(file, tag, tag.tokens[1]) if is_plain else UNKNOWN
        return None

    async def _variable(self, file: str, tag: Tag, name: str) -> Values:
        for block in reversed(tag.around):
            if (bound := await self._bound_by(file, block, name)) is not None:
                return bound
        for earlier in self._parsed(file):
            is_set = [token.text for token in earlier.tokens[-2:]] == ["as", name]
            if is_set and earlier.name != "with" and earlier.start < tag.start:
                return UNKNOWN
        return await self._from_outside(file, name) if is_template(file) else UNKNOWN

    async def _from_outside(self, file: str, name: str) -> Values:
        key = (file, name)
        if name == "request":
            return frozenset({Opaque.REQUEST})
        if key in self._given:
            return self._given[key]
        if key in self._open or len(self._open) > _DEPTH:  # a template may include itself
            return UNKNOWN
        self._open.append(key)
        found = []
        for template in names_of(file):
            found.append(self.contexts.variable(template, name))
            for user in filter(is_template, await self._project.other_files(template)):
                found += [await self._passed(user, tag, name) for tag in self._parsed(user) if tag.template == template]
        self._open.pop()
        self._given[key] = union(found) or self._everywhere(name)
        return self._given[key]

    async def _passed(self, file: str, tag: Tag, name: str) -> Values:
        """What an `include` or an `extends` hands on."""
        if (bound := await self._bound_by(file, tag, name)) is not None:
            return bound
        return NOTHING if tag.tokens[-1].text == "only" else await self._variable(file, tag, name)

    def _everywhere(self, name: str) -> Values:
        if name == "user":
            return frozenset({Instance(self._project.models.user)})
        return FOREIGN if name in ("perms", "block") else self.contexts.processed(name)
