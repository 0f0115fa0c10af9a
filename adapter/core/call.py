"""Who asks, and until when."""

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from adapter.core.roots.others import others_of
from adapter.model.answers import NoResult
from lsp_clients.base.errors import Progress
from lsp_clients.config.settings import Settings


@dataclass
class Caller:
    """One connection."""

    root: str
    settings: Settings
    lasting: bool = True  # false for one command, after which nothing needs to be warm
    uses_servers: bool = True  # false for one that takes only what is parsed or stored
    on_move: Callable[[str], None] = lambda root: None
    on_join: Callable[[tuple[str, ...]], None] = lambda roots: None
    joined: tuple[str, ...] = ()  # the roots that were chosen to be asked together
    id: str = field(default_factory=lambda: os.urandom(8).hex())
    _farewells: list[Callable[[], None]] = field(default_factory=list)

    @contextlib.contextmanager
    def on_leaving(self, farewell: Callable[[], None]) -> Iterator[None]:
        """Within it, the end of the connection calls `farewell`."""
        self._farewells.append(farewell)
        try:
            yield
        finally:
            self._farewells.remove(farewell)

    def leave(self) -> None:
        for farewell in list(self._farewells):
            farewell()

    def move_to(self, root: str) -> None:
        self.root = root
        self.on_move(root)

    def join(self, roots: tuple[str, ...]) -> None:
        self.joined = roots if len(roots) > 1 else ()
        self.on_join(self.joined)

    def others_for(self, root: str, *, only_chosen: bool) -> tuple[str, ...]:
        """What a question about a root covers too. `only_chosen` leaves out the folders that a client merely lists."""
        return others_of(root, self.joined)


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
    others: tuple[str, ...] = ()  # the further roots that it covers
    asked_from: str = ""  # with others, the root that its answer's relative paths start at
    import_folders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by root, for its settings


def deadlines(seconds: float) -> tuple[float, float]:
    """The hard deadline and the soft one of a call that begins now."""
    deadline = asyncio.get_running_loop().time() + seconds
    return deadline, deadline - min(seconds / 10, 2)
