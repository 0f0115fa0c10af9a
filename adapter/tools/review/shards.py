"""Splits a question's files among machines, and joins their answers."""

import itertools
import re
from typing import Any

from adapter.core.paging import in_order
from adapter.core.query import Query
from adapter.files import git
from adapter.model.answers import Envelope, Json
from adapter.model.gaps import Gap, GapData
from adapter.model.tools.review import Shard, Sharded, ShardField
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import digest_of

FORMAT = 1
_QUESTION = ("paths", "scope", "severity", "include_exported")
_FILE_WEIGHT = 2000  # in bytes: what a file costs whatever its size


def take_shard(
    query: Query, tool: str, arguments: Sharded, files: list[str], *inputs: Any
) -> tuple[list[str], ShardField]:
    """This shard's files, and the field by which `merged` knows it. Neighbours stay together: they share imports."""
    if "shard" not in arguments:
        return files, {}
    given = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", arguments["shard"])
    index, count = map(int, given.groups()) if given else (0, 0)
    if not 1 <= index <= count:
        raise Failure("bad_argument", f"shard must be I/N with I from 1 to N, such as 2/4, not {arguments['shard']!r}.")
    entries = query.snapshot.inputs
    starts = list(itertools.accumulate((entries[file].stamp.size + _FILE_WEIGHT for file in files), initial=0))
    own = [file for file, start in zip(files, starts, strict=False) if start * count // starts[-1] == index - 1]
    sources = [(name, entry.skipped or entry.digest) for name, entry in entries.items() if entry.in_project]
    basis = digest_of(tool, [arguments.get(name) for name in _QUESTION], sources, files, inputs)[:16]
    folder = git.folder_in_repository(query.view.root)
    shard: Shard = {"format": FORMAT, "index": index, "count": count, "tool": tool, "basis": basis, "folder": folder}
    return own, {"shard": shard}


def shard_of(name: str, answer: Any) -> Shard:
    """The mark of an answer that `--shard` wrote."""
    shard = answer.get("shard") if isinstance(answer, dict) else None
    if isinstance(shard, dict) and type(shard.get("format")) is int and shard["format"] > FORMAT:
        raise Failure("bad_argument", f"{name} is from a newer lspan. Upgrade lspan.")
    located = {"file": str, "line": int, "col": int, "severity": str, "code": str, "message": str, "text": str}
    if not (
        _fits(shard, {"index": int, "count": int, "tool": str, "basis": str, "folder": str})
        and 1 <= answer["shard"]["index"] <= answer["shard"]["count"] < 10_000
        and _fits(answer, {"complete": bool, "total": int, "items": list})
        and all(_fits(item, located) for item in answer["items"])
        and all(isinstance(answer.get(key, []), list) for key in ("gaps", "unanalysed"))
        and all(_fits(gap, {"what": str, "why": str}) for gap in answer.get("gaps", ()))
    ):
        raise Failure("bad_argument", f"{name} is no shard's answer. Write each with --shard I/N --format json.")
    checked: Shard = answer["shard"]
    return checked


def _fits(value: Any, fields: dict[str, type]) -> bool:
    return isinstance(value, dict) and all(type(value.get(key)) is kind for key, kind in fields.items())


def merged(answers: list[tuple[str, Json]], gaps: list[GapData]) -> Json:
    """As one machine would have answered. `gaps` are about the files that held no answer."""
    by_index: dict[int, tuple[str, Json]] = {}
    first: Shard | None = None
    for name, answer in answers:
        shard = shard_of(name, answer)
        first = first or shard
        if (shard["basis"], shard["count"]) != (first["basis"], first["count"]):
            raise Failure(
                "conflict",
                f"{name} and {answers[0][0]} are not of one run: their tool, arguments, sources or shard count differ. "
                "Run all shards alike on one commit.",
            )
        if twin := by_index.get(shard["index"]):
            raise Failure("conflict", f"{twin[0]} and {name} are both shard {shard['index']}. Give each shard once.")
        by_index[shard["index"]] = (name, answer)
    gaps, joined = list(gaps), dict[str, Any](total=0)
    count = first["count"] if first else 0
    for index in range(1, count + 1):
        what = f"shard {index}/{count}"
        if index not in by_index:
            gaps.append(Gap("shard", what, "it is missing; run it and merge again").data())
            continue
        answer = by_index[index][1]
        gaps += [gap for gap in answer.get("gaps", ()) if gap not in gaps]
        if len(answer["items"]) != answer["total"] or not (answer["complete"] or answer.get("gaps")):
            gaps.append(Gap("shard", what, "it holds only a part; run it without --limit").data())
        for key, value in answer.items():
            if key not in ("complete", "gaps", "shard", "next", "warning"):
                summed = type(value) in (int, list) and type(joined.get(key)) is type(value)
                joined[key] = joined[key] + value if summed else value
    items = in_order(joined.pop("items", []))
    envelope: Envelope = {"complete": False, "gaps": gaps} if gaps else {"complete": True}
    return {**envelope, **joined, "total": len(items), "items": items}
