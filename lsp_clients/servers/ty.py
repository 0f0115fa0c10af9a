"""ty, in the environments that pyright would get. It holds a request until it has listed the files."""

import re
from typing import Any

from lsp_clients.base.files import Files
from lsp_clients.config.rows import merged
from lsp_clients.install.installer import Provided
from lsp_clients.lsp import driver
from lsp_clients.lsp.driver import Sources
from lsp_clients.servers import pyright

_EXPORTS = re.compile(r"^__all__\b[^\[(\n]*(?:\[str\][^\[(\n]*)?[\[(][^\])]*", re.MULTILINE)
# What stands before a name that a module binds at its top level.
_BINDS = re.compile(r"^(?:(?:async def|def|class|type)\s+|from \S+ import (?:[^\n(]*|\([^)]*))?\Z", re.MULTILINE)


class Planner(pyright.Planner):
    """ty gets the units and environments that pyright would."""


class Driver(driver.Driver):
    # Opening or closing a file cancels the requests under way.
    diagnostics_batch = 1
    missing_import = "unresolved-reference"

    async def prepare(self, files: Files, provided: Provided) -> None:
        session = self.session
        python = session.config["python"]
        planned = session.unit.settings["python"]["analysis"]["extraPaths"]
        environment = {"extra-paths": list(dict.fromkeys([*python["analysis"]["extraPaths"], *planned]))}
        if "pythonPath" in python:
            environment["python"] = python["pythonPath"]
        session.config = merged({"ty": {"configuration": {"environment": environment}}}, session.config)

    def options(self) -> dict[str, Any]:
        return dict(self.session.config["ty"])

    async def request(self, sources: Sources, method: str, params: Any) -> Any:
        """ty leaves the strings of `__all__` out of references."""
        reply = await super().request(sources, method, params)
        if method != "textDocument/references" or not reply:
            return reply
        exported = {}
        for location in reply:
            name = sources.source_at(location["uri"])
            if not name or "__all__" not in (text := sources.text(name)).content:
                continue
            start, end = (text.wire_offset(location["range"][side]) for side in ("start", "end"))
            if _BINDS.search(text.content, max(start - 4000, 0), start) and not text.content.startswith(" as ", end):
                quoted = re.compile(f"(?<=['\"]){re.escape(text.content[start:end])}(?=['\"])")
                for listed in _EXPORTS.finditer(text.content):
                    for found in quoted.finditer(text.content, *listed.span()):
                        exported[name, found.start()] = {
                            "uri": location["uri"],
                            "range": text.wire_range(*found.span()),
                        }
        return [*reply, *exported.values()]
