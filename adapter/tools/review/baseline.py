"""A baseline file: the findings of `unused` that a project accepts, one `file#Symbol` on each line.

Format 2 adds entries as JSON strings, for names that a plain line cannot hold.
"""

import json
import os
import re

from adapter.core.paths import relative_name
from adapter.core.query import Query
from adapter.files.contents import read_bytes, why_skipped
from adapter.files.encoding import decode
from lsp_clients.base.errors import Failure

FORMAT = 2
_QUOTED = re.compile(r'("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*")(?:\s+#.*)?')
_REMEDY = "Write one with `lspan unused --format baseline`."


def read(query: Query, given: str) -> set[str]:
    """It also takes the JSON of `unused`."""
    # A client may read nothing outside the root. A command's user can read any file anyway.
    name = relative_name(query, given) if query.call.caller.lasting else given
    path = os.path.join(query.view.root, name)
    if not os.path.isfile(path):
        raise Failure("not_found", f"The baseline {given} is no file in {query.view.root}. {_REMEDY}")
    data = read_bytes(path)
    if why := why_skipped(data):
        raise Failure("bad_argument", f"{given} is no baseline: {why}. {_REMEDY}")
    text = decode(data).content
    return _from_json(given, text) if re.match(r'\s*\{\s*"', text) else _from_lines(given, text)


def _from_json(given: str, text: str) -> set[str]:
    try:
        return {str(item["id"]) for item in json.loads(text)["items"]}
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Failure("bad_argument", f"{given} is no answer of unused. {_REMEDY}") from None


def _from_lines(given: str, text: str) -> set[str]:
    entries = set()
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), 1):
        version = re.match(r"# lspan baseline (\d{1,9})", line)
        if version and int(version[1]) > FORMAT:
            raise Failure("bad_argument", f"{given} is from a newer lspan. Upgrade lspan.")
        entry = re.fullmatch(r"(?:\./)?(.+?\.\w+)#([^\s#]+)(?:\s+#.*)?", line.replace("\\", "/"))
        if line.startswith("#") or not line:
            continue
        if quoted := _QUOTED.fullmatch(line):
            entries.add(json.loads(quoted[1], strict=False))
            continue
        if not entry:
            raise Failure("bad_argument", f"{given}:{number} is not file#Symbol: {line[:80]!r}. {_REMEDY}")
        entries.add(f"{entry[1]}#{entry[2]}")
    return entries
