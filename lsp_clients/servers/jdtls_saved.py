"""What lets jdtls go on from a saved workspace, rather than import the build again.

The folder is only offered to a server with the same signature. This module checks what else an import may have read.
"""

import contextlib
import glob
import json
import os
import re
import shutil
import time
import zlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass

from lsp_clients.base.files import Files, digest_of, nearest, read_or_empty, stamp, write_atomically
from lsp_clients.install.installer import Provided
from lsp_clients.lsp.documents import Changes
from lsp_clients.servers.jdtls_modules import Module

# As often as Maven and Gradle look for newer snapshots and for versions in a range.
LIFETIME = 86400
_RECORD = "import.json"
_INDEXES = "workspace/.metadata/.plugins/org.eclipse.jdt.core"
_TOOL_VARIABLE = re.compile(r"(?:^|_)(?:MAVEN|M2|GRADLE|JAVA|JDK)")
_BUILD_LOGIC = re.compile(r"(?:^|/)(?:(?:buildSrc|gradle|\.mvn)/|module-info\.java$)")
_INCLUDED_BUILD = re.compile(r"""includeBuild[\s(]*["'][./]*([^"']+)""")
_COORDINATES = re.compile(r"<(groupId|artifactId)>\s*([\w.-]+)\s*</\1>(?=\s*<(groupId|artifactId)>\s*([\w.-]+))")
_INSTALLED = "maven-metadata-local.xml"  # `mvn install` writes it anew


@dataclass
class Import:
    """What an import has shown, and what it rested on."""

    time: float
    source_roots: list[str]
    modules: list[Module]  # as they were before lspan changed their releases and exclusions
    surroundings: str
    mirrored: list[str]  # the files that Eclipse knew when it was saved

    def write(self, data_dir: str) -> None:
        record = json.dumps(asdict(self), default=lambda exclusions: exclusions.pattern)
        write_atomically(f"{data_dir}/{_RECORD}", record.encode())

    @classmethod
    def read(cls, data_dir: str) -> "Import":
        """From a folder that this very code has saved, and that is whole."""
        record = json.loads(read_or_empty(f"{data_dir}/{_RECORD}"))
        modules = [Module(**{**row, "exclusions": re.compile(row["exclusions"])}) for row in record["modules"]]
        return cls(**{**record, "modules": modules})

    def is_recent(self) -> bool:
        return 0 <= time.time() - self.time < LIFETIME

    def is_outgrown(self, files: Files, changes: Changes, texts: Mapping[str, str]) -> bool:
        """Whether a new source lies in no source folder, a build file has changed, or a file is now empty."""
        created = [name for name in changes.created if name in files.sources and files.sources[name].in_project]
        if any(nearest(name, self.source_roots) is None for name in created):
            return True
        return any(name in files.build_files or texts.get(name) == "" for name in changes.names)


def surroundings(modules: list[Module], scripts: Mapping[str, str], provided: Provided, home: str, tree: str) -> str:
    """A hash of what an import reads outside the root: variables, the tools and their settings, and libraries."""
    env, spelt = provided.env, set(re.findall(r"\w\w+", "\n".join(scripts.values())))
    variables = {name: value for name, value in env.items() if name in spelt or _TOOL_VARIABLE.search(name)}
    programs = filter(None, [*provided.runtimes.values(), shutil.which("gradle", path=env["PATH"])])
    gradle_home = env.get("GRADLE_USER_HOME") or f"{home}/.gradle"
    paths = {*map(os.path.realpath, programs), f"{home}/.m2/toolchains.xml", *_installed_poms(scripts, home)}
    for pattern in ("gradle.properties", "init.gradle*", "init.d/*"):
        paths.update(glob.glob(f"{glob.escape(gradle_home)}/{pattern}"))
    for jar in {path for module in modules for path in module.class_path if not path.startswith(tree)}:
        paths |= {jar, f"{jar.removesuffix('.jar')}.pom", f"{os.path.dirname(os.path.dirname(jar))}/{_INSTALLED}"}
    return digest_of(variables, {path: stamp(path) for path in paths})


def _installed_poms(scripts: Mapping[str, str], home: str) -> Iterator[str]:
    """Parents and bills of materials are on no class path."""
    for first, first_value, second, second_value in _COORDINATES.findall("\n".join(scripts.values())):
        if first != second:
            named = {first: first_value, second: second_value}
            yield f"{home}/.m2/repository/{named['groupId'].replace('.', '/')}/{named['artifactId']}/{_INSTALLED}"


def may_change_the_build(changed: list[str], before: Collection[str], now: Collection[str], scripts: str) -> bool:
    """Whether a changed file is the build's own code, or the scripts name it or a folder that has come or gone."""
    included = [f"/{folder.strip('/')}/" for folder in _INCLUDED_BUILD.findall(scripts)]
    if any(_BUILD_LOGIC.search(name) or any(folder in f"/{name}" for folder in included) for name in changed):
        return True
    bases = set(map(os.path.basename, [*changed, *(_folders(before) ^ _folders(now))]))
    return any(re.search(rf"""[/"'>]{re.escape(base)}[/"'<]""", scripts) for base in bases)


def _folders(names: Collection[str]) -> set[str]:
    folders = set()
    for name in names:
        while (name := os.path.dirname(name)) and name not in folders:
            folders.add(name)
    return folders


def drop_lagging_indexes(data_dir: str, modules: list[Module]) -> None:
    """Eclipse would index only the newer sources at its start, and then know the secondary types of no others."""
    for module in modules:
        index = f"{data_dir}/{_INDEXES}/{zlib.crc32(f'/{module.name}'.encode())}.index"
        with contextlib.suppress(FileNotFoundError):
            if _newest_source(module) >= os.stat(index).st_mtime:
                os.unlink(index)


def _newest_source(module: Module) -> float:
    paths = (f"{folder}/{name}" for folder, _, names in os.walk(module.folder) for name in names)
    return max((os.lstat(path).st_mtime for path in paths if path.endswith(".java")), default=0)
