"""pyright: one process for each Python environment or pyright configuration in a root."""

import contextlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from lsp_clients.base import process
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import Files, digest_of, inside, nearest, write_atomically
from lsp_clients.base.positions import Text, path_to_uri
from lsp_clients.config.rows import merged
from lsp_clients.install.installer import Provided
from lsp_clients.lsp import driver, planner
from lsp_clients.lsp.documents import Changes
from lsp_clients.lsp.driver import RunningServer
from lsp_clients.lsp.planner import Layout, Unchecked, Unit
from lsp_clients.servers import python_env, python_paths, python_stubs
from lsp_clients.servers.pyright_config import NEVER_LISTED, Configuration, configuration_in

_WORTH_THE_TYPES = 12 << 20  # tokenizing so many bytes costs about as much as working out the cached types again
_ENUMERATED = re.compile(r"Found \d+ source files?|No source files found")
_NEVER_SEARCHED = re.compile(r"(?:^|/)(?:\.[^/]*|node_modules/|__pycache__/)")
_CONFIG_FAULT = re.compile(r"could not be parsed|Error parsing|parse attempt \d+ failed", re.IGNORECASE)


# What IPython allows and defines, and what is usual in cells that are run one by one.
_FINE_IN_NOTEBOOKS = re.compile(
    r'"(?:await|async)" (?:is )?(?:not )?allowed|Use of "async" not allowed|Imports from __future__'
    r'|"(?:display|get_ipython|In|Out|_+|_i*\d*)" is not defined'
)
_USUAL_IN_NOTEBOOKS = ("reportUnusedExpression", "reportRedeclaration")
_BRINGS_NAMES = re.compile(r'eval\("%?(?:run|pylab|store|load)\b')
_WRONG_ON_ANY_PLATFORM = ("reportUndefinedVariable", "reportCallIssue", "reportArgumentType")


class Planner(planner.Planner):
    async def layout(self, files: Files) -> Layout:
        projects = sorted({"", *self.marked_folders(files)})
        configured = {folder: found for folder in projects if (found := self._configuration(files, folder)).file}
        # A new worktree seldom has an environment yet, so the main checkout's serves it.
        checkouts = [files.root, *files.other_worktrees()[:1]]
        own = {folder: python for folder in projects if (python := self._own_interpreter(files, checkouts, folder))}
        named = self.spec.settings.get("python", {}).get("pythonPath")
        units = {}
        tops = sorted({"", *own, *configured})
        for folder in tops:
            owner = nearest(folder, own)
            python = named or (own[owner] if owner is not None else python_env.ambient_interpreter(self.settings))
            members = [project for project in projects if nearest(project, tops) == folder]
            units[folder] = await self._unit(files, folder, python and os.path.join(files.root, python), members, tops)

        def unit_of(name: str) -> Unit:
            return units[nearest(name, units) or ""]

        def advice(unit: Unit) -> list[str]:
            own = (name for name, entry in files.sources.items() if entry.in_project and unit_of(name) is unit)
            return python_stubs.advice(unit.libraries, (f"{files.root}/{name}" for name in own))

        def unchecked(name: str) -> Unchecked | None:
            configuration, path = configured.get(nearest(name, units) or ""), f"{files.root}/{name}"
            if configuration and configuration.excludes(path):
                return "excluded"
            return "ignored" if configuration and configuration.ignores(path) else None

        return Layout(list(units.values()), unit_of, unchecked=unchecked, advice=advice)

    async def is_harmless_to_load(self, files: Files) -> bool:
        """An interpreter that git ignores has not come with a clone."""
        checkouts = [files.root, *files.other_worktrees()[:1]]
        for folder in {"", *self.marked_folders(files)}:
            if python := self._own_interpreter(files, checkouts, folder):
                checkout = nearest(python, checkouts)
                command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "check-ignore", "-q", python]
                if not checkout or (await process.run(command, checkout, self.settings.env))[0]:
                    return False
        return True

    def _configuration(self, files: Files, folder: str) -> Configuration:
        """A folder is a checkout's path, or one in the root."""
        path = os.path.normpath(os.path.join(files.root, folder))
        found: Configuration = self.per_snapshot(f"configuration {path}", files, lambda: configuration_in(path))
        return found

    def _own_paths(self, files: Files, folder: str, tops: list[str], libraries: tuple[str, ...]) -> list[str]:
        """What pytest's settings and a unit's own code put on the path."""

        def find() -> list[str]:
            by_pytest = self.per_snapshot("pytest", files, lambda: python_paths.pytest_paths(files))
            by_code = python_paths.inserted_paths(files)
            settled = [path for at, own in by_pytest.items() if nearest(at, tops) == folder for path in own]
            inserted = {path for at, own in by_code.items() if nearest(at, tops) == folder for path in own}
            found = [*settled, *python_paths.hiding_nothing(files, sorted(inserted), libraries)]
            return [path for path in found if path != os.path.normpath(f"{files.root}/{folder}")]

        paths: list[str] = self.per_snapshot(f"paths {folder} {tops} {libraries}", files, find)
        return paths

    def _own_interpreter(self, files: Files, checkouts: list[str], folder: str) -> str | None:
        places = (os.path.normpath(f"{each}/{folder}") for each in checkouts)
        found = (
            self._configuration(files, each).interpreter or python_env.own_interpreter(each, self.settings)
            for each in places
        )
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
        paths = [*self._own_paths(files, folder, tops, interpreter.libraries if interpreter else ()), *paths]
        editable = interpreter.editable if interpreter else ()
        for entry in editable:
            # An editable install names one checkout; imports must stay in this one.
            checkout = nearest(entry, [root, *files.other_worktrees()])
            paths.append(root + entry[len(checkout) :] if checkout else entry)
        paths = list(dict.fromkeys([*paths, *self.settings.import_folders]))
        nested = [top for top in tops if top != folder and inside(top, folder)]
        extra = self.spec.settings.get("python", {}).get("analysis", {}).get("extraPaths", [])
        configuration = self._configuration(files, folder)
        extra = [*extra, *configuration.searched]
        searched = [*paths, *(os.path.realpath(os.path.join(root, folder, path)) for path in extra)]
        portable = [path.removeprefix(root) for path in paths]
        python_settings: dict[str, Any] = {}
        if interpreter:
            python_settings["pythonPath"] = interpreter.path
        python_settings["analysis"] = {"extraPaths": paths, "exclude": [f"{root}/{top}" for top in nested]}
        oldest = self.per_snapshot(f"oldest {folder}", files, lambda: python_paths.oldest_python(f"{root}/{folder}"))
        # The project's syntax is no error just because it has no environment yet.
        if interpreter and oldest > int(interpreter.version.partition(".")[2]):
            python_settings["version"] = f"3.{oldest}"
        about_interpreter = interpreter and (interpreter.version, interpreter.packages, python_settings.get("version"))
        return Unit(
            name=folder or ".",
            folders=(folder,),
            environment=f"Python {interpreter.version} at {python}" if interpreter else "no Python interpreter found",
            identity=digest_of(python, self.settings.env.get("PYTHONPATH"), *self.settings.import_folders),
            fingerprint=digest_of(about_interpreter, portable, nested, configuration.fingerprint(root)),
            settings={"python": python_settings},
            env={"PYTHONDONTWRITEBYTECODE": "1"},
            libraries=interpreter.libraries if interpreter else (),
            outside=tuple(path for path in searched if not inside(path, root)),
            searched=tuple(searched),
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
        self._configuration = Configuration()
        self._own_folder = ""  # of a configuration that extends the project's
        self._refreshed: set[str] | None = None  # the files parsed anew since the last change; none before the first

    async def prepare(self, files: Files, provided: Provided) -> None:
        session = self.session
        folder = os.path.normpath(f"{files.root}/{session.unit.folders[0]}")
        self._configuration = configuration = configuration_in(folder)
        self._narrowed = bool(configuration.paths("include") or configuration.paths("exclude"))
        analysis, planned = session.config["python"]["analysis"], session.unit.settings["python"]["analysis"]
        self._narrowed |= not configuration.is_sound
        self._narrowed |= "include" in analysis or "exclude" in session.spec.settings["python"]["analysis"]
        left_out = (f"{files.root}/{each}" for each in files.left_out)
        self._excluded = list(dict.fromkeys([*analysis["exclude"], *planned["exclude"], *left_out]))
        paths = list(dict.fromkeys([*analysis["extraPaths"], *planned["extraPaths"]]))
        # The log line that signals readiness needs this level, and a pull must not wait behind the whole workspace.
        owned = {
            "logLevel": "Information",
            "diagnosticMode": "openFilesOnly",
            "exclude": [*self._excluded, *NEVER_LISTED],
            "extraPaths": paths,
        }
        session.config = merged(session.config, {"python": {"analysis": owned}})
        # A configuration that cannot be read is left to pyright, which says what is wrong with it.
        if configuration.is_sound and (configuration.file or "version" in session.config["python"]):
            self._extend_configuration(folder, [os.path.join(folder, path) for path in paths])

    def _extend_configuration(self, folder: str, paths: list[str]) -> None:
        python, configuration = self.session.config["python"], self._configuration
        self._own_folder = self.session.data_dir
        excluded = [os.path.join(folder, path) for path in self._excluded]
        values = configuration.extended(folder, self._own_folder, paths, excluded)
        if "version" in python and "pythonVersion" not in configuration.values:
            values["pythonVersion"] = python["version"]
        if not configuration.file:  # beside any configuration, pyright drops these settings too
            values.update(python["analysis"].get("diagnosticSeverityOverrides", {}))
            values.update({key: value for key, value in python["analysis"].items() if key == "typeCheckingMode"})
        write_atomically(f"{self._own_folder}/pyrightconfig.json", json.dumps(values).encode())

    def workspace_uris(self) -> list[str]:
        """pyright reads a configuration only in its workspace's folder."""
        return [path_to_uri(self._own_folder)] if self._own_folder else super().workspace_uris()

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

    def can_preview(self, files: Files, changes: Changes) -> bool:
        """It looks for an imported module on disk, so it would not find a new file for another."""
        return not changes.deleted and (not changes.created or len(changes.names) == 1)

    async def apply(self, changes: Changes, texts: dict[str, str]) -> None:
        await super().apply(changes, texts)
        self._refreshed = set()
        if changes.created or changes.deleted:
            # Its watcher ignores some folders; new settings always reset import resolution and list the files again.
            seen = self._enumerations
            self.session.server.notify("workspace/didChangeConfiguration", {"settings": {}})
            await self.session.server.until(lambda: self._enumerations > seen)

    def expect_diagnostics(self, files: Files, names: list[str]) -> None:
        """Each refresh empties pyright's cache of types."""
        for name in filter(self._may_be_stale, names):
            with self.session.documents.opened(files, [name]):
                self._refresh(name)

    @contextlib.contextmanager
    def expecting_definitions(self, files: Files, counts: Mapping[str, int]) -> Iterator[None]:
        """pyright tokenizes a file anew for each request, unless it has parsed the file while that was open."""
        own = {name: count for name, count in counts.items() if count > 2 and name in files.sources}
        tokenized = sum(count * files.sources[name].stamp.size for name, count in own.items())
        names = list(own) if tokenized > _WORTH_THE_TYPES else []
        with self.session.documents.opened(files, names):
            for name in names:
                self.session.documents.resend(name)
            if self._refreshed is not None:
                self._refreshed.update(names)
            yield

    async def diagnostics(self, name: str) -> tuple[list[Any], bool]:
        if self._may_be_stale(name):
            self._refresh(name)
        return await super().diagnostics(name)

    def _may_be_stale(self, name: str) -> bool:
        """pyright notes the problems that it meets in a file while it answers any request, and reports them with the
        file's next check, even if an edit elsewhere has mended them since. Only a new parse drops them.
        """
        return self._refreshed is not None and name not in self._refreshed

    def _refresh(self, name: str) -> None:
        if self._refreshed is not None and name in self.session.documents.shown:
            self._refreshed.add(name)
            self.session.documents.resend(name)

    def searches(self, files: Files, origin: str, name: str) -> bool:
        folder, path = self.session.unit.folders[0], f"{files.root}/{name}"
        return (
            not self._narrowed
            and name.endswith((".py", ".pyi"))
            and inside(name, folder)
            and not _NEVER_SEARCHED.search(name[len(folder) :])
            and not any(inside(path, excluded) for excluded in self._excluded)
        )

    def is_false_alarm(self, code: str, message: str, text: Text) -> bool:
        if text.whole is text:
            return False
        if code == "reportUndefinedVariable" and _BRINGS_NAMES.search(text.content):
            return True
        return code in _USUAL_IN_NOTEBOOKS or bool(_FINE_IN_NOTEBOOKS.match(message))

    @property
    def checks_other_platforms(self) -> bool:
        return "pythonPlatform" not in self._configuration.values

    def holds_on_any_platform(self, code: str, message: str, text: Text) -> bool:
        """The libraries still have only this platform's names."""
        may_be_theirs = code == "reportUndefinedVariable" and ("WindowsError" in message or "import *" in text.content)
        return code in _WRONG_ON_ANY_PLATFORM and not may_be_theirs

    def only_edits(self, command: str) -> bool:
        """pyright's command for type stubs writes them itself."""
        return False

    def load_errors(self) -> list[tuple[str, str]]:
        return [("pyright's configuration", self._config_fault)] if self._config_fault else []
