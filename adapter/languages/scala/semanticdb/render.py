"""Types, signatures and the compiler's added code, as Scala source."""

import json
import re
from collections.abc import Callable, Iterable

from adapter.languages.scala.semanticdb import names, schema
from adapter.languages.scala.semanticdb.document import Document
from adapter.languages.scala.semanticdb.project import Compiled
from adapter.languages.scala.semanticdb.schema import Message
from adapter.model.tools.navigate import ParameterList

_KEYWORDS = {
    schema.CLASS: "class", schema.TRAIT: "trait", schema.INTERFACE: "trait", schema.OBJECT: "object",
    schema.PACKAGE_OBJECT: "package object", schema.TYPE: "type", schema.TYPE_PARAMETER: "type",
}  # fmt: skip
_JOINERS = {"intersection": " & ", "union": " | ", "compound": " with "}
UNSAID_PARENTS = frozenset({"scala/AnyRef#", "java/lang/Object#"})
_QUOTED_LIMIT = 40


class Renderer:
    """Renders the messages of one document, whose local symbols they use."""

    def __init__(self, compiled: Compiled, document: Document, spell: Callable[[str], str] = names.name) -> None:
        self._compiled, self._document, self._spell = compiled, document, spell

    def info(self, symbol: str) -> Message | None:
        key = self._document.own(symbol)
        return self._document.infos.get(key) or self._compiled.info(key)

    def name(self, symbol: str) -> str:
        info = None if names.parts(symbol) else self.info(symbol)
        return str(info.display_name) if info else self._spell(symbol) or "?"

    def scope(self, scope: Message) -> list[Message]:
        return [*filter(None, map(self.info, scope.symlinks)), *scope.hardlinks]

    def type(self, message: Message) -> str:
        kind, inner = schema.choice(message)
        match kind:
            case "ref":
                return self._applied(inner)
            case "single" | "this" | "super":
                return f"{self.name(inner.symbol) if kind == 'single' else kind}.type"
            case "constant":
                return _constant(inner.constant)
            case "intersection" | "union" | "compound":
                return _JOINERS[kind].join(map(self.type, inner.types))
            case "structural":
                declared = "; ".join(map(self.signature, self.scope(inner.declarations)))
                return f"{self.type(inner.type)} {{ {declared} }}" if declared else self.type(inner.type)
            case "universal" | "function":
                return f"{self._type_parameters(inner)} =>> {self.type(inner.type)}"
            case "match":
                cases = "; ".join(f"case {self.type(each.key)} => {self.type(each.body)}" for each in inner.cases)
                return f"{self.type(inner.scrutinee)} match {{ {cases} }}"
            case "by_name":
                return f"=> {self.type(inner.type)}"
            case "repeated":
                return f"{self.type(inner.type)}*"
            case "annotated" | "existential":
                return self.type(inner.type)
        return "?"

    def _applied(self, ref: Message) -> str:
        arguments = list(map(self.type, ref.arguments))
        shape = re.fullmatch(r"scala/(Function|ContextFunction|Tuple)\d+#", ref.symbol) if arguments else None
        if shape and shape[1] != "Tuple":
            simple = len(arguments) == 2 and not re.search(r"=>|^\(", arguments[0])
            taken = arguments[0] if simple else f"({', '.join(arguments[:-1])})"
            arrow = "=>" if shape[1] == "Function" else "?=>"
            return f"{taken} {arrow} {arguments[-1]}"
        if shape and len(arguments) > 1:
            return f"({', '.join(arguments)})"
        return (
            self.name(ref.symbol) if not ref.symbol.startswith("local") or self.info(ref.symbol) else "_"
        ) + _listed("[]", arguments)

    def _bounds(self, bounds: Message) -> str:
        lower, upper = self.type(bounds.lower), self.type(bounds.upper)
        if lower == upper != "?":
            return f" = {lower}"
        below = "" if lower in ("Nothing", "?") else f" >: {lower}"
        above = "" if upper in ("Any", "?") else f" <: {upper}"
        return below + above

    def type_parameters(self, signature: Message) -> list[str]:
        return [
            _variance(each)
            + f"{each.display_name}{self._type_parameters(each.signature.bounds)}{self._bounds(each.signature.bounds)}"
            for each in self.scope(signature.type_parameters)
        ]

    def _type_parameters(self, signature: Message) -> str:
        return _listed("[]", self.type_parameters(signature))

    def parameter_lists(self, method: Message) -> list[ParameterList]:
        lists = list(map(self.scope, method.parameter_lists))
        return [
            {
                "implicit": any(each.properties & (schema.IMPLICIT | schema.GIVEN) for each in one),
                "parameters": [{"name": each.display_name, "type": self.type_of(each)} for each in one],
            }
            for one in lists
        ]

    def _parameters(self, method: Message) -> str:
        def one(listed: list[Message]) -> str:
            properties = listed[0].properties if listed else 0
            word = "using " if properties & schema.GIVEN else "implicit " if properties & schema.IMPLICIT else ""
            return f"({word}{', '.join(f'{each.display_name}: {self.type_of(each)}' for each in listed)})"

        return "".join(one(self.scope(each)) for each in method.parameter_lists)

    def type_of(self, info: Message) -> str:
        """A value's type, a method's result, or a type's own name."""
        result = result_of(info)
        if result is not None:
            return self.type(result)
        name: str = info.display_name
        return f"{name}.type" if info.kind == schema.OBJECT else name

    def signature(self, info: Message) -> str:
        kind, inner = schema.choice(info.signature)
        if info.properties & schema.GIVEN:
            words = "given"
        else:
            words = f"implicit {keyword(info)}" if info.properties & schema.IMPLICIT else keyword(info)
        start = f"{words} {info.display_name}".strip()
        if kind == "template":
            constructor = self.info(f"{info.symbol}`<init>`().") if info.kind == schema.CLASS else None
            taken = self._parameters(constructor.signature.method) if constructor else ""
            parents = " with ".join(self.type(each) for each in inner.parents if each.ref.symbol not in UNSAID_PARENTS)
            head = f"{start}{self._type_parameters(inner)}{'' if taken == '()' else taken}"
            if not parents:
                return head
            return f"{head}: {parents}" if words == "given" else f"{head} extends {parents}"
        if kind == "bounds":
            return f"{start}{self._type_parameters(inner)}{self._bounds(inner)}"
        if info.kind == schema.CONSTRUCTOR:
            return f"def this{self._parameters(inner)}"
        taken = self._type_parameters(inner) + self._parameters(inner) if kind == "method" else ""
        colon = ":" if re.search(r"[])a-zA-Z0-9]$", start + taken) else " :"  # an operator would take the colon in
        return f"{start}{taken}{colon} {self.type_of(info)}"

    def tree(self, message: Message) -> str:
        kind, inner = schema.choice(message)
        match kind:
            case "id":
                return self.name(inner.symbol)
            case "select":
                return f"{self.tree(inner.qualifier)}.{self.name(inner.id.symbol)}"
            case "apply" if owner := applied_object(message):
                return f"{self.name(owner)}.apply(…)"
            case "apply":
                return self.tree(inner.function) + _listed("()", map(self.tree, inner.arguments))
            case "type_apply":
                return self.tree(inner.function) + _listed("[]", map(self.type, inner.arguments))
            case "original":
                source = " ".join(self._document.text.content[slice(*self._document.offsets(inner.range))].split())
                return source if len(source) <= _QUOTED_LIMIT else source[: _QUOTED_LIMIT - 1] + "…"
            case "function":
                return f"… => {self.tree(inner.body)}"
            case "macro":
                return self.tree(inner.before) if inner.HasField("before") else f"<{self.type(inner.type)}>"
            case "literal":
                return _constant(inner.constant)
        return "…"


def applied_object(tree: Message) -> str:
    """For `Cart(x)`, Scala 3 records `apply` with the whole call as its one argument. This gives what has `apply`."""
    method = tree.apply.function.id.symbol
    quotes = len(tree.apply.arguments) == 1 and tree.apply.arguments[0].HasField("original")
    return names.owner(method) if quotes and names.name(method) == "apply" else ""


def result_of(info: Message) -> Message | None:
    kind, inner = schema.choice(info.signature)
    if kind != "value":
        return inner.result if kind == "method" else None
    # Scala 3 gives a method without brackets the type of a by-name value.
    return inner.type.by_name.type if inner.type.HasField("by_name") and is_method(info) else inner.type


def is_method(info: Message) -> bool:
    return info.kind in (schema.METHOD, schema.MACRO, schema.CONSTRUCTOR) and not info.properties & (
        schema.VAL | schema.VAR
    )


def _variance(parameter: Message) -> str:
    if parameter.properties & schema.COVARIANT:
        return "+"
    return "-" if parameter.properties & schema.CONTRAVARIANT else ""


def keyword(info: Message) -> str:
    if info.kind in _KEYWORDS:
        return f"case {_KEYWORDS[info.kind]}" if info.properties & schema.CASE else _KEYWORDS[info.kind]
    if info.properties & (schema.VAL | schema.VAR):
        return "var" if info.properties & schema.VAR else "val"
    return "def" if is_method(info) else ""


def _listed(brackets: str, parts: Iterable[str]) -> str:
    inside = ", ".join(parts)
    return f"{brackets[0]}{inside}{brackets[1]}" if inside else ""


def _constant(message: Message) -> str:
    kind, inner = schema.choice(message)
    if kind == "char":
        return repr(chr(inner.value & 0xFFFF))
    return json.dumps(inner.value.decode(errors="replace") if kind == "string" else inner.value) if kind else "null"
