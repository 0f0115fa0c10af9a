"""The ending by which a file has its language and its server.

A script or a notebook has that of the code in it. Only a snapshot knows those, so a request sets them for its context.
"""

import functools
import os
from collections.abc import Mapping
from contextvars import ContextVar
from types import MappingProxyType

assumed_endings: ContextVar[Mapping[str, str]] = ContextVar("assumed_endings", default=MappingProxyType({}))


def source_ending(name: str) -> str:
    return assumed_endings.get().get(name) or _own_ending(name)


@functools.lru_cache(maxsize=1 << 14)
def _own_ending(name: str) -> str:
    return os.path.splitext(name)[1]
