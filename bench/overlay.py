"""Whether a sibling worktree's warm pyright, given the differing files as overlays, beats a server of one's own.

`python -m bench.overlay`. Two agents take turns to ask, one in each worktree.
"""

import asyncio
import contextlib
import tempfile
import time
from pathlib import Path

from bench import projects
from bench.bare_server import BareServer, bare_server
from bench.speed import Run
from bench.table import duration

EDITED = ("django/db/models/query.py", "django/utils/text.py", "django/core/validators.py")


def overlay(server: BareServer, other: Path | None) -> None:
    for name in EDITED:
        document = {"uri": (server.root / name).as_uri()}
        if other:
            text = {"languageId": "python", "version": 1, "text": (other / name).read_text()}
            server.send(method="textDocument/didOpen", params={"textDocument": {**document, **text}})
        else:
            server.send(method="textDocument/didClose", params={"textDocument": document})


async def measure(scratch: Path) -> None:
    run = Run("django", scratch)
    await run.prepare()
    other = projects.copy_of("django", scratch / "other")
    for name in EDITED:
        with open(other / name, "a") as file:
            file.write("from django.utils.functional import cached_property\n")
    answers = {}
    for shared in (True, False):
        async with bare_server("pyright", run.root, run.settings, scratch / "data") as warm:
            for place in run.places:
                await warm.references(place)
            began = time.perf_counter()
            async with contextlib.AsyncExitStack() as stack:
                own = (
                    warm
                    if shared
                    else await stack.enter_async_context(bare_server("pyright", other, run.settings, scratch / "data"))
                )
                found, first = [], 0.0
                for place in run.places * 2:
                    overlay(warm, other) if shared else None
                    found.append(await own.references(place))
                    first = first or time.perf_counter() - began
                    overlay(warm, None) if shared else None
                    found.append(await warm.references(place))
                answers[shared] = found
                how = "one server with overlays" if shared else "a server each"
                print(
                    f"{how}: first answer {duration(first)}, all {len(found)} {duration(time.perf_counter() - began)}"
                )
    print("the answers are", "equal" if answers[True] == answers[False] else "DIFFERENT")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="lspan-overlay-") as folder:
        asyncio.run(measure(Path(folder).resolve()))
