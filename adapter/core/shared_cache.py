"""The cache that machines share, in Redis or Valkey. redis enters here.

Whoever can write to that server can make up an answer. So its entries, and all that is computed from them, stay apart
from the local cache, and only a request that edits nothing sees them.
"""

import asyncio
import contextlib
import re
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from lsp_clients.base.lru import Lru

VARIABLE = "LSPAN_CACHE_URL"
PREFIX = "lspan:v1:"
KEPT_SECONDS = 14 * 86400
SOCKET_SECONDS = 2.0
RETRY_SECONDS = 30.0


class Remote:
    """Holds entries as the bytes that the local cache would write."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._client: Any = None
        self._entries: Lru[str, bytes] = Lru(32 << 20)
        self._sent: Lru[str, bool] = Lru(200_000)
        self._outbox: dict[str, bytes] = {}
        self._offers: dict[str, bytes] = {}
        self._failed_at = 0.0
        self.trouble = ""

    def _ask(self, request: Callable[[Any], Any]) -> Any:
        """The reply to a request; None while the server is in trouble."""
        if self.trouble:
            return None
        try:
            import redis
            import redis.backoff
            import redis.retry
        except ImportError:
            return self.fail("its client is not installed; install lspan with the extra `redis`")
        try:
            self._client = self._client or redis.Redis.from_url(
                re.sub("^valkey", "redis", self._url),
                socket_timeout=SOCKET_SECONDS,
                socket_connect_timeout=SOCKET_SECONDS,
                retry=redis.retry.Retry(redis.backoff.NoBackoff(), 0),
            )
            reply = request(self._client)
        except (ValueError, TypeError):  # their messages could quote a password
            return self.fail("it is not a URL such as redis://host:6379/0")
        except (redis.RedisError, OSError) as error:
            return self.fail(str(error).rstrip(".")[:200])
        return reply

    async def connect(self) -> None:
        """A server in trouble is left alone for a while, so that one time-out is all it costs."""
        may_retry = time.monotonic() - self._failed_at > RETRY_SECONDS
        is_due = may_retry if self.trouble else not self._client
        if is_due:
            self.trouble = ""
            await asyncio.to_thread(self._ask, lambda client: client.get(PREFIX))

    def fail(self, why: str) -> None:
        self.trouble, self._failed_at = why, time.monotonic()

    def fetch(self, keys: list[str], *, fresh: bool = False) -> None:
        """With `fresh`, it asks again for what it holds, as another machine may have replaced that."""
        wanted = [key for key in keys if key not in self._outbox and (fresh or not self.held(key))]
        found = self._ask(lambda client: client.mget([PREFIX + key for key in wanted])) if wanted else None
        for key, packed in zip(wanted, found or (), strict=False):
            if isinstance(packed, bytes):
                self._entries.put(key, packed, len(packed) + 200)
            elif self.held(key):
                self._entries.put(key, b"", 200)

    def held(self, key: str) -> bytes:
        return self._entries.get(key) or b""

    def has_sent(self, key: str) -> bool:
        return bool(self._sent.get(key))

    def send(self, key: str, packed: bytes) -> None:
        self._outbox[key] = self._entries.put(key, packed, len(packed) + 200)

    def offer(self, key: str, packed: bytes) -> None:
        """Sends an entry that must not replace what another machine has stored."""
        self._offers[key] = packed

    async def flush(self) -> None:
        entries, self._outbox = self._outbox, {}
        offers, self._offers = self._offers, {}

        def write(client: Any) -> Any:
            batch = client.pipeline(transaction=False)
            for key, packed in entries.items():
                batch.set(PREFIX + key, packed, ex=KEPT_SECONDS)
            for key, packed in offers.items():
                batch.set(PREFIX + key, packed, ex=KEPT_SECONDS, nx=True)
            return batch.execute()

        if (entries or offers) and await asyncio.to_thread(self._ask, write):
            for key in (*entries, *offers):
                self._sent.put(key, True)


@dataclass
class Sharing:
    """One request's use of the shared cache."""

    remote: Remote
    asked: set[str] = field(default_factory=set)
    tainted: bool = False  # it has read a shared entry


current: ContextVar[Sharing | None] = ContextVar("sharing", default=None)


@contextlib.contextmanager
def using(sharing: Sharing) -> Iterator[None]:
    token = current.set(sharing)
    try:
        yield
    finally:
        current.reset(token)
