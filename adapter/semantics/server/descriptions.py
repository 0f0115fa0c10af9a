"""Signatures, docs and inferred types, from a server's hovers and hints."""

import re
from collections.abc import Callable

from adapter.core.query import Query, together
from adapter.model.tools.navigate import DefinitionItem, InfoItem, declared_by
from adapter.model.tools.read import InferredType
from adapter.semantics.lookup import word_at
from lsp_clients.base.positions import Place

_FENCED = re.compile(r"```\w*\n(.*?)\n?```", re.DOTALL)


async def described(query: Query, item: DefinitionItem, place: Place) -> InfoItem:
    client = await query.client(place.file)
    with client.opened([place.file]):
        hover = await client.hover(place)
    signature = _FENCED.search(hover)
    prose = hover[signature.end() :] if signature else hover
    return {**declared_by(item), "signature": signature[1].strip() if signature else item["text"], "doc": _plain(prose)}


def _plain(markdown: str) -> str:
    """Without links and rules, which cost tokens and say nothing to a reader outside an editor."""
    text = re.sub(r"\[([^\]]*)\]\((?:[^()]|\([^()]*\))*\)", r"\1", markdown).replace("&nbsp;", " ")
    text = re.sub(r"^(?:---+|Source: .*)$", "", re.sub(r"\\([^\w\s]|_)", r"\1", text), flags=re.MULTILINE)
    return re.sub(r"\n{3,}", "\n\n", text).strip()


async def inferred_types(
    query: Query, file: str, first: int, last: int, type_in_hover: Callable[[str], str | None]
) -> list[InferredType]:
    client, text = await query.client(file), query.view.text(file)
    with client.opened([file]):
        if client.session.can("inlayHint"):
            hints = await client.type_hints(file, first, last)
        else:
            # Without inlay hints, hover still knows what each assignment makes.
            spelt = query.index.occurrences_within(query.view, file, text.offset(first, 1), text.offset(last + 1, 1))
            places = [Place(file, *text.position(each.at)) for each in spelt if each.kind == "write"]
            hovers = await together(client.hover(place) for place in places)
            hints = [
                (place.line, place.col + len(word_at(query, place)), label)
                for place, hover in zip(places, hovers, strict=True)
                if (label := type_in_hover(hover)) is not None
            ]
    words = (re.search(r"[\w$]*(?=\s*\Z)", text.line(line)[max(col - 200, 0) : col - 1]) for line, col, _ in hints)
    return [
        {"line": line, "col": name.start() + 1, "name": name[0], "type": label}
        for (line, _, label), name in zip(hints, words, strict=True)
        if name and first <= line <= last
    ]
