"""Installs servers and runtimes into lspan's own folder."""

import contextlib
import os
import shutil
import sys
import time
from dataclasses import dataclass, replace

from lsp_clients.base import process
from lsp_clients.base.errors import Failure, Progress
from lsp_clients.base.files import read_or_empty, stamp, write_atomically
from lsp_clients.base.locks import locked
from lsp_clients.config.rows import ProgramSpec, Runtime
from lsp_clients.config.settings import Settings
from lsp_clients.install import locate

# A server that cannot be had must not cost every question a download.
RETRY_SECONDS = 600
_MAVEN = Runtime("mvn", conda=["maven"])
_PROGRESS_MARK = "progress: "
# Someone is waiting for the build.
_QUICK_BUILD = ("--quiet", "--config=profile.release.opt-level=1", '--config=profile.release.lto="off"')


@dataclass(frozen=True)
class Provided:
    program: locate.Program
    runtimes: dict[str, str]
    env: dict[str, str]


async def provide(spec: ProgramSpec, root: str, settings: Settings, progress: Progress, *, install: bool) -> Provided:
    """The server with its runtimes. What is missing is installed, or else named in an error."""
    program = locate.find_server(spec, root, settings)
    if not program and (locate.names_a_path(spec) or not spec.install):
        raise Failure(
            "server_missing",
            f"{spec.name} was not found: {spec.command[0]} is not a program here. "
            + (spec.advice or f"Install it, or correct {spec.table}.{spec.name}.command in servers.toml."),
        )
    if not program and not install:
        raise _not_installed(spec.name, spec)
    runtimes = {}
    for runtime in spec.runtimes:
        sibling = "npm" if not program and spec.install and spec.install.npm and runtime.name == "node" else None
        path = await locate.find_runtime(runtime, settings, sibling)
        if not path and install and runtime.conda:
            path = await install_runtime(runtime, settings, progress)
        if not path:
            later = f"or later but before {runtime.below}" if runtime.below else "or later"
            raise _not_installed(f"{runtime.name} {runtime.minimum} {later}, which {spec.name} needs,", spec)
        runtimes[runtime.name] = path
    env = environment_with(runtimes, settings)
    if not program:
        await _install_server(spec, settings, runtimes, progress)
        program = locate.find_server(spec, root, settings)
        assert program
    return Provided(program, runtimes, {**env, **spec.env})


def environment_with(runtimes: dict[str, str], settings: Settings) -> dict[str, str]:
    """The client's environment, in which each runtime's name finds the chosen program."""
    folders = locate.search_path(settings)
    for name, path in runtimes.items():
        if shutil.which(name, path=os.pathsep.join(folders)) != path:
            folders.insert(0, os.path.dirname(path))
    return {**settings.env, "PATH": os.pathsep.join(folders)}


def _not_installed(what: str, spec: ProgramSpec) -> Failure:
    return Failure("server_missing", f"{what} is not installed. Run `lspan install {spec.name}`.")


def forget_failures(settings: Settings) -> None:
    shutil.rmtree(f"{settings.state_dir}/failed-installs", ignore_errors=True)


async def install_runtime(runtime: Runtime, settings: Settings, progress: Progress) -> str:
    prefix = locate.runtime_prefix(runtime, settings)
    await _install(runtime.name, prefix, _conda(prefix, runtime.conda, settings), {}, settings, progress)
    return os.path.join(prefix, "bin", runtime.name)


async def _install_server(spec: ProgramSpec, settings: Settings, runtimes: dict[str, str], progress: Progress) -> None:
    recipe = spec.install
    assert recipe
    prefix, packages = locate.server_prefix(spec, settings), locate.expand(recipe.packages, {"version": spec.version})
    # Each registry's own client knows the machine's mirror, proxy and credentials.
    if recipe.npm:
        quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
        optional = "--include=optional" if recipe.optional else "--omit=optional"
        command = ["npm", "install", "--prefix", prefix, *quiet, optional, "--", *packages]
    elif recipe.pypi:
        command = _script("pypi.py", prefix, settings, *packages)
    elif recipe.maven:
        runtimes = await _with_builder(_MAVEN, runtimes, settings, progress)
        command = _script("maven.py", prefix, settings, *packages)
    elif recipe.go:
        go = Runtime("go", "version", recipe.built_with, conda=[f"go-nocgo >={recipe.built_with}"])
        runtimes = await _with_builder(go, runtimes, settings, progress)
        command = _script("go.py", prefix, settings, *packages)
    elif recipe.javac:
        command = ["java", "-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", prefix, *locate.java_sources(recipe)]
    elif recipe.cargo:
        cargo = Runtime("cargo", minimum=recipe.built_with, conda=[f"rust >={recipe.built_with}"])
        runtimes = await _with_builder(cargo, runtimes, settings, progress)
        command = [runtimes["cargo"], "install", "--locked", "--root", prefix, *_QUICK_BUILD, "--", *packages]
    else:
        command = _conda(prefix, packages, settings, dependencies=recipe.dependencies)
    await _install(f"{spec.name} {spec.version}".strip(), prefix, command, runtimes, settings, progress)


async def _with_builder(
    builder: Runtime, runtimes: dict[str, str], settings: Settings, progress: Progress
) -> dict[str, str]:
    """Adds a program that only the install needs."""
    found = await locate.find_runtime(builder, replace(settings, env=environment_with(runtimes, settings)))
    others = {name: path for name, path in runtimes.items() if name != builder.name}
    return {builder.name: found or await install_runtime(builder, settings, progress), **others}


def _script(name: str, prefix: str, settings: Settings, *words: str) -> list[str]:
    script = os.path.join(os.path.dirname(__file__), name)
    return [sys.executable, "-P", script, prefix, os.path.join(settings.servers_dir, "downloads"), *words]


def _conda(prefix: str, packages: list[str], settings: Settings, *, dependencies: bool = True) -> list[str]:
    return _script("conda.py", prefix, settings, "all" if dependencies else "named", *packages)


async def _install(
    what: str, prefix: str, command: list[str], runtimes: dict[str, str], settings: Settings, progress: Progress
) -> None:
    """A conda prefix cannot be moved, so a folder is built in place and counts only once it has its mark."""

    def relay(line: str) -> None:
        if line.startswith(_PROGRESS_MARK):
            progress(f"installing {what}: {line.removeprefix(_PROGRESS_MARK)}")

    # Under another environment, which may name a proxy, it is worth another try.
    record = f"{settings.state_dir}/failed-installs/{os.path.basename(prefix)}-{settings.digest[:12]}"
    if (failed := stamp(record)) and time.time() - failed.mtime / 1e9 < RETRY_SECONDS:
        raise Failure("server_missing", read_or_empty(record).decode(errors="replace"))
    progress(f"installing {what} into {prefix}")
    try:
        async with locked(f"{prefix}.lock"):
            if locate.is_installed(prefix):
                return
            shutil.rmtree(prefix, ignore_errors=True)
            os.makedirs(prefix)
            code, output = await process.run(command, prefix, environment_with(runtimes, settings), relay)
            if code == 0:
                write_atomically(os.path.join(prefix, locate.COMPLETE), b"")
                return
            shutil.rmtree(prefix, ignore_errors=True)
    except OSError as error:
        output = str(error)
    reason = " ".join(line for line in output.split("\n") if not line.startswith(_PROGRESS_MARK))[-600:]
    message = (
        f"Installing {what} failed: {reason.strip()} Check the network, the proxy and mirror settings and "
        "LSPAN_SERVERS_DIR, then run `lspan install`."
    )
    with contextlib.suppress(OSError):
        write_atomically(record, message.encode(errors="replace"))
    raise Failure("server_missing", message)
