"""Prepares real code outside the repository: `python -m bench.projects`."""

import os
import shutil
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path

from tests.harness.commands import commit_all, git, run

HOME = Path(os.environ.get("LSPAN_BENCH_DIR") or Path(tempfile.gettempdir(), "lspan-bench"))
COMMONS_LANG = "3.17.0"
# They import nothing that is internal to the toolchain, so they build as a module of their own.
GO_PACKAGES = ("regexp", "text/template/parse", "text/tabwriter", "text/scanner", "container", "index/suffixarray")
_KIND_PROJECTOR = 'addCompilerPlugin("org.typelevel" % "kind-projector" % "0.13.3" cross CrossVersion.full)\n'
_POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>bench</groupId>
  <artifactId>lang</artifactId>
  <version>1</version>
  <properties>
    <maven.compiler.release>8</maven.compiler.release>
    <project.build.sourceEncoding>ISO-8859-1</project.build.sourceEncoding>
  </properties>
</project>
"""


def django_python() -> Path:
    """An environment with django's dependencies but not django."""
    python = HOME / "django-env/bin/python"
    if not (HOME / "django-env/ready").exists():
        run(sys.executable, "-m", "venv", HOME / "django-env")
        run(python, "-m", "pip", "install", "-q", "asgiref", "sqlparse")
        (HOME / "django-env/ready").touch()
    return python


def _published(requirement: str, folder: Path) -> None:
    run(django_python(), "-m", "pip", "install", "-q", "--no-deps", "--no-compile", "--target", folder, requirement)
    for extra in (folder / "bin", *folder.glob("*.dist-info")):
        shutil.rmtree(extra)


def _commons_lang(folder: Path) -> None:
    artifact = f"-Dartifact=org.apache.commons:commons-lang3:{COMMONS_LANG}:jar:sources"
    run("mvn", "-q", "-B", "dependency:copy", artifact, f"-DoutputDirectory={HOME}", cwd=HOME)
    with zipfile.ZipFile(HOME / f"commons-lang3-{COMMONS_LANG}-sources.jar") as jar:
        jar.extractall(folder / "src/main/java", [name for name in jar.namelist() if name.endswith(".java")])
    (folder / "pom.xml").write_text(_POM)


def _go(folder: Path) -> None:
    source = Path(run("go", "env", "GOROOT").strip(), "src")
    for package in GO_PACKAGES:
        shutil.copytree(source / package, folder / package, copy_function=shutil.copyfile)
    for file in folder.rglob("*.go"):
        text = file.read_text()
        if '"internal/' in text or file.name.startswith("example"):
            file.unlink()
            continue
        for package in ("regexp/syntax", *GO_PACKAGES):
            text = text.replace(f'\t"{package}"\n', f'\t"bench.invalid/std/{package}"\n')
        file.write_text(text)
    for test in (folder / "regexp").glob("*_test.go"):  # they share helpers with a file that was dropped
        test.unlink()
    version = run("go", "env", "GOVERSION").strip().removeprefix("go")
    (folder / "go.mod").write_text(f"module bench.invalid/std\n\ngo {'.'.join(version.split('.')[:2])}\n")


def _scala_sources(artifact: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as jars:
        run(
            "mvn",
            "-q",
            "-B",
            "dependency:copy",
            f"-Dartifact={artifact}:jar:sources",
            f"-DoutputDirectory={jars}",
            cwd=HOME,
        )
        with zipfile.ZipFile(next(Path(jars).iterdir())) as jar:
            jar.extractall(folder / "src/main/scala", [name for name in jar.namelist() if name.endswith(".scala")])
    (folder / ".gitignore").write_text("target/\n")
    plugins = _KIND_PROJECTOR if "scalaz" in artifact else ""
    (folder / "build.sbt").write_text(f'scalaVersion := "2.13.16"\n{plugins}')


_RECIPES = {
    "django": partial(_published, "django==5.2.7"),
    "homeassistant": partial(_published, "homeassistant==2024.3.3"),
    "commons-lang": _commons_lang,
    "go": _go,
    "scalaz": partial(_scala_sources, "org.scalaz:scalaz-core_2.13:7.3.8"),
    "scala-parallel": partial(_scala_sources, "org.scala-lang.modules:scala-parallel-collections_2.13:1.2.0"),
}


def pristine(name: str) -> Path:
    folder = HOME / name
    if not (folder / ".git").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        _RECIPES[name](folder)
        commit_all(folder)
    return folder


def copy_of(name: str, destination: Path) -> Path:
    shutil.copytree(pristine(name), destination)
    git(destination, "status", "--short")  # refreshes the index, as a checkout would have
    return destination


if __name__ == "__main__":
    for project in _RECIPES:
        print(pristine(project))
