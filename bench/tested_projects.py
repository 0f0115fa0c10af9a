"""Real projects with tests, and what their own compilers and test runners say, without lspan."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from bench.projects import HOME
from lsp_clients.config import catalog
from lsp_clients.install.locate import server_prefix
from lspan.settings import settings_of
from tests.harness.commands import commit_all, git, run

Problem = tuple[str, int, str]  # file, line, message
_QUICK_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
_TEST_LIBRARIES = (
    "org.junit.jupiter:junit-jupiter:5.11.4",
    "org.junit.platform:junit-platform-console:1.11.4",
    "commons-io:commons-io:2.16.1",
    "org.mockito:mockito-core:4.11.0",
)


def output(*command: str | Path, cwd: Path) -> str:
    """Of a program that is expected to fail."""
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(
        list(map(str, command)), cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout


def pyright(root: Path, python: Path) -> list[dict]:
    """The command line of the very pyright that lspan uses."""
    settings = settings_of(dict(os.environ), "/")
    script = f"{server_prefix(catalog.load('/', settings).named('pyright'), settings)}/node_modules/pyright/index.js"
    done = subprocess.run(["node", script, "--outputjson", "--pythonpath", python], cwd=root, capture_output=True)
    found = json.loads(done.stdout)["generalDiagnostics"]
    return [{**each, "file": os.path.relpath(each["file"], root)} for each in found]


class Project:
    name: str
    sources: str
    env: dict[str, str] = {}
    paths: list[str] = []

    def copy(self, destination: Path) -> Path:
        folder = HOME / self.name
        if not (folder / ".git").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            self.fetch(folder)
            commit_all(folder)
        return Path(shutil.copytree(folder, destination))

    def fetch(self, folder: Path) -> None:
        raise NotImplementedError

    def never_run(self, root: Path) -> set[tuple[str, int]]:
        """Functions that no test runs, where that is cheap to know."""
        return set()

    def errors(self, root: Path) -> set[Problem]:
        raise NotImplementedError

    def failing(self, root: Path, tests: list[str]) -> set[str]:
        raise NotImplementedError

    def failing_apart(self, root: Path, tests: set[str]) -> set[str]:
        """Those of some failed tests that also fail without the others, whose failure may leave shared state behind."""
        return tests


class Toolz(Project):
    name, sources = "toolz", "toolz/**/*.py"
    python = HOME / "toolz-env/bin/python"
    env = {"VIRTUAL_ENV": str(HOME / "toolz-env")}

    def _make_environment(self) -> None:
        if not self.python.with_name("pytest").exists():
            run(sys.executable, "-m", "venv", self.python.parent.parent)
            run(self.python, "-m", "pip", "install", "-q", "pytest")

    def fetch(self, folder: Path) -> None:
        self._make_environment()
        run(self.python, "-m", "pip", "install", "-q", "--no-compile", "--target", folder, "toolz==1.0.0")
        shutil.rmtree(next(folder.glob("*.dist-info")))

    def errors(self, root: Path) -> set[Problem]:
        found = (each for each in pyright(root, self.python) if each["severity"] == "error")
        return {(each["file"], each["range"]["start"]["line"] + 1, each["message"]) for each in found}

    def failing(self, root: Path, tests: list[str]) -> set[str]:
        options = ("-q", "--tb=no", "-rpfE", "-p", "no:cacheprovider", "--continue-on-collection-errors", "--rootdir=.")
        printed = output(self.python, "-m", "pytest", *options, cwd=root)
        passed, failed = (re.findall(rf"^(?:{word}) ([^\s\[]+)", printed, re.M) for word in ("PASSED", "FAILED|ERROR"))
        return set(tests) - (set(passed) - set(failed))


class Sqlparse(Toolz):
    name, sources = "sqlparse", "sqlparse/**/*.py"

    def fetch(self, folder: Path) -> None:
        self._make_environment()
        run(
            self.python, "-m", "pip", "download", "-q", "--no-deps", "--no-binary=sqlparse", "sqlparse==0.5.3", cwd=HOME
        )
        run("tar", "-xzf", HOME / "sqlparse-0.5.3.tar.gz", "--strip-components=1", "--no-same-owner", cwd=folder)


class Chi(Project):
    """From the checkout that LSPAN_BENCH_CHI names, or else from Debian's package of its sources."""

    name, sources = "chi", "**/*.go"
    paths = ["!path_value_fallback.go"]  # for older versions of Go: `go vet` passes over it, and for lspan it is a gap

    def copy(self, destination: Path) -> Path:
        if checkout := os.environ.get("LSPAN_BENCH_CHI"):
            self._copy_sources(Path(checkout), destination)
            commit_all(destination)
            return destination
        return super().copy(destination)

    def fetch(self, folder: Path) -> None:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            run("apt-get", "download", "golang-github-go-chi-chi-dev", cwd=scratch)
            run("dpkg-deb", "--extract", *scratch.glob("*.deb"), scratch)
            self._copy_sources(scratch / "usr/share/gocode/src/github.com/go-chi/chi", folder)

    def _copy_sources(self, source: Path, folder: Path) -> None:
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns(".git", "_examples"), dirs_exist_ok=True)

    def errors(self, root: Path) -> set[Problem]:
        return self.located(output("go", "test", "-gcflags=-e", "-vet=off", "-exec=true", "./...", cwd=root))

    def never_run(self, root: Path) -> set[tuple[str, int]]:
        with tempfile.NamedTemporaryFile() as profile:
            output(
                "go",
                "test",
                "-vet=off",
                "-coverpkg=./...",
                f"-coverprofile={profile.name}",
                "-skip=ThreadSafe",
                "./...",
                cwd=root,
            )
            table = run("go", "tool", "cover", f"-func={profile.name}", cwd=root)
        return {(file, int(line)) for file, line in re.findall(r"/v5/(\S+):(\d+):.*\s0\.0%", table)}

    def located(self, printed: str) -> set[Problem]:
        found = re.findall(r"^(?:vet: )?(?:\./)?(\S+\.go):(\d+):\d+: (.*)", printed, re.MULTILINE)
        return {(file, int(line), message) for file, line, message in found}

    def failing(self, root: Path, tests: list[str]) -> set[str]:
        """Each test in a process of its own, as a panic would hide those after it."""
        with tempfile.TemporaryDirectory() as programs:
            jobs = []
            for number, folder in enumerate({file.parent for file in root.rglob("*_test.go")}):
                run(
                    "go",
                    "test",
                    "-vet=off",
                    "-ldflags=-s -w",
                    "-c",
                    "-o",
                    program := f"{programs}/{number}",
                    cwd=folder,
                )
                names = re.findall(r"^func (Test\w+)", "".join(map(Path.read_text, folder.glob("*_test.go"))), re.M)
                jobs += [(name, [program, f"-test.run=^{name}$", "-test.timeout=15s"], folder) for name in names]
            with ThreadPoolExecutor(8) as pool:
                printed = list(pool.map(lambda job: output(*job[1], cwd=job[2]), jobs))
        # Some measure time, and fail on a busy machine without having met the change.
        return {
            job[0] for job, said in zip(jobs, printed, strict=True) if "seeded" in said and not said.endswith("PASS\n")
        }


class CommonsCli(Project):
    name, sources = "commons-cli", "src/main/**/*.java"
    _classpath = HOME / "commons-cli.classpath"

    def fetch(self, folder: Path) -> None:
        for kind, part in (("sources", "main"), ("test-sources", "test")):
            artifact = f"-Dartifact=commons-cli:commons-cli:1.9.0:jar:{kind}"
            run("mvn", "-q", "-B", "dependency:copy", artifact, f"-DoutputDirectory={HOME}", cwd=HOME)
            with zipfile.ZipFile(HOME / f"commons-cli-1.9.0-{kind}.jar") as jar:
                for name in (each for each in jar.namelist() if each.startswith("org/")):
                    jar.extract(
                        name, folder / "src" / part / ("java" if name.endswith((".java", "/")) else "resources")
                    )
        libraries = "".join(
            "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version><scope>test</scope></dependency>".format(
                *each.split(":")
            )
            for each in _TEST_LIBRARIES
        )
        (folder / "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>bench</groupId><artifactId>cli</artifactId>"
            "<version>1</version><properties><maven.compiler.source>8</maven.compiler.source>"
            "<maven.compiler.target>8</maven.compiler.target></properties>"
            f"<dependencies>{libraries}</dependencies></project>"
        )
        run("mvn", "-q", "-B", "dependency:build-classpath", f"-Dmdep.outputFile={self._classpath}", cwd=folder)

    def _compile(self, root: Path, classes: str, files: list[str], *before: str) -> str:
        options = (*(f"-J{each}" for each in _QUICK_JVM), "-nowarn", "-Xmaxerrs", "9999", "-encoding", "UTF-8")
        files = files or [str(file.relative_to(root)) for file in root.rglob("*.java")]
        path = ":".join([*before, self._classpath.read_text()])
        return output("javac", *options, "-cp", path, "-d", classes, *files, cwd=root)

    def errors(self, root: Path) -> set[Problem]:
        with tempfile.TemporaryDirectory() as classes:
            printed = self._compile(root, classes, [])
        found = re.findall(r"^(\S+\.java):(\d+): error: (.*)\n(.*)\n( *)\^", printed, re.MULTILINE)
        # javac points at the dot before a member, which may end the line before its name.
        return {
            (file, int(line) + (code[len(indent) :].strip() == "."), message)
            for file, line, message, code, indent in found
        }

    def failing(self, root: Path, tests: list[str]) -> set[str]:
        return self._failing(root, f"--scan-classpath={root.parent}/classes")

    def failing_apart(self, root: Path, tests: set[str]) -> set[str]:
        return self._failing(root, *(f"--select-method={each}" for each in tests))

    def _failing(self, root: Path, *chosen: str) -> set[str]:
        """The first call compiles everything, and later ones only what was edited."""
        edited, built = git(root, "diff", "--name-only").split(), f"{root.parent}/classes"
        with tempfile.TemporaryDirectory() as classes:
            assert "error:" not in (printed := self._compile(root, classes if edited else built, edited, built)), (
                printed
            )
            path = f"{classes}:{built}:src/test/resources:{self._classpath.read_text()}"
            options = ("execute", *chosen, f"--reports-dir={classes}/reports", "--details=none")
            output("java", *_QUICK_JVM, "-cp", path, "org.junit.platform.console.ConsoleLauncher", *options, cwd=root)
            cases = ElementTree.parse(f"{classes}/reports/TEST-junit-jupiter.xml").iter("testcase")
            failed = (case for case in cases if any(each.tag in ("failure", "error") for each in case))
            return {f"{case.attrib['classname']}#{case.attrib['name'].partition('(')[0]}" for case in failed}


PROJECTS = {"python": Toolz(), "go": Chi(), "java": CommonsCli()}
# pyright's command line needs most of a minute for toolz, too long to ask after each change.
QUICK_TO_CHECK = {**PROJECTS, "python": Sqlparse()}
