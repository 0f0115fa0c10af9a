"""C#, by the small server in `roslyn_server/`. It works on a mirror, as loading a project writes into its folder."""

import glob
import json
import os
import re
from dataclasses import replace
from urllib.parse import unquote

from lsp_clients.base import process
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import GENERATED, Files, digest, digest_of, read_or_empty, write_atomically
from lsp_clients.base.locks import locked
from lsp_clients.install.installer import Provided
from lsp_clients.lsp import planner
from lsp_clients.lsp.documents import Changes
from lsp_clients.lsp.driver import RunningServer
from lsp_clients.lsp.planner import Layout
from lsp_clients.servers import dotnet_projects, mirrored

_SOURCES = os.path.join(os.path.dirname(__file__), "roslyn_server")
_LIBRARIES = ("", ".CSharp", ".Workspaces", ".Workspaces.MSBuild")
_RUNTIME = {"framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"}}
_OUTPUT = re.compile(r"(?:^|/)(?:obj|bin)/")
_NOT_GLOBBED = re.compile(r"(?:^|/)(?:obj|bin|\.[^/]+)/")
_LISTS_SOURCES = re.compile(rb"<Compile\b|<DefaultItemExcludes|<EnableDefault(?:Compile)?Items")


def _inputs(files: Files) -> list[str]:
    """What a build makes code from, or compiles against. Other languages have such files too."""
    return sorted(files.ending_in((".resx", ".razor", ".cshtml", ".proto", ".dll", ".nupkg")))


class Planner(planner.Planner):
    async def layout(self, files: Files) -> Layout:
        above = {name: digest(read_or_empty(f"{files.root}/{name}")) for name in dotnet_projects.above(files.root)}
        inputs = self.per_snapshot("inputs", files, lambda: [files.everything[name].stamp for name in _inputs(files)])
        unit = (await super().layout(files)).units[0]
        return Layout.single(replace(unit, fingerprint=digest_of(above, inputs)))


class Driver(mirrored.Driver):
    def __init__(self, session: RunningServer) -> None:
        super().__init__(session)
        self._unrestored: dict[str, str] = {}  # why, by project
        self._unloaded: dict[str, str] = {}
        self._compiled: set[str] = set()

    def is_mirrored(self, name: str) -> bool:
        """What an earlier build has generated is made again."""
        return not _OUTPUT.search(name) or name in self._tracked

    def is_own(self, name: str) -> bool:
        return bool(_OUTPUT.search(name)) and name not in self.texts

    async def prepare(self, files: Files, provided: Provided) -> None:
        session, dotnet = self.session, provided.program.command[0]
        home = os.path.dirname(os.path.realpath(dotnet))
        self.env = {"DOTNET_ROOT": home, "PATH": f"{home}{os.pathsep}{provided.env['PATH']}"}
        self.arguments = await self._built_server(home, provided.env | self.env)
        self._tracked = {name for name, entry in files.sources.items() if entry.in_project}
        own = [name for name, entry in files.build_files.items() if entry.in_project]
        builds = [*own, *dotnet_projects.above(files.root)]
        await self.fill_mirror(files, [*builds, *_inputs(files)])
        dotnet_projects.unpin_sdk(session.tree, builds)
        scripts = (name for name in builds if name.endswith((".csproj", ".props", ".targets", ".projitems")))
        self._lists_sources = any(_LISTS_SOURCES.search(read_or_empty(f"{files.root}/{name}")) for name in scripts)
        self._projects = sorted(name for name in own if name.endswith(".csproj"))
        self._projects = self._projects or [dotnet_projects.write_default(session.tree)]
        session.report("restoring packages")
        self._unrestored = await dotnet_projects.restore(dotnet, session.tree, self._projects, provided.env | self.env)

    async def _built_server(self, home: str, env: dict[str, str]) -> list[str]:
        """The arguments that start it. It is compiled once, against the libraries of the SDK's `dotnet format`."""
        sdk = max(glob.glob(f"{glob.escape(home)}/sdk/*"), default=f"{home}/sdk")
        libraries, sources = f"{sdk}/DotnetTools/dotnet-format", sorted(glob.glob(f"{glob.escape(_SOURCES)}/*.cs"))
        folder = f"{self.session.settings.state_dir}/roslyn/{digest_of(sdk, *map(read_or_empty, sources))[:12]}"
        settings = f"{folder}/server.runtimeconfig.json"
        os.makedirs(folder, exist_ok=True)
        async with locked(f"{folder}.lock"):
            if not (os.path.exists(settings) and os.path.exists(f"{folder}/server.dll")):
                references = glob.glob(f"{glob.escape(home)}/packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll")
                references += [f"{libraries}/Microsoft.CodeAnalysis{name}.dll" for name in _LIBRARIES]
                options = ["-nologo", "-warn:0", "-out:server.dll", *(f"-reference:{path}" for path in references)]
                compiler = [f"{home}/dotnet", f"{sdk}/Roslyn/bincore/csc.dll"]
                code, output = await process.run([*compiler, *options, *sources], folder, env)
                if code:
                    message = f"The C# server does not compile with {sdk}: {output[:900]} Run `lspan install csharp`."
                    raise Failure("server_failed", message)
                write_atomically(settings, json.dumps({"runtimeOptions": _RUNTIME}).encode())
        return [f"{folder}/server.dll", libraries]

    def _paths(self, names: list[str]) -> list[str]:
        return [f"{self.session.tree}/{name}" for name in names]

    def _names(self, paths: list[str]) -> set[str]:
        return {path.removeprefix(self.session.tree + "/") for path in paths}

    async def until_ready(self) -> None:
        reply = await self.session.server.request("lspan/load", {"projects": self._paths(self._projects)})
        self._compiled, self._unloaded = self._names(reply["compiled"]), {}
        for failure in reply["failures"]:
            why = " ".join(failure.replace(self.session.tree + "/", "").split())
            project = next((name for name in self._projects if f"'{name}'" in why), "a project")
            self._unloaded.setdefault(project, why.rpartition(" with message: ")[2][:300])

    def load_errors(self) -> list[tuple[str, str]]:
        return sorted((self._unloaded | self._unrestored).items())

    def searches(self, files: Files, origin: str, name: str) -> bool:
        return name in self._compiled

    def cannot_analyse(self, name: str) -> str | None:
        return None if name in self._compiled else "no project that has loaded compiles it"

    async def reread(self, changes: Changes) -> None:
        """Only MSBuild can tell which project takes a new file, unless all take those in their folders."""
        if changes.created and (self._lists_sources or any(map(_NOT_GLOBBED.search, changes.created))):
            return await self.until_ready()
        told = {kind: self._paths(names) for kind, names in vars(changes).items()}
        added = await self.session.server.request("lspan/reread", told)
        self._compiled = self._compiled.difference(changes.deleted) | self._names(added)

    def virtual_name(self, uri: str) -> str | None:
        if uri.startswith("csharp:generated/"):
            return GENERATED + unquote(uri.partition("/")[2])
        if not uri.startswith("csharp:library/"):
            return None
        _, assembly, name = unquote(uri).split("/")
        return f"jar:{assembly}/{re.sub('[`+]', '_', name.replace('.', '/'))}.cs"

    async def virtual_source(self, uri: str) -> tuple[str, bool]:
        text = await self.session.server.request("lspan/source", {"uri": uri})
        return text or "", uri.startswith("csharp:library/")
