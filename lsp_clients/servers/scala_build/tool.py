"""What a build tool must be able to do."""

import os
import re
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lsp_clients.install.maven import proxy_properties
from lsp_clients.servers.scala_build.messages import without_colours
from lsp_clients.servers.scala_build.report import Problems, State


class BuildFailure(Exception):
    """The build did not load. The output may hold positions in its definition."""

    def __init__(self, why: str, output: list[str] | None = None) -> None:
        super().__init__(why)
        self.output = output or []


@dataclass(frozen=True)
class Site:
    """Where a tool works."""

    tree: str  # the copy of the root
    folder: str  # the build's folder in it
    home: str  # for lspan's own files about this build
    command: list[str]  # that starts the tool
    settings: dict[str, Any]  # the row's
    say: Callable[[str], None]  # takes each line that the tool prints
    report_progress: Callable[[str], None]  # takes what is not worth logging


@dataclass(eq=False)
class Module:
    name: str
    roots: list[str]  # its source folders and single files
    index: str  # the folder that holds its META-INF/semanticdb
    state: State = "blocked"
    left_out: list[str] = field(default_factory=list)  # folders within its roots that are another module's


@dataclass
class Outcome:
    modules: list[Module]
    problems: Problems  # by path
    output: list[str]
    # Whether files that were not compiled again have their warnings too.
    has_old_warnings: bool = False


class Tool(ABC):
    def __init__(self, site: Site) -> None:
        self.site = site

    @abstractmethod
    def compile(self, sources: list[str]) -> Outcome:
        """Compiles all modules with their tests, and with SemanticDB. `sources` are the paths of Scala's and Java's."""

    @abstractmethod
    def source_jars(self, sources: list[str]) -> list[str]:
        """Fetches the libraries' sources."""

    def start(self, arguments: list[str], folder: str, variables: dict[str, str]) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                [*self.site.command, *arguments], cwd=folder, env={**os.environ, **variables},
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            )  # fmt: skip
        except OSError as error:
            raise BuildFailure(f"{self.site.command[0]} could not be started: {error.strerror}") from None

    def heard(self, raw: bytes) -> str:
        line = without_colours(raw.decode(errors="replace")).rstrip()
        self.site.say(line)
        return line

    def run(self, arguments: list[str], variables: dict[str, str]) -> tuple[bool, list[str]]:
        """Runs the tool to its end. Gives whether it succeeded, and what it printed."""
        with self.start(arguments, self.site.folder, variables) as process:
            assert process.stdin and process.stdout
            process.stdin.close()
            output = list(map(self.heard, process.stdout))
        return process.returncode == 0, output


def java_options(variable: str, *option_files: str) -> dict[str, str]:
    """A variable with modest options for a JVM, and then the user's own, which win."""
    own = os.environ.get(variable, "")
    chosen = [own, *(os.environ.get(name, "") for name in ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "SBT_OPTS"))]
    for path in filter(os.path.isfile, option_files):
        with open(path, errors="replace") as file:
            chosen.append(file.read())
    options = ["-Xms64m", "-Xss8m", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m", "-XX:-UsePerfData"]
    if not re.search(r"\+Use\w+GC", " ".join(chosen)):  # a JVM refuses two collectors
        options.append("-XX:+UseSerialGC")
    return {variable: " ".join([*options, "-Dfile.encoding=UTF-8", *proxy_properties(os.environ), own]).strip()}


def write_if_changed(path: str, text: str) -> None:
    """A tool takes a definition that is written anew for a changed one."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a+", encoding="utf-8") as file:
        file.seek(0)
        if file.read() != text:
            file.truncate(0)
            file.write(text)


def resource(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        return file.read()
