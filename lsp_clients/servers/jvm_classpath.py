"""The libraries that a Maven or Gradle build compiles against, for a server that cannot tell when it misses one."""

import os
import re
import shutil
from collections.abc import Mapping
from typing import NamedTuple

from lsp_clients.base import process
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import nearest, read_or_empty, write_atomically
from lsp_clients.config.rows import Runtime
from lsp_clients.install import installer, locate
from lsp_clients.lsp.driver import RunningServer

_MAVEN = Runtime("mvn", conda=["maven"])
_GRADLE = Runtime("gradle", conda=["gradle"])
_GRADLE_FILES = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")
_LIST_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
_LISTED = "lspan-classpath.txt"
_INIT_SCRIPT = b"""
allprojects { project ->
    project.tasks.register("lspanClasspath") {
        doLast {
            project.configurations.findAll { it.canBeResolved && it.name =~ /(?i)compileClasspath$/ }.each {
                def found = it.incoming.artifactView {
                    lenient(true)
                    componentFilter { !(it instanceof ProjectComponentIdentifier) }
                }.artifacts
                found.artifactFiles.each { println "lspan library: $it" }
                found.failures.each { println "lspan failure: ${it.message.readLines().first()}" }
            }
        }
    }
}
"""


class Classpath(NamedTuple):
    jars: list[str]
    failures: list[tuple[str, str]]  # a build, and why it gave less than it should


async def resolve(session: RunningServer, build_files: list[str], env: Mapping[str, str]) -> Classpath:
    """Runs each outermost build in the session's mirror."""
    folders = {os.path.dirname(name) for name in build_files if os.path.basename(name) in ("pom.xml", *_GRADLE_FILES)}
    # The user's own Java has the version that their build expects, and their certificates.
    if "JAVA_HOME" in session.settings.env or shutil.which("java", path=session.settings.env.get("PATH", "")):
        env = session.settings.env
    jars, failures = [], []
    for folder in sorted(folders):
        if folder and nearest(os.path.dirname(folder), folders) is not None:
            continue
        scripts = [name for base in _GRADLE_FILES if (name := os.path.join(folder, base)) in build_files]
        try:
            found, why = await (_gradle if scripts else _maven)(session, f"{session.tree}/{folder}", env)
        except Failure as failure:
            found, why = [], str(failure)
        jars += found
        if why:
            why = " ".join(why.replace(session.tree + "/", "").split())[:400]
            failures.append((scripts[-1] if scripts else os.path.join(folder, "pom.xml"), why))
    return Classpath([jar for jar in dict.fromkeys(jars) if jar.endswith(".jar")], failures)


async def _program(session: RunningServer, runtime: Runtime, wrapper: str) -> list[str]:
    if os.path.isfile(wrapper):
        return ["sh", wrapper]
    settings = session.settings
    if path := await locate.find_runtime(runtime, settings):
        return [path]
    if not settings.may_install:
        raise Failure("server_missing", f"{runtime.name} is not on PATH, so the libraries are unknown.")
    return [await installer.install_runtime(runtime, settings, session.report)]


async def _maven(session: RunningServer, folder: str, env: Mapping[str, str]) -> tuple[list[str], str]:
    # A module finds its siblings only once they have reached this phase. The mirror has no sources yet.
    phases = ["test-compile"] if b"<module>" in read_or_empty(f"{folder}/pom.xml") else []
    options = ["--batch-mode", "--quiet", "--fail-at-end", f"-Dmdep.outputFile={_LISTED}"]
    program = await _program(session, _MAVEN, f"{folder}/mvnw")
    code, output = await process.run([*program, *options, *phases, _LIST_GOAL], folder, env)
    lists = (read_or_empty(f"{place}/{_LISTED}") for place, _, names in os.walk(folder) if _LISTED in names)
    jars = [jar for listed in lists for jar in os.fsdecode(listed).strip().split(os.pathsep)]
    error = re.search(r"\[ERROR\] (.+)", output)
    return jars, f"Maven failed: {error[1] if error else output[-300:]}" if code else ""


async def _gradle(session: RunningServer, folder: str, env: Mapping[str, str]) -> tuple[list[str], str]:
    script = f"{session.data_dir}/classpath.gradle"
    write_atomically(script, _INIT_SCRIPT)
    options = ["--quiet", "--no-daemon", "--continue", "-Dorg.gradle.configuration-cache=false"]
    program = await _program(session, _GRADLE, f"{folder}/gradlew")
    code, output = await process.run([*program, *options, "--init-script", script, "lspanClasspath"], folder, env)
    jars = re.findall(r"^lspan library: (.+)", output, re.MULTILINE)
    if error := re.search(r"^lspan failure: (.+)|What went wrong:\n(.+)", output, re.MULTILINE):
        return jars, f"Gradle failed: {error[1] or error[2]}"
    return jars, f"Gradle failed: {output[:300]}" if code else ""
