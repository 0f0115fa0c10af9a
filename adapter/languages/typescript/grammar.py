"""The syntax of TypeScript and JavaScript."""

import re
from collections.abc import Callable, Iterator, Sequence

from adapter.languages.typescript.exports import is_confined
from adapter.languages.typescript.titles import titled_symbols
from adapter.model.kinds import SymbolFlag, SymbolKind
from adapter.model.symbols import Alias, Mention, Outline, Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import head, mention, stem
from adapter.syntax.parser import Node
from adapter.syntax.tabled import Tabled, named_at
from lsp_clients.base.positions import Text

_KINDS: dict[str, SymbolKind] = {
    "class_declaration": "class", "abstract_class_declaration": "class", "interface_declaration": "interface",
    "enum_declaration": "enum", "type_alias_declaration": "type", "internal_module": "namespace",
    "function_declaration": "function", "generator_function_declaration": "function", "function_signature": "function",
    "method_definition": "method", "method_signature": "method", "abstract_method_signature": "method",
    "public_field_definition": "field", "field_definition": "field", "property_signature": "field", "pair": "field",
    "enum_assignment": "enum_member", "variable_declarator": "variable",
}  # fmt: skip
_NAME_FIELDS = {**dict.fromkeys(_KINDS, "name"), "field_definition": "property", "pair": "key"}
_WRAPPERS = (
    "export_statement",
    "ambient_declaration",
    "expression_statement",
    "lexical_declaration",
    "variable_declaration",
)
_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_SHORTHANDS = {"shorthand_property_identifier": "literal", "shorthand_property_identifier_pattern": "pattern"}
_LOADED = re.compile(r"[^{}]*\}\s*=\s*(?:require|await import)\(")
_COMMON_JS = re.compile(r"(?:module\.)?exports\s*=|\{[^{}]*\}\s*=\s*require\(")
_AFTER_SIGNATURE = re.compile(r"(?:=>|[\s;{=])+$")
_END_TO_END = re.compile(r"(?:^|/)(?:cypress|e2e)/|\.(?:cy|e2e-spec)\.\w+$")
_KEYWORDS = """await break case catch class const continue debugger default delete do else enum export extends false
finally for function if import in instanceof new null return super switch this throw true try typeof var void while
with yield"""


def member_extent(member: Node) -> tuple[int, int]:
    """The parser leaves a method's decorators, and the semicolon after a field, outside the member."""
    first, last = member, member.next()
    while (before := first.prev()) and before.kind() == "decorator":
        first = before
    return parser.start(first), parser.end(last if last and last.kind() == ";" else member)


class JavaScriptGrammar(Tabled):
    name = "javascript"
    members = ("property_identifier", "private_property_identifier")
    identifiers: tuple[str, ...] = ("identifier", *members, *_SHORTHANDS)
    member_patterns = ("shorthand_property_identifier_pattern",)
    comments = ("comment",)
    private_mark = re.compile(r"\bprivate\s|#\w+$")
    strings = ("string_fragment",)
    keywords = frozenset(_KEYWORDS.split())
    dynamic_members = True
    own_receivers = ("self.",)  # after `const self = this`
    star_imports = ("import *",)
    paths = {"member_expression": "property", "generic_type": "name", "nested_type_identifier": "name"}
    declares = {
        **{kind: field for kind, field in _NAME_FIELDS.items() if kind != "pair"},
        **dict.fromkeys(("required_parameter", "optional_parameter"), "pattern"),
    }
    calls = {
        "call_expression": "function", "new_expression": "constructor",
        "jsx_opening_element": "name", "jsx_self_closing_element": "name",
    }  # fmt: skip
    assigns = {
        "assignment_expression": "left", "augmented_assignment_expression": "left", "update_expression": "argument",
        "pair": "key",
    }  # fmt: skip
    imports = ("import_specifier", "export_specifier", "import_clause", "namespace_import")
    inherits = ("class_heritage", "extends_clause", "implements_clause", "extends_type_clause")

    def outline(self, root: Node, text: Text) -> Outline:
        symbols = [each for node in root.named_children() for each in self._symbols(node, node, "", text)]
        if tests := titled_symbols(root, text, symbols):
            symbols = sorted([*symbols, *tests], key=lambda symbol: symbol.start)
        pairs = ((each.field("name"), each.field("alias")) for each in parser.find_kinds(root, self.imports[:2]))
        aliases = [Alias(mention(name), mention(alias)) for name, alias in pairs if name and alias]
        for clause in parser.find_kinds(root, ["import_clause"]):
            first, statement = clause.named_children()[0], clause.parent()
            if statement and first.kind() == "identifier":
                aliases.append(Alias(Mention("default", parser.start(statement)), mention(first)))
        return Outline(tuple(symbols), aliases=tuple(each for each in aliases if each.alias.name != "default"))

    def _symbols(self, node: Node, whole: Node, container: str, text: Text) -> Iterator[Symbol]:
        """`whole` has the keywords before it too."""
        if node.kind() == "assignment_expression":
            yield from self._assigned(node, whole, text)
        if node.kind() in _WRAPPERS:
            inner = [
                each for each in node.named_children() if each.kind() in (*_KINDS, *_WRAPPERS, "assignment_expression")
            ]
            for each in inner:
                yield from self._symbols(each, whole if len(inner) == 1 else each, container, text)
            return
        kind: SymbolKind | None = "enum_member" if node.kind() == "property_identifier" else _KINDS.get(node.kind())
        name = node.field(_NAME_FIELDS[node.kind()]) if node.kind() in _KINDS else node
        if not kind or name is None or (name := self.last_name(name) or name.field("property")) is None:
            return
        value = node.field("value")
        if value is not None and value.text().startswith("require("):
            return
        shape = value if value is not None and value.kind() in (*_FUNCTIONS, "class") else node
        if shape.kind() == "class":
            kind = "class"
        elif shape is not node:
            kind = "function" if kind == "variable" else "method"
        elif kind == "method" and any(each.kind() in ("get", "set") for each in node.children()):
            kind = "property"
        elif kind == "method" and name.text() == "constructor":
            kind = "constructor"
        body = shape.field("body")
        symbol = self.symbol(text, name, kind, container, whole, _AFTER_SIGNATURE.sub("", head(text, whole, body)))
        if container:
            start, end = member_extent(whole)
            symbol = symbol._replace(start=start, end=end)
        clauses = [each for each in shape.named_children() if each.kind() in self.inherits]
        clauses += [each for clause in clauses for each in clause.named_children() if each.kind() in self.inherits]
        bases = self.mentions([each for clause in clauses for each in clause.named_children()])
        flags: list[SymbolFlag] = []
        if node.kind() in ("function_signature", "method_signature"):
            flags.append("stub")
        if name.text().startswith("#") or any(child.kind() == "static" for child in node.children()):
            flags.append("sealed")
        yield symbol._replace(bases=bases, flags=tuple(flags))
        if kind == "constructor":
            yield from self._parameter_fields(node, container, text)
        holder = value if value is not None and value.kind() in ("object", "object_type") else None
        holder = body if kind in ("class", "interface", "enum", "namespace") else holder
        if not holder:
            return
        for member in holder.named_children():
            # An object's data is seldom a symbol to anyone, and there may be much of it.
            is_data = member.kind() == "pair" and (member.field("value") or member).kind() not in _FUNCTIONS
            if not is_data:
                yield from self._symbols(member, member, symbol.path, text)

    def _assigned(self, node: Node, whole: Node, text: Text) -> Iterator[Symbol]:
        """`exports.name = function` and `Type.prototype.name = function`."""
        left, right = node.field("left"), node.field("right")
        if left and right and right.kind() in _FUNCTIONS and (name := left.field("property")):
            owner = re.sub(r"^(?:module\.)?exports\b\.?|\.prototype$", "", left.text().rpartition(".")[0])
            signature = _AFTER_SIGNATURE.sub("", head(text, whole, right.field("body")))
            yield self.symbol(text, name, "method" if owner else "function", owner, whole, signature)

    def _parameter_fields(self, constructor: Node, container: str, text: Text) -> Iterator[Symbol]:
        for each in (constructor.field("parameters") or constructor).named_children():
            modified = any(part.kind() in ("accessibility_modifier", "readonly") for part in each.children())
            if modified and (name := each.field("pattern")):
                yield self.symbol(text, name, "field", container, each, each.text())._replace(flags=("detached",))

    def reexports(self, root: Node, text: Text) -> list[Symbol]:
        found = []
        for statement in root.named_children():
            if statement.kind() != "export_statement" or not (origin := statement.field("source")):
                continue
            names = parser.find_kinds(statement, ("export_specifier", "namespace_export"))
            for each in names or [origin]:
                name = each.field("alias") or each.field("name") or (each.named_children()[-1] if names else origin)
                listed = f"{{ {each.text()} }}" if each.kind() == "export_specifier" else each.text() if names else "*"
                symbol = self.symbol(text, name, "module", "", statement, f"export {listed} from {origin.text()}")
                found.append(symbol._replace(kind="symbol") if each.kind() == "export_specifier" else symbol)
        return found

    def implicit_use(self, symbol: Symbol) -> str | None:
        return "its test runner calls it" if "titled" in symbol.flags else None

    def shorthand(self, root: Node, at: int) -> str | None:
        """What CommonJS exports under a function's own name is renamed with it."""
        node = named_at(root, at)
        found = _SHORTHANDS.get(node.kind())
        return found if found and not _COMMON_JS.match(node.ancestors()[1].text()) else None

    def is_taken_from_module(self, content: str, at: int) -> bool:
        return bool(_LOADED.match(content, at))

    def is_public(self, file: str, content: str, package: str, way: Sequence[Symbol]) -> bool:
        top = way[0]
        if "titled" in top.flags or is_confined(top, content[top.start : top.at], content):
            return False
        return super().is_public(file, content, package, way)

    def offers_otherwise(self, content: str, name: str) -> bool:
        word = rf"(?<![\w$]){re.escape(name)}(?![\w$])"
        keywords = r"(?:(?:async|abstract|function|class|interface)\b|[\s(*]|@.*)*"
        unnamed = rf"(?:\bexport\s+default\b|\bexports?\s*=){keywords}{word}|{word}\s+as\s"
        return bool(re.search(unnamed, content))

    def passed_keys(self, root: Node) -> set[int]:
        parts = ("pair", "object", "array", "parenthesized_expression", "arrow_function")
        literal = {"any": [{"kind": kind} for kind in parts]}
        passed = {"kind": "pair", "inside": {"kind": "arguments", "stopBy": {"not": literal}}}
        return {parser.start(each) for each in parser.find(root, passed)}

    def is_name(self, word: str) -> bool:
        return super().is_name(word.removeprefix("#"))

    def is_test(self, file: str) -> bool:
        return super().is_test(file) or bool(_END_TO_END.search(file))

    def is_file_name(self, word: str) -> bool:
        return not re.search(r"""["'`\\\s]""", word)

    def module(self, file: str, package: str, exists: Callable[[str], bool]) -> str:
        return stem(file.rpartition("node_modules/")[2]).removesuffix(".d").removesuffix("/index")


class TypeScriptGrammar(JavaScriptGrammar):
    name = "typescript"
    identifiers = (*JavaScriptGrammar.identifiers, "type_identifier")


class TsxGrammar(TypeScriptGrammar):
    name = "tsx"
