"""The types of arguments and answers agree with the tool table, with the code that reads them and with the schema."""

import ast
import importlib
import json
from typing import Literal, get_args, get_origin, is_typeddict

import jsonschema
import pytest

from adapter.model.answers import Answer, Json
from adapter.model.declared import fields_of, signature_of
from mcp_front.schema import document
from mcp_front.table import BY_NAME
from tests.harness import schema
from tests.harness.support import REPOSITORY

TYPES = {"string": str, "boolean": bool, "integer": int, "number": float, "array": list[str], "calls": list[Json]}
USE = {"file": "a.py", "line": 1, "col": 1, "kind": "call", "in": "", "text": "f()"}
REFERENCES = {"complete": True, "total": 1, "possible": 0, "likely": 0, "mentions": 0, "items": [USE]}


@pytest.mark.parametrize("name", [name for name in BY_NAME if name != "run"])
def test_a_row_declares_the_arguments_that_its_operation_takes(name):
    def of_row(argument):
        # Each language's folder adds to the choices of `language`, so no type can list them.
        choices = set() if argument.name == "language" else set(argument.choices)
        return choices or TYPES[argument.type], argument.required or argument.default is not None

    def of_type(field):
        return set(get_args(field.type)) if get_origin(field.type) is Literal else field.type, field.required

    tool = BY_NAME[name]
    fields = fields_of(signature_of(tool.function).arguments)
    assert {argument.name: of_row(argument) for argument in tool.arguments} == {
        name: of_type(field) for name, field in fields.items()
    }


def optional_reads(function):
    """The names in `arguments.get("name")` and `"name" in arguments`."""
    for node in ast.walk(function):
        match node:
            case ast.Call(ast.Attribute(ast.Name("arguments"), "get"), [ast.Constant(name), *_]):
                yield name
            case ast.Compare(ast.Constant(name), [ast.In() | ast.NotIn()], [ast.Name("arguments")]):
                yield name


def test_an_optional_argument_is_read_by_a_name_that_its_type_has():
    """mypy lets `get` and `in` ask a TypedDict for any key."""
    reads = []
    for path in (REPOSITORY / "adapter").rglob("*.py"):
        if "arguments: " not in (source := path.read_text()):
            continue
        module = importlib.import_module(".".join(path.relative_to(REPOSITORY).with_suffix("").parts))
        for function in ast.walk(ast.parse(source)):
            if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
                continue
            for parameter in (parameter for parameter in function.args.args if parameter.arg == "arguments"):
                named = [node.id for node in ast.walk(parameter.annotation) if isinstance(node, ast.Name)]
                types = list(filter(is_typeddict, (getattr(module, name, None) for name in named)))
                known = {name for typed_dict in types for name in fields_of(typed_dict)}
                reads += [(function.name, name, name in known) for name in optional_reads(function) if types]
    assert len(reads) > 50
    assert [read for read in reads if not read[-1]] == []


def test_the_schema_is_current_and_well_formed():
    assert schema.FILE.read_text() == document(), "run: python -m mcp_front.schema > docs/answers.schema.json"
    published = json.loads(document())
    jsonschema.Draft7Validator.check_schema(published)
    jsonschema.Draft7Validator(published).validate({**REFERENCES, "of_a_later_version": 1})


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"extra": 1}, "extra"),
        ({"items": [{**USE, "column": 1}]}, "column"),
        ({"items": [{**USE, "line": "1"}]}, "line must be integer"),
        ({"items": [{"file": "a.py"}]}, "must contain"),
        ({"gaps": [{"what": "", "why": "", "kind": "other"}]}, "kind must be one of"),
    ],
)
def test_the_check_of_answers_finds_a_wrong_field(change, fault):
    assert schema.faults("references", REFERENCES) == []
    assert fault in schema.faults("references", {**REFERENCES, **change})[0]
    schema.note("references", {**REFERENCES, **change})
    with pytest.raises(AssertionError, match=fault):
        schema.check_noted()


@pytest.mark.parametrize(
    ("tool", "field", "counts"),
    [("diagnostics", "errors", True), ("diagnostics", "warnings", False), ("build", "errors", True),
     ("run_tests", "errors", True), ("unused", "findings", True), ("references", "findings", True),
     ("references", "likely", False)],
)  # fmt: skip
def test_a_result_type_says_which_counts_fail_a_pipeline(tool, field, counts):
    assert Answer({field: 1}, BY_NAME[tool].result_type).has_findings is counts
    assert not Answer({field: 0}, BY_NAME[tool].result_type).has_findings
