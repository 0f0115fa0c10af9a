"""The official TypeScript MCP clients and the tokenizer, from npm."""

import json
import os
import subprocess

from lsp_clients.base.locks import locked
from lsp_clients.config.rows import Runtime
from lsp_clients.install import installer, locate
from lspan.settings import settings_of
from tests.harness.support import LSPAN, REPOSITORY

FOLDER = REPOSITORY / "tests/node"
_NODE = Runtime("node", minimum="22", conda=["nodejs 22.*"])


async def node(script, *arguments, given=None):
    settings = settings_of(dict(os.environ), "/")
    program = await locate.find_runtime(_NODE, settings, "npm") or await installer.install_runtime(
        _NODE, settings, print
    )
    env = installer.environment_with({"node": program}, settings)
    async with locked(str(FOLDER / "package.json")):
        if not (FOLDER / "node_modules/.package-lock.json").exists():
            subprocess.run(
                ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=FOLDER, env=env, check=True
            )
    done = subprocess.run(
        [program, FOLDER / script, *map(str, arguments)], input=given, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


async def typescript_client(era, calls, *flags):
    return await node("client.js", era, json.dumps(calls), *LSPAN, "serve", *flags)


async def tokens(text):
    return await node("tokens.js", given=text)
