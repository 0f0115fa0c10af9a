"""`lspan merge FILE...`: the answers of all shards as one."""

import json
from typing import Any

from adapter.files.encoding import decode
from adapter.model.answers import Answer
from adapter.model.gaps import Gap, GapData
from adapter.tools.review import shards
from lsp_clients.base.errors import Failure
from lspan import words
from lspan.daemon import output
from mcp_front.dispatcher import tool_named
from toon.views import FORMATS


def run(given: list[str]) -> int:
    form, folder = words.format_hint(given, output.ALL_FORMATS), ""
    try:
        files, options = words.split(given, {"no_daemon"})
        options.pop("no_daemon", None)
        chosen: words.Options = {"format": options.pop("format", ["text"])}
        words.nothing_left("merge", [], options)
        if not files:
            raise Failure("bad_argument", "merge takes the files that `--shard I/N --format json` wrote. Name them.")
        answers, gaps = _read(files)
        shard = shards.shard_of(*answers[0]) if answers else None
        tool = tool_named(shard["tool"] if shard else "unused")
        form, folder = words.choice(chosen, "format", (*FORMATS, *tool.formats)), shard["folder"] if shard else ""
        answer = Answer(shards.merged(answers, gaps), tool.result_type)
    except Failure as failure:
        answer = Answer(failure.data())
    output.local_console().show(answer, form, folder=folder)
    return words.exit_code(answer, has_findings=answer.has_findings)


def _read(files: list[str]) -> tuple[list[tuple[str, Any]], list[GapData]]:
    """A shard that died leaves no file, an empty or cut one, or its error. Each of those is a gap."""
    answers, gaps = [], []
    for name in files:
        try:
            with open(name, "rb") as file:
                answer = json.loads(decode(file.read()).content)
        except OSError as error:
            gaps.append(Gap("shard", name, f"it cannot be read: {error.strerror}").data())
        except (ValueError, RecursionError):
            gaps.append(Gap("shard", name, "it is empty, cut short or no JSON; write it with --format json").data())
        else:
            if isinstance(answer, dict) and "error" in answer:
                gaps.append(Gap("shard", name, f"its shard failed: {answer.get('message')}").data())
            else:
                answers.append((name, answer))
    return answers, gaps
