"""A seeded soak: `python -m bench.soak [--steps N] [--requests N] [--no-daemon] [LANGUAGE ...]`.

Random edits, kills, cancellations, worktree switches and concurrent queries go to `lspan serve`. Every answer that is
marked complete must equal what a fresh server, with no cache, says about the same state of the files.

With --shared, four agents and an outside writer edit one checkout instead, and nothing may be lost.
"""

import argparse
import asyncio
import json
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import psutil

from bench.soak_project import QUESTIONS, STOPS_THE_BUILD, Checkout, State
from bench.soak_shared import SharedSoak
from tests.harness.commands import commit_all, git
from tests.harness.inprocess import InProcess
from tests.harness.rpc import LSPAN, Mcp, family, kill, lspan_command, mcp

HANG_SECONDS = 180
Answer = dict[str, Any]


def essence(answer: Answer) -> Answer:
    """A plan's id covers the comment that changes; the root, which an error or a moved connection names, is another."""
    return (
        {"error": answer["error"]}
        if "error" in answer
        else {key: value for key, value in answer.items() if key not in ("plan", "root")}
    )


def owns_up(answer: Answer) -> bool:
    """Whether an answer about code that does not compile says so."""
    if "error" in answer:
        return answer["error"] in ("refused", "not_found") and "compile" in answer["message"]
    return any(gap["kind"] == "build" for gap in answer["gaps"])


class Soak:
    def __init__(self, language: str, seed: int, folder: Path, use_daemon: bool) -> None:
        self.language, self.folder, self.use_daemon = language, folder, use_daemon
        self.chance = random.Random(seed)
        self.env = {"LSPAN_STATE_DIR": str(folder / "state"), "LSPAN_INSTALL": "never"}
        self.counts: Counter[str] = Counter()
        self.answers: list[tuple[int, int, set[State], Answer]] = []
        self.processes: set[psutil.Process] = set()
        self.step = 0
        self.checkouts = [Checkout(folder / "main", language)]
        self.checkouts[0].move_to(State(), self.chance)
        commit_all(folder / "main")
        git(folder / "main", "worktree", "add", "-q", folder / "linked")
        self.checkouts.append(Checkout(folder / "linked", language))
        self.checkouts[1].move_to(State(), self.chance)

    async def ask(self, client: Mcp, states: set[State] | None = None) -> None:
        index = self.chance.randrange(len(QUESTIONS))
        tool, arguments = QUESTIONS[index]
        states = states or {self.checkouts[0].state}
        answer = await asyncio.wait_for(client.data(tool, **arguments, timeout=HANG_SECONDS * 2), HANG_SECONDS)
        self.answers.append((self.step, index, states, answer))

    def edit(self) -> None:
        checkout = self.checkouts[0]
        checkout.move_to(checkout.state.changed(self.chance), self.chance)
        if self.chance.random() < 0.7:
            checkout.renew_comment(self.chance)

    async def status(self, client: Mcp) -> Answer:
        status = await client.data("status")
        self.processes.update(family(status["pid"]))
        return status

    async def take_step(self, client: Mcp) -> None:
        chance, checkout = self.chance, self.checkouts[0]
        weights = {
            "edit": 36,
            "query": 30,
            "concurrent": 10,
            "edit in flight": 8,
            "cancel": 6,
            "switch": 5,
            "branch": 3,
            "kill server": 1.5,
            "kill daemon": 0.5 * self.use_daemon,
        }
        (kind,) = chance.choices(list(weights), list(weights.values()))
        self.counts[kind] += 1
        if kind in ("edit", "branch"):
            for _ in range(1 if kind == "edit" else 6):
                self.edit()
        elif kind in ("query", "concurrent"):
            await asyncio.gather(*(self.ask(client) for _ in range(1 if kind == "query" else 4)))
        elif kind == "switch":
            self.checkouts.reverse()
            await client.data("set_workspace_root", path=str(self.checkouts[0].root))
        elif kind == "cancel":
            checkout.renew_comment(chance)
            tool, arguments = chance.choice(QUESTIONS)
            client.request("tools/call", {"name": tool, "arguments": arguments}).cancel()
            identity = client.last_id
            await self.status(client)
            client.send(method="notifications/cancelled", params={"requestId": identity})
        else:
            await self.disturb_a_query(client, kind)

    async def disturb_a_query(self, client: Mcp, kind: str) -> None:
        checkout = self.checkouts[0]
        checkout.renew_comment(self.chance)
        states = {checkout.state}
        query = asyncio.create_task(self.ask(client, states))
        status = await self.status(client)
        if kind == "edit in flight":
            # One file, replaced in one step: any other change passes through states that have no name.
            checkout.replace_atomically(checkout.state._replace(blank_lines=3 - checkout.state.blank_lines))
            states.add(checkout.state)
        else:
            pids = (
                [status["pid"]] if kind == "kill daemon" else [item["pid"] for item in status["items"] if "pid" in item]
            )
            kill([process for process in self.processes if process.pid in pids])
        await query

    async def fresh_answers(self, state: State) -> list[Answer]:
        with tempfile.TemporaryDirectory(dir=self.folder) as root:
            checkout = Checkout(Path(root), self.language)
            checkout.move_to(state, self.chance)
            fresh = InProcess(Path(root), **self.env, LSPAN_CACHE_MB="0")
            answers = [essence(await fresh.call(tool, **arguments)) for tool, arguments in QUESTIONS]
            await fresh.engine.close()
        return answers

    async def answers_of_whole_compiles(self, states: list[State]) -> dict[State, list[Answer]]:
        """sbt takes too long to start for each state. So one serves all, and compiles each from an empty tree."""
        checkout, answers = Checkout(self.folder / "judge", self.language), {}
        judge = InProcess(checkout.root, **self.env, LSPAN_CACHE_MB="0")
        for state in states:
            checkout.move_to(state, self.chance)
            answers[state] = [essence(await judge.call(tool, **arguments)) for tool, arguments in QUESTIONS]
            assert not any("gaps" in answer for answer in answers[state]), (state, answers[state])
            checkout.clear()
            await judge.whole("diagnostics")
        await judge.engine.close()
        return answers

    async def judge(self) -> None:
        seen = sorted({state for _, _, states, _ in self.answers for state in states})
        stopped = {state for state in seen if state.edit in STOPS_THE_BUILD.get(self.language, ())}
        if self.language in STOPS_THE_BUILD:
            fresh = await self.answers_of_whole_compiles([state for state in seen if state not in stopped])
        else:
            fresh = {state: await self.fresh_answers(state) for state in seen}
        self.counts["states"] = len(seen)
        for step, index, states, answer in self.answers:
            expected = [fresh[state][index] for state in states - stopped]
            if essence(answer) in expected:
                verdict = "equal"
            elif answer.get("complete"):
                verdict = "WRONG"
            elif states & stopped and owns_up(answer):
                verdict = "incomplete while the build fails"
            else:
                verdict = "UNANSWERED"
            self.counts[verdict] += 1
            if verdict.isupper():
                print(f"step {step} {states} {QUESTIONS[index]}:\n  got   {answer}\n  fresh {expected}")

    async def memory(self, client: Mcp, requests: int) -> list[int]:
        """lspan's own megabytes after each fifth of the requests. Every 50th follows an edit."""
        sizes = []
        for number in range(1, requests + 1):
            if number % 50 == 0:
                self.checkouts[0].renew_comment(self.chance)
            tool, arguments = QUESTIONS[number % 5]
            await client.data(tool, **arguments)
            if number % (requests // 5) == 0:
                sizes.append(psutil.Process((await self.status(client))["pid"]).memory_info().rss >> 20)
        return sizes

    async def run(self, steps: int, requests: int) -> bool:
        began = time.monotonic()
        command = [LSPAN, "serve", "--format", "json"]
        if not self.use_daemon:
            command.append("--no-daemon")
        async with mcp(command, self.env, self.checkouts[0].root) as client:
            for self.step in range(steps):
                await self.take_step(client)
            sizes = await self.memory(client, requests)
            await self.status(client)
            if not self.use_daemon:
                client.process.kill()  # alone, to see that its servers follow it
                await client.process.wait()
        await lspan_command(self.env, "daemon", "stop")
        alive = psutil.wait_procs(self.processes, timeout=3)[1]
        self.counts["ORPHANS"] = sum(
            process.is_running() and process.status() != psutil.STATUS_ZOMBIE for process in alive
        )
        await self.judge()
        report = {**dict(sorted(self.counts.items())), "megabytes": sizes, "seconds": round(time.monotonic() - began)}
        print(self.language, json.dumps(report), flush=True)
        flat = not sizes or sizes[-1] <= sizes[0] * 1.1
        return (
            flat
            and self.counts["equal"] > 0
            and not any(count for name, count in self.counts.items() if name.isupper())
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", help="default: all four; with --shared, python and go")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--requests", type=int, default=10_000, help="for the memory check; 0 leaves it out")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-daemon", action="store_true")
    parser.add_argument("--shared", action="store_true", help="several writers in one checkout")
    parser.add_argument("--any-wait", action="store_true", help="with --shared: only report the longest wait")
    parser.add_argument("--lspan", default=LSPAN, help="with --shared: the program to try")
    options = parser.parse_args()
    passed = []
    for language in options.languages or (["python", "go"] if options.shared else ["python", "go", "java", "scala"]):
        with tempfile.TemporaryDirectory(prefix="lspan-soak-") as folder:
            if options.shared:
                shared = SharedSoak(language, options.seed, Path(folder).resolve(), options.lspan)
                passed.append(asyncio.run(shared.run(options.steps, not options.any_wait)))
            else:
                soak = Soak(language, options.seed, Path(folder).resolve(), not options.no_daemon)
                passed.append(asyncio.run(soak.run(options.steps, options.requests)))
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
