"""sbt, kept running and asked over BSP."""

import contextlib
import itertools
import json
import os
import re
import socket
import subprocess
import threading
import time
from typing import IO, Any

from lsp_clients.base.files import read_or_empty
from lsp_clients.base.positions import path_to_uri, uri_to_path
from lsp_clients.servers.scala_build import wire
from lsp_clients.servers.scala_build.messages import complaint, without_colours
from lsp_clients.servers.scala_build.report import ERROR, Problems, State
from lsp_clients.servers.scala_build.tool import (
    BuildFailure,
    Module,
    Outcome,
    Site,
    Tool,
    java_options,
    resource,
    write_if_changed,
)

_TARGET = re.compile(r"lspan: target (\S+#(\S+))")
_READY = "lspan: sbt is ready"
_OLDEST = (1, 4)  # that speaks BSP
_SUCCEEDED = 1
_LEVELS = {1: "error", 2: "warn", 3: "info"}  # of log messages; the fourth is for debugging
_RETRY_SECONDS = 300
# Scala 2 drops the plugins and jars that it has loaded a second after a compile. It notices if they change.
_KEEP_LOADED = "-Dscalac.filebasedcache.defer.close.ms=3600000"
_LONGEST_HOME = 70  # that leaves room for a socket's path


class Refusal(Exception):
    """sbt answered a request with an error."""


class Sbt(Tool):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.definition = site.folder  # the folder with build.sbt
        self._process: subprocess.Popen[bytes] | None = None
        self._failure: tuple[float, BuildFailure] | None = None  # of the last load, with its time
        self._stream: IO[bytes]
        self._ids = itertools.count(1)
        self._output: list[str] = []
        self._declared: dict[str, str] = {}  # the name of each target of the build
        self._names: dict[str, str] = {}  # by target
        self._needs: dict[str, list[str]] = {}
        self._modules: dict[str, Module] = {}
        self._listed: list[str] = []  # the sources that there were when the modules were read
        self._states: dict[str, State] = {}
        self._problems: dict[tuple[str, str], list[dict[str, Any]]] = {}  # by target and path

    def compile(self, sources: list[str]) -> Outcome:
        self._load()
        self._states, self._output = {}, []
        for key, problems in self._problems.items():  # an error that remains is reported again
            self._problems[key] = [problem for problem in problems if problem.get("severity") != ERROR]
        try:
            succeeded = self._ask_all("buildTarget/compile")["statusCode"] == _SUCCEEDED
        except Refusal as refusal:
            succeeded = False
            self._output.append(f"[error] {refusal}")
        if sources != self._listed or len(self._modules) < len(self._names):
            self._modules, self._listed = self._read_modules(), sources
        output = list(self._output)
        modules = []
        for target, name in self._names.items():
            module = self._modules.get(target) or Module(name, [], "")
            module.state = "compiled" if succeeded else self._state(target)
            modules.append(module)
        found: Problems = {}
        for (_, path), problems in self._problems.items():
            found.setdefault(path, []).extend(problems)
        return Outcome(modules, found, output, has_old_warnings=True)

    def _state(self, target: str) -> State:
        """One that did not start though it could have has failed before the compiler, as for a missing library."""
        if target in self._states:
            return self._states[target]
        is_blocked = any(self._state(need) != "compiled" for need in self._needs[target] if need in self._needs)
        return "blocked" if is_blocked else "failed"

    def source_jars(self, sources: list[str]) -> list[str]:
        self._load()
        with contextlib.suppress(Refusal):
            items = self._ask_all("buildTarget/dependencySources")["items"]
            return [path for item in items for uri in item["sources"] if (path := uri_to_path(uri))]
        return []

    def _read_modules(self) -> dict[str, Module]:
        """sbt leaves out a target whose libraries or generated sources cannot be had."""
        try:
            sources = self._ask_all("buildTarget/sources")["items"]
            options = self._ask_all("buildTarget/scalacOptions")["items"]
        except Refusal:
            return {}
        indexes = {item["target"]["uri"]: _index_folder(item) for item in options}
        modules = {}
        for item in sources:
            if (target := item["target"]["uri"]) in indexes:
                roots = [os.path.normpath(uri_to_path(source["uri"]) or "") for source in item["sources"]]
                modules[target] = Module(self._names[target], roots, indexes[target])
        return modules

    def _load(self) -> None:
        if self._process:
            return
        # An edit of the definition brings a new process. Other causes, such as the network, may pass by themselves.
        if self._failure and time.monotonic() < self._failure[0] + _RETRY_SECONDS:
            raise self._failure[1]
        try:
            self._connect(self._start())
            client = {"displayName": "lspan", "version": "1", "bspVersion": "2.0.0"}
            capabilities = {"languageIds": ["scala", "java"]}
            self._ask(
                "build/initialize", {**client, "rootUri": path_to_uri(self.definition), "capabilities": capabilities}
            )
            targets = self._ask("workspace/buildTargets", {})["targets"]
        except (BuildFailure, Refusal) as failure:
            self.stop()
            if isinstance(failure, Refusal):
                failure = BuildFailure(complaint([*self._output, f"[error] {failure}"]))
            self._failure = (time.monotonic(), failure)
            raise failure from None
        # Where modules share a source, the first one's index serves, and the JVM's is the most usual.
        targets.sort(key=lambda target: (target.get("data", {}).get("platform", 1), target["id"]["uri"]))
        listed = {target["id"]["uri"] for target in targets}
        # Its list leaves out the modules whose libraries cannot be had. Their compile then tells why.
        for uri in sorted(self._declared.keys() - listed):
            self._names[uri], self._needs[uri] = self._declared[uri], []
        for target in targets:
            if target.get("dataKind") != "sbt":
                uri = target["id"]["uri"]
                self._names[uri] = target["displayName"]
                self._needs[uri] = [need["uri"] for need in target["dependencies"]]

    def _start(self) -> str:
        """Gives the path of the server's socket."""
        folder = self.definition
        properties = read_or_empty(f"{folder}/project/build.properties").decode(errors="replace")
        named = re.search(r"^\s*sbt\.version\s*[=:]\s*(\d+)\.(\d+)", properties, re.MULTILINE)
        version = (int(named[1]), int(named[2])) if named else _OLDEST
        if version < _OLDEST:
            raise BuildFailure("lspan needs sbt 1.4 or later; raise sbt.version, or compile with SemanticDB by hand")
        write_if_changed(f"{folder}/lspan-index.sbt", resource("index.sbt"))
        portfile = f"{folder}/project/target/active.json"
        with contextlib.suppress(FileNotFoundError):
            os.unlink(portfile)
        arguments = ["-Dsbt.server.forcestart=true", "-Dsbt.color=false", "-Dsbt.supershell=false", _KEEP_LOADED]
        if version >= (2, 0):  # whose runner would start a server that outlives it
            arguments.append("--server")
        variables = java_options("JAVA_OPTS", f"{folder}/.jvmopts", f"{folder}/.sbtopts")
        # Else its socket goes among the user's, by a name of its own.
        if len(os.fsencode(self.site.home)) <= _LONGEST_HOME:
            variables["SBT_GLOBAL_SERVER_DIR"] = f"{self.site.home}/s"
        commands = ["lspanIndex", "startServer", "lspanReady", "shell"]
        self._process = self.start([*arguments, *commands], folder, {**variables, "SBT_NATIVE_CLIENT": "false"})
        assert self._process.stdout
        output: list[str] = []
        for raw in self._process.stdout:
            output.append(self.heard(raw))
            if output[-1].endswith(_READY) or "Project loading failed" in output[-1]:
                break
        if not output or not output[-1].endswith(_READY):
            raise BuildFailure(complaint(output), output)
        self._declared = {found[1]: found[2] for line in output if (found := _TARGET.search(line))}
        threading.Thread(target=self._listen, args=[self._process], daemon=True).start()
        if not (address := read_or_empty(portfile)):
            raise BuildFailure(f"sbt's server did not start: {complaint(output[:-1])}")
        return str(json.loads(address)["uri"]).removeprefix("local://")

    def _listen(self, process: subprocess.Popen[bytes]) -> None:
        """If sbt dies, so does this process, and the pool starts another."""
        assert process.stdout
        for raw in process.stdout:
            self._output.append(self.heard(raw))
        if process is self._process:
            os._exit(1)

    def _connect(self, path: str) -> None:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(path)
            self._stream = connection.makefile("rwb")  # type: ignore[assignment]

    def stop(self) -> None:
        process, self._process, self._failure = self._process, None, None
        if process:
            import psutil

            with contextlib.suppress(psutil.Error):  # a runner may not have replaced itself with the JVM
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
            process.kill()
            process.wait()
        self._names, self._needs, self._modules, self._problems = {}, {}, {}, {}

    def _ask_all(self, method: str) -> Any:
        return self._ask(method, {"targets": [{"uri": target} for target in self._names]})

    def _ask(self, method: str, params: dict[str, Any]) -> Any:
        identity = f"lspan-{next(self._ids)}"
        wire.send(self._stream, id=identity, method=method, params=params)
        while message := wire.receive(self._stream):
            if "method" in message:
                self._take(message["method"], message.get("params") or {})
            elif message.get("id") == identity:
                if "error" in message:
                    raise Refusal(message["error"].get("message", ""))
                return message.get("result")
        raise SystemExit("sbt closed its connection")

    def _take(self, method: str, params: dict[str, Any]) -> None:
        if method == "build/publishDiagnostics":
            key = (params["buildTarget"]["uri"], uri_to_path(params["textDocument"]["uri"]) or "")
            earlier = [] if params["reset"] else self._problems.get(key, [])
            self._problems[key] = earlier + [_plain(problem) for problem in params["diagnostics"]]
        elif method == "build/taskFinish" and params.get("dataKind") == "compile-report":
            self._states[params["data"]["target"]["uri"]] = "compiled" if params["status"] == _SUCCEEDED else "failed"
        elif method == "build/logMessage" and (level := _LEVELS.get(params.get("type", 0))):
            self._output.append(self.heard(f"[{level}] {params['message']}".encode(errors="replace")))
        elif method == "build/taskProgress" and params.get("total"):
            self.site.report_progress(params.get("message", "compiling"))


def _plain(problem: dict[str, Any]) -> dict[str, Any]:
    """A diagnostic without its fixes, colours and Scala 3's code for none."""
    code = str(problem.get("code", ""))
    return {
        "range": problem["range"],
        "severity": problem.get("severity", ERROR),
        "code": "" if code == "-1" else code,
        "message": without_colours(problem["message"]),
    }


def _index_folder(item: dict[str, Any]) -> str:
    folder = uri_to_path(item["classDirectory"]) or ""
    for before, option in itertools.pairwise(["", *item["options"]]):
        if before == "-semanticdb-target":
            folder = option
        elif option.startswith(("-P:semanticdb:targetroot:", "-semanticdb-target:")):
            folder = option[option.index("/") :] if "/" in option else folder
    return os.path.normpath(folder)
