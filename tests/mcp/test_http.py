"""`lspan serve --http`, from the official client, from plain requests and from the conformance suite."""

import contextlib
import http.client
import json
import re
import signal
import socket
import subprocess
from pathlib import Path
from typing import NamedTuple

import httpx2
import psutil
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.harness.mcp_clients import call
from tests.harness.node_tools import node
from tests.harness.support import LSPAN, assert_ended, command, contents, shop, write

INITIALIZE = {
    "jsonrpc": "2.0", "id": 1, "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}},
}  # fmt: skip
# The others need tools, prompts or resources of the suite's own sample server.
SCENARIOS = ["server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"]


class Served(NamedTuple):
    process: subprocess.Popen
    root: Path
    url: str
    port: int
    token_file: Path
    token: str

    @contextlib.asynccontextmanager
    async def client(self, mode):
        headers = {"Authorization": f"Bearer {self.token}"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=600) as http_client,
            Client(streamable_http_client(self.url, http_client=http_client), mode=mode) as client,
        ):
            yield client

    def status(self, path="/mcp", body=None, **headers):
        usual = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json", "Accept": "*/*"}
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            sent = {name: value for name, value in {**usual, **headers}.items() if value is not None}
            connection.request("POST", path, body or json.dumps(INITIALIZE), sent)
            return connection.getresponse().status


@contextlib.contextmanager
def serving(root, *flags):
    words = [*LSPAN, "serve", "--http", "0", "--root", root, "--format", "json", *flags]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            url, port = re.search(r"http://.*:(\d+)/mcp", process.stderr.readline()).group(0, 1)
            token_file = Path(process.stderr.readline().strip().partition(" is in ")[2])
            yield Served(process, root, url, int(port), token_file, token_file.read_text())
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def served(tmp_path_factory, own_folders):
    with serving(shop("python", tmp_path_factory.mktemp("http"))) as one:
        yield one


pytestmark = pytest.mark.xdist_group("http")


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_both_protocol_eras_ask_and_edit(served, mode):
    before = contents(served.root)
    async with served.client(mode) as client:
        assert (client.protocol_version >= "2026") == (mode == "auto")
        assert (await call(client, "references", target="Cart.total", timeout=600))["total"] == 3
        assert (await call(client, "rename", target="Cart.total", new_name="sum", timeout=600))["applied"]
        assert contents(served.root) != before
        assert ("warning" in await call(client, "undo", timeout=600)) == (mode == "auto")  # which has no session
    assert contents(served.root) == before


async def test_a_root_belongs_to_one_session(served, tmp_path):
    async with served.client("legacy") as one, served.client("legacy") as other, served.client("auto") as sessionless:
        await call(one, "set_workspace_root", path=str(tmp_path))
        assert (await call(sessionless, "set_workspace_root", path=str(tmp_path)))["error"] == "unsupported"
        roots = [(await call(each, "get_workspace_root"))["root"] for each in (one, other, sessionless)]
    assert roots == [str(tmp_path), str(served.root), str(served.root)]


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Authorization": None}, 401),
        ({"Authorization": "Bearer "}, 401),
        ({"Authorization": "Bearer é"}, 401),
        ({"Authorization": None, "path": "/other"}, 401),
        ({"Host": "site.example"}, 421),
        ({"Host": "localhost.site.example:80"}, 421),
        ({"Origin": "http://site.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"path": "/other"}, 404),
        ({"Mcp-Session-Id": "unknown"}, 404),
        ({"Content-Type": "text/plain"}, 400),
        ({"body": "{"}, 400),
        ({"body": "[" * 100_000}, 400),
        ({"body": "{}", "Content-Length": str(17 << 20)}, 413),
    ],
)
def test_the_checks(served, request_, status):
    assert served.status(**request_) == status


async def test_it_is_private_read_only_when_told_and_leaves_nothing_behind(tmp_path, served):
    with serving(write(tmp_path, {"a.py": "x = 1\n"}), "--read-only") as one:
        process = psutil.Process(one.process.pid)
        assert [each.laddr for each in process.net_connections() if each.status == "LISTEN"] == [
            ("127.0.0.1", one.port)
        ]
        assert one.token_file.stat().st_mode & 0o777 == 0o600
        assert one.status(Authorization=f"Bearer {served.token}") == 401
        async with one.client("auto") as client:
            refused = await call(client, "run", tool="rename", arguments={"target": "x", "new_name": "y"})
            assert refused["error"] == "refused" and (await call(client, "diagnostics", timeout=600))["complete"]
        servers = process.children(recursive=True)
        one.process.send_signal(signal.SIGINT)
        assert (one.process.wait(), one.process.stderr.read()) == (0, "") and servers and not one.token_file.exists()
        assert_ended(servers)


def test_a_bad_or_taken_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for port, said in (("70000", "65535"), ("0.0.0.0:80", "127.0.0.1 only"), (taken.getsockname()[1], "in use")):
            done = command("serve", "--http", port, cwd="/")
            assert done.returncode == 2 and said in done.stderr


@pytest.mark.slow
async def test_the_conformance_suite(served):
    assert await node("conformance.js", served.url, *SCENARIOS, given=served.token) == dict.fromkeys(
        SCENARIOS, "passed"
    )
