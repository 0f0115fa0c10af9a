"""What typing costs: `python -m bench.keystrokes`. 1,000 keystrokes in a 5,000-line file, through `lspan editor`."""

import asyncio
import os
import sys
import tempfile
import time
from pathlib import Path

import psutil
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from tests.harness.rpc import LSPAN, lspan_command, mcp

KEYSTROKES, LINES = 1000, 5000


def cpu_seconds(pid: int) -> float:
    return float(sum(psutil.Process(pid).cpu_times()[:2]))


def bytes_read(pid: int) -> int:
    return int(psutil.Process(pid).io_counters().read_chars)


async def measure(root: Path, env: dict[str, str]) -> bool:
    source = "def work(): ...\n" + "".join(f"def f{number}(): return {number}\n" for number in range(LINES - 1))
    (root / "big.py").write_text(source)
    uri, editor = (root / "big.py").as_uri(), LanguageClient("bench", "1")
    await editor.start_io(LSPAN, "editor", env=env)
    await editor.initialize_async(types.InitializeParams(types.ClientCapabilities(), root_uri=root.as_uri()))
    editor.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "python", 0, source)))
    async with mcp([LSPAN, "serve", "--format", "json"], env, root) as client:
        assert (await client.data("references", target="work", timeout=600))["total"] == 0
        status = await client.data("status")
        assert editor._server
        pids = {"pyright": status["items"][0]["pid"], "daemon": status["pid"], "lspan editor": editor._server.pid}
        before = {name: (cpu_seconds(pid), bytes_read(pid)) for name, pid in pids.items()}
        for column, key in enumerate("work();".ljust(KEYSTROKES)):
            at = types.Position(LINES, column)
            change = types.TextDocumentContentChangePartial(range=types.Range(at, at), text=key)
            document = types.VersionedTextDocumentIdentifier(version=column + 1, uri=uri)
            editor.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        await editor.text_document_hover_async(types.HoverParams(types.TextDocumentIdentifier(uri), at))
        read = {name: bytes_read(pid) - before[name][1] for name, pid in pids.items()}
        for name, pid in pids.items():
            print(f"{name}: {read[name]} bytes read, {cpu_seconds(pid) - before[name][0]:.2f} CPU seconds")
        began = time.monotonic()
        found = (await client.data("references", target="work", timeout=600))["total"]
        print(f"next query: {found} reference in {time.monotonic() - began:.2f} s")
    await editor.shutdown_async(None)
    editor.exit(None)
    await editor.stop()
    await lspan_command(env, "daemon", "stop")
    return read["pyright"] == 0 and found == 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as state, tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if asyncio.run(measure(Path(folder).resolve(), {**os.environ, "LSPAN_STATE_DIR": state})) else 1)
