"""The real Scala compilers, from Maven Central, for tests and benchmarks."""

import asyncio
import atexit
import functools
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from lsp_clients.config import catalog
from lsp_clients.config.rows import Recipe
from lsp_clients.install import installer
from lspan.settings import settings_of

ARTIFACTS = {
    "3": ["org.scala-lang:scala3-compiler_3:3.3.7"],
    "2.13": ["org.scala-lang:scala-compiler:2.13.16", "org.scalameta:semanticdb-scalac_2.13.16:4.13.10"],
}
_DRIVERS = {"3": "dotty.tools.dotc.Driver", "2.13": "scala.tools.nsc.MainClass"}


@functools.cache
def installed(*artifacts: str) -> tuple[str, Path]:
    """A java program and a folder of jars. They come as Metals does, so they are fetched once for a user."""
    settings = settings_of(dict(os.environ), "/")
    row = catalog.load("/", settings).named("metals")
    row = replace(row, name="scalac", command=["lspan-scalac"], install=Recipe(["{java}"], maven=list(artifacts)))
    with ThreadPoolExecutor() as thread:  # the caller may be inside an event loop
        provided = thread.submit(asyncio.run, installer.provide(row, "/", settings, print, install=True)).result()
    return next(iter(provided.runtimes.values())), Path(provided.program.path, "lib")


class Scalac:
    def __init__(self, version: str, *java_options: str) -> None:
        java, self.jars = installed(*ARTIFACTS[version])
        self.version = version
        options = ["-Xss8m", "-XX:+UseSerialGC", *(java_options or ["-XX:TieredStopAtLevel=1"])]
        command = [java, *options, "-cp", f"{self.jars}/*", Path(__file__).with_name("Scalac.java"), _DRIVERS[version]]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        atexit.register(self._process.kill)

    def run(self, output: Path, sources: list[Path], *options: str, against: tuple[Path, ...] = ()) -> str:
        """The compiler's messages if it failed, else nothing."""
        shutil.rmtree(output, ignore_errors=True)
        output.mkdir(parents=True)
        path = os.pathsep.join(map(str, [*self.jars.glob("*scala*-library*.jar"), *against]))
        assert self._process.stdin and self._process.stdout
        words = ["-classpath", path, "-d", output, "-nowarn", *options, *sorted(sources)]
        print(*words, sep="\t", file=self._process.stdin, flush=True)
        said = []
        while not (line := self._process.stdout.readline()).startswith("scalac: "):
            assert line, f"the compiler died: {''.join(said)}"
            said.append(line)
        return "" if "passed" in line else "".join(said)

    def semanticdb(self, root: Path, synthetics: bool = True) -> list[str]:
        if self.version == "3":
            return ["-Xsemanticdb", "-sourceroot", str(root)]
        plugin = next(self.jars.glob("*semanticdb-scalac*.jar"))
        return [
            f"-Xplugin:{plugin}",
            "-Yrangepos",
            f"-P:semanticdb:sourceroot:{root}",
            *["-P:semanticdb:synthetics:on"] * synthetics,
        ]

    def errors(self, root: Path, output: str = "target/classes") -> str:
        """Compiles all of a root's sources as one module, with SemanticDB."""
        sources = [path for path in root.rglob("*.scala") if "project" not in path.relative_to(root).parts[:1]]
        return self.run(root / output, sources, *self.semanticdb(root))

    def compile(self, root: Path) -> Path:
        errors = self.errors(root)
        assert not errors, errors
        return root


@functools.cache
def scalac(version: str = "3") -> Scalac:
    """One warm compiler for a process. Its first run takes ten seconds, later ones about one."""
    return Scalac(version)


def two_modules(root, version):
    """Compiles the shop module by module, into the folders that sbt would use."""
    compiler, built = scalac(version), []
    for module, part in (("core", "main"), ("app", "main"), ("app", "test")):
        output = root / module / f"target/scala-{version}" / ("classes" if part == "main" else "test-classes")
        sources = list((root / module / "src" / part).rglob("*.scala"))
        assert not compiler.run(output, sources, *compiler.semanticdb(root), against=tuple(built))
        built.append(output)
    return root
