"""The diagnostics tool. Each file's problems are cached alone, so a run cut short is not repeated."""

import asyncio
from collections import Counter, defaultdict

from adapter.answers import Item, excerpt
from adapter.filters import Filter
from adapter.query import Answer, Arguments, Query, together
from adapter.symbols import readable
from lsp_clients.capabilities import SEVERITIES
from lsp_clients.client import Problem
from lsp_clients.errors import Failure, ServerLost, ServerRefused
from lsp_clients.session import Session

MESSAGE_LIMIT = 400


async def problems_in(query: Query, files: list[str]) -> dict[str, list[Problem]]:
    """A file that could not be analysed is left out, and is a gap."""
    found: dict[str, list[Problem]] = {}
    by_server: dict[str, dict[str, str]] = defaultdict(dict)
    for file in readable(query, files):
        key = await query.cache_key(file, "problems", file)
        if (known := query.recall(key)) is not None:
            found[file] = [Problem(*each) for each in known]
        else:
            by_server[query.spec(file).name][file] = key
    alone = len(by_server) == 1 and not found

    async def analyse(name: str, keys: dict[str, str]) -> None:
        try:
            async with asyncio.timeout_at(query.call.soft_deadline):
                await _analyse(query, keys, found)
        except TimeoutError:
            if alone and not found:
                await asyncio.Event().wait()  # with nothing to show, the deadline itself says what the server is at
            left = [file for file in keys if file not in found and file not in query.gaps]
            what = left[0] if len(left) == 1 else f"{len(left)} files of {name}"
            query.gap(what, "not reached in time; ask again to go on, or raise timeout")
        except Failure as failure:
            # One broken language must not hide the others' problems.
            if alone or (isinstance(failure, ServerLost) and not query.retried):
                raise
            query.gap(f"{len(keys)} files of {name}", failure.message)

    await together(analyse(name, keys) for name, keys in by_server.items())
    return found


async def _analyse(query: Query, keys: dict[str, str], found: dict[str, list[Problem]]) -> None:
    by_session: dict[Session, list[str]] = defaultdict(list)
    for file in keys:
        by_session[await query.session(file)].append(file)

    async def work(pending: list[str]) -> None:
        while pending:
            file = pending.pop()
            client = await query.client(file)
            if reason := client.driver.cannot_analyse(file):
                query.gap(file, reason)
                continue
            try:
                found[file], final = await client.diagnostics(file)
            except ServerRefused as refusal:
                query.gap(file, refusal.gap)
                continue
            if final:
                query.keep(keys[file], found[file])
            else:
                query.gap(file, f"{client.session.spec.name} gave no sign that its diagnostics are final")
            if len(found) % 25 == 0:
                query.call.progress(f"analysed {len(found)} files")

    for session, files in by_session.items():
        files.reverse()
        await together(work(files) for _ in range(session.driver.diagnostics_batch))


def problem_item(query: Query, file: str, problem: Problem, detailed: bool = False) -> Item:
    message = problem.message if detailed else " ".join(problem.message.split())
    if len(message) > MESSAGE_LIMIT and not detailed:
        message = message[:MESSAGE_LIMIT] + "…"
    source = excerpt(query.view.text(file).line(problem.line), problem.col)
    return {"file": file, **problem._asdict(), "message": message, "text": source}


async def diagnostics(query: Query, arguments: Arguments) -> Answer:
    admits = Filter(query, arguments)
    for file in filter(query.snapshot.in_project, admits.named):
        query.spec(file)
    files = sorted(file for spec in query.catalog.active for file in admits.select(query.sources(spec)))
    if not files:
        where = "match paths and scope" if admits.narrows else f"are in {query.view.root}"
        endings = ", ".join(query.catalog.by_extension)
        raise Failure("not_found", f"No sources with a server ({endings}) {where}. Check paths and the root.")
    found = await problems_in(query, files)
    shown = SEVERITIES[: SEVERITIES.index(arguments["severity"]) + 1]
    problems = [(file, problem) for file in files for problem in found.get(file, ()) if problem.severity in shown]
    counts = Counter(problem.severity for _, problem in problems)
    return {
        "analysed": len(found),
        "errors": counts["error"],
        "warnings": counts["warning"],
        "items": problems,
        "describe": lambda each: problem_item(query, each[0], each[1], arguments.get("detailed", False)),
    }
