"""Seeded breaking changes in real projects: `python -m bench.changes [python go java] [since impact] [SEED]`.

`diagnostics --since` is compared with the project's compiler, and `impact` with the tests that really fail.
"""

import asyncio
import os
import random
import re
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from adapter.model.symbols import Symbol
from adapter.syntax.language import grammar_of
from bench.tested_projects import PROJECTS, QUICK_TO_CHECK, Project
from lsp_clients.base.positions import Text
from tests.harness.commands import commit_all, git
from tests.harness.inprocess import InProcess

CHANGES = 20
SHIFT = 3
_PARAMETER = {"python": "seeded_a, seeded_b, ", "go": "seeded int, ", "java": "int seeded, "}
_THROW = {"go": '{ panic("seeded");', "java": '{ if (true) throw new AssertionError("seeded");'}
# Go and Java projects have no errors of their own, so they are given some that must not be reported.
_OLD_ERRORS = {
    "python": {},
    "go": {"old/old.go": "package old\n\nvar A int = missing\n\nfunc B() string { return 1 }\n"},
    "java": {
        "src/main/java/old/Old.java": 'package old;\n\nclass Old {\n  int a = missing;\n  int b() { return ""; }\n}\n'
    },
}


def functions(project: Project, root: Path, seed: int) -> Iterator[tuple[Path, str, Symbol]]:
    """The production code's, in a seeded order."""
    found = []
    for path in sorted(root.glob(project.sources)):
        name, text = str(path.relative_to(root)), Text(path.read_bytes().decode())
        grammar = grammar_of(name)
        symbols = () if grammar.is_test(name) else grammar.outline(grammar.parse(text), text).symbols
        found += [(path, text.content, each) for each in symbols if each.kind in ("function", "method", "constructor")]
    random.Random(seed).shuffle(found)
    return iter(found)


def misdeclared(language: str, content: str, symbol: Symbol, kind: int) -> str:
    """Renames or deletes a function, or adds a parameter, and leaves its users and all line numbers alone."""
    end = symbol.at + len(symbol.name)
    if kind == 0:
        return f"{content[:end]}Seeded{content[end:]}"
    if kind == 1:
        return content[: symbol.start] + "\n" * content.count("\n", symbol.start, symbol.end) + content[symbol.end :]
    head = re.compile(r"\((?:self, *)?").search(content, end)
    assert head
    added = _PARAMETER[language].rstrip(", ") if content[head.end()] == ")" else _PARAMETER[language]
    return content[: head.end()] + added + content[head.end() :]


def throwing(language: str, content: str, symbol: Symbol) -> str:
    """The worst case for `impact`: every test that runs the function fails, however it got there."""
    if language == "python":
        head = re.compile(r":[ \t]*(?:#.*)?\n+([ \t]+)").search(content, symbol.at, symbol.end)
        return f"{content[: head.end()]}raise SystemError\n{head[1]}{content[head.end() :]}" if head else content
    body = re.compile(r"\{(?=\r?\n)(?!\s*(?:this|super)\()").search(content, symbol.at, symbol.end)
    return content[: body.start()] + _THROW[language] + content[body.end() :] if body else content


class Recall:
    def __init__(self, project: Project, lspan: InProcess) -> None:
        self.project, self.lspan = project, lspan
        self.failed = self.found = self.dragged = 0
        self.shares: list[float] = []
        self.needed: list[float] = []

    async def prepare(self) -> None:
        listed = await self.lspan.whole("list_tests", limit=5000)
        self.tests = sorted({item["id"].partition("[")[0] for item in listed["items"]})
        self.broken = await asyncio.to_thread(self.project.failing, self.lspan.root, self.tests)

    async def measure(self, what: str) -> None:
        failing = await asyncio.to_thread(self.project.failing, self.lspan.root, self.tests) - self.broken
        if not failing:
            return
        answer = await self.lspan.call("impact", since="HEAD", limit=5000, timeout=3600)
        missed = failing - set(answer["tests"])
        if missed:
            dragged = missed - await asyncio.to_thread(self.project.failing_apart, self.lspan.root, missed)
            missed, failing, self.dragged = missed - dragged, failing - dragged, self.dragged + len(dragged)
        self.failed, self.found = self.failed + len(failing), self.found + len(failing) - len(missed)
        self.shares.append(answer["tests_selected"] / answer["tests_total"])
        self.needed.append(len(failing) / answer["tests_total"])
        notes = [f"MISSED {sorted(missed)[:4]}"] * bool(missed) + answer.get("gaps", [])[:2]
        print(f"  {what}: {len(failing)} fail, {answer['tests_selected']} selected", *notes, flush=True)

    def report(self, what: str) -> bool:
        print(
            f"{self.project.name}, impact of {len(self.shares)} {what}: recall {self.found} of {self.failed}; of "
            f"{len(self.tests)} tests, selected a mean of {statistics.mean(self.shares):.0%} and a median of "
            f"{statistics.median(self.shares):.0%}; a mean of {statistics.mean(self.needed):.0%} fail; "
            f"{self.dragged} more failed only in the wake of others",
            flush=True,
        )
        return self.found == self.failed


async def impact(language: str, project: Project, lspan: InProcess, seed: int) -> bool:
    recall = Recall(project, lspan)
    await recall.prepare()
    idle = await asyncio.to_thread(project.never_run, lspan.root)
    for path, content, symbol in functions(project, lspan.root, seed):
        changed = throwing(language, content, symbol)
        if changed != content and (str(path.relative_to(lspan.root)), symbol.line) not in idle:
            path.write_bytes(changed.encode())
            await recall.measure(symbol.path)
            path.write_bytes(content.encode())
        if len(recall.shares) == CHANGES:
            break
    return recall.report("functions that throw")


async def since(language: str, project: Project, lspan: InProcess, seed: int) -> bool:
    root, recall = lspan.root, Recall(project, lspan)
    if language == "python":  # elsewhere such a change stops the build, and no test runs
        await recall.prepare()
    for name, content in _OLD_ERRORS[language].items():
        (root / name).parent.mkdir()
        (root / name).write_text(content)
        commit_all(root)
    old = await asyncio.to_thread(project.errors, root)
    made = exact = expected_count = beyond_count = 0
    for path, content, symbol in functions(project, root, seed + 1):
        path.write_bytes(misdeclared(language, content, symbol, made % 3).encode())
        for file in (shifted := {file for file, _, _ in old}):
            (root / file).write_bytes(b"\n" * SHIFT + (root / file).read_bytes())
        moved = {(file, line + SHIFT * (file in shifted), message) for file, line, message in old}
        expected = {each[:2] for each in await asyncio.to_thread(project.errors, root) - moved}
        if expected:
            answer = await lspan.call(
                "diagnostics", since="HEAD", severity="error", paths=project.paths, limit=5000, timeout=3600
            )
            reported = {(item["file"], item["line"]) for item in answer["items"]}
            # Go's compiler skips the packages that import a broken one, and the tests of a broken one.
            unbuilt = language == "go" and not all(file.endswith("_test.go") for file, _ in expected)
            built = {(os.path.dirname(file), file.endswith("_test.go")) for file, _ in expected}
            beyond = {
                each
                for each in reported
                if unbuilt and (os.path.dirname(each[0]), each[0].endswith("_test.go")) not in built
            }
            wrong = (reported - beyond) ^ expected
            made, exact = made + 1, exact + (not wrong and answer["complete"])
            expected_count, beyond_count = expected_count + len(expected), beyond_count + len(beyond)
            notes = [f"MISSED {sorted(expected - reported)[:4]} EXTRA {sorted(wrong - expected)[:4]}"] * bool(wrong)
            print(
                f"  {symbol.path}: {len(expected)} lines, {answer['old']} old",
                *notes,
                *answer.get("gaps", [])[:2],
                flush=True,
            )
            if language == "python":
                await recall.measure(symbol.path)
        git(root, "checkout", "-q", ".")
        if made == CHANGES:
            break
    print(
        f"{project.name}, since: {exact} of {made} changes exactly as the compiler ({expected_count} broken lines; "
        f"{beyond_count} more where it stops short), beside {len(old)} old errors that moved",
        flush=True,
    )
    return (language != "python" or recall.report("changed declarations")) and exact == made


async def main(words: list[str]) -> int:
    passed, seed = True, next((int(word) for word in words if word.isdigit()), 1)
    checks = [each for each in (impact, since) if each.__name__ in words] or [impact, since]
    for language in [each for each in PROJECTS if each in words] or PROJECTS:
        for check in checks:
            with tempfile.TemporaryDirectory() as folder:
                project = (QUICK_TO_CHECK if check is since else PROJECTS)[language]
                lspan = InProcess(project.copy(Path(folder, "root")), LSPAN_STATE_DIR=f"{folder}/state", **project.env)
                try:
                    passed &= await check(language, project, lspan, seed)
                finally:
                    await lspan.engine.close()
    return int(not passed)


if __name__ == "__main__":
    sys.exit(asyncio.run(main(sys.argv[1:])))
