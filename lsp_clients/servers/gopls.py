"""gopls: one process for a root's modules, and one more for each set of build tags that a file needs."""

import contextlib
import itertools
import json
import os
import re
from dataclasses import replace
from functools import cached_property
from typing import Any

from lsp_clients.base import process
from lsp_clients.base.errors import ServerRefused
from lsp_clients.base.files import Files, digest, digest_of, inside, nearest, read_or_empty, stamp
from lsp_clients.config.rows import merged
from lsp_clients.install import installer, locate
from lsp_clients.lsp import driver, planner
from lsp_clients.lsp.documents import Changes
from lsp_clients.lsp.driver import RunningServer
from lsp_clients.lsp.planner import Layout, Unit
from lsp_clients.servers.go_builds import MACHINES, SYSTEMS, build_constraint
from lsp_clients.servers.gopls_inputs import Inputs

_PLATFORMS = frozenset(SYSTEMS + MACHINES)
_NOT_CUSTOM = _PLATFORMS | {"unix", "cgo", "gc", "gccgo", "ignore"}
_NEVER_LOADED = re.compile(r"(?:^|/)(?:[._]|testdata/|vendor/)")
_LOCAL_MODULE = re.compile(
    r"(?:=>|^\s*use|^)[ \t]*\"?(\.\.?(?:/[^\s\"]*)?|/[^\s\"/][^\s\"]*)\"?[ \t\r]*(?://.*)?$", re.M
)
_VARIABLES = ("GOVERSION", "GOOS", "GOARCH", "GOFLAGS", "CGO_ENABLED", "GOEXPERIMENT", "GO111MODULE")
_EDITING_COMMANDS = ("apply_fix", "add_import", "add_test", "change_signature", "extract_to_new_file", "modify_tags")
# Each workspace folder is loaded at the start; further modules load when one of their files is asked about.
_EAGER_MODULES = 16


def _constraint(files: Files, name: str) -> str:
    entry = files.sources.get(name)
    return build_constraint(files.text(name).content) if entry and not entry.skipped else ""


def _custom_tags(constraint: str) -> list[str]:
    tags = re.findall(r"(?<![!\w.])[\w.]+", re.sub(r"!\([^()]*\)", "", constraint))
    return sorted({tag for tag in tags if tag not in _NOT_CUSTOM and not tag.startswith(("go1", "goexperiment."))})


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
        )

        def unit_of(name: str) -> Unit:
            tags = ",".join(_custom_tags(_constraint(files, name)))
            if not tags:
                return unit
            return replace(unit, name=f"tags {tags}", settings={"gopls": {"buildFlags": [f"-tags={tags}"]}})

        return Layout([unit], unit_of, lambda: self._lost_warnings(root))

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

    async def prepare(self, files: Files, provided: installer.Provided) -> None:
        self._modules = [os.path.dirname(name) for name in files.build_files if os.path.basename(name) == "go.mod"]
        used = _linked_folders(f"{files.root}/go.work")
        self._workspace = {module for module in self._modules if os.path.normpath(f"{files.root}/{module}") in used}
        self.session.config = merged(self.session.config, {"gopls": {"pullDiagnostics": True}})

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

    async def apply(self, changes: Changes, texts: dict[str, str]) -> None:
        await super().apply(changes, texts)
        # gopls loads a package in a new folder only once it is asked about one of its files.
        for name in (*changes.created, *changes.changed):
            if _NEVER_LOADED.search(name):
                continue
            command = {"command": "gopls.list_imports", "arguments": [{"URI": self.session.uri(name)}]}
            with contextlib.suppress(ServerRefused):
                await self.session.server.request("workspace/executeCommand", command)

    async def diagnostics(self, name: str) -> tuple[list[Any], bool]:
        """An analyzer's name tells more than the code "default" that most findings have."""
        found, final = await super().diagnostics(name)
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
    words = os.path.basename(name).removesuffix(".go").removesuffix("_test").split("_")[1:]
    if _NEVER_LOADED.search(name) or _PLATFORMS.intersection(words[-1:]) or _constraint(files, name):
        return False
    return files.sources[name].skipped == "" and '\nimport "C"' not in files.text(name).content
