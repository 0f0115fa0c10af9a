"""What the tests share: tiny projects, and short forms of answers."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from lsp_clients.config import catalog
from lsp_clients.install import installer
from lspan.settings import settings_of
from tests.harness import schema
from tests.harness.inprocess import InProcess

REPOSITORY = Path(__file__).parents[2]
PROJECTS = REPOSITORY / "tests/projects"
LANGUAGES = ("python", "go", "java")
LSPAN = [sys.executable, "-m", "lspan"]
GO_MOD = "module example.com/m\n\ngo 1.22\n"
FAKE_SERVER = Path(__file__).parent / "fake_server.py"


def pom(artifact="m", inside=""):
    return (
        f"<project><modelVersion>4.0.0</modelVersion><groupId>t</groupId><artifactId>{artifact}</artifactId>"
        f"<version>1</version><properties><maven.compiler.release>17</maven.compiler.release></properties>"
        f"{inside}</project>"
    )


def write(root, files):
    """A value of None deletes the file."""
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(root)


def shop(language, folder):
    return Path(shutil.copytree(PROJECTS / language, folder, dirs_exist_ok=True))


def contents(root):
    files = (path for path in Path(root).rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(root)): path.read_bytes() for path in files}


def state(root):
    """Every file and folder, with its mode."""
    paths = (path for path in root.rglob("*") if ".git" not in path.parts)
    return {
        str(path.relative_to(root)): (
            os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None,
            path.lstat().st_mode,
        )
        for path in paths
    }


def make_environment(prefix, **modules):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
    return write(
        next(prefix.glob("lib/*/site-packages")), {name.replace("_", "."): text for name, text in modules.items()}
    )


def spelt(language, name):
    """Go exports a name by its capital."""
    return ".".join(part[:1].upper() + part[1:] for part in name.split(".")) if language == "go" else name


def places(answer):
    return [f"{item['file']}:{item['line']}:{item['col']}" for item in answer["items"]]


def lines(answer, key="items"):
    return [f"{item['file']}:{item['line']}" for item in answer[key]]


async def uses(lspan: InProcess, target, **arguments):
    return lines(await lspan.whole("references", target=target, **arguments))


def command(*words, cwd, env=None, **options):
    done = subprocess.run(
        [*LSPAN, *map(str, words)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        **options,
    )
    schema.note_printed(words, done.stdout)
    return done


def answer_of(*words, cwd, env=None):
    return json.loads(command(*words, "--format", "json", cwd=cwd, env=env).stdout)


async def provided(server):
    """A server with its runtimes, installed if need be, as the tests may not assume Node, Go or a JDK."""
    settings = settings_of(dict(os.environ), "/")
    return await installer.provide(catalog.load("/", settings).named(server), "/", settings, print, install=True)


def fake_row(*arguments):
    words = json.dumps([sys.executable, str(FAKE_SERVER), *map(str, arguments)])
    return f'[servers.fake]\nlanguage = "fake"\nextensions = [".fake"]\ncommand = {words}\n'


def assert_ended(processes):
    def running(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    # A process that nobody reaps stays a zombie, which waiting would take for alive.
    for _ in range(150):
        if not (processes := list(filter(running, processes))):
            return
        psutil.wait_procs(processes, timeout=0.1)
    raise AssertionError(f"still running: {processes}")


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


JAVA_IS_SLOW = ["python", "go", slow("java")]
