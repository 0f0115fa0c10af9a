"""The rows of servers.toml."""

import re
from dataclasses import asdict, dataclass, field
from fnmatch import translate
from functools import cached_property
from typing import Any, ClassVar

from lsp_clients.base.endings import source_ending
from lsp_clients.base.files import digest_of

GENERIC_DRIVER = "generic"


@dataclass(frozen=True)
class Recipe:
    """How to install a server: a row's `install` table."""

    program: list[str]
    npm: list[str] = field(default_factory=list)
    conda: list[str] = field(default_factory=list)
    pypi: list[str] = field(default_factory=list)
    maven: list[str] = field(default_factory=list)
    go: list[str] = field(default_factory=list)
    javac: list[str] = field(default_factory=list)  # folders of Java sources
    cargo: list[str] = field(default_factory=list)
    built_with: str = "0"  # the oldest Go or Rust that can build them
    dependencies: bool = True
    optional: bool = False  # npm's optional dependencies, in which native programs come

    @property
    def packages(self) -> list[str]:
        return [*self.npm, *self.conda, *self.pypi, *self.maven, *self.go, *self.javac, *self.cargo]


@dataclass(frozen=True)
class Runtime:
    """A program that servers run on: a row of `[runtimes]`."""

    name: str  # of the program, and of its placeholder
    version_argument: str = "--version"
    minimum: str = "0"
    search: list[str] = field(default_factory=list)
    conda: list[str] = field(default_factory=list)
    below: str = ""  # the first version that is too new


@dataclass(frozen=True, kw_only=True)
class ProgramSpec:
    """A row for a program that lspan finds or installs."""

    table: ClassVar[str]

    name: str
    extensions: list[str]
    command: list[str]
    version: str = ""
    enabled: bool = True
    advice: str = ""  # how to install it by hand
    runtimes: list[Runtime] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    install: Recipe | None = None


@dataclass(frozen=True, kw_only=True)
class DebuggerSpec(ProgramSpec):
    """A debug adapter: a row of `[debuggers]`."""

    table = "debuggers"

    programs: list[str] = field(default_factory=list)  # globs for the first word of the commands that it takes
    launch: dict[str, Any] = field(default_factory=dict)  # laid over the arguments of DAP's `launch`
    exceptions: list[str] = field(default_factory=list)  # the filters of the exceptions to stop at


@dataclass(frozen=True, kw_only=True)
class ServerSpec(ProgramSpec):
    """A language server: a row of `[servers]`."""

    table = "servers"

    language: str
    driver: str = GENERIC_DRIVER
    exhaustive_references: bool = False  # so other places that spell a name need not be examined
    may_be_incidental: bool = False  # is left out of questions about a whole project that has only a few of its files
    on_request: bool = False  # is incidental beside any other language, and starts only for a question about its files
    auxiliary: bool = False  # takes no extension, and adds fixes and formatting to the server that has it
    stand_in: str = ""  # the row that serves in its place while it is not installed
    checks_all_files: bool = False  # at once, so that the problems of all cost no more than those of one
    helix_servers: list[str] = field(default_factory=list)  # those that Helix runs for the language by default
    root_markers: list[str] = field(default_factory=list)
    build_files: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str:
        return digest_of(asdict(self))

    @cached_property
    def build_pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(translate, self.build_files or self.root_markers)) or "(?!)")

    def is_source(self, path: str) -> bool:
        return source_ending(path) in self.extensions


def merged(base: dict[str, Any], overlay: dict[str, Any]) -> dict[str, Any]:
    """Tables merge key by key; any other value replaces."""
    result = dict(base)
    for key, value in overlay.items():
        both_tables = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if both_tables else value
    return result
