"""The replace_text and create_file tools."""

import asyncio
import os
import re
from bisect import bisect_left
from typing import Any

from adapter.core.paths import file_name, relative_name
from adapter.core.query import Query
from adapter.core.regexes import SECONDS_PER_FILE, compiled
from adapter.core.similar import nearest_words
from adapter.edits.apply import carry_out
from adapter.edits.draft import Draft
from adapter.model.edits import EditResult
from adapter.model.tools.refactor import CreateFileArguments, ReplaceResult, ReplaceTextArguments
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import LINE_END, Text

LISTED_MATCHES = 20
_GROUP = re.compile(r"\\\\|\$\$|[\\$](\d\d?)")


def _expanded(match: Any, template: str) -> str:
    def group(found: re.Match[str]) -> str:
        if found[1] and int(found[1]) > len(match.groups()):
            raise Failure("bad_argument", f"new has {found[0]}, but old has no such group. Correct one of them.")
        return match[int(found[1])] or "" if found[1] else found[0][0]

    return _GROUP.sub(group, template)


def _not_found(file: str, text: Text, old: str) -> Failure:
    lines = [line.strip() for line in text.lines(1, text.line_count)]
    similar = nearest_words(old.strip().partition("\n")[0], lines, 3)
    advice = "Compare it with the candidates, whose spaces count too" if similar else "Check it with read"
    return Failure(
        "not_found",
        f"{file} does not hold old. {advice}.",
        [f"{file}:{lines.index(each) + 1}" for each in dict.fromkeys(similar)],
    )


async def replace_text(query: Query, arguments: ReplaceTextArguments) -> ReplaceResult:
    draft, file = Draft(query, whole_files=True), file_name(query, arguments["path"])
    draft.admit(file)
    text, old, new = draft.text(file), LINE_END.sub("\n", arguments["old"]), arguments["new"]
    pattern = compiled(old if arguments["regex"] else re.escape(old), case_sensitive=arguments["case_sensitive"])
    # Any line end matches any other, so the search runs on LF alone.
    plain = LINE_END.sub("\n", text.content)
    shortened = [each.start() - count for count, each in enumerate(re.finditer("\r\n", text.content))]
    try:
        matches = await asyncio.to_thread(lambda: list(pattern.finditer(plain, timeout=SECONDS_PER_FILE)))
    except TimeoutError:
        raise Failure("bad_argument", f"The regex takes too long on {file}. Make it simpler.") from None
    spans = [[at + bisect_left(shortened, at) for at in match.span()] for match in matches]
    if not matches:
        raise _not_found(file, text, old)
    if len(matches) > 1 and not arguments["all"]:
        places = ["{}:{}:{}".format(file, *text.position(start)) for start, _ in spans[:LISTED_MATCHES]]
        raise Failure(
            "ambiguous", f"{file} holds old {len(matches)} times. Give more of the text, or pass all.", places
        )
    for match, (start, end) in zip(matches, spans, strict=True):
        draft.rewrite(file, start, end, _expanded(match, new) if arguments["regex"] else new)
    return {**await carry_out(query, draft.plan(f"replace text in {file}"), arguments), "replaced": len(matches)}


async def create_file(query: Query, arguments: CreateFileArguments) -> EditResult:
    path, draft = arguments["path"], Draft(query)
    if os.path.basename(path) in ("", ".", ".."):
        raise Failure("bad_argument", f"{path} is a folder. Give a file's path; its folders are made with it.")
    if os.path.islink(os.path.join(query.view.root, path)):
        raise Failure("conflict", f"{path} already exists, as a link. Choose another path.")
    file = relative_name(query, path)
    draft.create(file, arguments["text"])
    return await carry_out(query, draft.plan(f"create {file}"), arguments)
