"""The syntax of Django's templates: tags, and the words in them."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

_TAG = re.compile(r"\{\{(.*?)\}\}|\{%(.*?)%\}|\{#.*?#\}")
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\w.]+""")
_UNREAD = ("comment", "verbatim")
_SCOPED = ("for", "with", "blocktrans", "blocktranslate")


class Token(NamedTuple):
    text: str
    at: int
    kind: Literal["tag", "filter", "label", "string", "chain"]
    is_filtered: bool  # a filter follows, so its value is not the expression's

    @property
    def end(self) -> int:
        return self.at + len(self.text)


class Tag(NamedTuple):
    name: str  # empty for `{{ }}`
    start: int
    tokens: list[Token]  # with its name
    around: tuple["Tag", ...]  # the blocks that bind variables, the outermost first

    def after(self, token: Token) -> Token | None:
        return next((each for each in self.tokens if each.at > token.at), None)

    @property
    def template(self) -> str:
        """The name that an `include` or an `extends` gives."""
        given = self.tokens[1:2] if self.name in ("include", "extends") else []
        return given[0].text[1:-1] if given and given[0].kind == "string" else ""


def is_template(file: str) -> bool:
    return "/templates/" in f"/{file}" and not file.endswith((".py", ".jinja", ".jinja2", ".j2"))


def names_of(file: str) -> list[str]:
    """What a loader may know a template as."""
    return [file[found.end() :] for found in re.finditer(r"(?:^|(?<=/))templates/", file)]


def is_page_text(content: str, at: int) -> bool:
    """Whether a place is between elements, where it is shown and never run."""
    before = _TAG.sub("", content[:at])
    if before.rfind("<") >= before.rfind(">") or re.search(r"\{[{%][^\n]*\Z", before[-400:]):
        return False
    return before.rfind("<script") <= before.rfind("</script")


def _tokens(content: str, start: int, end: int, *, is_block: bool) -> Iterator[Token]:
    for index, found in enumerate(_TOKEN.finditer(content, start, end)):
        before, after = content[start : found.start()].rstrip(), content[found.end() : end]
        kind: Literal["tag", "filter", "label", "string", "chain"] = "chain"
        if found[0][0] in "\"'":
            kind = "string"
        elif is_block and not index:
            kind = "tag"
        elif before.endswith("|") or (is_block and before.strip() == "filter"):
            kind = "filter"
        elif re.match("=(?!=)", after):
            kind = "label"
        yield Token(found[0], found.start(), kind, after.lstrip().startswith("|"))


def parse(content: str) -> list[Tag]:
    tags: list[Tag] = []
    around: list[Tag] = []
    unread = ""
    for found in _TAG.finditer(content):
        if not found.lastindex:
            continue
        is_block = found.lastindex == 2
        tokens = list(_tokens(content, *found.span(found.lastindex), is_block=is_block))
        name = tokens[0].text if is_block and tokens else ""
        if unread and name != f"end{unread}":
            continue
        unread = name if name in _UNREAD else ""
        if around and name == f"end{around[-1].name}":
            around.pop()
        tags.append(Tag(name, found.start(), tokens, tuple(around)))
        if name in _SCOPED:
            around.append(tags[-1])
    return tags
