"""A search in several roots."""

import re
from typing import Any, TypedDict

from adapter.core.paging import DEFAULT_LIMIT
from adapter.core.query import Operation, Query
from adapter.core.visits import visit_others
from adapter.model.answers import Json, LazyItems
from adapter.semantics.across.selection import Selection
from adapter.semantics.targets.ranking import MATCHES
from lsp_clients.base.errors import Failure

_NOTHING_THERE = ("not_found", "bad_argument")  # such as no file of the pattern's language


class _Found(TypedDict):
    total: int
    items: list[Json]  # as many as the page could need
    warning: str


def _is_far(part: _Found, sought: str) -> bool:
    """A root with no file of the name gives those that are like it."""
    return any("line" not in best and sought.lower() not in best["file"].lower() for best in part["items"][:1])


def in_every_root(search: Operation[Any, Any]) -> Operation[Any, Any]:
    """The asking root's items come first; of symbols, the best matches do."""

    async def run(query: Query, arguments: Any) -> Json:
        selection, failures = Selection(query, arguments), dict[str, Failure]()
        skipped = re.match(r"\d{1,9}", arguments.get("cursor", ""))
        needed = arguments.get("limit", DEFAULT_LIMIT) + (int(skipped[0]) if skipped else 0)

        async def search_in(guest: Query) -> _Found | None:
            if (own := selection.arguments_for(guest, arguments)) is None:
                return None
            if guest is not query and own.get("scope") == "all":  # the libraries are the asking root's
                own = own | {"scope": "project"}
            try:
                result = await search(guest, own)
            except Failure as failure:
                if failure.code not in _NOTHING_THERE or selection.names_paths(own):
                    raise
                failures[guest.call.root] = failure
                return None
            items = result["items"]
            return {"total": len(items), "items": list(items[:needed]), "warning": result.get("warning", "")}

        await selection.check()
        parts = list(filter(None, [await search_in(query), *(await visit_others(query, search_in)).values()]))
        total = sum(part["total"] for part in parts)
        if not total and (failure := failures.get(query.call.root)) and (not parts or failure.code != "not_found"):
            raise failure
        parts.sort(key=lambda part: _is_far(part, arguments.get("query", "")))
        items = [item for part in parts for item in part["items"]]
        items.sort(key=lambda item: MATCHES.index(item["match"]) if "match" in item else 0)
        result: Json = {"items": LazyItems(list(range(total)), items.__getitem__)}
        # A root that has nothing explains why, which is beside the point once another has something.
        if warning := next((part["warning"] for part in parts if bool(part["total"]) == bool(total)), ""):
            result["warning"] = warning
        return result

    return run
