"""Reads a template for where each of its values comes from. Nothing here knows a type."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_ACTION = re.compile(r'\{\{-?\s*(?:/\*[\s\S]*?\*/|((?:"(?:\\.|[^"\\\n])*"|`[^`]*`|[^"`])*?))\s*-?\}\}')
_TOKEN = re.compile(r"""\$\w*|\.[^\W\d]\w*|"(?:\\.|[^"\\])*"|`[^`]*`|'(?:\\.|[^'\\])*'|-?\d[\w.]*|\w+|:=|\S""")
_BASIC = frozenset(
    {"true", "false", "nil", "len", "not", "print", "printf", "println", "eq", "ne", "lt", "le", "gt", "ge"}
)
_MAKES_MAP = ("dict", "map")


@dataclass(eq=False)
class Unknown:
    """What a function of the project's returns."""


@dataclass(eq=False)
class Dot:
    """The data that a template is run with. That of a whole file has no name."""

    template: str


@dataclass(eq=False)
class Either:
    """Any of some values. With none, it is one that has no members, such as a number."""

    values: list["Value"]


@dataclass(eq=False)
class Element:
    collection: "Value"


@dataclass(eq=False)
class Step:
    """`.Name`: a field, a method or a key."""

    receiver: "Value"
    name: str
    at: int


@dataclass(eq=False)
class Keyed:
    """A map that the template makes, as `dict "user" .` does."""


Value = Unknown | Dot | Either | Element | Step | Keyed


@dataclass
class Template:
    steps: list[Step] = field(default_factory=list)
    calls: list[tuple[str, Value]] = field(default_factory=list)  # the templates that it runs, and with what
    keys: list[tuple[str, Value]] = field(default_factory=list)
    comments: list[tuple[int, int]] = field(default_factory=list)


class _Token(NamedTuple):
    text: str
    at: int


@dataclass
class _Scope:
    dot: Value
    variables: dict[str, Either]


def read(content: str, stretches: list[tuple[int, int]]) -> Template:
    """Each stretch of a text is a template of its own."""
    template = Template()
    for start, end in stretches:
        reader = _Reader(template)
        for action in _ACTION.finditer(content, start, end):
            if action[1] is None:
                template.comments.append(action.span())
            else:
                reader.action([_Token(each[0], each.start()) for each in _TOKEN.finditer(content, *action.span(1))])
    return template


def _top_scope(name: str) -> _Scope:
    dot = Dot(name)
    return _Scope(dot, {"$": Either([dot])})


class _Reader:
    def __init__(self, template: Template) -> None:
        self._template = template
        self._scopes = [_top_scope("")]
        self._tokens: list[_Token] = []  # what is left of the action, the next one last

    def action(self, tokens: list[_Token]) -> None:
        self._tokens = tokens[::-1]
        if self._take("else"):
            self._close()
            if not self._tokens:
                self._open()
        if self._take("end"):
            self._close()
        elif keyword := self._take("if", "with", "range"):
            scope = self._open()
            value = self._pipeline(ranges=keyword == "range")
            if keyword != "if":
                scope.dot = value
        elif keyword := self._take("define", "block", "template"):
            name = self._tokens.pop().text[1:-1] if self._tokens else ""
            if keyword != "define":
                self._template.calls.append((name, self._pipeline()))
            if keyword != "template":
                self._scopes.append(_top_scope(name))
        else:
            self._pipeline()

    def _take(self, *texts: str) -> str:
        return self._tokens.pop().text if self._tokens and self._tokens[-1].text in texts else ""

    def _open(self) -> _Scope:
        outer = self._scopes[-1]
        self._scopes.append(_Scope(outer.dot, dict(outer.variables)))
        return self._scopes[-1]

    def _close(self) -> None:
        if len(self._scopes) > 1:
            self._scopes.pop()

    def _pipeline(self, *, ranges: bool = False) -> Value:
        names, operator = self._declared()
        value = self._command()
        while self._take("|"):
            self._command()
            value = Unknown()
        if ranges:
            value = Element(value)
        variables = self._scopes[-1].variables
        for name in names:
            if operator == ":=" or name not in variables:
                variables[name] = Either([])
            variables[name].values.append(value if name == names[-1] else Unknown())
        return value

    def _declared(self) -> tuple[list[str], str]:
        """Takes `$a :=`, `$a =` or `$a, $b :=` off the start of a pipeline."""
        for count in (2, 4):
            texts = [each.text for each in reversed(self._tokens[-count:])]
            if len(texts) == count and texts[0].startswith("$") and texts[-1] in (":=", "="):
                del self._tokens[-count:]
                return texts[::2], texts[-1]
        return [], ""

    def _command(self) -> Value:
        texts, operands = [], []
        while self._tokens and self._tokens[-1].text not in ("|", ")"):
            texts.append(self._tokens[-1].text)
            operands.append(self._operand())
        if not texts or texts[0] in _BASIC:
            return Either([])
        if texts[0] in ("and", "or"):
            return Either(operands[1:])
        if texts[0] == "slice" and len(operands) > 1:
            return operands[1]
        if texts[0] == "index" and len(operands) == 3:
            return Element(operands[1])
        if texts[0] in _MAKES_MAP:
            self._template.keys += [(key[1:-1], value) for key, value in zip(texts[1::2], operands[2::2], strict=False)]
            return Keyed()
        return operands[0]

    def _operand(self) -> Value:
        token, scope = self._tokens.pop(), self._scopes[-1]
        end = token.at + len(token.text)
        value: Value = Unknown()
        if token.text == "(":
            value = self._pipeline()
            end = self._tokens.pop().at + 1 if self._tokens else end
        elif token.text.startswith("$"):
            value = scope.variables.get(token.text) or Unknown()
        elif token.text.startswith("."):
            value = self._step(scope.dot, token) if token.text != "." else scope.dot
        elif not token.text.isidentifier() or token.text in _BASIC:
            value = Either([])
        while self._tokens and self._tokens[-1].at == end and re.match(r"\.\w", self._tokens[-1].text):
            token = self._tokens.pop()
            value, end = self._step(value, token), token.at + len(token.text)
        return value

    def _step(self, receiver: Value, token: _Token) -> Step:
        self._template.steps.append(Step(receiver, token.text[1:], token.at + 1))
        return self._template.steps[-1]
