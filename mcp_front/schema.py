"""The JSON Schema of every tool's answers, from the rows and their operations' types.

`python -m mcp_front.schema > docs/answers.schema.json` writes it. Nothing imports this at run time.
"""

import inspect
import json
from collections.abc import Iterable, Sequence
from typing import Any, Literal, get_args, get_origin, is_typeddict

from adapter.model.answers import Answer, Envelope, Failed, JobState, Json, Page
from adapter.model.declared import fields_of
from mcp_front.table import BY_NAME
from mcp_front.tool import Tool

_PLAIN = {str: "string", int: "integer", float: "number", bool: "boolean"}


def _reference(name: str) -> Json:
    return {"$ref": f"#/definitions/{name}"}


class _Definitions:
    """A type's name starts with a capital, and a tool's does not, so they share one table."""

    def __init__(self) -> None:
        self.by_name: dict[str, Json] = {}
        self._types: dict[str, type] = {}

    def of(self, hint: Any) -> Json:
        origin, inner = get_origin(hint), get_args(hint)
        if is_typeddict(hint):
            return self._named(hint)
        if hint is Answer:
            return _reference("run")
        if origin in (list, Sequence):
            return {"type": "array", "items": self.of(inner[0])}
        if origin is dict:
            return {"type": "object", "additionalProperties": self.of(inner[1])}
        if origin is Literal:
            return {"enum": list(inner)}
        return {"type": _PLAIN[hint]}

    def _named(self, typed_dict: type) -> Json:
        name = typed_dict.__name__
        if name not in self._types:
            self._types[name] = typed_dict  # before its fields, as a tree holds its own type
            self.by_name[name] = self.joined([typed_dict], about=typed_dict.__doc__)
        assert self._types[name] is typed_dict, f"two types are called {name}"
        return _reference(name)

    def joined(self, parts: Iterable[type], optional: Iterable[type] = (), about: str | None = None) -> Json:
        """One object with the fields of several types."""
        fields = {name: field for part in optional for name, field in fields_of(part).items()}
        required = []
        for part in parts:
            fields.update(fields_of(part))
            required += [name for name, field in fields_of(part).items() if field.required]
        schema: Json = {"description": inspect.cleandoc(about)} if about else {}
        properties = {name: self.of(field.type) for name, field in fields.items()}
        return {**schema, "type": "object", "properties": properties, "required": list(dict.fromkeys(required))}

    def answer(self, tool: Tool) -> Json:
        if not tool.function:
            return {"anyOf": [_reference(other.name) for other in BY_NAME.values() if other.function]}
        result = tool.result_type
        parts = [Envelope, Page, result] if tool.operation and "items" in fields_of(result) else [Envelope, result]
        forms = [self.joined(parts, about=result.__doc__)]
        if tool.long:
            forms.append(self.joined([Envelope, JobState], parts, "The work goes on as a job; this is what it has."))
        if tool.relays:
            forms += [_reference(other.name) for other in BY_NAME.values() if other.long]
        return {"anyOf": [*forms, self.of(Failed)]}


def schema() -> Json:
    definitions = _Definitions()
    answers = {name: {"description": tool.about, **definitions.answer(tool)} for name, tool in BY_NAME.items()}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "An answer of lspan",
        "description": "#/definitions/TOOL is one tool's answer. A later version may add fields and values.",
        "anyOf": [_reference(tool.name) for tool in BY_NAME.values() if tool.function],
        "definitions": {**answers, **dict(sorted(definitions.by_name.items()))},
    }


def _laid_out(value: object, indent: str = "") -> str:
    """What fits a line stays on one, so that a changed field is a changed line."""
    flat, inner = json.dumps(value), f"{indent} "
    if len(flat) <= 100 or not isinstance(value, dict | list):
        return flat
    if isinstance(value, dict):
        lines = [f"{inner}{json.dumps(key)}: {_laid_out(part, inner)}" for key, part in value.items()]
    elif all(isinstance(part, str) for part in value):
        return flat
    else:
        lines = [inner + _laid_out(part, inner) for part in value]
    return flat[0] + "\n" + ",\n".join(lines) + f"\n{indent}{flat[-1]}"


def document() -> str:
    return _laid_out(schema()) + "\n"


if __name__ == "__main__":
    print(document(), end="")
