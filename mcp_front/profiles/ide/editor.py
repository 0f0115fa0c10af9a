"""The attached editor, which stands in for the IDE's window."""

from adapter.model.tools.editor import ActiveFileResult, OpenFileResult
from lsp_clients.base.errors import Failure
from mcp_front.profiles.ide import shared
from mcp_front.profiles.ide.shared import FILE, row
from mcp_front.profiles.profile import Asking, Given, Shown, number


async def get_active_file(asking: Asking, arguments: Given) -> Shown:
    answer, language_of = await asking.ask("active_file", ActiveFileResult), await shared.languages(asking)
    cursor = answer.get("cursor")
    shown = {
        "line": cursor["line"] if cursor else None,
        "column": cursor["col"] if cursor else None,
        "selectedText": answer.get("selected"),
        "hasSelection": "selection" in answer,
    }
    active = [answer["active"]] if answer.get("active") else []
    return {"activeFiles": [{"file": file, **shown, "language": language_of(file)} for file in active]}


async def open_file(asking: Asking, arguments: Given) -> Shown:
    if "column" in arguments and "line" not in arguments:
        raise Failure("bad_argument", "column needs line. Add it.")
    file = await asking.file(arguments["file"])
    where = [arguments[name] for name in ("line", "column") if name in arguments]
    await asking.ask("open_file", OpenFileResult, target=":".join(map(str, (file, *where))))
    return {"file": file, "opened": True, "message": "Opened file" + (f" at line {where[0]}" if where else "")}


# fmt: off
ROWS = (
    row("get_active_file", "active_file", "The file last active in the attached editor, with its cursor.", (),
        get_active_file),
    row("open_file", "open_file", "Show a file in the attached editor.",
        (FILE, number("line", "From 1."), number("column", "From 1; with line.")), open_file),
)
# fmt: on
