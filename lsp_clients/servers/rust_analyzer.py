"""rust-analyzer, in a mirror, because Cargo writes its lock file. Diagnostics are `cargo check`'s.

It searches only what the default features and this platform compile, so every other spelling is asked too.
"""

import asyncio
import contextlib
import json
import os
import re
from dataclasses import replace
from typing import Any

from lsp_clients.base import process
from lsp_clients.base.errors import Failure, ServerLost
from lsp_clients.base.files import Files, digest_of, inside, read_or_empty, stamp
from lsp_clients.config.rows import ServerSpec, merged
from lsp_clients.config.settings import Settings
from lsp_clients.install.installer import Provided
from lsp_clients.lsp import driver, planner
from lsp_clients.lsp.documents import Changes
from lsp_clients.lsp.driver import RunningServer, Sources
from lsp_clients.lsp.planner import Layout
from lsp_clients.servers.cargo_check import TARGET_FILE, CargoCheck
from lsp_clients.servers.mirror import Mirror
from lsp_clients.servers.rust_includes import Includes

_PATH = re.compile(r"""\bpath\s*=\s*["']([^"']+)["']""")
# A hover names the item's module before its signature.
_OWNER = re.compile(r"\A\s*```rust\n[\w:]+\n```\s*(?=```rust)")


class Planner(planner.Planner):
    def __init__(self, spec: ServerSpec, settings: Settings) -> None:
        super().__init__(spec, settings)
        self._compiler: tuple[Any, str] = (None, "")
        self._includes = Includes()

    async def layout(self, files: Files) -> Layout:
        root, settings = files.root, self.settings
        chosen = stamp(f"{settings.env.get('RUSTUP_HOME') or settings.home + '/.rustup'}/settings.toml")
        key = chosen, [entry.digest for name, entry in files.build_files.items() if "rust-toolchain" in name]
        if key != self._compiler[0]:
            code, output = await process.run(["rustc", "--version"], root, {**settings.env, **self.spec.env})
            self._compiler = key, "no rustc" if code else output.strip()
        manifests = (name for name in files.build_files if name.endswith("Cargo.toml"))
        named = {
            os.path.normpath(os.path.join(root, os.path.dirname(name), path))
            for name in manifests
            for path in _PATH.findall(read_or_empty(f"{root}/{name}").decode(errors="replace"))
        }
        unit = replace(
            (await super().layout(files)).units[0],
            environment=self._compiler[1],
            fingerprint=digest_of(self._compiler[1], self._includes.of_build_scripts(files)),
            outside=tuple(sorted(path for path in named if not inside(path, root) and os.path.isdir(path))),
        )
        return replace(Layout.single(unit), followed=digest_of(self._includes.digests(files)))


class Driver(driver.Driver):
    # Its edits of shorthand fields would collide with lspan's own.
    completes_renames = False
    experimental = {"serverStatusNotification": True}

    def __init__(self, session: RunningServer) -> None:
        super().__init__(session)
        self._status: dict[str, Any] = {}
        self._macros: list[str] = []  # the folders of procedural macros
        self._cargo_env: dict[str, str] = {}
        self._check: asyncio.Task[CargoCheck] | None = None
        self._includes = Includes()
        self._included: dict[str, str] = {}  # as the mirror has them

    async def prepare(self, files: Files, provided: Provided) -> None:
        session = self.session
        # rustup's stand-in is on PATH whether or not the toolchain has the server.
        code, _ = await process.run([provided.program.path, "--version"], files.root, provided.env)
        _, sysroot = await process.run(["rustc", "--print", "sysroot"], files.root, provided.env)
        library = provided.env.get("RUST_SRC_PATH") or f"{sysroot.strip()}/lib/rustlib/src/rust/library"
        if code or not os.path.isdir(library):
            what = "rust-analyzer does not run" if code else "The sources of Rust's standard library are missing"
            raise Failure("server_missing", f"{what}. {session.spec.advice}")
        self._mirror = Mirror(files.root, session.data_dir)
        session.tree = self._mirror.tree
        os.makedirs(session.tree)
        await asyncio.to_thread(self._mirror.fill, list(files.everything), files)
        self._mirror.link(session.unit.outside)
        self._copy_included(files)
        manifests = (name for name in files.build_files if name.endswith("Cargo.toml"))
        self._macros = [os.path.dirname(name) for name in manifests if "proc-macro = true" in files.text(name).content]
        self.env = {"CARGO_TARGET_DIR": f"{session.settings.state_dir}/rust-target"}
        self._cargo_env = {**provided.env, **self.env}
        # Told where the library is, it does not ask rustup to install it.
        session.config = merged({"rust-analyzer": {"cargo": {"sysrootSrc": library}}}, session.config)

    def options(self) -> dict[str, Any]:
        return dict(self.session.config["rust-analyzer"])

    def receive(self, method: str, params: Any) -> None:
        if method == "experimental/serverStatus":
            self._status = params

    async def until_ready(self) -> None:
        await self.session.server.until(lambda: self._status.get("quiescent"))

    def outgrown(self, files: Files, changes: Changes) -> bool:
        """Targets, build scripts and procedural macros are read once."""
        built = (
            name.endswith("build.rs") or any(inside(name, each) for each in self._macros) for name in changes.names
        )
        return (
            super().outgrown(files, changes)
            or any(built)
            or any(map(TARGET_FILE.search, changes.created + changes.deleted))
        )

    def can_preview(self, files: Files, changes: Changes) -> bool:
        return not self.outgrown(files, changes)

    async def apply(self, changes: Changes, texts: dict[str, str]) -> None:
        self.stopped()
        self._mirror.apply(changes, texts)
        await super().apply(changes, texts)

    async def follow(self, files: Files) -> None:
        if changes := self._copy_included(files):
            self.stopped()
            self.session.documents.announce(changes)
            for name in changes.only(lambda name: name.endswith(".rs")).names:
                content = read_or_empty(os.path.join(files.root, name)).decode(errors="replace")
                self.session.documents.touch(name, content)

    def _copy_included(self, files: Files) -> Changes | None:
        """Brings the mirror's included files up to date. A linked folder needs no copy."""
        old, new = self._included, self._includes.digests(files)
        if old == new:
            return None
        gone = [name for name in old if name not in new and not os.path.exists(os.path.join(files.root, name))]
        changes = Changes(
            [name for name in new if name not in old],
            [name for name in old if new.get(name, old[name]) != old[name]],
            gone,
        )
        self._included = new
        self._mirror.apply(changes.only(self._is_copied), {})
        return changes

    def _is_copied(self, name: str) -> bool:
        folder = os.path.realpath(os.path.dirname(os.path.normpath(os.path.join(self.session.tree, name))))
        return inside(folder, os.path.realpath(self.session.data_dir))

    async def request(self, sources: Sources, method: str, params: Any) -> Any:
        reply = await super().request(sources, method, params)
        if method == "textDocument/hover" and reply:
            reply["contents"]["value"] = _OWNER.sub("", reply["contents"]["value"])
        if method == "textDocument/definition":
            for target in reply if isinstance(reply, list) else ():
                extent = target.get("targetSelectionRange") or target["range"]
                if extent["start"] == {"line": 0, "character": 0}:  # no name stands there, so it is a file's module
                    extent["end"] = extent["start"]
        return reply

    def stopped(self) -> None:
        if self._check:
            self._check.cancel()
        self._check = None

    def load_errors(self) -> list[tuple[str, str]]:
        why = " ".join((self._status.get("message") or "").replace(self.session.tree + "/", "").split())[:400]
        return [] if self._status.get("health") == "ok" else [("the Cargo workspace", why)]

    async def diagnostics(self, name: str) -> tuple[list[Any], bool]:
        """The server's own diagnostics lack what the compiler finds. One check serves all, and outlives a waiter."""
        while True:
            check = self._check = self._check or asyncio.create_task(self._run_check())
            await asyncio.wait([check])
            if self.session.server.lost:
                raise ServerLost(self.session.server.lost)
            if not check.cancelled():
                path = f"{self.session.tree}/{name}"
                return check.result().problems.get(path, []), check.result().reached(path)

    async def _run_check(self) -> CargoCheck:
        check = CargoCheck()
        command = ["cargo", "check", "--workspace", "--all-targets", "--keep-going", "--message-format=json"]
        for folder in self.session.unit.folders:
            top = os.path.normpath(f"{self.session.tree}/{folder}")
            _, output = await process.run(command, top, self._cargo_env)
            for line in output.split("\n"):
                with contextlib.suppress(ValueError):
                    check.take(json.loads(line) if line.startswith("{") else {}, top)
        return check
