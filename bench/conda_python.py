"""`python -m bench.conda_python [SPEC]`: lspan's wheel on conda-forge's newest Python, through the daemon and `serve`.

That Python is built for an old C library, as uv's are, and so lacks calls that the system's has. While a dependency has
no wheel for it, the version before stands in. A SPEC such as `python=3.15` is kept, and compiles what is missing.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters

from lsp_clients.install import conda

REPOSITORY = Path(__file__).parent.parent
SAMPLE = REPOSITORY / "tests/projects/python"
USES = ["shop/api.py:7", "shop/cart.py:21", "tests/test_cart.py:5"]


def installed(folder: Path, spec: str | None) -> str:
    subprocess.run([sys.executable, "-m", "pip", "-q", "wheel", "--no-deps", "-w", folder, REPOSITORY], check=True)
    (wheel,) = folder.glob("*.whl")

    def with_python(name: str, spec: str) -> list[str]:
        command = [sys.executable, "-P", conda.__file__, folder / name, folder / "cache", "all", spec, "pip"]
        subprocess.run(command, check=True)
        return [f"{folder}/{name}/bin/pip", "install", "-q", "--no-compile", "--root-user-action=ignore", str(wheel)]

    if spec:
        subprocess.run(with_python("asked", spec), check=True)
        return f"{folder}/asked/bin/lspan"
    done = subprocess.run([*with_python("newest", "python"), "--only-binary=:all:"], stderr=subprocess.PIPE, text=True)
    if not done.returncode:
        return f"{folder}/newest/bin/lspan"
    if not (missing := re.search("No matching distribution found for (.+)", done.stderr)):
        sys.exit(done.stderr)
    version = subprocess.check_output([folder / "newest/bin/python", "-V"], text=True).split()[1].rpartition(".")[0]
    print(f"NOT TESTED: Python {version}, as {missing[1]} has no wheel for it yet", flush=True)
    subprocess.run([*with_python("previous", f"python <{version}.0a0"), "--only-binary=:all:"], check=True)
    return f"{folder}/previous/bin/lspan"


def expect(what: str, found: object, right: object) -> None:
    if found != right:
        sys.exit(f"{what}: {found!r}, not {right!r}")
    print(f"ok: {what}", flush=True)


def uses(answer: str) -> list[str]:
    return [f"{item['file']}:{item['line']}" for item in json.loads(answer)["items"]]


async def over_mcp(lspan: str, env: dict[str, str]) -> list[str]:
    words = ["serve", "--format=json", "--tools=all"]
    server = StdioServerParameters(command=lspan, args=words, env=env, cwd=SAMPLE)
    async with Client(server) as client:
        results = [await client.call_tool("references", {"target": "Cart.total"}), await client.call_tool("status")]
    return [result.content[0].text for result in results]


def main(spec: str | None) -> None:
    with tempfile.TemporaryDirectory(prefix="lspan-conda-") as name:
        lspan = installed(Path(name), spec)
        # With no cache, the language server answers both clients.
        env = {**os.environ, "LSPAN_STATE_DIR": f"{name}/state", "LSPAN_DAEMON": "", "LSPAN_CACHE_MB": "0"}

        def run(*words: str) -> str:
            return subprocess.check_output([lspan, *words], cwd=SAMPLE, env=env, text=True, timeout=600)

        try:
            answer = run("references", "Cart.total", "--root=.", "--format=json")
            expect("a command's references", uses(answer), USES)
            daemon = json.loads(run("daemon", "status", "--format=json"))
            expect("the daemon holds the server", daemon.get("servers"), 1)
            answer, status = asyncio.run(over_mcp(lspan, env))
            expect("references over MCP", uses(answer), USES)
            expect("the same daemon serves MCP", json.loads(status)["pid"], daemon["pid"])
            print(run("doctor", "--root=.").splitlines()[0])
        finally:
            run("daemon", "stop")


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else None)
