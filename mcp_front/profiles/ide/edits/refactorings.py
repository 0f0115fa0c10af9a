"""Edits across files. Each is one of lspan's own, so it is atomic and `lspan undo` takes it back."""

import os
import re
from dataclasses import replace

from adapter.model.edits import EditResult
from adapter.model.tools.refactor import RenameResult, ReplaceResult
from adapter.model.tools.search import PatternHit
from adapter.model.tools.transform import FormatResult
from lsp_clients.base.errors import Failure
from mcp_front.arguments import Argument
from mcp_front.profiles.ide import shared
from mcp_front.profiles.ide.shared import FILE, FILE_PATTERN, PATHS, SCOPE, aftermath, at, done, position_of, row
from mcp_front.profiles.profile import Asking, Given, Shown, choice, number, text
from mcp_front.tool import flag


async def rename(asking: Asking, arguments: Given) -> Shown:
    file, new = arguments["file"], arguments["newName"]
    if arguments.get("targetType", "symbol" if arguments.get("line") or arguments.get("column") else "file") == "file":
        if "/" in new:
            raise Failure("bad_argument", "newName is a name, not a path. ide_move_file changes a file's folder.")
        return await _move(asking, file, os.path.join(os.path.dirname(file) or ".", new))
    subject = await asking.subject(position_of(arguments))
    if arguments["overrideStrategy"] == "rename_only_current" and await shared.has_overrides(asking, subject):
        raise Failure(
            "unsupported", "A method is renamed with its overrides and all that it overrides. Use rename_base."
        )
    rest = {name: arguments.get(name) for name in ("also", "keep")}
    answer = await asking.ask("rename", RenameResult, target=position_of(arguments), new_name=new, **rest)
    return done(f"Successfully renamed '{subject['name']}' to '{new}'", answer)


async def _move(asking: Asking, file: str, to: str) -> Shown:
    answer = await asking.ask("move", RenameResult, path=file, to=to)
    reached = answer["moves"][0]["to"] if len(answer.get("moves", ())) == 1 else os.path.normpath(to)
    return done(f"Successfully moved '{file}' to '{reached}'", answer)


async def move_file(asking: Asking, arguments: Given) -> Shown:
    return await _move(asking, arguments["file"], arguments["destination"].rstrip("/") + "/")


async def safe_delete(asking: Asking, arguments: Given) -> Shown:
    if arguments["target_type"] == "file":
        target = name = await asking.file(arguments["file"])
    else:
        name = (await asking.subject(target := position_of(arguments)))["name"]
    try:
        return done(
            f"Successfully deleted '{name}'",
            await asking.ask("safe_delete", EditResult, target=target, force=arguments["force"]),
        )
    except Failure as failure:
        uses = [found for each in failure.candidates if (found := re.fullmatch(r"(.+):(\d+):(\d+)", each))]
        if failure.code != "refused" or not uses:
            raise
        blocking = [
            {"file": use[1], "line": int(use[2]), "column": int(use[3]), "context": lines[int(use[2]) - 1].strip()}
            for use in uses
            if (lines := await asking.text(use[1]))
        ]
        return {"success": False, "message": f"Cannot safely delete: {failure.message}", "blockingUsages": blocking}


async def reformat_code(asking: Asking, arguments: Given) -> Shown:
    if ("startLine" in arguments) != ("endLine" in arguments):
        raise Failure("bad_argument", "startLine and endLine go together. Give both or neither.")
    file, imports = await asking.file(arguments["file"]), arguments["optimizeImports"]
    lines = f":{arguments['startLine']}-{arguments['endLine']}" if "endLine" in arguments else ""
    answer = await asking.ask("format", FormatResult, paths=[file + lines], imports=imports)
    return done("Reformatted code (optimized imports)" if imports else "Reformatted code", answer)


async def optimize_imports(asking: Asking, arguments: Given) -> Shown:
    file = await asking.file(arguments["file"])
    return done("Optimized imports", await asking.ask("format", FormatResult, paths=[file], imports=True, code=False))


async def structural_search_replace(asking: Asking, arguments: Given) -> Shown:
    names: dict[str, str] = {}

    def translated(pattern: str) -> str:
        """IntelliJ writes a variable as $name$, and ast-grep as $NAME."""
        return re.sub(r"(?<!\$)\$(\w+)\$", lambda found: names.setdefault(found[1], f"$V{len(names)}X"), pattern)

    pattern, scope = translated(arguments["searchPattern"]), shared.scope_of(arguments)
    found = await asking.items(
        "structural_search", PatternHit, pattern=pattern, scope=scope, paths=shared.narrowed(arguments)
    )
    found = [item for item in found if shared.fits(item["file"], arguments)]
    result = {"success": True, "matchCount": len(found), "replacedCount": None, "matches": None}
    if "replacePattern" not in arguments:
        matches = [{**at(item), "matchedText": item["text"]} for item in found]
        return {**result, "matches": matches, "message": f"Found {len(found)} match(es)"}
    answers = []
    if files := sorted({item["file"] for item in found}):
        for name in set(re.findall(r"(?<!\$)\$(\w+)\$", arguments["replacePattern"])) - names.keys():
            raise Failure("bad_argument", f"searchPattern has no ${name}$. Name it there first.")
        replacement = translated(arguments["replacePattern"])
        answers.append(
            await asking.ask("structural_replace", ReplaceResult, pattern=pattern, replacement=replacement, paths=files)
        )
    replaced = sum(answer["replaced"] for answer in answers)
    message = f"Replaced {replaced} of {len(found)} match(es)"
    return {**result, "replacedCount": replaced, "message": message, **aftermath(*answers)}


_PLACE = (number("line", "From 1.", least=0), number("column", "From 1.", least=0))

# fmt: off
ROWS = (
    row("refactor_rename", "rename", "Rename a symbol or a file everywhere, in all files or none.",
        (FILE, Argument("targetType", "Default: symbol, with a position.", choices=("symbol", "file")), *_PLACE,
         Argument("newName", "The new name.", required=True),
         choice("overrideStrategy", "Overrides keep one name.", "rename_base", "rename_only_current", "ask"),
         choice("relatedRenamingStrategy", "Has no effect.", "all", "none", "accessors_and_tests", "ask"),
         Argument("also", "Possible places to change too, or `likely`.", "array"),
         Argument("keep", "Possible places to leave, or `rest`.", "array")), rename),
    row("move_file", "move", "Move a file to a folder, and update imports.",
        (FILE, Argument("destination", "The folder, from the root.", required=True)), move_file),
    row("refactor_safe_delete", "safe_delete", "Delete a symbol or a file, unless it may be in use.",
        (FILE, choice("target_type", "What to delete.", "symbol", "file"), *_PLACE,
         flag("force", "Even if it is in use.")), safe_delete),
    row("reformat_code", "format", "Format a file, or some of its lines.",
        (FILE, number("startLine", "With endLine."), number("endLine", "Inclusive."),
         flag("optimizeImports", "Default true.", default=True),
         flag("rearrangeCode", "Has no effect.", default=True)), reformat_code),
    row("optimize_imports", "format", "Sort a file's imports and drop the unused ones.", (FILE,), optimize_imports),
    row("structural_search_replace", "structural_search", "Find code by its syntax, and replace it if asked.",
        (Argument("searchPattern", "Code in which $name$ stands for a node and $$$ for many.", required=True),
         text("replacePattern", "Code with the same variables. Without it nothing is written.", required=False),
         replace(FILE_PATTERN, about=f"{FILE_PATTERN.about} Default *.java.", default="*.java"), SCOPE, PATHS),
        structural_search_replace, may_write=True),
)
# fmt: on
