"""The syntax of C and C++. One parser reads both, as a header does not say which it is."""

import re
from collections.abc import Iterator

from adapter.languages.cpp.masking import masked
from adapter.languages.cpp.preprocessor import Preprocessed, preprocessed
from adapter.model.kinds import OccurrenceKind, SymbolFlag, SymbolKind
from adapter.model.symbols import Occurrence, Outline, Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import WORD, head, one_line
from adapter.syntax.parser import Node
from adapter.syntax.tabled import Tabled
from lsp_clients.base.positions import Text

_NAMED: dict[str, SymbolKind] = {
    "class_specifier": "class", "struct_specifier": "struct", "union_specifier": "struct", "enum_specifier": "enum",
    "namespace_definition": "namespace", "alias_declaration": "type", "enumerator": "enum_member",
    "preproc_def": "constant", "preproc_function_def": "function", "concept_definition": "type",
}  # fmt: skip
_DECLARATIONS = ("declaration", "field_declaration", "function_definition", "type_definition")
_DECLARATORS = ("function_declarator", "pointer_declarator", "array_declarator", "init_declarator")
_HOLDERS = re.compile(
    r"preproc_(?:if|el)|linkage_specification|template_declaration|ERROR|\w*(?:declaration|enumerator)_list"
)
_KEYWORDS = """auto break case char const continue default do double else enum extern float for goto if inline int long
register return short signed sizeof static struct switch typedef union unsigned void volatile while bool class namespace
operator template typename using virtual new delete this true false"""


def _declared(declarator: Node) -> tuple[Node, Node | None]:
    """The name, and its parameters if it is a function's rather than a pointer's."""
    function = None
    while declarator.kind().endswith("_declarator") and declarator.named_children():
        if declarator.kind() != "parenthesized_declarator":
            function = declarator if declarator.kind() == "function_declarator" else None
        declarator = declarator.field("declarator") or declarator.named_children()[-1]
    return declarator, function and function.field("parameters")


def _parameter_types(parameters: Node) -> tuple[str, ...]:
    """The types, without what a declaration and its definition may spell differently."""
    types = []
    for each in parameters.named_children():
        kind, declarator = each.field("type"), each.field("declarator")
        shape = declarator.text() if declarator else ""
        words = re.sub(
            r"<.*>|\b(?:struct|enum|union|const|typename)\b", "", kind.text() if kind else "", flags=re.DOTALL
        )
        marks = "fn" if "(" in shape else re.sub(r"[^*&]", "", re.sub(r"\[[^\]]*\]", "*", shape))
        if kind:
            types.append("_".join(words.rpartition("::")[2].split()) + marks)
    return () if types == ["void"] else tuple(types)


def _with_decorations(symbol: Symbol, text: Text, decorations: dict[int, int]) -> Symbol:
    start = symbol.start
    while start in decorations:
        start = decorations[start]
    return symbol._replace(start=start, signature=one_line(text.content[start : symbol.start] + symbol.signature))


class CppGrammar(Tabled):
    name = "cpp"
    members = ("field_identifier",)
    identifiers = ("identifier", "type_identifier", "namespace_identifier", *members)
    comments = ("comment",)
    static_condition = re.compile(r"#\s*(?:if|define)")
    strings = ("string_literal", "raw_string_literal")
    keywords = frozenset(_KEYWORDS.split())
    pattern_contexts = (("void _() {{ {}; }}", "call_expression"),)
    paths = {
        "field_expression": "field", "qualified_identifier": "name",
        "template_type": "name", "template_function": "name", "template_method": "name",
    }  # fmt: skip
    declares = dict.fromkeys(("parameter_declaration", "field_declaration", "declaration", *_DECLARATORS), "declarator")
    calls = {"call_expression": "function", "new_expression": "type"}
    assigns = {"assignment_expression": "left", "update_expression": "argument"}
    imports = ("using_declaration",)
    inherits = ("base_class_clause",)

    def parse(self, text: Text) -> Node:
        return parser.parse(masked(text.portable).content, self.name)

    def occurrences(self, root: Node, name: str | None, within: tuple[int, int] | None = None) -> list[Occurrence]:
        """Finds names in the bodies of macros, which the parser leaves as text."""
        found = super().occurrences(root, name, within)
        for body in parser.find_kinds(root, ["preproc_arg"]):
            source = body.text()
            code = Preprocessed(source).code if name is None or name in source else ""
            for word in WORD.finditer(code):
                at = parser.start(body) + word.start()
                if name in (None, word[0]) and (not within or within[0] <= at < within[1]):
                    is_member = code.endswith((".", "->"), 0, word.start())
                    kind: OccurrenceKind = "call" if code.startswith("(", word.end()) else "read"
                    found.append(Occurrence(word[0], at, kind, is_member))
        return found

    def conditional(self, root: Node) -> list[tuple[int, int]]:
        nodes = parser.find_kinds(root, ("preproc_if", "preproc_ifdef", "preproc_def", "preproc_function_def"))
        # A header's guard is always true.
        return [parser.span(each) for each in nodes if not re.match(r"#\s*ifndef (\w+)\s+#\s*define \1\b", each.text())]

    def outline(self, root: Node, text: Text) -> Outline:
        decorations = masked(text.portable).decorations
        symbols = (_with_decorations(symbol, text, decorations) for symbol in self._symbols(root, "", "", text))
        return Outline(tuple(sorted(symbols, key=lambda each: (each.start, -each.end))))

    def _symbols(self, holder: Node, container: str, owner: str, text: Text) -> Iterator[Symbol]:
        """`owner` is the name of the class that they stand in."""
        for node in holder.named_children():
            whole = holder if holder.kind() == "template_declaration" else node
            if node.kind() in _NAMED:
                yield from self._named(node, whole, container, text)
            elif node.kind() in _DECLARATIONS:
                yield from self._declarations(node, whole, container, owner, text)
            elif _HOLDERS.match(node.kind()):
                yield from self._symbols(node, container, owner, text)

    def _named(self, node: Node, whole: Node, container: str, text: Text, alias: str = "") -> Iterator[Symbol]:
        kind, given, body = _NAMED[node.kind()], node.field("name"), node.field("body")
        if not body and node.kind().endswith("_specifier"):
            return
        name, path = self._path(given, container) if given else (None, container)
        if name:
            clauses = (each for each in node.named_children() if each.kind() in self.inherits)
            bases = self.mentions([each for clause in clauses for each in clause.named_children()])
            symbol = self.symbol(text, name, kind, path, whole, head(text, node, body))
            is_own = node.kind().startswith("preproc") or kind == "enum_member"
            end = symbol.start + len(whole.text().rstrip())  # a macro's node takes its line end along
            if (closing := whole.next()) and closing.kind() == ";" and node.kind().endswith("_specifier") and not alias:
                end = parser.end(closing)
            yield symbol._replace(bases=bases, end=end, flags=("internal",) if is_own else ())
        inner = ".".join(filter(None, [path, name.text() if name else alias]))
        if not body:
            return
        if kind != "namespace":
            yield from self._symbols(body, inner, name.text() if name else "_", text)
        elif name:
            yield from self._symbols(body, inner, "", text)
        else:
            for member in self._symbols(body, inner, "", text):
                yield member._replace(flags=(*member.flags, "internal"))

    def _path(self, name: Node, container: str) -> tuple[Node | None, str]:
        """The last name of a::b::c, and what holds it."""
        while name.kind() in ("qualified_identifier", "nested_namespace_specifier"):
            first = self.last_name(name.named_children()[0]) if len(name.named_children()) > 1 else None
            container = ".".join(filter(None, [container, first.text() if first else ""]))
            name = name.named_children()[-1]
        return name if name.kind() in ("destructor_name", "operator_name") else self.last_name(name), container

    def _declarations(self, node: Node, whole: Node, container: str, owner: str, text: Text) -> Iterator[Symbol]:
        declared = [_declared(each) for each in node.field_children("declarator")]
        if (shape := node.field("type")) and shape.kind() in _NAMED:
            yield from self._named(shape, shape, container, text, declared[0][0].text() if declared else "")
        storage = {each.text() for each in node.children() if each.kind() == "storage_class_specifier"}
        for given, parameters in declared:
            name, path = self._path(given, container)
            if name is None:
                continue
            member, body = bool(owner) or path != container, node.field("body")
            flags: tuple[SymbolFlag, ...] = ("internal",) if "static" in storage and not owner else ()
            kind: SymbolKind
            if node.kind() == "type_definition":
                kind, parameters = "type", None
            elif parameters is None:
                kind = "field" if member else "variable"
                if "extern" in storage:
                    flags += ("stub",)
            else:
                if not member:
                    kind = "function"
                else:
                    kind = "constructor" if name.text() == path.rpartition(".")[2] else "method"
                # Another file may declare an overload.
                flags += ("overloaded",) if body else ("overloaded", "stub")
            symbol = self.symbol(text, name, kind, path, whole, head(text, node, body).rstrip(" ;{"))
            yield symbol._replace(flags=flags, parameters=_parameter_types(parameters) if parameters else None)

    def scope(self, file: str) -> str:
        return ""

    def implicit_use(self, symbol: Symbol) -> str | None:
        special = symbol.kind == "constructor" or re.match(r"~|operator\b", symbol.name)
        return "the compiler calls it in files that need not spell its name" if special else None

    def is_sure_error(self, text: Text, at: int) -> bool:
        """Macros make valid code look broken, so only the server can tell."""
        return False

    def may_be_code(self, text: Text, at: int) -> bool:
        """The parser is not shown all names, and takes some for keywords."""
        return preprocessed(text.portable).is_name_at(at)
