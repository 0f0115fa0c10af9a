"""The server's process: `python -m lsp_clients.servers.scala_build.host SBT...`.

The build tool is its child, so the pool stops and weighs them together.
"""

import sys
import threading
from typing import Any

from lsp_clients.servers.scala_build import wire
from lsp_clients.servers.scala_build.build import Build
from lsp_clients.servers.scala_build.gradle import Gradle
from lsp_clients.servers.scala_build.maven import Maven
from lsp_clients.servers.scala_build.mill import Mill
from lsp_clients.servers.scala_build.plain import Plain
from lsp_clients.servers.scala_build.sbt import Sbt
from lsp_clients.servers.scala_build.tool import Site, Tool

_TOOLS: dict[str, type[Tool]] = {"sbt": Sbt, "plain": Plain, "maven": Maven, "gradle": Gradle, "mill": Mill}


class Host:
    def __init__(self, sbt: list[str]) -> None:
        self._sbt = sbt
        self._build: Build
        self._sending = threading.Lock()
        self._is_working = False

    def serve(self) -> None:
        while (message := wire.receive(sys.stdin.buffer)) and message.get("method") != "exit":
            if "id" in message:
                self._send(id=message["id"], result=self._answer(message["method"], message.get("params")))

    def _answer(self, method: str, params: Any) -> Any:
        if method == "initialize":
            given = params["initializationOptions"]
            command = given["command"] or self._sbt
            folders = given["tree"], given["folder"], given["home"]
            site = Site(*folders, command, given["settings"], self._say, self._report_progress)
            self._build = Build(_TOOLS[given["tool"]](site))
            return {"capabilities": {}}
        if not method.startswith("lspan/"):
            return None
        self._is_working = True
        self._progress(kind="begin", title="compiling" if method == "lspan/compile" else "fetching sources")
        try:
            return self._build.compile(**params) if method == "lspan/compile" else self._build.source_jars(**params)
        finally:
            self._progress(kind="end")

    def _say(self, line: str) -> None:
        if line.strip():
            print(line, file=sys.stderr, flush=True)
            self._report_progress(line)

    def _report_progress(self, line: str) -> None:
        self._progress(kind="report", message=line.strip()[:100])

    def _progress(self, **value: str) -> None:
        with self._sending:
            if self._is_working:
                wire.send(sys.stdout.buffer, method="$/progress", params={"token": "build", "value": value})
            if value["kind"] == "end":
                self._is_working = False

    def _send(self, **message: Any) -> None:
        with self._sending:
            wire.send(sys.stdout.buffer, **message)


if __name__ == "__main__":
    Host(sys.argv[1:]).serve()
