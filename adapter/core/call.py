"""Who asks, and until when."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass, field

from adapter.model.answers import NoResult
from lsp_clients.base.errors import Progress
from lsp_clients.config.settings import Settings


@dataclass
class Caller:
    """One connection."""

    root: str
    settings: Settings
    lasting: bool = True  # false for one command, after which nothing needs to be warm
    on_move: Callable[[str], None] = lambda root: None
    id: str = field(default_factory=lambda: os.urandom(8).hex())

    def move_to(self, root: str) -> None:
        self.root = root
        self.on_move(root)


@dataclass(frozen=True)
class Call:
    caller: Caller
    root: str
    progress: Progress
    deadline: float  # on the event loop's clock
    soft_deadline: float  # when work that can stop halfway should, to answer with what it has
    result_type: type = NoResult  # of its tool
    is_brief: bool = False  # the default views abridge its items, unless it is detailed
    is_rule: bool = False  # an edit or an exit code rests on its paths


def deadlines(seconds: float) -> tuple[float, float]:
    """The hard deadline and the soft one of a call that begins now."""
    deadline = asyncio.get_running_loop().time() + seconds
    return deadline, deadline - min(seconds / 10, 2)
