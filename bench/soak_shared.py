"""The soak's `--shared` mode: four agents and an outside writer in one checkout, through one daemon.

In each round every agent takes a step, all at once. Then the tree must hold every line that the outside writer wrote,
every edit that was reported as applied, no part of any other, and no refactoring that breaks the code. The seed fixes
the steps, but not how they interleave. A fifth connection keeps asking a cheap question about another root.
"""

import asyncio
import contextlib
import json
import random
import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bench.soak_shared_project import AGENTS, OutsideWriter, SharedCheckout
from tests.harness.rpc import Mcp, family, kill, mcp, spawn

WAIT_LIMIT = 0.25
TIMEOUT = 120
THINGS = ("Task", "note", "box", "made")
# Drawn like cards, so that a short run has each.
_STEPS = {"rename": 6, "break": 4, "note": 5, "note in saved": 2, "move": 2, "create": 1}
_FATES = {"wait": 8, "undo own": 3, "undo id": 2, "cancel": 5, "hang up": 1}
_ROUNDS = {"calm": 7, "undo another's": 1, "kill daemon": 1, "kill server": 1}
Answer = dict[str, Any]


def _deck(counts: dict[str, int], chance: random.Random) -> Iterator[str]:
    while True:
        yield from chance.sample(list(counts), sum(counts.values()), counts=list(counts.values()))


async def _until(condition: Callable[[], bool], work: asyncio.Future[Any]) -> None:
    while not (work.done() or condition()):
        await asyncio.wait([work], timeout=0.002)


class SharedSoak:
    def __init__(self, language: str, seed: int, folder: Path, lspan: str) -> None:
        self.language, self.folder, self.lspan = language, folder, lspan
        self.chance = random.Random(seed)
        self.env = {"LSPAN_STATE_DIR": str(folder / "state"), "LSPAN_INSTALL": "never"}
        self.checkout = SharedCheckout(folder / "shared", language)
        self.outside = OutsideWriter(self.checkout, seed)
        self.counts: Counter[str] = Counter()  # faults are in capitals
        self.step = 0
        self._decks = [_deck(each, self.chance) for each in (_STEPS, _FATES, _ROUNDS)]
        self._allowed = {(thing, agent): {0} for thing in THINGS for agent in range(AGENTS)}
        self._agents: dict[int, Mcp] = {}
        self._connections = contextlib.AsyncExitStack()
        self._rescued: set[str] = set()
        self._waits: list[float] = []
        self._kills = self._kills_seen = 0

    def fault(self, kind: str, about: object, count: int = 1) -> None:
        self.counts[kind] += count
        print(f"step {self.step} {kind}: {str(about)[:600]}", flush=True)

    async def connect(self, root: Path) -> Mcp:
        command = [self.lspan, "serve", "--format", "json", "--tools", "all"]
        return await self._connections.enter_async_context(mcp(command, self.env, root))

    async def ask(self, agent: int, tool: str, **arguments: Any) -> Answer:
        answer = await self._agents[agent].data(tool, **arguments, timeout=TIMEOUT)
        self._rescued.update(re.findall(r"is kept as (\S+):", answer.get("warning", "") + answer.get("message", "")))
        return answer

    def edit_for(self, kind: str, agent: int, new: int) -> tuple[str, str, dict[str, Any]]:
        """The thing that it changes, if it is meant to stay; the tool; its arguments."""
        task, note, box, _ = (f"{thing}{agent}x{min(self._allowed[thing, agent])}" for thing in THINGS)
        suffix, (tool, breaking) = f"{agent}x{new}", self.checkout.ways["breaking"]
        # The outside writer saves that file from what it has read, so there only its own lines must last.
        saved = {"path": "saved.txt", "old": rf"note{agent}x\d+", "new": f"note{suffix}", "regex": True}
        edits: dict[str, tuple[str, str, dict[str, Any]]] = {
            "rename": ("Task", "rename", {"target": task, "new_name": f"Task{suffix}"}),
            "break": ("", tool, {"target": task, **breaking}),
            "note": ("note", "replace_text", {"path": "log.txt", "old": f"{note};", "new": f"note{suffix};"}),
            "note in saved": ("", "replace_text", saved),
            "move": ("box", "move", {"path": box, "to": f"box{suffix}"}),
            "create": ("made", "create_file", {"path": f"made{suffix}.txt", "text": suffix}),
        }
        return edits[kind]

    async def take_step(self, agent: int, kind: str, fate: str, new: int, pause: float) -> None:
        thing, tool, arguments = self.edit_for(kind, agent, new)
        client, allowed = self._agents[agent], self._allowed.get((thing, agent), set())
        old = set(allowed)
        allowed.add(new)
        work = asyncio.create_task(self.ask(agent, tool, **arguments))
        if fate in ("cancel", "hang up"):
            sign = "_broken" if kind == "break" else f"{agent}x{new}"
            await asyncio.sleep(0)  # sends it
            if kind in ("rename", "break") and pause > 0.02:
                await _until(lambda: sign in self.checkout.text(self.checkout.sources[-1]), work)
            await asyncio.wait([work], timeout=pause / 4)
            if work.cancel():
                self.counts[fate] += 1
                if fate == "cancel":
                    client.send(method="notifications/cancelled", params={"requestId": client.last_id})
                    await client.data("status")
                else:
                    client.process.kill()
                    self._agents[agent] = await self.connect(self.checkout.root)
                return
        answer = await work
        self.judge(kind, answer, allowed, old, {new})
        if answer.get("applied") and fate.startswith("undo"):
            allowed |= old
            undone = await self.ask(agent, "undo", **({"own": True} if fate == "undo own" else {"id": answer["undo"]}))
            self.judge("undo", undone, allowed, {new}, old)
            if undone.get("undone", answer["undo"]) != answer["undo"]:
                self.fault("WRONG UNDO", undone)

    def judge(self, kind: str, answer: Answer, allowed: set[int], old: set[int], new: set[int]) -> None:
        error, message = answer.get("error"), answer.get("message", "")
        if error == "server_failed" and self._kills:
            self.counts["cut off"] += 1
            return
        allowed &= old if error else new
        outcome = "taken back" if "taken back, as" in message else error or "applied"
        self.counts[f"{kind} {outcome}"] += 1
        if outcome == "taken back" and kind != "break":
            self.fault("BLAMED", message)
        elif outcome not in ("applied", "taken back", "conflict", "refused"):
            self.fault("UNANSWERED", answer)

    async def kill_during(self, kind: str, work: asyncio.Future[Any], status: Answer, pause: float) -> None:
        await _until(self.checkout.is_staging, work)
        await asyncio.sleep(pause)
        servers = [item["pid"] for item in status["items"] if "pid" in item]
        self._kills += 1
        if kind == "kill daemon":
            self._kills_seen += 1
        kill([each for pid in ([status["pid"]] if kind == "kill daemon" else servers) for each in family(pid)[:1]])

    async def undo_anothers(self) -> None:
        path = self.checkout.root / f"theirs{self.step}.txt"
        await self.ask(0, "create_file", path=path.name, text="theirs")
        undone = await self.ask(1, "undo")
        if path.exists() or "another connection" not in undone.get("warning", ""):
            self.fault("UNWARNED", undone)
        await self.ask(1, "undo", id=undone["undo"])
        if not path.exists():
            self.fault("LOST EDITS", path.name)

    async def play_round(self) -> None:
        steps, fates, rounds = self._decks
        kind, stop, self._kills = next(rounds), threading.Event(), 0
        self.counts[kind] += 1
        status = await self._agents[0].data("status")
        writing = asyncio.create_task(asyncio.to_thread(self.outside.run, stop))
        plays = [
            self.take_step(agent, next(steps), next(fates), self.step + agent + 1, self.chance.uniform(0, 0.1))
            for agent in range(AGENTS)
        ]
        work = asyncio.ensure_future(asyncio.gather(*plays))
        try:
            if kind.startswith("kill"):
                await self.kill_during(
                    kind, work, status, self.chance.choice([0, 0.01, 0.03, 0.1]) * self.chance.random()
                )
            await asyncio.wait_for(work, TIMEOUT * 3)
            await self._agents[0].data("status")
            # Writers take turns, so whatever was cancelled has ended once this edit has.
            turn = {"path": "turn.txt", "old": "^.*$", "new": str(self.step), "regex": True}
            if not (await self.ask(0, "replace_text", **turn)).get("applied"):
                await self.ask(0, "replace_text", **turn)  # it met the dying daemon
        finally:
            stop.set()
            await writing
        self.step += AGENTS
        if kind == "undo another's":
            await self.undo_anothers()

    def inspect(self) -> bool:
        """False if the tree is past going on with."""
        checkout, sound = self.checkout, True
        rescued = {line for path in self._rescued for line in Path(path).read_text().splitlines()}
        for name, lines in self.outside.written.items():
            held = Counter(checkout.text(name).splitlines())
            missing = lines - held.keys()
            self.counts["lines rescued"] += len(missing & rescued)
            if missing - rescued:
                self.fault("LOST LINES", f"{name}: {sorted(missing - rescued)}", len(missing - rescued))
            if doubled := [line for line in lines if held[line] > 1]:
                self.fault("DOUBLED LINES", doubled)
                sound = False
            lines -= missing
        if any("_broken" in checkout.text(name) for name in checkout.sources):
            self.fault("BROKEN CODE KEPT", "a refactoring that brings errors is in the tree")
            return False
        for (thing, agent), allowed in self._allowed.items():
            numbers = checkout.numbers(thing, agent)
            if not checkout.is_whole(thing, numbers):
                self.fault("HALF MADE", f"{thing}{agent}: {numbers}")
                sound = False
            elif not allowed & numbers.keys():
                self.fault("LOST EDITS", f"{thing}{agent} is {numbers}, not {allowed}")
            self._allowed[thing, agent] = set(numbers)
        if left := list(checkout.root.rglob(".lspan-*")):
            self.fault("STAGED FILES LEFT", left)
        return sound

    async def probe(self, client: Mcp) -> None:
        """The start of a new daemon is no wait for another request, so the first answer after a kill is left out."""
        warm = -1
        while True:
            began, kills = time.monotonic(), self._kills_seen
            if "error" in (answer := await client.data("outline", path="other.py")):
                self.fault("UNANSWERED", answer)
            if warm == self._kills_seen:
                self._waits.append(time.monotonic() - began)
            warm = kills
            await asyncio.sleep(0.05)

    async def run(self, steps: int, judge_waits: bool) -> bool:
        began, other = time.monotonic(), self.folder / "other"
        other.mkdir()
        (other / "other.py").write_text("def other(): ...\n")
        try:
            async with self._connections:
                self._agents = {agent: await self.connect(self.checkout.root) for agent in range(AGENTS)}
                await self.ask(0, "references", target="Task0x0")
                probing = asyncio.create_task(self.probe(await self.connect(other)))
                while self.step < steps:
                    await self.play_round()
                    if not self.inspect() or self.counts["UNANSWERED"] > AGENTS:
                        break
                probing.cancel()
        finally:
            await (await spawn([self.lspan, "daemon", "stop"], self.env, Path("/"))).communicate()
        waits = sorted(self._waits)
        self.counts["lines written"] = self.outside.count
        report = {
            "steps": self.step,
            **dict(sorted(self.counts.items())),
            "questions": len(waits),
            "median wait ms": round(waits[len(waits) // 2] * 1000),
            "longest wait ms": round(waits[-1] * 1000),
            "limit ms": round(WAIT_LIMIT * 1000),
            "seconds": round(time.monotonic() - began),
        }
        print(self.language, json.dumps(report), flush=True)
        did_work = self.counts["rename applied"] and self.counts["note applied"]
        in_time = waits[-1] <= WAIT_LIMIT or not judge_waits
        return bool(did_work) and in_time and not any(name.isupper() for name in self.counts)
