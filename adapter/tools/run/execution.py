"""One run of a project's tool. It ends with everything that it started."""

import asyncio
import contextlib
import glob
import os
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from adapter.core.query import Query
from adapter.semantics.testing.discovery import expanded, wrapper_of
from adapter.semantics.testing.table import Project
from adapter.semantics.testing.toolchain import Toolchain
from adapter.syntax.language import part_of
from adapter.tools.run.reports import Report, Transcript
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import Stamp, digest_of, stamp
from lsp_clients.base.locks import locked
from lsp_clients.base.process import Group, reader_of
from lsp_clients.install import installer

_LINE_LIMIT = 1 << 16


@dataclass
class Outcome:
    project: Project
    report: Report
    exit_code: int | None = None  # None when its time ran out

    @property
    def succeeded(self) -> bool:
        return self.exit_code in (0, *self.project.runner.harmless_exits) and not self.report.crashed


def _home(query: Query) -> str:
    return f"{query.settings.state_dir}/runs"


def scratch_folder(query: Query) -> tempfile.TemporaryDirectory[str]:
    os.makedirs(_home(query), exist_ok=True)
    return tempfile.TemporaryDirectory(dir=_home(query), ignore_cleanup_errors=True)


def turn_in(query: Query, folder: str) -> contextlib.AbstractAsyncContextManager[None]:
    """Two runs in one folder would spoil each other's output."""
    return locked(f"{_home(query)}/{digest_of(folder)[:16]}.lock")


async def execute(query: Query, project: Project, words: Sequence[str], selected: Sequence[str] = ()) -> Outcome:
    runner, folder = project.runner, os.path.join(query.view.root, project.folder)
    outcome = Outcome(project, Report(runner, listing=words is runner.list))
    outcome.report.transcript = part_of(project.files[0], Transcript)(runner, outcome.report.cases)
    program, env = await program_of(query, project)
    shown = 0.0

    def take(line: str) -> None:
        nonlocal shown
        outcome.report.take(line)
        if outcome.report.tail and time.monotonic() - shown > 0.5:
            shown = time.monotonic()
            query.call.progress(f"{project.label}: {outcome.report.tail[-1][:100]}")

    with scratch_folder(query) as scratch:
        with open(f"{scratch}/sources", "wb") as listing:
            listing.write(b"\0".join(os.fsencode(project.relative(file)) for file in project.files))
        values = {
            "scratch": [scratch], "here": [project.runner.folder], "sources": [f"{scratch}/sources"],
            "nested": list(map(project.relative, project.nested)),
        }  # fmt: skip
        command = [*program, *expanded(words, values), *selected]
        before: dict[str, Stamp | None] | None = None
        query.call.progress(f"{project.label}: starting")
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout_at(query.call.soft_deadline), turn_in(query, folder):
                before = _reports(query, project, scratch)
                env = {**env, **runner.env, **bytecode_folder(query, project)}
                outcome.exit_code = await run_to_end(command, folder, env, take)
        fresh = (
            []
            if before is None
            else [path for path, now in _reports(query, project, scratch).items() if before.get(path) != now]
        )
        for path in fresh:
            if fault := await asyncio.to_thread(outcome.report.read_junit, path):
                query.gap("build", f"the report {os.path.basename(path)}", f"it cannot be read: {fault}")
    if outcome.exit_code is None:
        query.gap("limit", project.label, "it timed out and was ended; raise timeout, or run less")
    return outcome


def bytecode_folder(query: Query, project: Project) -> dict[str, str]:
    """Only the libraries' bytecode is kept: that of a source edited twice within a second could be stale."""
    if not project.runner.cache_variable:
        return {}
    home = _home(query)
    for folder in {os.path.dirname(query.view.path(file)) for file in project.files}:
        for path in glob.glob(f"{glob.escape(f'{home}/bytecode{folder}')}/*.*"):
            with contextlib.suppress(OSError):
                os.unlink(path)
    return {project.runner.cache_variable: f"{home}/bytecode"}


def _reports(query: Query, project: Project, scratch: str) -> dict[str, Stamp | None]:
    """With their stamps, as a report from an earlier run must not count."""
    modules = {project.folder, *(f"/{file}".rpartition("/src/")[0][1:] for file in project.files if "/src/" in file)}
    values = {
        "scratch": [glob.escape(scratch)],
        "module": [glob.escape(os.path.join(query.view.root, module)).rstrip("/") for module in sorted(modules)],
    }
    return {
        path: stamp(path) for pattern in expanded(project.runner.reports, values) for path in sorted(glob.glob(pattern))
    }


async def program_of(query: Query, project: Project) -> tuple[list[str], Mapping[str, str]]:
    """The start of the command, and its environment."""
    settings, name = query.settings, project.runner.program
    if wrapper := wrapper_of(query, project):
        runs = os.access(os.path.join(query.view.root, project.folder, wrapper), os.X_OK)
        return [wrapper] if runs else ["/bin/sh", wrapper], settings.env
    path = await part_of(project.files[0], Toolchain)().program(query, project)
    if not path:
        raise Failure("server_missing", f"{project.marker} needs {name}, which is not on PATH. Install it.")
    return [path], installer.environment_with({os.path.basename(path): path}, settings)


async def run_to_end(command: list[str], folder: str, env: Mapping[str, str], take: Callable[[str], None]) -> int:
    group = Group(command, folder, env, merge_errors=True, marked=True)
    assert group.process.stdin
    group.process.stdin.close()
    ended = asyncio.create_task(group.exit_code())
    ended.add_done_callback(lambda _: group.kill())  # a child that it left behind would hold the pipe open
    try:
        reader, pipe = await reader_of(group.process.stdout)
        with contextlib.closing(pipe):
            rest = b""
            while chunk := await reader.read(1 << 16):
                *lines, rest = (rest + chunk).split(b"\n")
                rest = rest[:_LINE_LIMIT]
                for line in lines:
                    take(line.decode(errors="replace").rstrip("\r"))
                await asyncio.sleep(0)  # a flood must not keep the deadline from striking
            if rest:
                take(rest.decode(errors="replace"))
        return await ended
    finally:
        group.kill()
