"""Serena and agent-lsp, each in an environment of its own, on the same pyright as lspan."""

import asyncio
import json
import re
import shlex
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from bench.projects import HOME
from lsp_clients.base.positions import Place
from tests.harness.commands import run
from tests.harness.rpc import Mcp, kill, mcp

PACKAGES = {"serena": "serena-agent==2.1.0", "agent-lsp": "agent-lsp==0.23.5"}


@dataclass
class Figures:
    first: float
    repeated: float
    second_connection: float
    references: int
    answer: str


def installed(name: str) -> Path:
    program = HOME / name / "bin" / name
    if not program.exists():
        run(sys.executable, "-m", "venv", HOME / name)
        run(HOME / name / "bin/pip", "install", "-q", PACKAGES[name])
    return program


async def _serena(client: Mcp, root: Path, place: Place, name: str) -> tuple[str, int]:
    text = await client.text(
        "find_referencing_symbols", name_path=name, relative_path=place.file, max_answer_chars=10**7
    )
    return text, text.count("content_around_reference")


async def _agent_lsp(client: Mcp, root: Path, place: Place, name: str) -> tuple[str, int]:
    where = {"file_path": str(root / place.file), "line": place.line, "column": place.col}
    while "still being indexed" in (text := await client.text("find_references", **where)):
        await asyncio.sleep(0.1)  # it has no signal to wait on
    count = re.search(r"symbols=(\d+)", text)
    return text, int(count[1]) if count else text.count(".py")


async def measure(peer: str, root: Path, place: Place, name: str, pyright: list[str], env: dict[str, str]) -> Figures:
    home = root.with_name(f"{peer}-home")
    home.mkdir()
    launcher = home / "pyright-langserver"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join(pyright[:-1])} "$@"\n')
    launcher.chmod(0o755)
    env = {**env, "HOME": str(home), "SERENA_HOME": str(home), "SERENA_USAGE_REPORTING": "false"}
    quiet = dict.fromkeys(("web_dashboard", "web_dashboard_open_on_launch", "gui_log_window"), False)
    settings = {**quiet, "projects": [], "ls_specific_settings": {"python": {"ls_path": str(launcher)}}}
    (home / "serena_config.yml").write_text(json.dumps(settings))
    serena = ["start-mcp-server", "--project", str(root), "--context", "claude-code", "--agent-interface", "tools"]
    command = [str(installed(peer)), *(serena if peer == "serena" else [f"python:{launcher},--stdio"])]
    ask = _serena if peer == "serena" else _agent_lsp
    starts, repeats = [], []
    try:
        for _ in range(2):
            began = time.perf_counter()
            async with mcp(command, env, root) as client:
                if peer == "agent-lsp":
                    await client.text("start_lsp", root_dir=str(root), language_id="python")
                answer, count = await ask(client, root, place, name)
                starts.append(time.perf_counter() - began)
                for _ in range(2):
                    began = time.perf_counter()
                    await ask(client, root, place, name)
                    repeats.append(time.perf_counter() - began)
    finally:
        # agent-lsp's daemon leaves its parent. This run's own home folder tells which processes it started.
        kill(
            [each for each in psutil.process_iter(["environ"]) if (each.info["environ"] or {}).get("HOME") == str(home)]
        )
    return Figures(starts[0], sorted(repeats)[len(repeats) // 2], starts[1], count, answer)
