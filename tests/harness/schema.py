"""Checks every answer that a test gets against docs/answers.schema.json, with no field beyond those it names.

Answers are only noted while a test runs, and checked after it, so that the check takes no time from the event loop.
"""

import functools
import json
from pathlib import Path

import fastjsonschema

from mcp_front.dispatcher import Dispatcher
from mcp_front.table import BY_NAME

FILE = Path(__file__).parents[2] / "docs/answers.schema.json"
_noted = {}  # the tool and the JSON of each answer, once


def _closed(schema):
    if isinstance(schema, list):
        return list(map(_closed, schema))
    if not isinstance(schema, dict):
        return schema
    inner = {key: _closed(value) for key, value in schema.items()}
    return (
        {**inner, "additionalProperties": False} if schema.get("type") == "object" and "properties" in schema else inner
    )


@functools.cache
def _definitions():
    return _closed(json.loads(FILE.read_text())["definitions"])


@functools.cache
def _validator(pointer):
    return fastjsonschema.compile(
        {"$ref": f"#/definitions/{pointer}", "definitions": _definitions()}, use_default=False
    )


def faults(tool, answer):
    """Why an answer fits none of its tool's forms; nothing if it fits one."""
    if "error" in answer:
        forms = ["Failed"]
    else:
        forms = [f"{tool}/anyOf/{index}" for index in range(len(_definitions()[tool]["anyOf"]))]
    found = []
    for form in forms:
        try:
            _validator(form)(answer)
        except fastjsonschema.JsonSchemaValueException as fault:
            found.append(f"{form}: {fault.message}")
        else:
            return []
    return found


def note(tool, answer):
    """Gives the answer back. One of an unknown tool, as behind `run`, must be some tool's."""
    tool = str(tool).replace("-", "_")
    _noted[tool if tool in BY_NAME else "run", json.dumps(answer)] = None
    return answer


def note_printed(words, output):
    """What a command printed as JSON: an answer on each line."""
    words = list(map(str, words))
    tool = words[0].replace("-", "_") if words else ""
    is_json = "--format json" in " ".join(words).replace("=", " ")
    if tool == "batch" or (is_json and tool in (*BY_NAME, "call", "merge")):
        for line in output.split("\n"):
            if line.startswith("{"):
                note(tool, json.loads(line))


def watch(patch):
    call = Dispatcher.call

    async def noting(dispatcher, name, given, *arguments, **named):
        answer = await call(dispatcher, name, given, *arguments, **named)
        return note(given.get("tool") if name == "run" else name, answer)

    patch(Dispatcher, "call", noting)


def check_noted():
    answers = list(_noted)
    _noted.clear()
    for tool, text in answers:
        found = faults(tool, json.loads(text))
        assert not found, f"An answer of {tool} does not fit its types: {found}\n{text[:2000]}"
