"""Maven with scala-maven-plugin, run once for each compile."""

import glob
import os
import re
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from lsp_clients.servers.scala_build.messages import complaint, problems_in
from lsp_clients.servers.scala_build.report import State
from lsp_clients.servers.scala_build.tool import BuildFailure, Module, Outcome, Tool, java_options

_DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1"
_GOAL = re.compile(r"\[INFO\] --- \S*scala\S*:(compile|testCompile) \(.*\) @ (\S+) ---")
_FAILED = re.compile(r"\[ERROR\] Failed to execute goal .*?on project ([^\s:]+)")
# Checks that judge a build's form, or that rewrite its sources.
_SKIPPED = ("enforcer", "checkstyle", "scalastyle", "spotless.check", "spotless.apply", "rat", "license")


class Project(NamedTuple):
    name: str
    output: str
    test_output: str
    test_sources: str
    folder: str
    scala: str  # its version


class Maven(Tool):
    def compile(self, sources: list[str]) -> Outcome:
        options = "|".join(self._index_options)
        skips = [f"-D{name}.skip=true" for name in _SKIPPED]
        arguments = ["--fail-at-end", f"-DaddScalacArgs={options}", "-Dformat.skipSources=true", *skips, "test-compile"]
        succeeded, output = self._maven(*arguments)
        reached = [(found[2], found[1]) for line in output if (found := _GOAL.match(line))]
        failed = {found[1] for line in output if (found := _FAILED.match(line))}
        if not succeeded and not failed:
            raise BuildFailure(complaint(output))

        def state(name: str, goal: str) -> State:
            own = [each for project, each in reached if project == name]
            if name in failed and goal == (own[-1] if own else "compile"):
                return "failed"
            return "compiled" if succeeded or goal in own else "blocked"

        modules = []
        for project in self._projects:
            others = (other.folder for other in self._projects)
            inner = [folder for folder in others if folder.startswith(f"{project.folder}/")]
            tests = [
                f"{project.folder}/src/test",
                project.test_sources,
                f"{project.folder}/target/generated-test-sources",
            ]
            modules += [
                Module(project.name, [project.folder], project.output, state(project.name, "compile"), inner + tests),
                Module(f"{project.name}-test", tests, project.test_output, state(project.name, "testCompile")),
            ]
        return Outcome(modules, problems_in(output), output)

    def source_jars(self, sources: list[str]) -> list[str]:
        folder = f"{self.site.home}/sources"
        options = ["-Dclassifier=sources", "-Dmdep.failOnMissingClassifierArtifact=false", "-Dmdep.prependGroupId=true"]
        # Only within a build do the modules find one another.
        goals = [f"-DaddScalacArgs={'|'.join(self._index_options)}", "test-compile"]
        self._maven(
            "--fail-never", *goals, f"{_DEPENDENCY_PLUGIN}:copy-dependencies", *options, f"-DoutputDirectory={folder}"
        )
        return sorted(glob.glob(f"{glob.escape(folder)}/*.jar"))

    def _maven(self, *arguments: str) -> tuple[bool, list[str]]:
        variables = java_options("MAVEN_OPTS", f"{self.site.folder}/.mvn/jvm.config")
        return self.run(["-B", "-Dstyle.color=never", *arguments], variables)

    @cached_property
    def _projects(self) -> list[Project]:
        path = f"{self.site.home}/effective-pom.xml"
        succeeded, output = self._maven("-q", "help:effective-pom", f"-Doutput={path}")
        if not succeeded:
            raise BuildFailure(complaint(output))
        top = ElementTree.parse(path).getroot()
        assert top is not None
        return [_project(each) for each in (top.findall("{*}project") or [top])]

    @cached_property
    def _index_options(self) -> list[str]:
        version = next((project.scala for project in self._projects if project.scala), "")
        if not version:
            raise BuildFailure("no module names its Scala version, as scalaVersion or by its scala-library")
        if not version.startswith("2."):
            return ["-Xsemanticdb", f"-sourceroot:{self.site.folder}"]
        folder = f"{self.site.home}/plugins"
        plugin = f"{folder}/semanticdb-scalac_{version}.jar"
        if not os.path.exists(plugin):
            artifact = f"-Dartifact=org.scalameta:semanticdb-scalac_{version}:RELEASE"
            options = [artifact, "-Dmdep.stripVersion=true", f"-DoutputDirectory={folder}"]
            succeeded, output = self._maven("-q", "-N", f"{_DEPENDENCY_PLUGIN}:copy", *options)
            if not succeeded:
                raise BuildFailure(f"the SemanticDB plugin for Scala {version} could not be had: {complaint(output)}")
        settings = ("synthetics:on", "failures:info", "diagnostics:off", f"sourceroot:{self.site.folder}")
        return [f"-Xplugin:{plugin}", "-Yrangepos", *(f"-P:semanticdb:{setting}" for setting in settings)]


def _project(pom: Element) -> Project:
    def of_build(key: str) -> str:
        return pom.findtext(f"{{*}}build/{{*}}{key}", "")

    versions = {
        each.findtext("{*}artifactId"): each.findtext("{*}version", "")
        for each in pom.iterfind("{*}dependencies/{*}dependency")
    }
    configured = pom.findtext("{*}build/{*}plugins/{*}plugin/{*}configuration/{*}scalaVersion")
    scala = configured or versions.get("scala3-library_3") or pom.findtext("{*}properties/{*}scala.version")
    # A POM does not name its own folder, but hardly any moves this one.
    folder = of_build("scriptSourceDirectory").removesuffix("/src/main/scripts")
    outputs = map(of_build, ("outputDirectory", "testOutputDirectory", "testSourceDirectory"))
    output, test_output, test_sources = outputs
    name = pom.findtext("{*}artifactId", "")
    return Project(name, output, test_output, test_sources, folder, scala or versions.get("scala-library", ""))
