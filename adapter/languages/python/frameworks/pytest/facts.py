"""What one file's syntax tells pytest: its fixtures, and the places that ask for a value or give one by name."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from adapter.languages.python import nodes
from adapter.model.symbols import Mention
from adapter.syntax import parser
from adapter.syntax.grammar import mention
from adapter.syntax.parser import Node

# The calls whose strings name fixtures: pytest's own, then those of pytest-lazy-fixtures and pytest-cases.
_LOOKUPS = ("usefixtures", "getfixturevalue", "lazy_fixture", "lf", "fixture_ref")
_CALLS = rf"(?:^|\.)(?:{'|'.join(_LOOKUPS)}|parametrize|given)$"
_REGISTERS = "^(?:fixturenames|funcargs)$"
# Decorators that fill no parameter, or none but those that are accounted for here.
_KNOWN = re.compile(r"(?:^|\.)(?:mark\.\w+|\w*fixture|patch(?:\.object|\.dict)?|given|settings|staticmethod|skip\w*)$")


class Fixture(NamedTuple):
    named: Mention | None  # by `name=`
    autouse: bool


class Computed(NamedTuple):
    """A lookup of a name that only a run knows."""

    at: int
    pattern: str  # what the fixed parts of that name demand; empty where it has none


@dataclass
class Facts:
    """A declaration is told by the offset of its name."""

    fixtures: dict[int, Fixture] = field(default_factory=dict)
    parameters: dict[int, list[Mention]] = field(default_factory=dict)  # those that pytest would fill
    wrapped: set[int] = field(default_factory=set)  # the functions with a decorator that may fill some itself
    lookups: list[Mention] = field(default_factory=list)  # the strings that ask for a fixture
    given: list[Mention] = field(default_factory=list)  # the names that `parametrize` gives values to
    computed: list[Computed] = field(default_factory=list)
    open_marks: list[int] = field(default_factory=list)  # each `parametrize` whose names are computed
    plugins: list[str] = field(default_factory=list)
    has_computed_plugins: bool = False


def facts_of(root: Node) -> Facts:
    facts, aliases = Facts(), set(re.findall(r"\bfixture +as +(\w+)", root.text()))
    for function in parser.find_kinds(root, ["function_definition"]):
        _add_function(facts, function, aliases)
    for call in parser.find(root, {"kind": "call", "has": {"field": "function", "regex": _CALLS}}):
        _add_call(facts, call)
    for attribute in parser.find(root, {"kind": "attribute", "has": {"field": "attribute", "regex": _REGISTERS}}):
        _add_register(facts, attribute)
    for statement in parser.find_kinds(root, ["assignment", "augmented_assignment"], regex="fixture|^pytest_plugins"):
        _add_assignment(facts, statement, aliases)
    return facts


def _fixture(decorator: Node, aliases: set[str]) -> Fixture | None:
    name = nodes.last_name(nodes.undecorated(decorator))
    if name not in aliases and (not name.endswith("fixture") or name in _LOOKUPS):
        return None
    autouse = nodes.text_of(nodes.keyword(decorator, "autouse")) not in ("", "False")
    return Fixture(nodes.string_at(nodes.keyword(decorator, "name")), autouse)


def _add_function(facts: Facts, function: Node, aliases: set[str]) -> None:
    name, decorators = function.field("name"), nodes.decorators(function)
    if not name:
        return
    at, spelt = parser.start(name), [nodes.undecorated(each).text() for each in decorators]
    for decorator in decorators:
        if fixture := _fixture(decorator, aliases):
            facts.fixtures[at] = fixture
    if not all(_KNOWN.search(each) or each in aliases for each in spelt):
        facts.wrapped.add(at)
    scope = next(
        (each for each in function.ancestors() if each.kind() in ("class_definition", "function_definition")), None
    )
    filled = sum(map(_passes_a_mock, decorators))
    if scope and scope.kind() == "class_definition":
        filled += "staticmethod" not in spelt
        if name.text().startswith("test"):
            filled += sum(map(_passes_a_mock, nodes.decorators(scope)))
    parameters = _required(function, filled)
    # Hypothesis fills the last ones.
    drawn = sum(
        len(nodes.positional(each)) for each in decorators if nodes.called(each) == "given" and not _is_step(each)
    )
    facts.parameters[at] = parameters[: len(parameters) - drawn]


def _is_step(decorator: Node) -> bool:
    """pytest-bdd has a `given` too."""
    first = nodes.argument(decorator, 0)
    return first is not None and (first.kind() == "string" or first.text().startswith("parse"))


def _passes_a_mock(decorator: Node) -> bool:
    called = nodes.text_of(decorator.field("function"))
    if re.search(r"(?:^|\.)patch$", called):
        return nodes.argument(decorator, 1, "new") is None
    return called.endswith("patch.object") and nodes.argument(decorator, 2, "new") is None


def _required(function: Node, filled: int) -> list[Mention]:
    """The parameters that have no default and can be given by name, less the first ones, which are `filled`."""
    found: list[Mention] = []
    for parameter in nodes.parts(function.field("parameters")):
        name = nodes.parameter_name(parameter)
        if parameter.kind() == "positional_separator":
            filled = max(filled, len(found))
        elif name and parameter.kind() in ("identifier", "typed_parameter") and not parameter.text().startswith("*"):
            found.append(mention(name))
    return found[filled:]


def _listed(node: Node | None) -> list[Mention] | None:
    """The names in `"a, b"` or `["a", "b"]`. None where some are computed."""
    if node and node.kind() in (*nodes.SEQUENCES, "parenthesized_expression", "concatenated_string"):
        inner = [_listed(each) for each in nodes.parts(node)]
        return None if None in inner else [name for names in inner for name in names or ()]
    string = nodes.string_at(node)
    if not string:
        return None
    return [
        Mention(each[0], string.at + each.start())
        for each in re.finditer(r"(?:(?<=\\[nt])|(?<![\w\\]))\w+", string.name)
    ]


def _add_call(facts: Facts, call: Node) -> None:
    called = nodes.called(call)
    if called == "parametrize":
        _add_parametrize(facts, call)
    elif called == "given":
        if not _is_step(call):
            labels = (each.field("name") for each in nodes.parts(call.field("arguments")))
            facts.given += [mention(each) for each in labels if each]
    elif named := nodes.keyword(call, "argname"):
        _add_lookup(facts, named)
    else:
        for given in nodes.positional(call):
            _add_lookup(facts, given)


def _add_parametrize(facts: Facts, call: Node) -> None:
    names, indirect = _listed(nodes.argument(call, 0, "argnames")), nodes.argument(call, 2, "indirect")
    if names is None:
        facts.open_marks.append(parser.start(call))
        return
    chosen = [] if nodes.text_of(indirect) in ("", "False") else _listed(indirect)
    passed_on = {each.name for each in (names if chosen is None else chosen)}
    facts.lookups += [each for each in (*names, *(chosen or ())) if each.name in passed_on]
    facts.given += [each for each in names if each.name not in passed_on]


def _add_lookup(facts: Facts, given: Node) -> None:
    if string := nodes.string_at(given):
        # pytest-lazy-fixtures also takes `fixture.attribute`.
        facts.lookups.append(string._replace(name=string.name.partition(".")[0]))
        return
    pieces = nodes.parts(given)[1:-1] if given.kind() == "string" else []
    if given.kind() == "binary_operator":
        pieces = nodes.parts(given)
    fixed = [each.text() if each.kind() == "string_content" else nodes.string_of(each) for each in pieces]
    pattern = "".join(re.sub(r"%[sd]", ".*", re.escape(each)) if each else ".*" for each in fixed)
    if re.search(r"%[sd]", given.text()):
        pattern = pattern.removesuffix(".*")
    facts.computed.append(Computed(parser.start(given), pattern if any(fixed) else ""))


def _add_register(facts: Facts, attribute: Node) -> None:
    """As in `"db" in request.fixturenames` and `item.funcargs["db"]`."""
    parent, key = attribute.parent(), None
    if not parent:
        return
    if parent.kind() == "comparison_operator":
        key = nodes.parts(parent)[0]
    elif parent.kind() == "subscript":
        key = parent.field("subscript")
    elif nodes.last_name(parent) in ("get", "append", "remove") and (call := parent.parent()):
        key = nodes.argument(call, 0)
    _add_lookup(facts, key or attribute)


def _add_assignment(facts: Facts, statement: Node, aliases: set[str]) -> None:
    left, right = statement.field("left"), statement.field("right")
    if not left or not right or left.kind() != "identifier":
        return
    if left.text() == "pytest_plugins":
        listed = [
            nodes.string_of(each) for each in (nodes.parts(right) if right.kind() in nodes.SEQUENCES else [right])
        ]
        facts.plugins += [name.strip() for each in listed if each for name in each.split(",")]
        facts.has_computed_plugins |= None in listed
    elif right.kind() == "call" and nodes.positional(right):  # `a = fixture(make)`, `a = fixture(scope=b)(make)`
        function = right.field("function")
        decorator = function if function and function.kind() == "call" else right
        is_pytests = re.match(r"(?:pytest\w*\.)?fixture\(", decorator.text())
        if is_pytests and (fixture := _fixture(decorator, aliases)):
            facts.fixtures[parser.start(left)] = fixture
