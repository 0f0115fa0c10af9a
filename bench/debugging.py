"""Seeded faults in real projects: `python -m bench.debugging [python go java] [--faults N] [--kills N] [--seed N]`.

For each fault, one `debug` call on a test that it breaks is held against that test's plain run: it must show the frame
that the run's own output names and the same message, within 1,500 tokens. It may take three times as long as the plain
run, plus the adapter's start, which is the time until an empty program is let run. Both runs begin with a changed
source. Then runs are ended at seeded moments, and no process may be left.
"""

import argparse
import asyncio
import contextlib
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

from adapter.core.paging import token_estimate
from bench.changes import functions
from bench.tested_projects import Chi, CommonsCli, Sqlparse
from tests.harness.commands import run
from tests.harness.inprocess import InProcess
from tests.harness.support import LSPAN, write
from toon.views import AGENT, render

TOKENS = 1500
SLOWDOWN = 3
_RUN_SECONDS = 90  # a fault may make a test endless
_MARK = "LSPAN_BENCH_KILLS"
_SWAPS = (
    (" == ", " != "), (" != ", " == "), (" + ", " - "), (" - ", " + "), (" < ", " <= "), (" > ", " <= "),
    (" and ", " or "), (" && ", " || "), (" || ", " && "), (" is None", " is not None"), ("[0]", "[1]"),
    ("if not ", "if "), ("if (!", "if ("), ("if !", "if "), ("(0, ", "(1, "),
)  # fmt: skip


class Truth(NamedTuple):
    """What a plain run says of its first failure."""

    place: str  # the innermost in the project, as a file's name and a line
    message: str
    is_assertion: bool


def printed(*command: str | Path, cwd: Path, env: dict[str, str] | None = None) -> str:
    return subprocess.run(
        ["timeout", "-s", "KILL", str(_RUN_SECONDS), *map(str, command)], cwd=cwd, env={**os.environ, **(env or {})},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace",
    ).stdout  # fmt: skip


class Python(Sqlparse):
    comment = "#"

    def prepare(self, root: Path) -> str:
        """Returns a command that does nothing."""
        self._make_environment()
        return "python -c pass"

    def _pytest(self, root: Path, *words: str) -> str:
        env = {"PYTHONPYCACHEPREFIX": f"{root.parent}/bytecode", "PYTHONDONTWRITEBYTECODE": ""}
        return printed(self.python, "-m", "pytest", "-q", "-p", "no:cacheprovider", *words, cwd=root, env=env)

    def broken_test(self, root: Path) -> str | None:
        found = re.search(r"^FAILED (\S+?)(?:\[.*)?(?: - .*)?$", self._pytest(root, "-x", "--tb=no"), re.MULTILINE)
        return found and found[1]

    def plain(self, root: Path, test: str) -> Truth | None:
        trace = self._pytest(root, "-x", "--tb=native", "-vvv", test)
        places = re.findall(rf'File "{re.escape(str(root))}/(?:.*/)?(.*)", line (\d+)', trace)
        said = re.findall(r"^(?:\w+\.)*(\w+(?:Error|Exception|Iteration)|Failed)\b:? ?(.*)", trace, re.MULTILINE)
        return (
            Truth(":".join(places[-1]), said[-1][1], said[-1][0] in ("AssertionError", "Failed"))
            if places and said
            else None
        )


class Go(Chi):
    comment, sources = "//", "*.go"

    def prepare(self, root: Path) -> str:
        write(root.parent, {"empty.go": "package main\n\nfunc main() {}\n"})
        run("go", "build", "-o", "empty", "empty.go", cwd=root.parent)
        return f"{root.parent}/empty"

    def broken_test(self, root: Path) -> str | None:
        trace = printed("go", "test", "-vet=off", "-failfast", "-timeout=20s", "-skip=ThreadSafe", ".", cwd=root)
        found = re.search(r"^--- FAIL: (\w+)", trace, re.MULTILINE)
        return found and found[1]

    def plain(self, root: Path, test: str) -> Truth | None:
        trace = printed("go", "test", "-count=1", "-v", f"-run=^{test}$", ".", cwd=root)
        logged = re.findall(r"^ +(\w+\.go):(\d+): (.*)", trace, re.MULTILINE)
        for file, line, message in logged:
            if "t.Log" not in (root / file).read_text().split("\n")[int(line) - 1]:
                return Truth(f"{file}:{line}", message, is_assertion=True)
        panic = re.search(
            rf"^panic: (.*?)(?: \[recovered.*)?\n(?s:.*?)^\t{re.escape(str(root))}/(\S+:\d+)", trace, re.MULTILINE
        )
        return Truth(panic[2], panic[1], is_assertion=False) if panic else None


class Java(CommonsCli):
    comment = "//"

    def prepare(self, root: Path) -> str:
        plugin = "<plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin>"
        pom = (
            (root / "pom.xml")
            .read_text()
            .replace("</project>", f"<build><plugins>{plugin}</plugins></build></project>")
        )
        write(root, {".gitignore": "target\n", "pom.xml": pom})
        self._broken_anyway = self.failing(root, [])
        write(root.parent, {"Empty.java": "class Empty { public static void main(String[] words) {} }"})
        run("javac", "Empty.java", cwd=root.parent)
        return f"java -cp {root.parent} Empty"

    def _compile(self, root: Path, classes: str, files: list[str], *before: str) -> str:
        sources = [file for file in files if file.endswith(".java")]
        return super()._compile(root, classes if sources else f"{root.parent}/classes", sources, *before)

    def broken_test(self, root: Path) -> str | None:
        with contextlib.suppress(AssertionError):  # it does not compile
            return min(self.failing(root, []) - self._broken_anyway, default=None)
        return None

    def plain(self, root: Path, test: str) -> Truth | None:
        trace = printed("mvn", "-B", "-q", "test", f"-Dtest={test}", "-DtrimStackTrace=false", cwd=root)
        first = re.search(
            r"<<< (FAILURE|ERROR)!\n([\w.$]+):? ?(.*)((?s:.*?))\n(?:\n\[|\[ERROR)", trace.partition(" in org.")[2]
        )
        places = first and re.findall(
            r"\tat org\.apache\.commons\.cli\..*\((.*:\d+)\)", first[4].rpartition("Caused by: ")[2]
        )
        return Truth(places[0], first[3], first[1] == "FAILURE") if first and places else None


PROJECTS = {"python": Python(), "go": Go(), "java": Java()}
Project = Python | Go | Java


def faults(project: Project, root: Path, seed: int) -> Iterator[tuple[Path, str, str]]:
    """One swapped operator in each function: the file, its new text, and a name for the fault."""
    chance = random.Random(seed)
    for path, content, symbol in functions(project, root, seed):
        options = [
            (symbol.start + found.start(), old, new)
            for old, new in _SWAPS
            for found in re.finditer(re.escape(old), content[symbol.start : symbol.end])
        ]
        if options:
            at, old, new = chance.choice(options)
            yield path, content[:at] + new + content[at + len(old) :], f"{symbol.path} ({old.strip()} to {new.strip()})"


def _words(text: str) -> list[str]:
    """Without what differs from run to run: addresses and ports."""
    return re.findall(r"\w+", re.sub(r"0x\w+|\d{5,}|\\[nt]", " ", text))


def objections(answer: dict, truth: Truth) -> list[str]:
    if not answer.get("complete") or not answer["items"]:
        return [str(answer.get("message") or answer.get("gaps") or "no failure")]
    item = answer["items"][0]
    # An assertion's helper may report its caller's line.
    frames = [item, *item["frames"]] if truth.is_assertion else [item]
    found = []
    if truth.place not in [f"{os.path.basename(frame['file'])}:{frame['line']}" for frame in frames]:
        found.append(f"not at {truth.place}")
    if set(_words(truth.message[:150])[:-1] or _words(truth.message[:150])) - set(_words(item.get("message", ""))):
        found.append(f"not {truth.message!r}")
    if not any(frame.get("locals") for frame in (item, *item["frames"])):
        print("    (its frames have no locals)")
    return found


async def timed(lspan: InProcess, **arguments: object) -> tuple[dict, float]:
    began = time.monotonic()
    return await lspan.call("debug", wait=3600, timeout=600, **arguments), time.monotonic() - began


async def start_of(lspan: InProcess, command: str) -> float:
    began, stages = time.monotonic(), {}
    await lspan.dispatcher.call("debug", {"command": command}, lambda stage: stages.setdefault(stage, time.monotonic()))
    return next(moment for stage, moment in stages.items() if stage.endswith(": running")) - began


async def measure(project: Project, lspan: InProcess, count: int, seed: int) -> tuple[bool, str, float]:
    """Also gives the last test, and the time to debug it."""
    root = lspan.root
    nothing = await asyncio.to_thread(project.prepare, root)
    await timed(lspan, command=nothing)
    start = statistics.median([await start_of(lspan, nothing) for _ in range(3)])
    shown, in_time, sizes, ratios, last = 0, 0, [], [], ("", 0.0)
    for path, text, name in faults(project, root, seed):
        original = path.read_bytes()
        path.write_bytes(text.encode())
        if test := await asyncio.to_thread(project.broken_test, root):
            if not sizes:  # both fill their caches
                await asyncio.to_thread(project.plain, root, test)
                await timed(lspan, target=test)
            path.write_bytes(f"{text}\n{project.comment} {time.time()}\n".encode())
            began = time.monotonic()
            truth = await asyncio.to_thread(project.plain, root, test)
            plain = time.monotonic() - began
        if test and truth:
            path.write_bytes(f"{text}\n{project.comment} {time.time()}\n".encode())
            answer, seconds = await timed(lspan, target=test)
            sizes.append(max(token_estimate(render(answer, form)) for form in ("text", AGENT)))
            ratios.append((seconds - start) / plain)
            wrong = objections(answer, truth)
            shown += not wrong and sizes[-1] <= TOKENS
            in_time += ratios[-1] <= SLOWDOWN
            last = test, seconds
            kind = "a wrong value" if truth.is_assertion else "raised"
            print(
                f"  {name}: {kind} at {truth.place}, {sizes[-1]} tokens, {seconds:.2f} s against {plain:.2f} s",
                *wrong,
                flush=True,
            )
            if wrong or "--verbose" in sys.argv:
                print(render(answer, "text"))
        path.write_bytes(original)
        if len(sizes) == count:
            break
    print(
        f"{project.name}: {shown} of {len(sizes)} faults shown, in a median of {statistics.median(sizes):.0f} tokens "
        f"and at most {max(sizes)}; beyond the adapter's start of {start:.2f} s, a median of "
        f"{statistics.median(ratios):.2f} times the plain run and at most {max(ratios):.2f} "
        f"(target {SLOWDOWN}: met by {in_time})",
        flush=True,
    )
    return shown == in_time == count, *last


def marked(mark: str) -> list[psutil.Process]:
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.environ().get(_MARK) == mark and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


async def kills(project: Project, root: Path, test: str, seconds: float, count: int, seed: int) -> bool:
    """A cancelled call, a time-out and a SIGKILL of lspan in turn, each within the time that the run takes."""
    chance, clean, under_way = random.Random(seed), 0, 0
    for number in range(count):
        mark, moment = os.urandom(4).hex(), chance.uniform(0, seconds)
        env = {**project.env, _MARK: mark}
        lspan = InProcess(root, **env)
        if number % 3 == 2:
            with subprocess.Popen(
                [*LSPAN, "debug", test, "--no-daemon"], cwd=root, env={**os.environ, **env}, stdout=subprocess.DEVNULL
            ) as command:
                while command.poll() is None and len(marked(mark)) < 2:  # its own start does not count
                    await asyncio.sleep(0.05)
                await asyncio.sleep(moment)
                under_way += len(marked(mark)) > 1
                command.kill()
        else:
            call = asyncio.create_task(
                lspan.call("debug", target=test, wait=3600, timeout=moment + 0.01 if number % 3 else 600)
            )
            await asyncio.sleep(moment * 0.6 if number % 3 else moment)
            under_way += bool(marked(mark))
            if not number % 3:
                call.cancel()
            await asyncio.wait([call])
        left = marked(mark)
        for _ in range(100):
            await asyncio.sleep(0.1 if (left := marked(mark)) else 0)
            if not left:
                break
        clean += not left
        for process in left:
            print(f"  left by kill {number} at {moment:.2f} s: {process.cmdline()[:3]}")
            process.kill()
        await lspan.engine.close()
    print(f"{project.name}: {clean} of {count} kills left no process; {under_way} met a run under way", flush=True)
    return clean == count


async def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=list(PROJECTS))
    for name, default in (("--faults", 10), ("--kills", 12), ("--seed", 1)):
        parser.add_argument(name, type=int, default=default)
    parser.add_argument("--verbose", action="store_true", help="print every answer")
    given, outcomes = parser.parse_args(), []
    for project in map(PROJECTS.__getitem__, given.languages):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["LSPAN_STATE_DIR"] = f"{folder}/state"
            root = project.copy(Path(folder).resolve() / "root")
            lspan = InProcess(root, **project.env)
            is_met, test, seconds = await measure(project, lspan, given.faults, given.seed)
            await lspan.engine.close()
            outcomes += [is_met, await kills(project, root, test, seconds, given.kills, given.seed)]
    return not all(outcomes)


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
