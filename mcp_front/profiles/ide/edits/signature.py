"""ide_change_signature, which is up to three of lspan's edits. If one is refused, the others are taken back."""

import json
import re
from dataclasses import dataclass
from typing import Any, TypeVar

from adapter.model.edits import EditResult, UndoResult
from adapter.model.tools.read import OutlineItem
from adapter.model.tools.refactor import ChangeSignatureResult
from adapter.syntax.language import language_of
from lsp_clients.base.errors import Failure
from mcp_front.arguments import Argument, validate
from mcp_front.profiles.ide import shared
from mcp_front.profiles.ide.habits import habits_of
from mcp_front.profiles.ide.shared import FILE, position_of, row
from mcp_front.profiles.profile import Asking, Given, Shown, number, place, ways
from mcp_front.tool import flag

_FIELDS = {"oldIndex": "integer", "name": "string", "type": "string", "defaultValue": "string"}
_BY_HAND = "Use ide_edit_member."
Edited = TypeVar("Edited", bound=EditResult)


@dataclass(frozen=True)
class _Parameters(Argument):
    """A list of objects, which none of lspan's own tools takes."""

    def schema(self) -> dict[str, Any]:
        entry = {"type": "object", "properties": {name: {"type": kind} for name, kind in _FIELDS.items()}}
        return {"type": "array", "items": {**entry, "required": ["oldIndex", "name"]}, "description": self.about}

    def checked(self, value: Any) -> Any:
        value = self._from_text(value) if isinstance(value, str) else value
        if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
            raise self._wrong(f"must be a list of objects, not {json.dumps(value)[:60]}")
        fields = [
            Argument(name, "Each entry has it.", kind, name in ("oldIndex", "name")) for name, kind in _FIELDS.items()
        ]
        return [validate(self.name, fields, each) for each in value]


def _entry(wanted: Given, old: list[str], spelling: str) -> str:
    """In the words of change_signature, where a parameter that keeps its type keeps its declaration."""
    index = wanted["oldIndex"]
    if not -1 <= index < len(old):
        raise Failure("bad_argument", f"oldIndex is {index}. Give -1 for a new parameter, or less than {len(old)}.")
    declaration = spelling.format(**wanted) if "type" in wanted else wanted["name"]
    if index < 0:
        return declaration + (f" := {wanted['defaultValue']}" if "defaultValue" in wanted else "")
    same_type = "(?:^| )" + spelling.format(name=r"[\w$]+", type=re.escape(wanted.get("type", ""))) + "(?: ?=|$)"
    return f"{index + 1} -> {wanted['name'] if re.search(same_type, old[index]) else declaration}"


async def _with_new_visibility(asking: Asking, method: OutlineItem, visibility: str) -> str | None:
    """The declaration with that visibility; None if it has it."""
    lines = (await asking.text(method["file"]))[method["start_line"] - 1 : method["end_line"]]
    index, col = method["line"] - method["start_line"], method["col"] - 1
    head = re.fullmatch(habits_of(method["file"]).method_head, lines[index][:col])
    if not head or (not head["type"]) != (method["kind"] == "constructor"):
        raise Failure("unsupported", f"Visibility changes only in Java, on the name's line. {_BY_HAND}")
    words = ("" if visibility.startswith("package") else visibility, head["rest"], head["type"])
    new = head["before"] + "".join(f"{word.strip()} " for word in words if word)
    if new.split() == head[0].split():
        return None
    if await shared.has_overrides(asking, method):
        raise Failure("unsupported", f"The visibility of overrides does not follow. {_BY_HAND}")
    lines[index] = new + lines[index][col:]
    return "\n".join(lines)


async def change_signature(asking: Asking, arguments: Given) -> Shown:
    if arguments["generateDelegate"]:
        raise Failure("unsupported", "lspan makes no delegate. Change the signature, then use ide_insert_member.")
    if not any(name.startswith("new") for name in arguments):
        raise Failure("bad_argument", "Give newName, newParameters, newReturnType or newVisibility.")
    subject = await asking.subject(position_of(arguments))
    way = await asking.declared(subject)
    if not way or (old := shared.passed_parameters(own := way[-1])) is None:
        raise Failure(
            "bad_argument", f"{subject['name']} is a {subject['kind']}. Give the position of a method's name."
        )
    calls = ""
    steps: list[EditResult] = []
    rank = [way[-1] for way in ways(await asking.outline(own["file"]))].index(own)

    async def step(tool: str, result_type: type[Edited], **more: object) -> Edited:
        """The method keeps its rank in its file, while an earlier step may have moved its line."""
        now = [way[-1] for way in ways(await asking.outline(own["file"]))][rank]
        steps.append(result := await asking.ask(tool, result_type, target=place(now), **more))
        return result

    wanted: dict[str, object] = {}
    if "newParameters" in arguments:
        spelling = language_of(own["file"]).parameter
        wanted["parameters"] = [_entry(each, old, spelling) for each in arguments["newParameters"]]
    if "newReturnType" in arguments:
        wanted["returns"] = arguments["newReturnType"]
    visibility = arguments.get("newVisibility")
    try:
        if visibility and (declaration := await _with_new_visibility(asking, own, visibility)):
            await step("edit_member", EditResult, text=declaration)
        if wanted:
            changed = await step("change_signature", ChangeSignatureResult, **wanted)
            calls = f"; updated {changed['calls']} call(s)"
        if arguments.get("newName", own["name"]) != own["name"]:
            await step("rename", EditResult, new_name=arguments["newName"])
    except Failure:
        for each in shared.aftermath(*steps).get("undoIds", ()):
            await asking.aside("undo", UndoResult, id=each)
        raise
    return {**shared.done(f"Changed signature of '{own['name']}'{calls}", *steps), "file": own["file"]}


# fmt: off
ROWS = (
    row("change_signature", "change_signature", "Change a method's signature, in overrides and calls too.",
        (FILE, number("line", "From 1.", required=True), number("column", "Of its name.", required=True),
         Argument("newName", "Its name."), Argument("newReturnType", "Its return type."),
         Argument("newVisibility", "In Java.",
                  choices=("public", "protected", "private", "package-private", "package-local")),
         _Parameters("newParameters", "All of them. oldIndex is from 0; -1 is new, with a defaultValue.", "array"),
         flag("generateDelegate", "Not supported.")), change_signature),
)
# fmt: on
