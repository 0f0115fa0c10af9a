"""gopls: one process for a root's modules, and one more for each other build that a file needs."""

import contextlib
import itertools
import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from lsp_clients.base import process
from lsp_clients.base.errors import NotBuilt, ServerRefused
from lsp_clients.base.files import Files, digest, digest_of, inside, nearest, read_or_empty, stamp
from lsp_clients.config.rows import merged
from lsp_clients.install import installer, locate
from lsp_clients.lsp import driver, planner
from lsp_clients.lsp.documents import Changes
from lsp_clients.lsp.driver import RunningServer
from lsp_clients.lsp.planner import Layout, Unit
from lsp_clients.servers.go_builds import tags_in, whole_constraint
from lsp_clients.servers.go_downloads import needs_download
from lsp_clients.servers.go_vendor import Vendored
from lsp_clients.servers.gopls_builds import Build, build_for
from lsp_clients.servers.gopls_inputs import Inputs
from lsp_clients.servers.gopls_overlay import Overlay

_NEVER_LOADED = re.compile(r"(?:^|/)(?:[._]|testdata/|vendor/)")
_LOCAL_MODULE = re.compile(
    r"(?:=>|^\s*use|^)[ \t]*\"?(\.\.?(?:/[^\s\"]*)?|/[^\s\"/][^\s\"]*)\"?[ \t\r]*(?://.*)?$", re.M
)
_IMPORTS_C = re.compile(r'\n(?:import[ \t]*\(?[ \t]*|\t)"C"[ \t]*\)?[ \t\r]*(?://.*)?$', re.M)
_IN_NO_PACKAGE = re.compile(r"no package metadata|no packages? (?:found )?for (?:open )?file", re.IGNORECASE)
_VARIABLES = ("GOVERSION", "GOOS", "GOARCH", "GOFLAGS", "CGO_ENABLED", "GOEXPERIMENT", "GO111MODULE")
_NEEDS_C_COMPILER = re.compile(r"could not import C\b|undefined: C\.|go list failed to return CompiledGoFiles")
_EDITING_COMMANDS = ("apply_fix", "add_import", "add_test", "change_signature", "extract_to_new_file", "modify_tags")
# Each workspace folder is loaded at the start; further modules load when one of their files is asked about.
_EAGER_MODULES = 16


def _constraint(files: Files, name: str) -> str:
    entry = files.sources.get(name)
    content = files.text(name).content if entry and not entry.skipped else ""
    constraint = whole_constraint(name, content) if entry else ""
    if '"C"' not in content or not _IMPORTS_C.search(content):
        return constraint
    return f"({constraint}) && cgo" if constraint else "cgo"


def _own_build(go: dict[str, str], flags: list[str]) -> Build:
    """As for the go command, a flag overrules GOFLAGS."""
    tags = tags_in(" ".join([go.get("GOFLAGS", ""), *flags])) or ()
    port = f"{go.get('GOOS', 'linux')}/{go.get('GOARCH', 'amd64')}"
    return Build(port, go.get("CGO_ENABLED") == "1", _minor(go.get("GOVERSION", "")), frozenset(tags))


def _unit_for(build: Build, own: Build, unit: Unit) -> Unit:
    system, machine = build.port.split("/")
    chosen = {
        "tags": sorted(build.tags),
        "pretended": build.pretended(own),
        # An older Go's code must still compile. What a newer Go or another compiler would say, this one cannot tell.
        "is_beyond_toolchain": any(build.pretended(own).values()),
        "lacks_c_compiler": build.cgo and not (own.cgo and build.port == own.port),
    }
    env = {**unit.env, "GOOS": system, "GOARCH": machine, "CGO_ENABLED": str(int(build.cgo))}
    return replace(unit, name=build.name(own), settings={"build": chosen}, env=env)


def _linked_folders(path: str) -> list[str]:
    """The modules that a go.mod or go.work names by their folder."""
    found = _LOCAL_MODULE.findall(read_or_empty(path).decode(errors="replace"))
    return [os.path.realpath(os.path.join(os.path.dirname(path), folder)) for folder in found]


class Planner(planner.Planner):
    _go_env: tuple[Any, dict[str, str]] = (None, {})
    _built_with: tuple[Any, int] = (None, 0)

    @cached_property
    def _inputs(self) -> Inputs:
        return Inputs()

    async def layout(self, files: Files) -> Layout:
        root = files.root
        go = await self._environment()
        modules = [folder for folder in self.marked_folders(files) if not _NEVER_LOADED.search(folder + "/")]
        above = [f"{folder}/{name}" for folder in _ancestors(root) for name in ("go.work", "go.mod")]
        above = list(filter(os.path.exists, above))
        # A worktree kept inside the main checkout must not join that checkout's workspace.
        foreign = [path for path in above if any(inside(path, other) for other in files.other_worktrees())]
        above = [path for path in above if path not in foreign and (path.endswith("go.work") or "" not in modules)]
        chosen = self.settings.env.get("GOWORK", "")
        if os.path.isabs(chosen) and not inside(chosen, root):
            above.append(chosen)
        own = [f"{root}/{name}" for name in files.build_files if name.endswith(("go.mod", "go.work"))]
        linked = {folder for path in own + above for folder in _linked_folders(path)}
        linked.update(os.path.dirname(path) for path in above if path.endswith("go.mod"))
        works = [path for path in own + above if path.endswith("go.work")]
        # With -mod=mod the go command would edit go.mod. An empty value would fall back on the user's go env file.
        env = {"GOFLAGS": re.sub(r"-+mod=mod\b", "", go.get("GOFLAGS", "")).strip() or "-buildvcs=false"}
        if not works and not chosen and any(path.endswith("go.work") for path in foreign):
            env["GOWORK"] = "off"
        facts = [*(go.get(variable) for variable in _VARIABLES), chosen.removeprefix(root)]
        unit = Unit(
            folders=tuple(sorted(modules, key=len)[:_EAGER_MODULES]) or ("",),
            environment=f"{go.get('GOVERSION', 'no Go yet')} {go.get('GOOS', '')}/{go.get('GOARCH', '')}; "
            + "; ".join([f"modules: {', '.join(each or '.' for each in modules) or 'none'}", *works]),
            identity=digest_of(facts, go.get("GOROOT"), go.get("GOMODCACHE")),
            fingerprint=digest_of(facts, [digest(read_or_empty(path)) for path in above], self._inputs.state(files)),
            env=env,
            outside=tuple(sorted(folder for folder in linked if not inside(folder, root))),
            searched=(go.get("GOMODCACHE", ""),),
        )

        own_build = _own_build(go, self.spec.settings.get("gopls", {}).get("buildFlags", []))

        def unit_of(name: str) -> Unit:
            constraint = _constraint(files, name)
            build = build_for(constraint, own_build) if constraint and go else None
            return _unit_for(build, own_build, unit) if build else unit

        return Layout([unit], unit_of, lambda: self._lost_warnings(root))

    async def is_harmless_to_load(self, files: Files) -> bool:
        """`go list` fetches modules and toolchains, and runs the C compiler."""
        go, root = await self._environment(), files.root
        own = [f"{root}/{name}" for name in files.build_files if name.endswith(("go.mod", "go.work"))]
        above = [f"{folder}/{name}" for folder in _ancestors(root) for name in ("go.work", "go.mod")]
        if any(needs_download(read_or_empty(path).decode(errors="replace"), go) for path in own + above):
            return False
        if not all(inside(folder, root) for path in own + above for folder in _linked_folders(path)):
            return False
        readable = (name for name, entry in files.sources.items() if not entry.skipped and files.holds(name, b'"C"'))
        return not any(_IMPORTS_C.search(files.text(name).content) for name in readable)

    async def _lost_warnings(self, root: str) -> str:
        """gopls skips most analyzers on all that imports a library in a newer Go than its own, and is silent."""
        program = locate.find_server(self.spec, root, self.settings)
        if not program:
            return ""
        if self._built_with[0] != (key := (program.path, program.version)):
            command = [program.command[0], "version", "-json"]
            _, output = await process.run(command, "/", {**self.settings.env, **self.spec.env})
            self._built_with = (key, _minor(output.partition('"GoVersion"')[2]))
        own, used = self._built_with[1], _minor((await self._environment()).get("GOVERSION", ""))
        if not 0 < own < used:
            return ""
        return (
            f"This gopls was built with Go 1.{own}, so with Go 1.{used} it may miss some of go vet's warnings; errors "
            "are whole. Run `go install golang.org/x/tools/gopls@latest` and name it in servers.gopls.command."
        )

    async def _environment(self) -> dict[str, str]:
        settings = self.settings
        go, _ = await self.runtime("go")
        if not go:
            return {}
        key = (go, stamp(go), stamp(self._go_env[1].get("GOENV", "")))
        if key != self._go_env[0]:
            env = {**installer.environment_with({"go": go}, settings), **self.spec.env}
            _, output = await process.run([go, "env", "-json", *_VARIABLES, "GOENV", "GOROOT", "GOMODCACHE"], "/", env)
            values = json.loads(output[output.index("{") :]) if output.rstrip().endswith("}") else {}
            self._go_env = ((go, stamp(go), stamp(values.get("GOENV", ""))), values)
        return self._go_env[1]


def _minor(text: str) -> int:
    found = re.search(r"go1\.(\d+)", text)
    return int(found[1]) if found else 0


def _ancestors(folder: str) -> list[str]:
    return list(itertools.accumulate(folder.split("/")[:-1], lambda above, name: f"{above}/{name}"))[::-1]


class Driver(driver.Driver):
    needs_open_files = False
    diagnostics_batch = 8
    symbol_cap = 100

    def __init__(self, session: RunningServer) -> None:
        super().__init__(session)
        self._modules: list[str] = []
        self._workspace: set[str] = set()
        self._failed_loads: dict[Any, str] = {}
        self._build: dict[str, Any] = session.unit.settings.get("build", {})
        self._overlay: Overlay | None = None
        self._vendored = Vendored(session.root, ())

    async def prepare(self, files: Files, provided: installer.Provided) -> None:
        self._modules = [os.path.dirname(name) for name in files.build_files if os.path.basename(name) == "go.mod"]
        used = _linked_folders(f"{files.root}/go.work")
        self._workspace = {module for module in self._modules if os.path.normpath(f"{files.root}/{module}") in used}
        self.session.config = merged(self.session.config, {"gopls": {"pullDiagnostics": True}})
        self._vendored = Vendored(files.root, files.build_files)
        if self._build:
            self.session.config = merged(self.session.config, {"gopls": {"buildFlags": self._flags(files)}})

    def _flags(self, files: Files) -> list[str]:
        flags = [*self.session.config["gopls"].get("buildFlags", []), f"-tags={','.join(self._build['tags'])}"]
        if self._build["pretended"]:
            self._overlay = Overlay(files.root, self.session.data_dir, self._build["pretended"])
            readable = (name for name, entry in files.sources.items() if not entry.skipped)
            self._overlay.update({name: files.text(name).content for name in readable})
            flags.append(self._overlay.flag)
        return flags

    def options(self) -> dict[str, Any]:
        return dict(self.session.config["gopls"])

    async def until_ready(self) -> None:
        # gopls holds a request until the workspace has loaded.
        await self.session.server.request("workspace/symbol", {"query": "lspan is ready"})

    def receive(self, method: str, params: Any) -> None:
        """A failed load shows only as a progress report that stays open."""
        if method == "$/progress":
            value = params["value"]
            if value["kind"] == "end":
                self._failed_loads.pop(params["token"], None)
            elif value.get("title") == "Error loading workspace" or params["token"] in self._failed_loads:
                self._failed_loads[params["token"]] = value.get("message", "")
                self.session.server.activities.pop(params["token"], None)

    def can_preview(self, files: Files, changes: Changes) -> bool:
        return not changes.deleted

    async def apply(self, changes: Changes, texts: dict[str, str]) -> None:
        if self._overlay:
            self._overlay.update({name: texts.get(name, "") for name in changes.names})
        await super().apply(changes, texts)
        # gopls loads a package in a new folder only once it is asked about one of its files.
        for name in (*changes.created, *changes.changed):
            if _NEVER_LOADED.search(name):
                continue
            command = {"command": "gopls.list_imports", "arguments": [{"URI": self.session.uri(name)}]}
            with contextlib.suppress(ServerRefused):
                await self.session.server.request("workspace/executeCommand", command)

    async def request(self, sources: driver.Sources, method: str, params: Any) -> Any:
        with self._telling_unbuilt(method):
            return await super().request(sources, method, params)

    @contextlib.contextmanager
    def _telling_unbuilt(self, method: str) -> Iterator[None]:
        try:
            yield
        except ServerRefused as refusal:
            if not _IN_NO_PACKAGE.search(refusal.reason):
                raise
            raise NotBuilt(self.session.spec.name, method, "no build takes the file") from None

    def original_of(self, files: Files, name: str) -> str:
        original = self._vendored.original_of(name)
        entry = files.sources.get(original or "")
        if original and entry and entry.in_project and not entry.skipped:
            return original if files.text(original).content == files.text(name).content else name
        return name

    async def diagnostics(self, name: str) -> tuple[list[Any], bool]:
        with self._telling_unbuilt("diagnostics"):
            found, final = await super().diagnostics(name)
        if self._build.get("lacks_c_compiler"):
            found = [each for each in found if not _NEEDS_C_COMPILER.search(each["message"])]
        if self._build.get("is_beyond_toolchain"):
            found = [each for each in found if "file requires newer Go version" not in each["message"]]
            if error := next((each for each in found if each.get("severity") == 1), None):
                why = f"it is written for {self.session.unit.name}, and this Go says: {error['message']}"
                raise NotBuilt(self.session.spec.name, "diagnostics", why)
        # An analyzer's name tells more than the code "default" that most findings have.
        return [{**each, "code": each["source"]} if each.get("code") == "default" else each for each in found], final

    def only_edits(self, command: str) -> bool:
        """gopls's other commands run the go command, open a web page or write go.mod themselves."""
        return command.removeprefix("gopls.") in _EDITING_COMMANDS

    def means_no_symbol(self, error: str) -> bool:
        return bool(re.search(r"no identifier found|no object (?:found|for)|not a type|no type|is a function", error))

    def symbol_query(self, word: str, qualifiers: tuple[str, ...]) -> str:
        """The qualifier keeps the answer under the cap."""
        return f"{qualifiers[-1]}.{word}" if qualifiers and qualifiers[-1] != word else word

    def load_errors(self) -> list[tuple[str, str]]:
        return [("the Go workspace", f"it did not load: {why.strip()[:400]}") for why in self._failed_loads.values()]

    def searches(self, files: Files, origin: str, name: str) -> bool:
        module = nearest(name, self._modules)
        start = nearest(origin, self._modules) if origin in files.sources else self.session.unit.folders[0]
        together = module == start or {module, start} <= self._workspace
        return together and module is not None and _always_built(files, name) and _always_built(files, origin)


def _always_built(files: Files, name: str) -> bool:
    if name not in files.sources:
        return True
    return not (_NEVER_LOADED.search(name) or files.sources[name].skipped or _constraint(files, name))
