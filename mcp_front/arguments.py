"""A tool's arguments: their schema and their validation."""

import difflib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from adapter.core import as_typed
from lsp_clients.base.errors import Failure

TEXT_LIMIT = 4096
LIST_LIMIT = 10_000
_WANTED = {
    "string": "a string", "boolean": "true or false", "integer": "a whole number", "number": "a number",
    "array": "a list of strings", "object": "an object", "calls": "a list of objects with tool and arguments",
}  # fmt: skip


@dataclass(frozen=True)
class Argument:
    name: str
    about: str
    type: str = "string"
    required: bool = False
    default: Any = None
    choices: Sequence[str] = ()
    bounds: tuple[float, float] | None = None
    # Whether the listing carries the description. The instructions explain the shared arguments once.
    explained: bool = True
    advertised: bool = True  # in the MCP listing; one that only pipelines need stands in help and docs alone
    verbatim: bool = False  # spaces at its ends count
    may_be_empty: bool = False  # "" is a value, not an absence
    longest: int = TEXT_LIMIT
    may_be_digits: bool = False  # an id, which a client may take for a number

    def schema(self) -> dict[str, Any]:
        schema: dict[str, Any] = {"type": self.type}
        if self.type == "calls":
            fields = {"tool": {"type": "string"}, "arguments": replace(self, type="object", explained=False).schema()}
            schema = {"type": "array", "items": object_schema(fields, [])}
        if self.type == "array":
            schema["items"] = {"type": "string"}
        if self.type == "object":
            schema.update(properties={}, additionalProperties=True)  # some clients reject an object without properties
        if self.choices and (self.explained or len(self.choices) < 5):
            schema["enum"] = list(self.choices)
        if self.explained:
            schema["description"] = self.about
        return schema

    def checked(self, value: Any) -> Any:
        """Clients send numbers, booleans and objects as strings too; what can mean only one thing is taken."""
        if isinstance(value, str) and self.type != "string":
            value = self._from_text(value)
        if self.type == "string" and type(value) is int and self.may_be_digits:
            value = str(value)
        if self.type == "integer" and type(value) is float and value.is_integer():
            value = int(value)
        if not self._has_type(value):
            raise self._wrong(f"must be {_WANTED[self.type]}, not {json.dumps(value)[:60]}")
        if self.type == "array":
            if self.name in as_typed.PLACES:  # the command line makes a list of whatever it is given
                value = [each for entry in value for each in as_typed.listed(entry) or [entry]]
            if len(value) > LIST_LIMIT:
                raise self._wrong(f"may have at most {LIST_LIMIT:,} entries")
            return [self._text(each) for each in value if each.strip()]
        value = self._text(value) if self.type == "string" else value
        if self.choices and value not in self.choices:
            raise self._wrong(f"must be one of {', '.join(self.choices)}, not {value!r}", self.choices)
        if self.bounds and not self.bounds[0] <= value <= self.bounds[1]:
            raise self._wrong(f"must be from {self.bounds[0]:g} to {self.bounds[1]:g}, not {value}")
        return value

    def _from_text(self, text: str) -> Any:
        try:
            value = json.loads(text.lower() if self.type == "boolean" else text)
        except (ValueError, RecursionError):
            value = text
            if self.type == "array" and "\\" not in text:  # in code, a backslash would be an escape
                value = as_typed.listed(text) or text
        return [text] if self.type == "array" and not isinstance(value, list) else value

    def _has_type(self, value: Any) -> bool:
        if self.type == "array":
            return isinstance(value, list) and all(isinstance(each, str) for each in value)
        if self.type == "calls":
            return isinstance(value, list) and all(isinstance(each, dict) for each in value)
        if self.type == "number":
            return type(value) is int or (type(value) is float and math.isfinite(value))
        return type(value) is {"string": str, "boolean": bool, "integer": int, "object": dict}[self.type]

    def _text(self, text: str) -> str:
        if len(text) > self.longest:
            raise self._wrong(f"may have at most {self.longest:,} characters")
        if "\0" in text or any("\ud800" <= each < "\udc80" or "\udd00" <= each <= "\udfff" for each in text):
            raise self._wrong("holds a NUL or a broken character")
        if self.name in as_typed.PLACES:
            text = as_typed.without_uri(text)  # already here, as an absolute path can choose the root
        return text if self.verbatim else text.strip()

    def _wrong(self, problem: str, candidates: Sequence[str] = ()) -> Failure:
        return Failure("bad_argument", f"{self.name} {problem}. Correct it and ask again.", candidates)


def validate(tool: str, known: Sequence[Argument], given: Mapping[str, Any]) -> dict[str, Any]:
    """With defaults filled in. A blank or null value counts as absent."""
    names = [argument.name for argument in known]
    for name, value in given.items():
        if name not in names and value not in (None, ""):
            similar = difflib.get_close_matches(name, names, 1)
            advice = f"Did you mean {similar[0]}?" if similar else f"It takes {', '.join(names) or 'none'}."
            raise Failure("bad_argument", f"{tool} has no argument {name[:60]!r}. {advice}", similar or names)
    checked = {}
    for argument in known:
        value = given.get(argument.name)
        blank = (
            isinstance(value, str) and not argument.may_be_empty and not (value if argument.verbatim else value.strip())
        )
        if value is not None and not blank:
            checked[argument.name] = argument.checked(value)
        elif argument.required:
            raise Failure("bad_argument", f"{tool} needs {argument.name}: {argument.about}")
        elif argument.default is not None:
            checked[argument.name] = argument.default
    return checked


def object_schema(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": "object", "properties": properties}
    if required:
        schema["required"] = required
    return schema
