"""From a fresh clone to a rename, and a question after an edit against sbt's own incremental compile.

Each side has a clone, compiles all modules with their tests, and gets the same edits. The target is held against sbt as
a user runs it: with its default options, and without SemanticDB. The same sbt is then timed with SemanticDB on.
"""

import itertools
import json
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from bench.projects import copy_of
from lsp_clients.base.process import Group
from tests.harness.commands import git, run
from tests.harness.rpc import LSPAN, family

TARGET = 1.3
FILES, ROUNDS, SEED = 4, 2, 1  # a round edits each file once; one more comes first, as a warm-up
FEW_USERS = 6
SEMANTICDB = (
    "set every semanticdbEnabled := true",
    'set every semanticdbVersion := "latest.release"',
)
Answer = dict[str, Any]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def compare(label: str, ours: list[Cost], theirs: list[Cost]) -> float:
    """Prints the medians of two sides' costs for the same edits. Gives the median of the edits' ratios."""
    ratio = statistics.median(one.seconds / other.seconds for one, other in zip(ours, theirs, strict=True))
    lspan, sbt = (Cost(*map(statistics.median, zip(*side, strict=True))) for side in (ours, theirs))
    print(
        f"after an edit: references {lspan.seconds:.2f} s ({lspan.cpu_seconds:.2f} s of CPU), "
        f"{label} {sbt.seconds:.2f} s ({sbt.cpu_seconds:.2f} s of CPU), ratio {ratio:.2f}",
        flush=True,
    )
    return ratio


def add_code(file: Path, name: str) -> None:
    with open(file, "a") as source:
        source.write(f"\nprivate object {name} {{ def twice(n: Int): Int = 2 * n }}\n")


class OwnSbt:
    def __init__(self, root: Path) -> None:
        found = run(LSPAN, "install", "scala-build").partition(": ")[2].strip()
        program = f"{found}/share/sbt/bin/sbt" if os.path.isdir(found) else found
        options = ["-Dsbt.server.autostart=false", "-Dsbt.color=false", "-Dsbt.supershell=false"]
        self.group = Group([program, *options, "shell"], str(root), os.environ, merge_errors=True)

    def begin(self, *commands: str) -> None:
        assert self.group.process.stdin
        self.group.process.stdin.write("\n".join([*commands, "Test/compile", ""]).encode())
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

    def compile(self, *commands: str) -> None:
        self.begin(*commands)
        self.await_success()


class Loop:
    def __init__(self, ours: Path, theirs: Path, state: Path) -> None:
        self.ours, self.theirs, self.sbt = ours, theirs, OwnSbt(theirs)
        self.env = {**os.environ, "LSPAN_STATE_DIR": str(state)}
        self.names = (f"Edit{number}" for number in itertools.count())

    def ask(self, *words: str) -> Answer:
        command = [LSPAN, *words, "--format", "json", "--timeout", "1500"]
        return dict(json.loads(subprocess.run(command, cwd=self.ours, env=self.env, capture_output=True).stdout))

    def methods(self) -> Iterator[tuple[str, Answer]]:
        """One with uses of each main source that has no trait and that few others name, in a seeded order.

        After an edit of any other, sbt may compile much of the project again, which would take this run minutes.
        """
        files = [name for name in git(self.ours, "ls-files", "*.scala").split("\n") if "src/main/scala/" in name]
        texts = {name: (self.ours / name).read_text(errors="replace") for name in files}
        for file in random.Random(SEED).sample(files, len(files)):
            users = sum(Path(file).stem in text for text in texts.values())
            if users > FEW_USERS or re.search(r"^[\w\[\] ]*\btrait ", texts[file], re.MULTILINE):
                continue
            members = (member for top in self.ask("outline", file)["items"] for member in top.get("children", ()))
            for method in (member for member in members if member["kind"] == "method" and member["name"].isalpha()):
                target = f"{file}:{method['line']}:{method['col']}"
                if self.ask("references", target).get("total"):
                    yield target, method
                    break

    def cost_of(self, work: Callable[[], object]) -> Cost:
        """Waits for both sides to be idle first, as a JVM goes on optimising after its work."""
        processes = [*family(self.ask("status")["pid"]), *family(self.sbt.group.process.pid)]

        def cpu_seconds() -> float:
            return float(sum(sum(process.cpu_times()[:2]) for process in processes if process.is_running()))

        for _ in range(15):
            used = cpu_seconds()
            time.sleep(0.1)
            if cpu_seconds() - used < 0.015:
                break
        began, used = time.monotonic(), cpu_seconds()
        work()
        return Cost(time.monotonic() - began, cpu_seconds() - used)

    def time_lspan(self, target: str, name: str) -> Cost:
        before, after = self.ask("references", target), Answer()

        def edit_and_ask() -> None:
            add_code(self.ours / target.partition(":")[0], name)
            after.update(self.ask("references", target))

        cost = self.cost_of(edit_and_ask)
        assert (after["total"], after.get("gaps")) == (before["total"], before.get("gaps")), (before, after)
        kinds = {gap["kind"] for gap in after.get("gaps", ())}
        assert kinds.isdisjoint(("stale_index", "no_index", "build", "server")), after
        return cost

    def time_sbt(self, target: str, name: str) -> Cost:
        def edit_and_compile() -> None:
            add_code(self.theirs / target.partition(":")[0], name)
            self.sbt.compile()

        return self.cost_of(edit_and_compile)

    def rename(self, methods: Iterator[tuple[str, Answer]]) -> None:
        """One with few uses that overrides nothing, so that it is soon compiled. sbt's own compile is the judge."""
        for target, method in methods:
            if self.ask("references", target)["total"] <= 3 and not self.ask("super_methods", target)["total"]:
                began, answer = time.monotonic(), self.ask("rename", target, f"{method['name']}Renamed")
                if answer.get("applied"):
                    seconds = time.monotonic() - began
                    print(f"rename of {method['name']}, with its check: {seconds:.1f} s, {answer['edits']} edits")
                    assert not answer["diagnostics"], answer
                    for name in answer["files"]:
                        (self.theirs / name).write_bytes((self.ours / name).read_bytes())
                    return self.sbt.compile()
        raise RuntimeError("no method could be renamed")

    def run(self) -> bool:
        methods = self.methods()
        self.sbt.begin()  # beside lspan's first compile, to save time
        began, first = time.monotonic(), next(methods)
        print(f"first references, beside sbt's own first compile: {time.monotonic() - began:.0f} s", flush=True)
        self.sbt.await_success()
        targets = [target for target, _ in (first, *itertools.islice(methods, FILES - 1))]
        ours, theirs = [], []
        for target, name in zip(targets * (1 + ROUNDS), self.names, strict=False):
            ours.append(self.time_lspan(target, name))
            theirs.append(self.time_sbt(target, name))
        ratio = compare("plain sbt", ours[len(targets) :], theirs[len(targets) :])
        began, problems = time.monotonic(), self.ask("diagnostics")
        print(f"diagnostics: {time.monotonic() - began:.2f} s, {problems['warnings']} warnings")
        self.rename(self.methods())
        print(f"memory: {sum(item.get('memory_mb', 0) for item in self.ask('status')['items'])} MB")
        others = [
            line
            for line in git(self.ours, "status", "--porcelain", "--ignored").split("\n")
            if line[:2] not in ("", " M")
        ]
        assert not others and not problems["errors"], (others, problems)
        self.sbt.compile(*SEMANTICDB)
        indexing = [self.time_sbt(target, next(self.names)) for target in targets]
        compare("sbt with SemanticDB", ours[-len(targets) :], indexing)
        print(f"the target of {TARGET} against plain sbt is {'met' if ratio <= TARGET else 'MISSED'}")
        return ratio <= TARGET


def edit_loop(project: str = "scala-parallel") -> bool:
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
