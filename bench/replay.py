"""Stored facts against none, over a real history: `python -m bench.replay CHECKOUT [--commits 100] [--seed N]`.

The last commits that change a source are replayed in a scratch clone, with a seeded edit after each. After every step,
a daemon with the cache and one without are asked the same questions, some new and some recurring. Where they differ, a
newly started server decides: a server's own answers can depend on what it was asked before.
"""

import argparse
import asyncio
import contextlib
import json
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS
from adapter.syntax.grammar import WORD
from adapter.syntax.language import Language, language_of
from bench.seeded_edits import Edit, seeded_edit, symbols_in
from lsp_clients.base.positions import Text
from lsp_clients.config import catalog
from lspan.settings import settings_of
from tests.harness.commands import git
from tests.harness.inprocess import InProcess
from tests.harness.rpc import LSPAN, Mcp, lspan_command, mcp
from tests.harness.support import write

Answer = dict[str, Any]
Question = tuple[str, dict[str, Any]]

RECURRING = 10
RESTART_EVERY = 30  # commits
SECONDS = 600
_TOOLS = {
    "references": 5, "definition": 2, "symbol_info": 2, "implementations": 1, "call_hierarchy": 2,
    "type_hierarchy": 1, "diagnostics": 4,
}  # fmt: skip


class History:
    """A scratch clone that goes through a project's commits."""

    def __init__(self, checkout: Path, root: Path, commits: int, *, with_builds: bool) -> None:
        git(root.parent, "clone", "-q", "--shared", checkout, root)
        self.root, self._undo = root, dict[str, bytes | None]()
        languages = Counter(language_of(file) for file in git(root, "ls-files").splitlines())
        self.language: Language = next(
            each for each, _ in languages.most_common() if each.extensions and not each.is_prose
        )
        patterns = [f"*{ending}" for ending in self.language.extensions]
        listed = git(root, "rev-list", "--first-parent", f"--max-count={commits + 1}", "HEAD", "--", *patterns)
        self.commits = listed.split()[::-1]
        spec = catalog.load(str(root), settings_of({}, "/")).for_file(f"file{self.language.extensions[0]}")
        assert spec
        self._kept = [] if with_builds else [f":(exclude,glob)**/{name}" for name in spec.build_files]

    def go_to(self, commit: str) -> None:
        write(
            self.root,
            {file: data for file, data in self._undo.items() if data is not None or (self.root / file).exists()},
        )
        self._undo = {}
        git(self.root, "restore", "--source", commit, "--staged", "--worktree", "--", ".", *self._kept)
        git(self.root, "update-ref", "HEAD", commit)

    def apply(self, edit: Edit) -> None:
        for file in edit:
            self._undo.setdefault(file, (self.root / file).read_bytes() if (self.root / file).exists() else None)
        write(self.root, edit)

    def sources(self) -> dict[str, str]:
        names = git(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
        own = (name for name in sorted(names) if name.endswith(self.language.extensions))
        return {
            name: (self.root / name).read_bytes().decode(errors="replace")
            for name in own
            if (self.root / name).is_file()
        }


def new_question(sources: dict[str, str], chance: random.Random) -> Question:
    (tool,) = chance.choices(list(_TOOLS), list(_TOOLS.values()))
    kinds = {"type_hierarchy": TYPE_KINDS, "call_hierarchy": CALLABLE_KINDS}.get(tool, TYPE_KINDS | CALLABLE_KINDS)
    declared = [(file, each) for file in sources for each in symbols_in(file, sources[file]) if each.kind in kinds]
    file = chance.choice(list(sources))
    if tool == "diagnostics" or not declared:
        return "diagnostics", {"paths": [file], "severity": "hint", "limit": 500}
    if tool in ("definition", "symbol_info"):
        names = {symbol.name for _, symbol in declared}
        if words := [word for word in WORD.finditer(sources[file]) if word[0] in names]:
            line, col = Text(sources[file]).position(chance.choice(words).start())
            return tool, {"target": f"{file}:{line}:{col}"}
    # A symbol that other files spell, as far as a few tries find one.
    tried = chance.sample(declared, min(len(declared), 4))
    file, symbol = max(tried, key=lambda pair: min(sum(pair[1].name in text for text in sources.values()), 3))
    paged = {} if tool in ("definition", "symbol_info") else {"limit": 500}
    return tool, {"target": f"{file}#{symbol.path}", **paged}


def differences(got: Answer, expected: Answer) -> str:
    def only(one: Any, other: Any) -> Any:
        return (
            [each for each in one if each not in other][:3]
            if isinstance(one, list) and isinstance(other, list)
            else one
        )

    keys = [key for key in sorted({*got, *expected}) if got.get(key) != expected.get(key)]
    return "\n".join(
        f"    {key}: {str(only(got.get(key), expected.get(key)))[:700]}\n"
        f"      but {str(only(expected.get(key), got.get(key)))[:700]}"
        for key in keys
    )


class Replay:
    def __init__(self, history: History, folder: Path, seed: int, questions: int) -> None:
        self.history, self.folder, self.questions = history, folder, questions
        self.chance = random.Random(seed)
        self.counts: Counter[str] = Counter()
        self.recurring: list[Question] = []
        self.stored_env = {"LSPAN_STATE_DIR": str(folder / "stored")}
        self.uncached_env = {"LSPAN_STATE_DIR": str(folder / "uncached"), "LSPAN_CACHE_MB": "0"}

    @contextlib.asynccontextmanager
    async def daemon(self, env: dict[str, str]) -> AsyncIterator[Mcp]:
        try:
            async with mcp([LSPAN, "serve", "--format", "json", "--tools", "all"], env, self.history.root) as client:
                yield client
        finally:
            await lspan_command(env, "daemon", "stop")

    async def from_a_new_server(self, question: Question) -> Answer:
        fresh = InProcess(self.history.root, LSPAN_STATE_DIR=str(self.folder / "fresh"), LSPAN_CACHE_MB="0")
        try:
            return dict(json.loads(json.dumps(await fresh.call(question[0], **question[1]), default=list)))
        finally:
            await fresh.engine.close()

    async def compare(self, stored: Mcp, uncached: Mcp, question: Question, step: str) -> bool:
        """Returns whether the question still has an answer."""
        tool, arguments = question
        before = (await stored.data("status"))["cache"]
        got = await stored.data(tool, **arguments, timeout=SECONDS)
        after = (await stored.data("status"))["cache"]
        expected = await uncached.data(tool, **arguments, timeout=SECONDS)
        is_whole_hit = after["hits"] > before["hits"] and after["misses"] == before["misses"]
        self.counts["questions"] += 1
        self.counts["complete"] += bool(got.get("complete"))
        self.counts["wholly from the cache"] += is_whole_hit
        if got != expected:
            fresh = await self.from_a_new_server(question)
            verdict = "the warm uncached server differs" if got == fresh else "DIFFERENT"
            self.counts[verdict] += 1
            print(f"{verdict} after {step}: {tool} {json.dumps(arguments)}; wholly from the cache: {is_whole_hit}")
            print(differences(expected if got == fresh else got, fresh), flush=True)
        return "error" not in got

    async def ask(self, stored: Mcp, uncached: Mcp, step: str) -> None:
        """No question comes twice in a step, so an answer from the cache has outlived a change."""
        chance = self.chance
        asked = chance.sample(self.recurring, min(self.questions - 1, len(self.recurring)))
        new = new_question(self.history.sources(), chance)
        for question in asked if new in asked else [*asked, new]:
            has_answer = await self.compare(stored, uncached, question, step)
            if not has_answer and question in self.recurring:
                self.recurring.remove(question)
            elif has_answer and question not in self.recurring and chance.random() < 0.3:
                self.recurring = [question, *self.recurring][:RECURRING]

    async def replay(self, stored: Mcp, uncached: Mcp, commit: str) -> None:
        self.history.go_to(commit)
        self.counts["commits"] += 1
        await self.ask(stored, uncached, commit[:10])
        what, edit = seeded_edit(self.history.sources(), self.chance)
        self.history.apply(edit)
        self.counts["edits"] += 1
        await self.ask(stored, uncached, f"{commit[:10]} and {what}")

    async def run(self, *, with_index: bool) -> bool:
        began, (first, *commits) = time.monotonic(), self.history.commits
        self.history.go_to(first)
        async with self.daemon(self.uncached_env) as uncached:
            for start in range(0, len(commits), RESTART_EVERY):
                async with self.daemon(self.stored_env) as stored:
                    if start == RESTART_EVERY and with_index:
                        indexed = await stored.data("index", timeout=SECONDS)
                        assert "error" not in indexed, indexed
                    for commit in commits[start : start + RESTART_EVERY]:
                        await self.replay(stored, uncached, commit)
        report = {"DIFFERENT": 0, **self.counts, "seconds": round(time.monotonic() - began)}
        print(self.history.language.name, json.dumps(report), flush=True)
        return not self.counts["DIFFERENT"] and self.counts["wholly from the cache"] > 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a git repository with its history, which is only read")
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--questions", type=int, default=3, help="after each commit, and after each edit")
    parser.add_argument("--builds", action="store_true", help="replay build files too, each of which voids everything")
    parser.add_argument("--no-index", action="store_true", help="do not run `index` after the first restart")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="lspan-replay-") as scratch:
        folder = Path(scratch).resolve()
        history = History(options.checkout.resolve(), folder / "root", options.commits, with_builds=options.builds)
        sys.exit(
            not asyncio.run(
                Replay(history, folder, options.seed, options.questions).run(with_index=not options.no_index)
            )
        )


if __name__ == "__main__":
    main()
