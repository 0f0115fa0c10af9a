"""The problems that an edit would bring, found without writing it."""

import asyncio
import os
from collections import defaultdict
from dataclasses import replace

from adapter.core.overdue import in_time
from adapter.core.paging import in_order
from adapter.core.previewed import previewing
from adapter.core.query import Query
from adapter.edits import verdict
from adapter.edits.affected import Watch
from adapter.edits.plan import Plan
from adapter.files.unsaved import previewed
from adapter.files.view import ServerFiles, View
from adapter.model.items import ProblemItem
from lsp_clients.base.errors import Failure
from lsp_clients.lsp.client import Client

_SHOWN_SHARE = 0.55  # of the time left, for which other requests may have to wait
_INSTEAD = "apply the edit to see its problems, as undo takes it back"


async def forecast(query: Query, plan: Plan, watch: Watch) -> list[ProblemItem]:
    """What no server can be shown is a gap."""
    written = {change.file: change.after for change in plan.changes}
    view = query.view.on(previewed(query.snapshot, written, query.catalog))
    for file in written:
        if any(spec.build_pattern.match(os.path.basename(file)) for spec in query.catalog.active):
            query.gap("unsaved", f"new problems from {file}", f"servers read a build file from the disk; {_INSTEAD}")
    by_spec: dict[str, list[str]] = defaultdict(list)
    for file in watch.files:
        if spec := query.catalog.for_file(file):
            by_spec[spec.name].append(file)
    brought = []
    for files in by_spec.values():
        what = f"new problems in {query.spec(files[0]).language}"
        async with in_time(query, what):
            try:
                brought += await _in_one_language(query, plan, view, watch._replace(files=files), what)
            except Failure as failure:
                query.gap("server", what, failure.message)
    return in_order(brought)


async def _in_one_language(query: Query, plan: Plan, view: View, watch: Watch, what: str) -> list[ProblemItem]:
    sources = verdict.sources_among(view, watch)
    by_client: dict[Client, list[str]] = defaultdict(list)
    for file in sources:
        by_client[await query.client(file)].append(file)
    for client in by_client:
        spec = client.session.spec
        if not client.can_preview(ServerFiles(view, spec)):
            query.gap("unsaved", what, f"{spec.name} cannot be shown this edit before it is written; {_INSTEAD}")
            return []
    now = asyncio.get_running_loop().time()
    call = replace(query.call, soft_deadline=now + (query.call.soft_deadline - now) * _SHOWN_SHARE)
    found: dict[str, list[ProblemItem]] = {}
    # One server at a time, as two previews that each held one could wait for the other's.
    for client, files in by_client.items():
        async with previewing(query, view, client, call) as shown:
            found.update(await verdict.problems_of(shown, files, watch))
        for gap in shown.gaps:
            query.gap(gap.kind, f"new problems in {gap.what}", gap.why)
    troubled = [file for file, problems in found.items() if problems]
    if not troubled:
        return []
    # An old problem can explain a new one in its own file, or move with its code from an edited file.
    compared = list(dict.fromkeys([*troubled, *(change.file for change in plan.changes if change.file in watch.files)]))
    origins = [old for old, new in plan.moves.items() if new in compared and old not in compared]
    before = await verdict.examine(query, watch._replace(files=[*compared, *origins]), share=0.9)
    after = {file: found.get(file) if file in sources else [] for file in compared}
    return verdict.brought(plan, before, verdict.Examined(after, None))
