"""jdtls, from its import of a build to its answers.

It works on a mirror, because it writes Eclipse's files and class files into the tree that it reads.
"""

import asyncio
import os
import time
from collections.abc import Iterable
from typing import Any

from lsp_clients.base.errors import FilesMoved
from lsp_clients.base.files import Files, inside, nearest, read_or_empty, write_atomically
from lsp_clients.base.positions import Text, path_to_uri, uri_to_path
from lsp_clients.config.rows import merged
from lsp_clients.install import locate
from lsp_clients.install.installer import Provided
from lsp_clients.lsp import driver
from lsp_clients.lsp.documents import Changes
from lsp_clients.lsp.driver import RunningServer, Sources
from lsp_clients.servers import jdtls_builds, jdtls_codes, jdtls_generators, jdtls_libraries
from lsp_clients.servers.jdtls_builds import Learnt
from lsp_clients.servers.jdtls_changes import Announcer
from lsp_clients.servers.jdtls_faults import Faults
from lsp_clients.servers.jdtls_generated import GeneratedSources
from lsp_clients.servers.jdtls_generators import Generators
from lsp_clients.servers.jdtls_lombok import Lombok
from lsp_clients.servers.jdtls_modules import Module, lift_exclusions, modules_in
from lsp_clients.servers.jdtls_plain import PlainSources
from lsp_clients.servers.jdtls_planner import PLAIN, Planner, parent_poms
from lsp_clients.servers.jdtls_releases import Releases, release_for_tests
from lsp_clients.servers.jdtls_report import NO_REASON, LoadReport
from lsp_clients.servers.jdtls_saved import Import, drop_lagging_indexes, may_change_the_build, surroundings
from lsp_clients.servers.mirror import Mirror

__all__ = ["Driver", "Planner"]

_BUILT = (1, 2)  # without errors in the sources, and with
_UNDEFINED_MODULE = "8389908"


class Driver(driver.Driver):
    needs_open_files = False
    restart_beyond = 300
    reports_unresolved_names = True
    diagnostics_batch = 1

    def __init__(self, session: RunningServer) -> None:
        super().__init__(session)
        self._plain: PlainSources | None = None
        self._report = LoadReport()
        self._source_roots: list[str] = []
        self._announcer = Announcer(session)
        self._faults = Faults(session.spec.name)
        self._modules: dict[str, Module] = {}  # by their folders in the mirror
        self._releases = Releases(self._command)
        self._has_processors = False
        self._uses_gradle = False
        self._import: Import | None = None  # of a build, once it is known
        self._missed: tuple[Changes, dict[str, str]] | None = None  # what has changed since a workspace was saved
        self._updates_under_way = 0

    def loses_concurrent_answers(self) -> bool:
        return True

    async def prepare(self, files: Files, provided: Provided) -> None:
        session = self.session
        self._files, self._provided = files, provided  # as they were at the start
        self._plain = PlainSources(files) if session.unit.name == PLAIN else None
        self._scripts = {} if self._plain else jdtls_builds.scripts(files)
        self._learnt = Learnt.read(session.settings.state_dir, files)
        self._generators = Generators(self._scripts)
        self._mirror = Mirror(files.root, session.data_dir)
        session.tree = self._mirror.tree
        self._generated = GeneratedSources(session.tree, files, self._generators)
        if self._plain:
            await self._fill_mirror({*files.sources, *self._plain.jars})
            self._source_roots, owned = self._plain.roots, self._plain.settings()
            loose_jars = [f"{files.root}/{name}" for name in self._plain.jars]
        else:
            unused = jdtls_builds.passed_over(files, self._learnt)
            await self._fill_mirror({*self._generated.mirrored - unused, *parent_poms(files.root)})
            self._uses_gradle = any(name.endswith((".gradle", ".gradle.kts")) for name in self._scripts.keys() - unused)
            gradle = jdtls_builds.gradle_settings(files, provided.env["PATH"])
            owned, loose_jars = self._generators.settings(session.data_dir) | gradle, []
        self._lombok = Lombok(session, self._learnt, list(self._scripts.values()), loose_jars)
        if self._lombok.agent:
            self.arguments = [f"--jvm-arg=-javaagent:{self._lombok.agent}"]
        self._problem_names = await asyncio.to_thread(jdtls_codes.problem_names, provided.program.path)
        session.config = merged({"java": owned}, session.config)
        # An empty list of Gradle versions keeps jdtls from asking Gradle's web service for one.
        write_atomically(f"{session.data_dir}/cache/tooling/gradle/versions.json", b"[]")
        # A shared index has the time of its library, so this tells the budget that they are in use.
        write_atomically(f"{session.settings.state_dir}/java-index/used", b"used")
        self.env = {"XDG_CACHE_HOME": f"{session.data_dir}/cache"}
        if provided.program.origin != "lspan":
            # conda's launcher finds its files through this variable.
            self.env["CONDA_PREFIX"] = os.path.dirname(os.path.dirname(provided.program.path))

    async def _fill_mirror(self, names: set[str]) -> None:
        session = self.session
        self._mirrored = names
        if session.folder.is_restored:
            if await asyncio.to_thread(self._resume, Import.read(session.data_dir)):
                return
            await session.folder.empty()
            self._mirror = Mirror(self._files.root, session.data_dir)
        os.makedirs(session.tree)
        await asyncio.to_thread(self._mirror.fill, names, self._files)

    def _resume(self, saved: Import) -> bool:
        """Takes up a saved import, unless a new one might differ. The mirror stays as Eclipse knows it, for now."""
        if not saved.is_recent() or saved.surroundings != self._surroundings(saved.modules):
            return False
        files = self._files
        changes, texts = self._mirror.resume(set(saved.mirrored), self._mirrored, files)
        if (
            len(changes.names) > self.restart_beyond
            or saved.is_outgrown(files, changes, texts)
            or may_change_the_build(changes.names, saved.mirrored, self._mirrored, "\n".join(self._scripts.values()))
        ):
            return False
        self._import, self._missed = saved, (changes, texts)
        return True

    def _surroundings(self, modules: list[Module]) -> str:
        return surroundings(modules, self._scripts, self._provided, self.session.settings.home, self.session.tree)

    def can_be_saved(self) -> bool:
        """A failed import may succeed next time. Processors may read any file, so they start anew."""
        is_sound = not self._updates_under_way and not self._has_processors and not self.load_errors()
        return is_sound and self._import is not None and self._import.is_recent()

    def save(self) -> None:
        assert self._import
        drop_lagging_indexes(self.session.data_dir, self._import.modules)
        self._import.mirrored = sorted(self._mirrored)
        self._import.write(self.session.data_dir)

    def options(self) -> dict[str, Any]:
        return {
            "workspaceFolders": list(map(path_to_uri, self._workspace_folders())),
            "settings": self.session.config,
            "triggerFiles": list(map(self.session.uri, self._plain.triggers if self._plain else ())),
            "extendedClientCapabilities": {"classFileContentsSupport": True},
        }

    def _workspace_folders(self) -> list[str]:
        return list(filter(None, [self.session.tree, self._lombok.fetching_project]))

    def setting(self, section: str | None, scope: str | None) -> Any:
        """jdtls asks how to indent the code that an action writes."""
        session, key = self.session, (section or "").removeprefix("java.format.")
        shown = session.documents.shown.get((session.path(scope or "") or "").removeprefix(session.root + "/"))
        value = super().setting(section, scope)
        return Text(shown.text).indent_options.get(key) if value is None and shown else value

    def receive(self, method: str, params: Any) -> None:
        if method == "language/status":
            self._report.status[params["type"]] = params["message"]
        elif method == "window/logMessage" and params["type"] == 1:
            error = " ".join(params["message"].split("\n")[:2])[:400]
            if self._report.is_ready:
                self._faults.hear(error)
            else:
                self._report.import_errors.append(error)

    async def request(self, sources: Sources, method: str, params: Any) -> Any:
        if method == "textDocument/definition" and (name := sources.source_at(params["textDocument"]["uri"])):
            # Right after `::`, jdtls gives the interface's method that the reference implements.
            text, position = sources.text(name), params["position"]
            if text.content.endswith("::", 0, text.wire_offset(position)):
                params = {**params, "position": {**position, "character": position["character"] + 1}}
        async with self._releases.raised():
            return await self._faults.avoided(method, lambda: self.session.server.request(method, params))

    async def until_ready(self) -> None:
        session = self.session
        await session.server.until(lambda: self._report.is_ready)
        await self._announcer.until_queue_is_empty()
        if self._plain:
            self._learn(await modules_in(self._command, self._workspace_folders()))
        else:
            listed = await self._command("java.project.listSourcePaths")
            paths = (each["path"] for each in listed.get("data") or ())
            self._source_roots = [path[len(session.tree) + 1 :] for path in paths if inside(path, session.tree)]
            await (self._check_resumed(self._import) if self._import else self._finish_import())
        # This comes before any change, or Eclipse would know the secondary types of only the changed files.
        await self._until_indexed(self._source_roots)
        if self._missed and self._missed[0].names:
            await self._update(*self._missed)

    async def _finish_import(self) -> None:
        if self._import_error() == NO_REASON and self._uses_gradle:
            reason = await jdtls_builds.gradle_error(self._files, self.session.tree, self._provided.env)
            self._report.import_errors += filter(None, [reason])
        modules = await modules_in(self._command, self._workspace_folders())
        await self._take_modules(modules)
        await self._lift_exclusions()
        await self._generate()
        around = await asyncio.to_thread(self._surroundings, modules)
        self._import = Import(time.time(), self._source_roots, modules, around, mirrored=[])

    async def _check_resumed(self, saved: Import) -> None:
        """If Eclipse has not got back what it had, the request is made anew, to a server that imports the build."""
        if self._import_error() or set(self._source_roots) != set(saved.source_roots):
            raise FilesMoved
        await self._take_modules(saved.modules)
        self._generated.find_folders(self._source_roots)

    async def _take_modules(self, modules: list[Module]) -> None:
        self._learn(modules)
        self._modules = {module.folder: module for module in modules if inside(module.folder, self.session.tree)}
        await self._raise_releases()

    def _learn(self, modules: list[Module]) -> None:
        """If the import shows that jdtls should have started otherwise, the request is made anew, to a new server."""
        learnt, error = self._learnt, self._import_error()
        if jdtls_builds.tries_other_tool(self._files, learnt, error) or self._lombok.needs_new_start(modules):
            learnt.write(self.session.settings.state_dir, self._files)
            raise FilesMoved
        if self._lombok.failure:
            self._report.failures["what Lombok generates"] = self._lombok.failure
        if learnt.gradle_error and not self._plain:
            if error:
                self._report.failures["the Gradle build"] = f"its import failed too: {learnt.gradle_error}"
            learnt.gradle_error = ""  # the next start tries both again
            learnt.write(self.session.settings.state_dir, self._files)

    async def _raise_releases(self) -> None:
        session = self.session
        runtime = next((runtime for runtime in session.spec.runtimes if runtime.name == "java"), None)
        if not runtime:
            return
        jdk, *_ = await locate.runtime_version(self._provided.runtimes["java"], runtime, session.settings)
        for folder, module in self._modules.items():
            release = release_for_tests(self._scripts, folder[len(session.tree) + 1 :], jdk)
            if release > module.release:
                await self._releases.raise_to(module, release)

    async def _lift_exclusions(self) -> None:
        """An excluded source has uses too, and another profile may compile it. Eclipse would resolve little in it."""
        if changed := [path for module in self._modules.values() if (path := lift_exclusions(module))]:
            await self._announcer.announce(Changes([], changed, []))

    async def _generate(self) -> None:
        session, modules = self.session, list(self._modules.values())
        if self._generators.gradle_protobuf:
            session.report("generating sources")
            await self._command("java.protobuf.generateSources", [module.name for module in modules])
        self._generated.find_folders(self._source_roots)
        # Eclipse has not seen what a generator wrote.
        if written := [folder for folder in self._generated.folders if os.path.isdir(f"{session.tree}/{folder}")]:
            await self._announcer.announce(Changes(written, [], []))
        self._has_processors = await asyncio.to_thread(any, map(jdtls_generators.has_processors, modules))
        generates = self._has_processors or self._generators.in_maven or self._generators.gradle_protobuf
        jdtls_generators.note_import(
            session.settings.state_dir, self._files, session.unit.fingerprint, generates=generates
        )
        # Some generators run only in a full build, and after the compiler. So processors need the next one.
        if self._generators.in_maven and (self._has_processors or self._generated.has_empty_folder()):
            await self._build("generating sources")
        await self._run_processors()

    async def _run_processors(self) -> None:
        if self._has_processors:
            await self._build("running annotation processors")

    async def _build(self, stage: str) -> None:
        """It is incremental after the first."""
        self.session.report(stage)
        self._report.failures.pop("generated sources", None)
        if await self.session.server.request("java/buildWorkspace", False) not in _BUILT:
            self._report.failures["generated sources"] = "the build that generates them failed; run `build` to see why"

    async def _command(self, command: str, *arguments: Any) -> Any:
        return await self.session.server.request(
            "workspace/executeCommand", {"command": command, "arguments": arguments}
        )

    async def _until_indexed(self, names: Iterable[str]) -> None:
        """Takes the files or source folders that have changed."""
        roots = {nearest(name, self._source_roots) for name in names}
        by_module = {}
        for root in roots:
            if root is not None and os.path.isdir(f"{self.session.tree}/{root}"):
                module = self._module_of(root)
                by_module[module.uri if module else ""] = root
        await self._announcer.until_indexed(by_module.values())

    def outgrown(self, files: Files, changes: Changes) -> bool:
        """Source folders are fixed at the start."""
        if super().outgrown(files, changes):
            return True
        present = [name for name in (*changes.created, *changes.changed) if files.sources[name].in_project]
        if self._plain:
            return any(self._plain.needs_new_root(files, name) for name in present)
        return any(self.cannot_analyse(name) for name in changes.created if name in present)

    def can_preview(self, files: Files, changes: Changes) -> bool:
        return not self.outgrown(files, changes)

    async def apply(self, changes: Changes, texts: dict[str, str]) -> None:
        await self._update(self._generated.for_mirror(changes), texts)

    async def _update(self, changes: Changes, texts: dict[str, str]) -> None:
        self._updates_under_way += 1  # one that fails stays so
        # jdtls refreshes a file's parent only if it knew that folder, so a new folder is announced itself.
        new_folders = {self._mirror.highest_missing(name) for name in changes.created} - set(changes.created)
        async with self._releases.raised():
            self._mirror.apply(changes, texts)
            self._mirrored = self._mirrored.difference(changes.deleted).union(changes.created)
            # To Eclipse, an empty folder is a package that can be imported.
            emptied = self._mirror.remove_emptied(changes.deleted, self._source_roots)
            created, deleted = [*sorted(new_folders), *changes.created], [*changes.deleted, *emptied]
            await self._announcer.announce(Changes(created, changes.changed, deleted))
            await self._run_processors()
            await self._until_indexed(self._source_roots if self._has_processors else changes.names)
        self._updates_under_way -= 1

    def only_edits(self, command: str) -> bool:
        return False

    def searches(self, files: Files, origin: str, name: str) -> bool:
        if self.cannot_analyse(name) or self._is_not_compiled(name) or files.sources[name].skipped:
            return False
        return self._plain.is_understood(files, name) if self._plain else not self.load_errors()

    def cannot_analyse(self, name: str) -> str | None:
        if nearest(name, self._source_roots) is not None or self._generators.reads(name):
            return None
        return "its folder does not match its package" if self._plain else "it is in no source folder of the build"

    def _module_of(self, name: str) -> Module | None:
        return self._modules.get(nearest(f"{self.session.tree}/{name}", self._modules) or "")

    def _is_not_compiled(self, name: str) -> bool:
        """Whether the build excludes a source, or only copies it as a template."""
        module = self._module_of(name)
        is_excluded = module and module.exclusions.fullmatch(f"{self.session.tree}/{name}")
        return bool(is_excluded) or (self._generators.reads(name) and nearest(name, self._source_roots) is None)

    def load_errors(self) -> list[tuple[str, str]]:
        errors = list(self._report.failures.items())
        if reason := self._import_error():
            errors.insert(0, ("the Java build", f"its import failed: {reason}"))
        return errors

    def _import_error(self) -> str:
        if self._plain or (not self._report.has_warning and self._source_roots):
            return ""
        return self._report.first_error(self.session.pushed)

    async def diagnostics(self, name: str) -> tuple[list[Any], bool]:
        """The command publishes an open file's problems before it returns."""
        if self._is_not_compiled(name):
            return [], True
        session, module = self.session, self._module_of(name)
        path = f"{session.tree}/{name}"
        async with self._releases.for_file(module, path):
            await self._command("java.project.refreshDiagnostics", session.uri(name), "thisFile", False, True)
            found = session.pushed.get(os.path.join(session.root, name))
        # An Eclipse project has one module descriptor, and resolves the modules of no other.
        if found and name.endswith("module-info.java") and module and module.is_test(path):
            found = [problem for problem in found if problem.get("code") != _UNDEFINED_MODULE]
        return found or [], found is not None

    def code_name(self, code: str) -> str:
        return self._problem_names.get(code, code)

    def is_own(self, name: str) -> bool:
        return self._generated.holds(name)

    def generated_uris(self, text: str) -> list[str]:
        return list(map(path_to_uri, self._generated.paths_with(text)))

    def virtual_name(self, uri: str) -> str | None:
        if path := uri_to_path(uri):
            return self._generated.name_of(path)
        return jdtls_libraries.name_of(uri)

    async def virtual_source(self, uri: str) -> tuple[str, bool]:
        if path := uri_to_path(uri):
            return read_or_empty(path).decode(errors="replace"), False
        return await jdtls_libraries.source_of(self.session, uri)
