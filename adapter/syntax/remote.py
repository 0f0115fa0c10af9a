"""Stands in for a node whose tree is in a worker."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from adapter.syntax.worker import node_for
from adapter.syntax.workers import Worker
from lsp_clients.base import turns

T = TypeVar("T")


class RemoteTree(NamedTuple):
    worker: Worker
    content: str

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        return turns.wait(self.worker.call(function, *arguments, as_node=partial(RemoteNode, self)))


class RemoteNode:
    """It knows its kind and its place. Any other method of a node is a call to the worker."""

    __slots__ = ("_handle", "_kind", "_lists", "span", "tree")

    def __init__(self, tree: RemoteTree, handle: int, kind: str, span: tuple[int, int]) -> None:
        self.tree, self._handle, self._kind, self.span = tree, handle, kind, span
        self._lists: dict[str, list[RemoteNode]] | None = None
        tree.worker.held += 1

    def __del__(self) -> None:
        self.tree.worker.held -= 1
        self.tree.worker.dropped.append(self._handle)

    def __reduce__(self) -> tuple[Any, ...]:
        return node_for, (self._handle,)

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if method.startswith("_"):
            raise AttributeError(method)
        return lambda *arguments, **named: self.tree.call(_invoke, self, method, arguments, named)

    def kind(self) -> str:
        return self._kind

    def text(self) -> str:
        return self.tree.content[self.span[0] : self.span[1]]

    def children(self) -> list["RemoteNode"]:
        return self._listed("children")

    def named_children(self) -> list["RemoteNode"]:
        return self._listed("named_children")

    def _listed(self, method: str) -> list["RemoteNode"]:
        """Kept, as every descent from the root asks for the same long lists."""
        self._lists = self._lists or {}
        if method not in self._lists:
            self._lists[method] = self.__getattr__(method)()
        return list(self._lists[method])


def _invoke(node: Any, method: str, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
    return getattr(node, method)(*arguments, **named)
