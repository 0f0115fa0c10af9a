"""Edits within one file."""

import os

from adapter.model.edits import EditResult
from adapter.model.gaps import Gap
from adapter.model.tools.read import OutlineItem
from adapter.model.tools.refactor import MemberResult, ReplaceResult
from adapter.model.tools.transform import FormatResult
from lsp_clients.base.errors import Failure
from mcp_front.arguments import Argument
from mcp_front.profiles.ide import shared
from mcp_front.profiles.ide.habits import habits_of
from mcp_front.profiles.ide.shared import FILE, aftermath, row
from mcp_front.profiles.profile import Asking, Given, Shown, choice, number, place, text, ways
from mcp_front.tool import flag


async def _declaration(
    asking: Asking, file: str, name: str, owner: str = "", count: int | None = None, line: int | None = None
) -> OutlineItem:
    def is_named(way: list[OutlineItem], dotted: str) -> bool:
        qualified = way[-1]["symbol"].partition("(")[0].replace("#", ".") if way else ""
        return f".{qualified}".endswith(f".{dotted}")

    everything = list(ways(await asking.outline(file)))
    named = [
        way[-1]
        for way in everything
        if is_named(way, name) and (not owner or is_named(way[:-1], owner) or (name == owner and is_named(way, owner)))
    ]
    found = [item for item in named if line is None or item["start_line"] <= line <= item["end_line"]]
    if count is not None:
        found = [item for item in found if (own := shared.passed_parameters(item)) is not None and len(own) == count]
    # A class and its constructors share a name. Alone it means the class, and with a line inside one, that one.
    found = [item for item in found if (item["kind"] == "constructor") == (line is not None)] or found
    if len(found) == 1:
        return found[0]
    candidates = [
        f"line {item['line']}: {item['signature']}" for item in found or named or [way[-1] for way in everything][:30]
    ]
    if found:
        raise Failure(
            "ambiguous", f"{file} has {len(found)} of {name}. Give its class, parameter count or line.", candidates
        )
    sought = f"{name} in {owner}" if owner else name
    raise Failure("not_found", f"{file} has no such {sought}. Name one of these.", candidates)


async def _written(asking: Asking, arguments: Given, answer: MemberResult, file: str, message: str) -> Shown:
    first, last = answer["start_line"], answer["end_line"]
    steps: list[EditResult] = [answer]
    if arguments["reformat"] and answer["applied"]:
        last -= len(await asking.text(file))
        try:
            steps.append(await asking.ask("format", FormatResult, paths=[f"{file}:{first}-{answer['end_line']}"]))
        except Failure as failure:
            asking.gaps.add(Gap("server", "reformat", failure.message))
        last += len(await asking.text(file))
    return {"success": True, "file": file, "message": message, "startLine": first, "endLine": last, **aftermath(*steps)}


async def _replace(asking: Asking, arguments: Given, part: str, message: str) -> Shown:
    member = await _declaration(
        asking,
        arguments["file"],
        arguments["member"],
        arguments.get("class", ""),
        arguments.get("parameterCount"),
        arguments.get("line"),
    )
    answer = await asking.ask("edit_member", MemberResult, target=place(member), text=arguments["content"], part=part)
    return await _written(asking, arguments, answer, member["file"], message.format(**member))


async def edit_member(asking: Asking, arguments: Given) -> Shown:
    return await _replace(asking, arguments, "whole", "Replaced {kind} '{name}' entirely")


async def replace_member(asking: Asking, arguments: Given) -> Shown:
    return await _replace(asking, arguments, "body", "Replaced body of {kind} '{name}'")


async def insert_member(asking: Asking, arguments: Given) -> Shown:
    file, where, owner = await asking.file(arguments["file"]), arguments["position"], arguments.get("class", "")
    if where in ("before", "after"):
        if "anchor" not in arguments:
            raise Failure("bad_argument", f"The position {where} needs anchor: the name of a member.")
        count, line = arguments.get("anchorParameterCount"), arguments.get("anchorLine")
        target = place(await _declaration(asking, file, arguments["anchor"], owner, count, line))
    elif owner:
        target = place(await _declaration(asking, file, owner))
    else:
        types = [item for item in await asking.outline(file) if item["kind"] in habits_of(file).top_level_kinds]
        target = place(types[0]) if len(types) == 1 else file
    answer = await asking.ask("insert_member", MemberResult, target=target, text=arguments["content"], where=where)
    return await _written(asking, arguments, answer, file, "Inserted member")


async def create_file(asking: Asking, arguments: Given) -> Shown:
    answer = await asking.ask("create_file", EditResult, path=arguments["file"], text=arguments["content"])
    file = answer["files"][0]
    return {"success": True, "file": file, "message": f"Created file '{file}'", **aftermath(answer)}


async def replace_text_in_file(asking: Asking, arguments: Given) -> Shown:
    file, old = arguments["file"], arguments["searchText"]
    answer = await asking.ask(
        "replace_text", ReplaceResult, path=file, old=old, new=arguments["replaceText"], all=True,
        regex=arguments["regex"], case_sensitive=arguments["caseSensitive"],
    )  # fmt: skip
    message = f"Replaced {answer['replaced']} occurrence(s) of '{old[:80]}' in {os.path.basename(file)}"
    return {"success": True, "file": file, "replacements": answer["replaced"], "message": message, **aftermath(answer)}


_REFORMAT = flag("reformat", "Format the new lines. Default true.", default=True)
_MEMBER = (
    FILE,
    Argument("class", "The type that holds it."),
    Argument("member", "Its name.", required=True),
    number("parameterCount", "To tell overloads apart.", least=0),
    number("line", "To tell namesakes apart."),
)

# fmt: off
ROWS = (
    row("edit_member", "edit_member", "Replace a whole declaration.",
        (*_MEMBER, text("content", "The new declaration."), _REFORMAT), edit_member),
    row("replace_member", "edit_member", "Replace a method's body or a field's initializer.",
        (*_MEMBER, text("content", "Without the braces or the = sign."), _REFORMAT), replace_member),
    row("insert_member", "insert_member", "Add a declaration to a type or a file.",
        (FILE, text("content", "The declaration."), Argument("class", "The type. Default: the file's top level."),
         choice("position", "Where.", "last", "first", "before", "after"),
         Argument("anchor", "The member to go before or after."),
         number("anchorParameterCount", "To tell overloads apart.", least=0),
         number("anchorLine", "To tell namesakes apart."), _REFORMAT), insert_member),
    row("create_file", "create_file", "Create a file and its folders.", (FILE, text("content", "Its text.")),
        create_file),
    row("replace_text_in_file", "replace_text", "Replace every occurrence of a text in one file.",
        (FILE, text("searchText", "The text."), text("replaceText", "With regex, it may hold $1."),
         flag("regex", "searchText is a regex."), flag("caseSensitive", "Default true.", default=True)),
        replace_text_in_file),
)
# fmt: on
