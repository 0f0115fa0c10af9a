"""MCP clients for tests: the official Python one, and a raw one for what that would never send."""

import json
import os
import subprocess

from mcp import Client, StdioServerParameters

from tests.harness import schema
from tests.harness.support import LSPAN


def python_client(*flags, env=None, cwd=None, **options):
    arguments = [*LSPAN[1:], "serve", *map(str, flags)]
    return Client(
        StdioServerParameters(command=LSPAN[0], args=arguments, env={**os.environ, **(env or {})}, cwd=cwd), **options
    )


async def call(client, tool, /, **arguments):
    """For a connection with --format json."""
    return schema.note(tool, json.loads((await client.call_tool(tool, arguments)).content[0].text))


class RawClient(subprocess.Popen):
    def __init__(self, *flags, env=None, cwd=None, capabilities=None, handshake=True):
        command = [*LSPAN, "serve", "--format", "json", *map(str, flags)]
        super().__init__(
            command, env={**os.environ, **(env or {})}, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._in_profile, self._tools = "--profile" in flags, {}
        if not handshake:
            return
        about = {
            "protocolVersion": "2025-06-18",
            "capabilities": capabilities or {},
            "clientInfo": {"name": "test", "version": "1"},
        }
        self.send(id=0, method="initialize", params=about)
        assert "result" in self.receive()
        self.send(method="notifications/initialized")

    def send_line(self, line):
        self.stdin.write(line + b"\n")
        self.stdin.flush()

    def send(self, **message):
        self.send_line(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def ask(self, identity, tool, /, **arguments):
        self._tools[identity] = tool
        self.send(
            id=identity,
            method="tools/call",
            params={"name": tool, "arguments": arguments, "_meta": {"progressToken": 1}},
        )

    def receive(self):
        return json.loads(self.stdout.readline())

    def answer(self):
        while "id" not in (message := self.receive()):
            pass
        answer = json.loads(message["result"]["content"][0]["text"])
        return answer if self._in_profile else schema.note(self._tools.get(message["id"], "run"), answer)

    def call(self, tool, /, **arguments):
        self.ask(1, tool, **arguments)
        return self.answer()
