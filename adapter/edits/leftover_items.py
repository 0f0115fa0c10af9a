"""The places that an edit leaves as they are, as an answer lists them."""

from adapter.core.paging import excerpt
from adapter.core.query import Query
from adapter.model.arguments import Common
from adapter.model.edits import Leftovers
from adapter.model.items import Excerpt

LISTED_LEFTOVERS = 10


def leftover(query: Query, file: str, offset: int) -> Excerpt:
    if offset < 0:
        return {"file": file, "line": 1, "col": 1, "text": excerpt(file)}
    text = query.view.text(file)
    line, col = text.position(offset)
    return {"file": file, "line": line, "col": col, "text": excerpt(text.line(line), col)}


def leftover_fields(left: list[Excerpt], arguments: Common) -> Leftovers:
    shown = (left if arguments.get("detailed") else left[:LISTED_LEFTOVERS])[: arguments.get("limit", 100)]
    return {"leftovers": len(left), "leftover_items": shown} if shown else {"leftovers": len(left)}
