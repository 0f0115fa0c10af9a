"""ast-grep enters here."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast

from ast_grep_py import SgNode as Node
from ast_grep_py import SgRoot

from adapter.syntax import workers
from adapter.syntax.remote import RemoteNode, RemoteTree
from adapter.syntax.worker import span_of
from lsp_clients.base.turns import can_wait, checkpoint

__all__ = [
    "Node",
    "apply",
    "end",
    "find",
    "find_kinds",
    "holding",
    "is_remote",
    "is_usable",
    "matches",
    "parse",
    "span",
    "start",
]

T = TypeVar("T")

# A parse cannot be interrupted, and one of this many characters takes up to a tenth of a second.
LARGE = 200_000


def parse(content: str, language: str) -> Node:
    """A request's large text is parsed in a worker, where its tree stays."""
    checkpoint()
    if len(content) > LARGE and can_wait() and (pool := workers.current.get()):
        return RemoteTree(pool.free(), content).call(parse, content, language)
    return SgRoot(content, language).root()


def is_remote(node: Node) -> bool:
    return type(cast(object, node)) is RemoteNode


def is_usable(node: Node) -> bool:
    """Whether a tree that was kept can still be read."""
    return not is_remote(node) or (can_wait() and not cast(RemoteNode, node).tree.worker.lost)


def apply(function: Callable[..., T], node: Node, *arguments: Any) -> T:
    """Calls a function where the node's tree is: for one that visits many nodes. All of it must pickle."""
    if is_remote(node):
        return cast(RemoteNode, node).tree.call(function, node, *arguments)
    return function(node, *arguments)


def span(node: Node) -> tuple[int, int]:
    checkpoint()
    return span_of(node) if type(node) is Node else cast(RemoteNode, node).span


def start(node: Node) -> int:
    return span(node)[0]


def end(node: Node) -> int:
    return span(node)[1]


def holding(root: Node, offset: int) -> Iterator[Node]:
    """The named nodes around an offset, outer before inner."""
    while True:
        yield root
        children = root.named_children()
        index = bisect_right(children, offset, key=end)
        if index == len(children) or start(children[index]) > offset:
            return
        root = children[index]


def find(node: Node, rule: dict[str, Any]) -> list[Node]:
    checkpoint()
    config: Any = {"rule": rule}
    return node.find_all(config)


def find_kinds(node: Node, kinds: Iterable[str], **conditions: Any) -> list[Node]:
    """In source order, outer before inner."""
    return find(node, {"any": [{"kind": kind} for kind in kinds], **conditions})


def matches(root: Node, pattern: str | dict[str, str]) -> list[Node]:
    """Raises ValueError for a pattern that is not one piece of code."""
    try:
        return find(root, {"pattern": pattern})
    except RuntimeError as error:
        raise ValueError(" ".join(str(error).split("\n\nStack")[0].split())) from None
