"""ty, in the environments that pyright would get. It holds a request until it has listed the files."""

import re
from typing import TYPE_CHECKING, Any

from lsp_clients.base.files import Files
from lsp_clients.config.rows import merged
from lsp_clients.install.installer import Provided
from lsp_clients.lsp import driver as base

if TYPE_CHECKING:
    from lsp_clients.lsp.client import Client

_EXPORTS = re.compile(r"^__all__\b[^\[(\n]*(?:\[str\][^\[(\n]*)?[\[(][^\])]*", re.MULTILINE)
# What stands before a name that a module binds at its top level.
_BINDS = re.compile(r"^(?:(?:async def|def|class|type)\s+|from \S+ import (?:[^\n(]*|\([^)]*))?\Z", re.MULTILINE)


class Driver(base.Driver):
    # Opening or closing a file cancels the requests under way.
    diagnostics_batch = 1
    missing_import = "unresolved-reference"

    async def prepare(self, files: Files, provided: Provided) -> None:
        session = self.session
        python = session.config["python"]
        environment = {"extra-paths": python["analysis"]["extraPaths"]}
        environment |= {"python": python["pythonPath"]} if "pythonPath" in python else {}
        session.config = merged({"ty": {"configuration": {"environment": environment}}}, session.config)

    def options(self) -> dict[str, Any]:
        return dict(self.session.config["ty"])

    async def request(self, client: "Client", method: str, params: Any) -> Any:
        """ty leaves the strings of `__all__` out of references."""
        reply = await super().request(client, method, params)
        if method != "textDocument/references" or not reply:
            return reply
        exported = {}
        for each in reply:
            name = client.source_at(each["uri"])
            if not name or "__all__" not in (text := client.text(name)).content:
                continue
            start, end = (text.wire_offset(each["range"][side]) for side in ("start", "end"))
            if _BINDS.search(text.content, max(start - 4000, 0), start) and not text.content.startswith(" as ", end):
                quoted = re.compile(f"(?<=['\"]){re.escape(text.content[start:end])}(?=['\"])")
                for found in (
                    one
                    for listed in _EXPORTS.finditer(text.content)
                    for one in quoted.finditer(text.content, *listed.span())
                ):
                    exported[name, found.start()] = {"uri": each["uri"], "range": text.wire_range(*found.span())}
        return [*reply, *exported.values()]
