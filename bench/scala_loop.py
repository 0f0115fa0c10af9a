"""From a fresh clone to a rename, and a question after an edit against sbt's own incremental compile.

Each side has a clone. sbt's own runs as a user's would: with its default options, and without SemanticDB.
"""

import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.projects import copy_of
from lsp_clients.base.process import Group
from tests.harness.commands import git, run
from tests.harness.rpc import LSPAN

TARGET = 1.3
WARM_UP, EDITS, SEED = 2, 7, 1
FEW_USERS = 6
Answer = dict[str, Any]


class OwnSbt:
    def __init__(self, root: Path) -> None:
        found = run(LSPAN, "install", "scala-build").partition(": ")[2].strip()
        program = f"{found}/share/sbt/bin/sbt" if os.path.isdir(found) else found
        options = ["-Dsbt.server.autostart=false", "-Dsbt.color=false", "-Dsbt.supershell=false"]
        self.group = Group([program, *options, "shell"], str(root), os.environ, merge_errors=True)

    def begin(self) -> None:
        assert self.group.process.stdin
        self.group.process.stdin.write(b"Test/compile\n")
        self.group.process.stdin.flush()

    def await_success(self) -> None:
        assert self.group.process.stdout
        said = b""
        for line in self.group.process.stdout:
            said += line
            if b"[success]" in line:
                return
            if b"[error] Total time" in line or b"Project loading failed" in line:
                break
        raise RuntimeError(f"sbt's own compile failed: {said[-2000:].decode(errors='replace')}")


class Loop:
    def __init__(self, ours: Path, theirs: Path, state: Path) -> None:
        self.ours, self.theirs, self.sbt = ours, theirs, OwnSbt(theirs)
        self.env = {**os.environ, "LSPAN_STATE_DIR": str(state)}

    def ask(self, *words: str) -> Answer:
        command = [LSPAN, *words, "--format", "json", "--timeout", "1500"]
        return dict(json.loads(subprocess.run(command, cwd=self.ours, env=self.env, capture_output=True).stdout))

    def methods(self) -> Iterator[tuple[str, Answer]]:
        """One of each main source that few others name, in a seeded order.

        Even for a comment, sbt may compile all that depends on a file again, which takes minutes for a central one.
        """
        files = [name for name in git(self.ours, "ls-files", "*.scala").split("\n") if "src/main/scala/" in name]
        texts = [(self.ours / name).read_text(errors="replace") for name in files]
        for file in random.Random(SEED).sample(files, len(files)):
            if sum(Path(file).stem in text for text in texts) > FEW_USERS:
                continue
            members = (each for top in self.ask("outline", file)["items"] for each in top.get("children", ()))
            if method := next((each for each in members if each["kind"] == "method" and each["name"].isalpha()), None):
                yield f"{file}:{method['line']}:{method['col']}", method

    def edit_and_ask(self, target: str) -> tuple[float, float]:
        """The seconds of lspan's answer and of sbt's compile, after the same edit."""
        before = self.ask("references", target)
        for root in (self.ours, self.theirs):
            with open(root / target.partition(":")[0], "a") as file:
                file.write(f"\n// {time.time_ns()}\n")
        began = time.monotonic()
        after = self.ask("references", target)
        answered = time.monotonic()
        self.sbt.begin()
        self.sbt.await_success()
        compiled = time.monotonic()
        assert (after["total"], after.get("gaps")) == (before["total"], before.get("gaps")), (before, after)
        assert not {gap["kind"] for gap in after.get("gaps", ())} & {"stale_index", "no_index", "build", "server"}, (
            after
        )
        return answered - began, compiled - answered

    def rename(self, methods: Iterator[tuple[str, Answer]]) -> None:
        """One that few files use, so that it is soon compiled. sbt's own compile is the judge."""
        for target, method in methods:
            if 1 <= self.ask("references", target)["total"] <= 3:
                began, answer = time.monotonic(), self.ask("rename", target, f"{method['name']}Renamed")
                if answer.get("applied"):
                    seconds = time.monotonic() - began
                    print(f"rename of {method['name']}, with its check: {seconds:.1f} s, {answer['edits']} edits")
                    assert not answer["diagnostics"], answer
                    for name in answer["files"]:
                        (self.theirs / name).write_bytes((self.ours / name).read_bytes())
                    self.sbt.begin()
                    return self.sbt.await_success()
        raise RuntimeError("no method could be renamed")

    def run(self) -> bool:
        methods = self.methods()
        self.sbt.begin()  # beside lspan's first compile, to save time
        began, first = time.monotonic(), self.ask("references", next(methods)[0])
        print(f"first references: {time.monotonic() - began:.0f} s, {first['total']} uses", flush=True)
        self.sbt.await_success()
        times = [self.edit_and_ask(next(methods)[0]) for _ in range(WARM_UP + EDITS)][WARM_UP:]
        ours, theirs = (statistics.median(side) for side in zip(*times, strict=True))
        ratio = statistics.median(one / other for one, other in times)
        print(
            f"after an edit: references {ours:.2f} s, sbt {theirs:.2f} s, ratio {ratio:.2f} (target {TARGET})",
            flush=True,
        )
        began, problems = time.monotonic(), self.ask("diagnostics")
        print(f"diagnostics: {time.monotonic() - began:.2f} s, {problems['warnings']} warnings")
        self.rename(methods)
        print(f"memory: {sum(item.get('memory_mb', 0) for item in self.ask('status')['items'])} MB")
        others = [
            line
            for line in git(self.ours, "status", "--porcelain", "--ignored").split("\n")
            if line[:2] not in ("", " M")
        ]
        assert not others and not problems["errors"], (others, problems)
        return ratio <= TARGET


def edit_loop(project: str = "scalaz") -> bool:
    with tempfile.TemporaryDirectory(prefix="lspan-") as name:
        folder = Path(name).resolve()
        for side in ("ours", "theirs"):
            if os.path.isdir(project):
                git(folder, "clone", "-q", Path(project).resolve(), side)
            else:
                copy_of(project, folder / side)
        loop = Loop(folder / "ours", folder / "theirs", folder / "state")
        try:
            return loop.run()
        finally:
            loop.sbt.group.kill()
            subprocess.run([LSPAN, "daemon", "stop"], env=loop.env, capture_output=True)
