"""Which Scala builds a root has, and what each reads besides its sources."""

import os
import re
from collections import defaultdict
from typing import NamedTuple

from lsp_clients.base.files import Files, digest_of, inside, nearest
from lsp_clients.base.turns import checkpoint
from lsp_clients.lsp import planner
from lsp_clients.lsp.planner import Layout, Unit
from lsp_clients.servers.scala_build.copy import is_output, version_of

SWITCH = "LSPAN_SCALA_BUILD"
_GRADLE = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")
_MILL = ("build.mill", "build.sc", "build.mill.yaml")


class Kind(NamedTuple):
    tool: str
    markers: tuple[str, ...]
    sign: re.Pattern[str] | None = None  # of Scala in a build file, where the tool also builds without it


# Where a folder has several, the first wins.
_KINDS = (
    Kind("sbt", ("build.sbt", "project/build.properties")),
    Kind("mill", _MILL),
    Kind("maven", ("pom.xml",), re.compile(r"scala-maven-plugin|maven-scala-plugin")),
    Kind("gradle", _GRADLE, re.compile(r"""["'`]scala["'`]|^\s*scala\s*$|\{\s*scala\b""", re.MULTILINE)),
    Kind("plain", ("project.scala",)),
)
_MARKERS = tuple(marker for kind in _KINDS for marker in kind.markers)
# What compilers, macros and the usual source generators read.
_FOLLOWED = re.compile(
    r"\.(?:java|proto|thrift|avsc|avdl|avpr|smithy|graphql|g4|xsd|wsdl|contra|template)$"
    r"|\.scala\.\w+$|(?:^|[/.])routes$|(?:^|/)(?:src|conf|resources)/"
)
_OUTSIDE = re.compile(r'(?:ProjectRef|RootProject)\(\s*file\("(\.\./[^"]*)"\)')


class Planner(planner.Planner):
    async def layout(self, files: Files) -> Layout:
        layout: Layout = self.per_snapshot("layout", files, lambda: self._layout(files))
        return layout

    def _layout(self, files: Files) -> Layout:
        builds = builds_of(files) or {"": "plain"}
        identity = digest_of([self.settings.env.get(name, "") for name in ("PATH", "JAVA_HOME", SWITCH)])
        units = {
            folder: Unit(
                folder or ".", (folder,), "no build" if tool == "plain" else tool, identity, tool,
                outside=_outside(folder, files),
            )
            for folder, tool in builds.items()
        }  # fmt: skip
        first = next(iter(units))
        followed = {}
        for name, entry in files.everything.items():
            checkpoint()
            is_read = name not in files.sources and _FOLLOWED.search(name) and nearest(name, units) is not None
            if is_read and not is_output(name, files):
                followed[name] = version_of(entry)

        def unit_of(name: str) -> Unit:
            folder = nearest(name, units)
            return units[first if folder is None else folder]

        return Layout(list(units.values()), unit_of, followed=digest_of(followed))


def builds_of(files: Files) -> dict[str, str]:
    """The tool of each outermost folder that builds Scala sources, the folder with the most of them first."""
    marked: dict[str, set[str]] = defaultdict(set)
    for name, entry in files.everything.items():
        if entry.in_project and name.endswith(_MARKERS):
            for marker in (marker for marker in _MARKERS if f"/{name}".endswith(f"/{marker}")):
                marked[name.removesuffix(marker).rstrip("/")].add(marker)
    sources = [name for name, entry in files.sources.items() if entry.in_project]
    builds: dict[str, str] = {}
    counts = {}
    for folder in sorted(marked):
        if nearest(folder, builds) is None and (count := sum(inside(name, folder) for name in sources)):
            kinds = (kind for kind in _KINDS if marked[folder].intersection(kind.markers))
            if kind := next((kind for kind in kinds if _builds_scala(kind, folder, files)), None):
                builds[folder], counts[folder] = kind.tool, count
    return {folder: builds[folder] for folder in sorted(builds, key=lambda folder: -counts[folder])}


def _builds_scala(kind: Kind, folder: str, files: Files) -> bool:
    if not kind.sign:
        return True
    endings = ("pom.xml",) if kind.tool == "maven" else (".gradle", ".gradle.kts")
    own = (name for name, entry in files.build_files.items() if name.endswith(endings) and not entry.skipped)
    return any(kind.sign.search(files.text(name).content) for name in own if inside(name, folder))


def _outside(folder: str, files: Files) -> tuple[str, ...]:
    """The builds beside the root that an sbt build depends on."""
    found = set()
    for name, entry in files.build_files.items():
        if name.endswith(".sbt") and inside(name, folder) and not entry.skipped:
            for relative in _OUTSIDE.findall(files.text(name).content):
                found.add(os.path.normpath(os.path.join(files.root, folder, relative)))
    return tuple(sorted(path for path in found if not inside(path, files.root) and not inside(files.root, path)))


def defines_build(name: str, unit: Unit) -> bool:
    """Whether a source is part of the build's own definition."""
    definition = {"sbt": "project", "mill": "mill-build", "gradle": "buildSrc"}.get(unit.fingerprint)
    return bool(definition) and inside(name, os.path.join(unit.folders[0], str(definition)))
