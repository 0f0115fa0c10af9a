"""Sources with no build, and Scala CLI's projects. sbt compiles them by a definition that lspan writes."""

import json
import os
import re
import shlex
from collections import defaultdict

from lsp_clients.base.files import inside, read_or_empty
from lsp_clients.servers.scala_build.sbt import Sbt
from lsp_clients.servers.scala_build.tool import BuildFailure, Outcome, Site, write_if_changed

SBT_VERSION = "1.12.6"
# What a Scala CLI project means by a version that is not whole.
_LATEST = {
    **dict.fromkeys(("3", "3.3", "3.lts", "lts"), "3.3.7"),
    **dict.fromkeys(("2", "2.13"), "2.13.16"),
    "2.12": "2.12.20",
}
_DIRECTIVE = re.compile(r"^//> +using +([\w.]+)(.*)", re.MULTILINE)
_KEYS = {
    "deps": "dep", "dependency": "dep", "dependencies": "dep", "lib": "dep", "libs": "dep", "compileOnly.dep": "dep",
    "compileOnly.deps": "dep", "options": "option", "scalacOption": "option", "scalacOptions": "option",
    "plugins": "plugin", "repositories": "repository", "jars": "jar",
}  # fmt: skip
_DEPENDENCY = re.compile(r"([^:]+)(:{1,3})([^:]+)::?([^:,]+)(?:,.*)?")
_TEST = re.compile(r"\.test\.(?:scala|java)$|(?:^|/)test/")
Directives = dict[str, list[str]]


class Plain(Sbt):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.definition = f"{site.home}/plain"
        self._written = ""

    def compile(self, sources: list[str]) -> Outcome:
        main, tests = self._define(sources)
        outcome = super().compile(sources)
        for module in outcome.modules:
            module.roots = tests if module.name.endswith("-test") else main
        return outcome

    def source_jars(self, sources: list[str]) -> list[str]:
        self._define(sources)
        return super().source_jars(sources)

    def _define(self, sources: list[str]) -> tuple[list[str], list[str]]:
        """Gives the main sources and the tests. sbt starts anew if the directives have changed."""
        folder = self.site.folder
        directives = directives_in(sources)
        taken = [path for path in sources if not any(inside(path, left) for left in directives["exclude"])]
        tests = [path for path in taken if _TEST.search(os.path.relpath(path, folder))]
        main = sorted(set(taken) - set(tests))
        for name, paths in (("main", main), ("test", tests)):
            write_if_changed(f"{self.definition}/{name}.txt", "\n".join(paths))
        text = definition_for(directives, folder, str(self.site.settings.get("scala", "3")))
        if text != self._written:
            self.stop()
            write_if_changed(f"{self.definition}/project/build.properties", f"sbt.version={SBT_VERSION}\n")
            write_if_changed(f"{self.definition}/build.sbt", text)
            self._written = text
        return main, tests


def directives_in(sources: list[str]) -> Directives:
    """The values of Scala CLI's `//> using` lines, by their keys in the singular. Paths are made absolute."""
    found: Directives = defaultdict(list)
    for path in sources:
        for written, rest in _DIRECTIVE.findall(read_or_empty(path).decode(errors="replace")):
            scope = "test." if written.startswith("test.") else ""
            key = written.removeprefix(scope)
            key = _KEYS.get(key, key)
            try:
                values = [word.removesuffix(",") for word in shlex.split(rest.partition(" //")[0]) if word != ","]
            except ValueError:
                raise BuildFailure(f"a quote is not closed in `using {written}` of {path}") from None
            if key in ("jar", "exclude"):
                values = [os.path.normpath(os.path.join(os.path.dirname(path), value.rstrip("*"))) for value in values]
            found[scope + key] += values
    return found


def definition_for(directives: Directives, folder: str, default_version: str) -> str:
    """A build.sbt. Every value from a source goes in as a string literal."""
    version = (directives["scala"] or [default_version])[0]
    version = _LATEST.get(version, version)
    root = f"-P:semanticdb:sourceroot:{folder}" if version.startswith("2.") else f"-sourceroot:{folder}"
    libraries = [_library(text) for text in directives["dep"]]
    libraries += [f"{_library(text)} % Test" for text in directives["test.dep"]]
    libraries += [f"compilerPlugin({_library(text)})" for text in directives["plugin"]]
    for text in directives["toolkit"]:
        libraries += [_toolkit(text, "toolkit"), f"{_toolkit(text, 'toolkit-test')} % Test"]
    libraries += [f"{_toolkit(text, 'toolkit-test')} % Test" for text in directives["test.toolkit"]]
    repositories = [url for url in directives["repository"] if url.startswith(("https://", "http://"))]
    jars = [f"file({_literal(jar)})" for jar in directives["jar"]]
    lines = [
        'name := "sources"',
        f"scalaVersion := {_literal(version)}",
        f"scalacOptions ++= {_sequence([_literal(option) for option in (*directives['option'], root)])}",
        f"Test / scalacOptions ++= {_sequence(list(map(_literal, directives['test.option'])))}",
        f"libraryDependencies ++= {_sequence(libraries)}",
        f"resolvers ++= {_sequence([f'{_literal(url)} at {_literal(url)}' for url in repositories])}",
        f"Compile / unmanagedJars ++= Attributed.blankSeq[File]({_sequence(jars)})",
        'Compile / sources := IO.readLines(baseDirectory.value / "main.txt").map(file)',
        'Test / sources := IO.readLines(baseDirectory.value / "test.txt").map(file)',
    ]
    return "\n".join(lines) + "\n"


def _literal(text: str) -> str:
    return json.dumps(text)


def _sequence(items: list[str]) -> str:
    return f"Seq({', '.join(items)})" if items else "Nil"


def _library(text: str) -> str:
    found = _DEPENDENCY.fullmatch(text)
    if not found:
        raise BuildFailure(f"{text} in a `using` directive is not group::name:version")
    group, colons, name, version = found.groups()
    cross = {":": "disabled", "::": "binary", ":::": "full"}[colons]
    return f"({_literal(group)} % {_literal(name)} % {_literal(version)}).cross(CrossVersion.{cross})"


def _toolkit(text: str, name: str) -> str:
    flavour, _, version = text.rpartition(":")
    group = {"": "org.scala-lang", "scala": "org.scala-lang", "typelevel": "org.typelevel"}.get(flavour, flavour)
    return _library(f"{group}::{name}:{'latest.release' if version in ('default', 'latest') else version}")
