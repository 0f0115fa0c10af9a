"""`paths` and `scope` in a question about several roots."""

import os
from collections.abc import Iterable
from functools import partial
from typing import TypeVar, cast

from adapter.core.filters import Filter
from adapter.core.query import Query
from adapter.core.roots.others import root_holding
from adapter.core.viewpoint import failure_in
from adapter.core.visits import in_root, visit
from adapter.model.arguments import Filtered, InPaths
from lsp_clients.base.errors import Failure

ArgumentsT = TypeVar("ArgumentsT", bound=InPaths)


class Selection:
    """A relative path is the asking root's. An exclusion, and a glob that starts at any depth, holds in every root."""

    def __init__(self, query: Query, arguments: Filtered, *, expect_none: bool = False) -> None:
        self._query, self._arguments, self._expect_none = query, arguments, expect_none
        self._roots, self._asking = (query.call.root, *query.call.others), query.call.asked_from
        scope = arguments.get("scope")
        self.narrows = bool(arguments.get("paths")) or scope in ("production", "tests")
        self.whole_scope: Filtered = {"scope": "all" if scope == "all" else "project"}

    def _root_of(self, entry: str) -> str | None:
        """None for all."""
        path = entry.removeprefix("!")
        if os.path.isabs(path):
            return root_holding(os.path.realpath(path), self._roots) or self._asking
        is_anywhere = path.startswith("**") or (path.startswith("*") and "/" not in path)
        return None if is_anywhere or entry.startswith("!") else self._asking

    def arguments_for(self, query: Query, arguments: ArgumentsT) -> ArgumentsT | None:
        """None where they leave all of a root out."""
        given = cast(InPaths, arguments).get("paths", [])
        own = [entry for entry in given if self._root_of(entry) in (None, query.call.root)]
        if _includes(given) and not _includes(own):
            return None
        return cast(ArgumentsT, {**arguments, "paths": own}) if given else arguments

    def names_paths(self, arguments: InPaths) -> bool:
        """Whether a path is meant for one root, so that it is an error if that has no such file."""
        return any(map(self._root_of, _includes(arguments.get("paths", []))))

    def _filter_or_failure(self, query: Query) -> Filter | Failure | None:
        if (own := self.arguments_for(query, self._arguments)) is None:
            return None
        try:
            return Filter(query, own, expect_none=self._expect_none)
        except Failure as failure:
            if failure.code != "not_found" or self.names_paths(own):
                raise
            return failure

    def filter_for(self, query: Query) -> Filter | None:
        """None where it selects nothing in that root."""
        found = self._filter_or_failure(query)
        return found if isinstance(found, Filter) else None

    async def check(self) -> None:
        """Fails where a path does not exist, or nothing is selected in any root."""
        if not self.narrows and not self._expect_none:
            return
        mistakes: list[Failure] = []

        async def look(guest: Query) -> Filter | Failure | None:
            try:
                return self._filter_or_failure(guest)
            except Failure as failure:
                mistakes.append(failure if guest is self._query else failure_in(failure, guest.snapshot))
                return None

        found = [await visit(self._query, root, look) for root in self._roots]
        if not any(isinstance(each, Filter) for each in found):
            mistakes += [each for each in found if isinstance(each, Failure)]
        if mistakes:
            raise mistakes[0]

    async def admitted(self, paths: Iterable[str]) -> set[str]:
        """Those of some absolute paths that it selects."""
        by_root: dict[str | None, set[str]] = {}
        for path in paths:
            by_root.setdefault(root_holding(path, self._roots), set()).add(path)

        async def select(guest: Query, own: set[str]) -> set[str]:
            admits = self.filter_for(guest)
            return {path for path in own if admits and admits(path.removeprefix(f"{guest.call.root}/"))}

        found = [
            await in_root(self._query, root or self._query.call.root, partial(select, own=own))
            for root, own in by_root.items()
        ]
        return set().union(*found)


def _includes(paths: list[str]) -> list[str]:
    return [entry for entry in paths if not entry.startswith("!")]
