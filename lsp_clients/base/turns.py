"""Requests take turns on the event loop, also in code that awaits nothing. greenlet enters here.

A request's coroutines run in greenlets, so a plain function deep in one can suspend its task. `checkpoint` does that
once the request has used its slice. To its caller it is an `await`: others run there, and cancellation arrives there.
"""

import asyncio
import contextlib
import math
import types
from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterator
from contextvars import ContextVar
from time import monotonic
from typing import Any, TypeVar, cast

from greenlet import getcurrent, greenlet

T = TypeVar("T")

SLICE = 0.01
_NEW_FOR = 0.25  # how long a request that has not used up a slice goes before those that have
_ROUNDS = 8  # of the loop between two slices, as a message needs several on its way from a socket to a tool

_due = math.inf  # when the slice of the code that now runs is over


class Turns:
    """The requests on one loop."""

    def __init__(self) -> None:
        self.queue = asyncio.Lock()
        self.new: dict[asyncio.Future[None], float] = {}  # by when they came


class Work:
    """One request, with all its tasks."""

    def __init__(self, turns: Turns) -> None:
        self.seconds = 0.0  # spent working, or in the queue to do so
        self.left = SLICE
        self._turns = turns
        self._pause: asyncio.Task[None] | None = None
        self._new: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def run(self, job: Coroutine[Any, Any, T]) -> T:
        if (outer := _work.get()) and isinstance(getcurrent(), _Strand):  # a part of another request
            before = outer.seconds
            try:
                return await job
            finally:
                self.seconds = outer.seconds - before
        self._turns.new[self._new] = monotonic()
        token = _work.set(self)
        try:
            return await _in_strand(job, self)
        finally:
            _work.reset(token)
            self._no_longer_new()

    def _no_longer_new(self) -> None:
        if self._turns.new.pop(self._new, None) is not None:
            self._new.set_result(None)

    async def next_turn(self) -> None:
        while self.left <= 0:
            if not self._pause or self._pause.done():
                self._pause = asyncio.create_task(self._give_way())
            await asyncio.shield(self._pause)

    async def _give_way(self) -> None:
        began = monotonic()
        self._no_longer_new()
        # One at a time, so that ten heavy requests delay a cheap one no more than one does.
        async with self._turns.queue:
            for _ in range(_ROUNDS):
                await asyncio.sleep(0)
            if new := [each for each, came in self._turns.new.items() if came > monotonic() - _NEW_FOR]:
                await asyncio.wait(new, timeout=SLICE)
        self.left = SLICE
        self.seconds += monotonic() - began


_work: ContextVar[Work | None] = ContextVar("work", default=None)


class _Strand(greenlet):
    """One task of a request."""

    work: Work
    unbroken = 0


def can_wait() -> bool:
    strand = getcurrent()
    return isinstance(strand, _Strand) and not strand.unbroken


def checkpoint() -> None:
    """Does nothing in a thread, outside a request, or within `unbroken`."""
    if monotonic() > _due and can_wait():
        work = cast(_Strand, getcurrent()).work
        work.left = 0
        wait(work.next_turn())


@contextlib.contextmanager
def unbroken() -> Iterator[None]:
    """For plain code that reads files halfway through changing what requests share."""
    strand = getcurrent()
    if not isinstance(strand, _Strand):
        yield
        return
    strand.unbroken += 1
    try:
        yield
    finally:
        strand.unbroken -= 1


@contextlib.contextmanager
def working() -> Iterator[None]:
    """Counts a wait for lspan's own threads or workers as the request's work."""
    began, work = monotonic(), _work.get()
    try:
        yield
    finally:
        if work:
            work.seconds += monotonic() - began


def wait(awaitable: Awaitable[T]) -> T:
    """`await` for a plain function, where `can_wait` holds."""
    strand, steps = getcurrent(), awaitable.__await__()
    assert strand.parent is not None
    error: BaseException | None = None
    while True:
        try:
            future = steps.throw(error) if error else steps.send(None)
        except StopIteration as end:
            return cast(T, end.value)
        finally:
            error = None
        try:
            strand.parent.switch(future)
        except BaseException as thrown:  # noqa: BLE001 - it is passed on
            error = thrown


def aside(function: Callable[..., T], *arguments: Any) -> T:
    """For plain code that would block on the disk or the network: in a thread, where `can_wait` holds."""
    return wait(asyncio.to_thread(function, *arguments)) if can_wait() else function(*arguments)


def task(job: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """`asyncio.create_task` for a part of the present request."""
    work = _work.get()
    if not work:
        return asyncio.create_task(job)

    async def part() -> T:
        await work.next_turn()
        return await _in_strand(job, work)

    started = asyncio.create_task(part())
    started.add_done_callback(lambda _: job.close())  # it may be cancelled before it begins
    return started


@types.coroutine
def _in_strand(job: Coroutine[Any, Any, T], work: Work) -> Generator[Any, None, T]:
    """Hands the task whatever the strand waits on, and the strand whatever the task is thrown."""
    global _due
    strand = _Strand(lambda: wait(job))
    strand.work, strand.gr_context = work, getcurrent().gr_context
    error: BaseException | None = None
    while True:
        began = monotonic()
        _due = began + work.left
        try:
            given = strand.throw(error) if error else strand.switch()
        finally:
            _due, error = math.inf, None
            spent = monotonic() - began
            work.left -= spent
            work.seconds += spent
        if strand.dead:
            return cast(T, given)
        try:
            yield given
            if work.left <= 0:  # so every `await` is a checkpoint too
                yield from work.next_turn().__await__()
        except BaseException as thrown:  # noqa: BLE001 - it is passed on
            error = thrown
