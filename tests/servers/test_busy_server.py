"""A request that a busy server turns away is asked again, for as long as the server and the call allow."""

import asyncio
import json
from types import SimpleNamespace

import pytest

from lsp_clients.base.errors import ServerRefused
from lsp_clients.lsp import connection

MODIFIED, CANCELLED = {"code": -32801, "message": "modified"}, {"code": -32802, "message": "cancelled"}


@pytest.fixture
async def busy():
    """Connects to a server that gives an error until `is_busy(seconds since the start)` is false."""
    reader, loop, asked, log = asyncio.StreamReader(), asyncio.get_running_loop(), [], []

    def connect(error, is_busy):
        def write(data):
            asked.append(loop.time())
            outcome = {"error": error} if is_busy(asked[-1] - asked[0]) else {"result": "done"}
            body = json.dumps({"id": json.loads(data.partition(b"\r\n\r\n")[2])["id"], **outcome}).encode()
            reader.feed_data(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

        server = connection.Connection("s", SimpleNamespace(write=write), print, log.append, print, frozenset())
        reading.append(asyncio.create_task(server.read(reader)))
        return server, asked, log

    reading = []
    yield connect
    reader.feed_eof()
    await asyncio.gather(*reading)


@pytest.mark.parametrize("error", [MODIFIED, CANCELLED, {**CANCELLED, "data": {"retriggerRequest": True}}])
async def test_a_busy_spell_is_waited_out(busy, error):
    server, asked, _ = busy(error, lambda seconds: seconds < 0.3)
    assert await server.request("x/y", {}) == "done" and len(asked) <= 5


@pytest.mark.parametrize(
    "error", [{**CANCELLED, "data": {"retriggerRequest": False}}, {"code": -32603, "message": "x"}]
)
async def test_a_final_refusal_is_not_asked_again(busy, error):
    server, asked, _ = busy(error, lambda _: True)
    with pytest.raises(ServerRefused, match=error["message"]):
        await server.request("x/y", {})
    assert len(asked) == 1


async def test_a_server_that_stays_busy_is_named(busy, monkeypatch):
    server, _, log = busy(MODIFIED, lambda _: True)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(server.request("x/y", {}), 1)
    assert log == ["it turned x/y away: modified"]
    monkeypatch.setattr(connection, "PAUSES", (0, 0.001))
    with pytest.raises(ServerRefused, match="modified"):
        await server.request("x/y", {})
