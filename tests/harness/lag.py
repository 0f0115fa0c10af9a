"""Watches how long the event loop goes without a turn while a request is under way.

It counts the loop thread's processor time, which other load does not add to. Collecting garbage does not count, as
most of a test process's objects are pytest's.
"""

import gc
import selectors
import threading
import time

from mcp_front.dispatcher import Dispatcher

LIMIT = 0.25


class Watch:
    def __init__(self, patch):
        self.longest, self._during = 0.0, []
        self._tools = []
        self._since = self._collecting_since = 0.0
        self._thread = threading.get_ident()
        select, call = selectors.DefaultSelector.select, Dispatcher.call

        def watched_select(selector, timeout=None):
            self._lap()
            return select(selector, timeout)

        async def watched_call(dispatcher, name, *arguments, **named):
            self._lap()
            self._tools.append(name)
            try:
                return await call(dispatcher, name, *arguments, **named)
            finally:
                self._lap()
                self._tools.remove(name)

        patch(selectors.DefaultSelector, "select", watched_select)
        patch(Dispatcher, "call", watched_call)

    def __enter__(self):
        gc.callbacks.append(self._collects)

    def __exit__(self, *_):
        gc.callbacks.remove(self._collects)

    def _collects(self, phase, _):
        if threading.get_ident() != self._thread:
            return
        if phase == "start":
            self._collecting_since = time.thread_time()
        else:
            self._since += time.thread_time() - self._collecting_since

    def _lap(self):
        if threading.get_ident() != self._thread:
            return
        now = time.thread_time()
        if self._tools and now - self._since > self.longest:
            self.longest, self._during = now - self._since, sorted(set(self._tools))
        self._since = now

    def report(self):
        return (
            f"The event loop had no turn for {self.longest:.2f} s during {', '.join(self._during)}. "
            "Call turns.checkpoint() in the long loop, or move a long call to a worker."
        )
