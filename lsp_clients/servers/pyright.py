"""pyright: one process for each Python environment or pyright configuration in a root."""

import os
import re
from typing import Any

from lsp_clients.base.errors import Failure
from lsp_clients.base.files import Files, digest_of, inside, nearest, read_or_empty
from lsp_clients.config.rows import merged
from lsp_clients.install.installer import Provided
from lsp_clients.lsp import driver, planner
from lsp_clients.lsp.documents import Changes
from lsp_clients.lsp.driver import RunningServer
from lsp_clients.lsp.planner import Layout, Unit
from lsp_clients.servers import python_env

_ENUMERATED = re.compile(r"Found \d+ source files?|No source files found")
_NEVER_SEARCHED = re.compile(r"(?:^|/)(?:\.[^/]*|node_modules/|__pycache__/)")
_CONFIG_FAULT = re.compile(r"could not be parsed|Error parsing|parse attempt \d+ failed", re.IGNORECASE)


def _configuration(folder: str) -> bytes | None:
    if os.path.exists(f"{folder}/pyrightconfig.json"):
        return read_or_empty(f"{folder}/pyrightconfig.json")
    table = re.search(
        rb"^\[tool\.(?:based)?pyright\b.*?(?=^\[(?!\[?tool\.(?:based)?pyright)|\Z)",
        read_or_empty(f"{folder}/pyproject.toml"),
        re.M | re.S,
    )
    return table[0] if table else None


def _configured_paths(folder: str, key: str) -> list[str]:
    """The strings of a key, in JSON with comments or in TOML."""
    text = (_configuration(folder) or b"").decode(errors="replace")
    values = re.findall(rf"""(?:^|[{{,])\s*"?{key}"?\s*[:=]\s*(\[[^\]]*\]|"[^"]*"|'[^']*')""", text, re.MULTILINE)
    return [path for value in values for path in re.findall(r"""["']([^"']*)["']""", value)]


def _configured_interpreter(folder: str) -> str | None:
    """pyright prefers `venvPath` and `venv` to any interpreter that it is given."""
    home, name = _configured_paths(folder, "venvPath"), _configured_paths(folder, "venv")
    python = os.path.normpath(os.path.join(folder, home[0], name[0], "bin/python")) if home and name else ""
    return python if os.path.exists(python) else None


class Planner(planner.Planner):
    async def layout(self, files: Files) -> Layout:
        projects = sorted({"", *self.marked_folders(files)})
        configured: set[str] = self.per_snapshot(
            "configured", files, lambda: {p for p in projects if _configuration(f"{files.root}/{p}") is not None}
        )
        # A new worktree seldom has an environment yet, so the main checkout's serves it.
        checkouts = [files.root, *files.other_worktrees()[:1]]
        own = {folder: python for folder in projects if (python := self._own_interpreter(checkouts, folder))}
        named = self.spec.settings.get("python", {}).get("pythonPath")
        units = {}
        tops = sorted({"", *own, *configured})
        for folder in tops:
            owner = nearest(folder, own)
            python = named or (own[owner] if owner is not None else python_env.ambient_interpreter(self.settings))
            members = [project for project in projects if nearest(project, tops) == folder]
            units[folder] = await self._unit(files, folder, python and os.path.join(files.root, python), members, tops)
        return Layout(list(units.values()), lambda name: units[nearest(name, units) or ""])

    def _own_interpreter(self, checkouts: list[str], folder: str) -> str | None:
        places = (os.path.normpath(f"{each}/{folder}") for each in checkouts)
        found = (_configured_interpreter(each) or python_env.own_interpreter(each, self.settings) for each in places)
        return next(filter(None, found), None)

    async def _unit(self, files: Files, folder: str, python: str | None, members: list[str], tops: list[str]) -> Unit:
        root = files.root
        interpreter = await python_env.probe(python, os.path.join(root, folder), self.settings) if python else None
        if python and not interpreter:
            raise Failure("server_failed", f"The interpreter {python} does not run. Repair or remove its environment.")
        # Only a folder that is not itself a package can be a root of imports.
        candidates = [os.path.join(member, inner).rstrip("/") for member in members for inner in ("", "src")]
        paths = [
            f"{root}/{each}"
            for each in candidates
            if each != folder and f"{each}/__init__.py" not in files.sources and os.path.isdir(f"{root}/{each}")
        ]
        editable = interpreter.editable if interpreter else ()
        for entry in editable:
            # An editable install names one checkout; imports must stay in this one.
            checkout = nearest(entry, [root, *files.other_worktrees()])
            paths.append(root + entry[len(checkout) :] if checkout else entry)
        paths = list(dict.fromkeys(paths))
        nested = [top for top in tops if top != folder and inside(top, folder)]
        extra = self.spec.settings.get("python", {}).get("analysis", {}).get("extraPaths", [])
        extra = [
            *extra,
            *(path for key in ("extraPaths", "stubPath") for path in _configured_paths(f"{root}/{folder}", key)),
        ]
        searched = [*paths, *(os.path.realpath(os.path.join(root, folder, path)) for path in extra)]
        portable = [path.removeprefix(root) for path in paths]
        python_settings: dict[str, Any] = {}
        if interpreter:
            python_settings["pythonPath"] = interpreter.path
        python_settings["analysis"] = {"extraPaths": paths, "exclude": [f"{root}/{top}" for top in nested]}
        return Unit(
            name=folder or ".",
            folders=(folder,),
            environment=f"Python {interpreter.version} at {python}" if interpreter else "no Python interpreter found",
            identity=digest_of(python, self.settings.env.get("PYTHONPATH")),
            fingerprint=digest_of(interpreter and (interpreter.version, interpreter.packages), portable, nested),
            settings={"python": python_settings},
            env={"PYTHONDONTWRITEBYTECODE": "1"},
            libraries=interpreter.libraries if interpreter else (),
            outside=tuple(path for path in searched if not inside(path, root)),
        )


class Driver(driver.Driver):
    needs_open_files = False
    diagnostics_batch = 2
    missing_import = "reportUndefinedVariable"
    # Once one is cancelled before it has begun, pyright fails every later request for references.
    never_cancelled = frozenset({"textDocument/references"})

    def __init__(self, session: RunningServer) -> None:
        super().__init__(session)
        self._enumerations = 0
        self._excluded: list[str] = []
        self._narrowed = False
        self._config_fault = ""

    async def prepare(self, files: Files, provided: Provided) -> None:
        session = self.session
        folder = session.unit.folders[0]
        config = _configuration(f"{files.root}/{folder}") or b""
        self._narrowed = bool(re.search(rb"\b(?:include|exclude|extends)\b", config))
        analysis = session.config["python"]["analysis"]
        self._narrowed |= "include" in analysis or "exclude" in session.spec.settings["python"]["analysis"]
        self._excluded = [*analysis["exclude"], *(f"{files.root}/{each}" for each in files.left_out)]
        # The log line that signals readiness needs this level, and a pull must not wait behind the whole workspace.
        owned = {
            "logLevel": "Information",
            "diagnosticMode": "openFilesOnly",
            "exclude": [*self._excluded, "**/node_modules", "**/__pycache__", "**/.*"],
        }
        session.config = merged(session.config, {"python": {"analysis": owned}})

    def setting(self, section: str | None, scope: str | None) -> Any:
        """basedpyright asks for the same settings under its own name."""
        return super().setting(section and section.replace("basedpyright", "python"), scope)

    def receive(self, method: str, params: Any) -> None:
        if method == "window/logMessage":
            if _ENUMERATED.match(params["message"]):
                self._enumerations += 1
            elif _CONFIG_FAULT.search(params["message"]):
                self._config_fault = params["message"]

    async def until_ready(self) -> None:
        # Before it has listed the files, pyright answers from the few that it knows, with no error.
        await self.session.server.until(lambda: self._enumerations)

    async def apply(self, changes: Changes, texts: dict[str, str]) -> None:
        await super().apply(changes, texts)
        if changes.created or changes.deleted:
            # Its watcher ignores some folders; new settings always reset import resolution and list the files again.
            seen = self._enumerations
            self.session.server.notify("workspace/didChangeConfiguration", {"settings": {}})
            await self.session.server.until(lambda: self._enumerations > seen)

    def searches(self, files: Files, origin: str, name: str) -> bool:
        folder, path = self.session.unit.folders[0], f"{files.root}/{name}"
        return (
            not self._narrowed
            and inside(name, folder)
            and not _NEVER_SEARCHED.search(name[len(folder) :])
            and not any(inside(path, excluded) for excluded in self._excluded)
        )

    def only_edits(self, command: str) -> bool:
        """pyright's command for type stubs writes them itself."""
        return False

    def load_errors(self) -> list[tuple[str, str]]:
        return [("pyright's configuration", self._config_fault)] if self._config_fault else []
