"""Real projects in Rust, C and C++, and what their own builds say."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.tested_projects import Problem, Project
from tests.cases.rust.hooks import environment
from tests.harness.commands import git, run


def _crate(name: str, version: str, folder: Path, part: str = "") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        run("cargo", "init", "-q", "--vcs=none", "--name=user", cwd=Path(scratch))
        run("cargo", "add", "-q", f"{name}@={version}", cwd=Path(scratch))
        run("cargo", "vendor", "-q", cwd=Path(scratch))
        unwanted = shutil.ignore_patterns(".cargo*", "Cargo.toml.orig", "contrib")
        shutil.copytree(Path(scratch, "vendor", name, part), folder, ignore=unwanted, dirs_exist_ok=True)


class Judged(Project):
    """A shell command decides, and must succeed at first. It may write in `$OUT`, and in what git ignores."""

    judge: str

    def copy(self, destination: Path) -> Path:
        self._copy(destination)
        if (destination / "Cargo.toml").exists():
            self.env = environment()
        if errors := self.errors(destination):
            sys.exit(f"{self.name} fails before any edit: {min(errors)[2]}")
        return destination

    def _copy(self, destination: Path) -> None:
        super().copy(destination)

    def errors(self, root: Path) -> set[Problem]:
        out = root.parent / "out"
        out.mkdir(exist_ok=True)
        env = {**os.environ, "OUT": str(out), "CARGO_TARGET_DIR": str(out)}
        done = subprocess.run(["sh", "-ec", self.judge], cwd=root, env=env, capture_output=True, text=True)
        printed = done.stderr + done.stdout
        said = re.findall(r"^.*(?:error\b|undefined reference|FAILED).*", printed, re.MULTILINE) or [printed[-500:]]
        return {("", 0, line) for line in said} if done.returncode else set()


class Semver(Judged):
    name, sources = "semver", "src/*.rs"
    judge = "cargo check -q --tests --all-features --message-format=short; cargo test -q --doc"

    def fetch(self, folder: Path) -> None:
        _crate("semver", "1.0.23", folder)
        run("cargo", "generate-lockfile", "-q", cwd=folder)


class Zlib(Judged):
    """Linked in its usual configuration, and in one that takes other branches."""

    name, sources = "zlib", "*.[ch]"
    judge = """for flags in "" "-DZLIB_DEBUG -DFASTEST -DLIT_MEM -DNO_DIVIDE -DBUILDFIXED -DDYNAMIC_CRC_TABLE"; do
        cc -shared -fPIC -DZ_HAVE_UNISTD_H $flags *.c -o "$OUT/z" \\
            -Werror=implicit-function-declaration -Wl,--no-undefined
    done"""

    def fetch(self, folder: Path) -> None:
        _crate("libz-sys", "1.1.20", folder, "src/zlib")


class Checkout(Judged):
    def __init__(self, root: Path, sources: str, judge: str) -> None:
        self.root, self.name, self.sources, self.judge = root.resolve(), root.resolve().name, sources, judge

    def _copy(self, destination: Path) -> None:
        git(self.root, "clone", "-q", ".", str(destination))
