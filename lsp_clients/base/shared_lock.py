"""A lock between tasks, which many can share or one can hold alone."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable


class SharedLock:
    """First come, first served, so one that waits to hold it alone holds off later sharers."""

    def __init__(self) -> None:
        self._entry = asyncio.Lock()
        self._sharers = 0
        self._one_left = asyncio.Event()

    @contextlib.asynccontextmanager
    async def shared(self, on_entry: Callable[[], Awaitable[None]] | None = None) -> AsyncIterator[None]:
        """`on_entry` runs first, while nobody else can enter."""
        async with self._entry:
            if on_entry:
                await on_entry()
            self._sharers += 1
        try:
            yield
        finally:
            self._sharers -= 1
            self._one_left.set()

    @contextlib.asynccontextmanager
    async def alone(self) -> AsyncIterator[None]:
        async with self._entry:
            while self._sharers:
                self._one_left.clear()
                await self._one_left.wait()
            yield
