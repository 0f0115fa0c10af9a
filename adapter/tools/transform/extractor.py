"""Works out the text after an extraction. Unless a language says otherwise, its server does."""

import re
from collections import Counter
from collections.abc import Callable

from adapter.core.query import Query
from adapter.model.tools.transform import ExtractFacts
from adapter.syntax.grammar import WORD, Grammar, whole_word
from adapter.syntax.language import Part, grammar_of
from adapter.tools.transform.hazards import why_lifted
from adapter.tools.transform.selection import Selection
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place, Span, Text
from lsp_clients.lsp.actions import opened, tried

# Not the actions that also replace other occurrences, nor those that make a field.
_TITLES = {
    "function": re.compile(r"extract.*\b(?:method|function)\b", re.IGNORECASE),
    "variable": re.compile(r"extract(?!.*(?:occurrences|\ball\b)).*\b(?:variable|constant)\b", re.IGNORECASE),
}


_CALLED = re.compile(r"([\w$]+)(?:<[^()]*>|\[[^()]*\])?\(")


class Extractor(Part):
    module = "extractor"

    def __init__(self, query: Query, selection: Selection, kind: str, refuse_if: Callable[[str | None], None]) -> None:
        """`refuse_if` takes a reason why the new code might not do the same, if there is one."""
        self.query, self.selection, self.kind, self.refuse_if = query, selection, kind, refuse_if

    async def extracted(self, name: str) -> tuple[str, ExtractFacts]:
        """The file's new text, and further fields for the answer."""
        span = self.selection.span
        content = await _by_server(self.query, span, self.kind, name)
        if self.kind == "variable":
            self.refuse_if(why_lifted(self.selection, self.query.view.text(span.file).content, content, name))
        content, doubt = await self.reviewed(content, name)
        self.refuse_if(doubt)
        return content, {}

    async def reviewed(self, content: str, name: str) -> tuple[str, str | None]:
        """A server's new text, mended where that is simple, and why it would not do the same."""
        return content, None


def _placeholder(old: str, new: str, selected: str, kind: str, grammar: Grammar) -> int | None:
    """The offset in the new text of the name that the server made up."""
    if kind == "function":
        pattern = _CALLED
    else:
        value = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", selected.lstrip("("))[:3]))
        pattern = re.compile(rf"([\w$]+)\s*:?=[\s&(]*(?:mut\s+)?{value}")
    added = Counter(pattern.findall(new)) - Counter(pattern.findall(old))
    names = [word for word, count in added.items() if grammar.is_name(word) and (count > 1 or kind == "variable")]
    return next(each.start() for each in pattern.finditer(new) if each[1] == names[0]) if len(names) == 1 else None


async def _by_server(query: Query, span: Span, kind: str, name: str) -> str:
    """The server extracts under a name of its own, which it must rename in a trial if that is also another's."""
    file, client = span.file, await query.client(span.file)
    server, old = client.session.spec.name, query.view.text(file).content
    with opened(client, file) as actions:
        offered = await actions.offered(span, ["refactor"])
        fitting = [each for each in offered if _TITLES[kind].search(each.title)]
        if not fitting:
            raise Failure("unsupported", f"{server} offers no way to extract this as a {kind}. Choose another range.")
        edit = await actions.edit(min(fitting, key=lambda each: not re.search("method|variable", each.title)))
        content = actions.content_after(edit)
    if content == old or edit.created or edit.moves or {each.file for each, _ in edit.replacements} != {file}:
        raise Failure("refused", f"{server} cannot extract this within {file}. Choose another range.")
    at = _placeholder(old, content, old[span.start : span.end], kind, grammar_of(file))
    if at is None:
        raise Failure("refused", f"{server} would not make exactly one {kind} of this. Try quick_fixes on the range.")
    word = WORD.findall(content, at)[0]
    if word == name or not whole_word(word).search(old):
        return whole_word(word).sub(lambda _: name, content)
    async with tried(client, file, content) as actions:
        named = actions.content_after(await actions.client.rename(Place(file, *Text(content).position(at)), name))
    if named == content:
        raise Failure("refused", f"{server} could not name the new {kind}. Try apply_fix on the range, then rename.")
    return named
