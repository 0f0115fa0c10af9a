"""A parser in a process of its own, as ast-grep holds the interpreter's lock. It runs the calls that it is sent.

A message is its size and a pickle. Nodes stay here: the other side gets handles, and says which it has dropped.
"""

import io
import itertools
import os
import pickle
import sys
from typing import Any

from ast_grep_py import SgNode

SIZE_BYTES = 8

_nodes: dict[int, SgNode] = {}
_handles = itertools.count()


def node_for(handle: int, *facts: Any) -> SgNode:
    """What a node is pickled as, in both directions. The other side puts its own function in this one's place."""
    return _nodes[handle]


def span_of(node: SgNode) -> tuple[int, int]:
    # Not `range`, which counts the columns too, and so takes as long as the line is.
    edit = node.replace("")
    return edit.start_pos, edit.end_pos


def _handed_out(node: SgNode) -> tuple[Any, ...]:
    _nodes[handle := next(_handles)] = node
    return node_for, (handle, node.kind(), span_of(node))


def _answer(message: bytes) -> bytes:
    function, arguments, dropped = pickle.loads(message)
    for handle in dropped:
        del _nodes[handle]
    outcome: tuple[Any, Exception | None]
    try:
        outcome = function(*arguments), None
    except Exception as error:  # noqa: BLE001 - the caller raises it
        outcome = None, error
    pickler = pickle.Pickler(reply := io.BytesIO())
    pickler.dispatch_table = {SgNode: _handed_out}
    pickler.dump(outcome)
    return reply.getvalue()


def main() -> None:
    # Not sys.stdout.buffer, which PYTHONUNBUFFERED makes a file that may write only a part.
    given, output = sys.stdin.buffer, os.fdopen(1, "wb")
    while size := given.read(SIZE_BYTES):
        reply = _answer(given.read(int.from_bytes(size)))
        output.write(len(reply).to_bytes(SIZE_BYTES) + reply)
        output.flush()
