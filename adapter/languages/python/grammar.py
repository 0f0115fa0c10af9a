"""Python's syntax."""

import keyword
import os
import re
from collections.abc import Callable

from adapter.model.kinds import OccurrenceKind, SymbolFlag, SymbolKind, UseKind
from adapter.model.symbols import Alias, Mention, Outline, Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import Grammar, first_error, head, is_field, mention, stem
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Text

_DECLARING = (
    "decorated_definition",
    "function_definition",
    "class_definition",
    "assignment",
    "type_alias_statement",
    "aliased_import",
)
_PATTERNS = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern"})
_BINDS = frozenset({"parameters", "lambda_parameters", "typed_parameter", "dictionary_splat_pattern"})
_BINDS_NAME = frozenset({"function_definition", "class_definition", "default_parameter", "typed_default_parameter"})
_ASSIGNS = frozenset({"assignment", "augmented_assignment", "for_statement", "for_in_clause"})
_IN_ANNOTATION = frozenset({"subscript", "binary_operator", "generic_type", "list", "tuple", "member_type"})
_PROPERTY = re.compile(r"@[\w.]*(?:property|\.setter|\.deleter)\b")
_OVERLOAD = re.compile(r"@(?:\w+\.)?overload\b")
_EXPORTS = re.compile(r"""(?<!["'\w])__all__\b""")
_STRING_OR_COMMENT = re.compile(r""""\w*"|'\w*'|#.*""")
_ENTRIES = rf"(?:[\s,]|{_STRING_OR_COMMENT.pattern})*+"
_PLAIN_EXPORTS = re.compile(
    rf"^__all__(?:(?P<assigns>(?::[^=\n]*)? ?= ?[\[(])| ?\+= ?\[){_ENTRIES}[\])][ \t\r]*(?:#.*)?$", re.MULTILINE
)
_FROM = re.compile(r"from [\w.]*?(\w+) import (?:\([\w\s,]*|[\w ,]*)\Z")
_TEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|tests|conftest)\.py$")
_NO_MODULES = (".ipynb", ".pyw")
_PLATFORM = re.compile(r"\b(?:sys\.platform|os\.name)\b(?= *[=!]=|\.startswith| +(?:not +)?in\b)")
_DECIDED = re.compile(rf"{_PLATFORM.pattern}|\bsys\.version_info\b|(?:(?<=if )|(?<=not )|(?<=\.))TYPE_CHECKING\b")
_TYPE_PARAMETERS = re.compile(r"^[ \t]*(?:async +)?(?:def|class|type) +\w+ *\[", re.MULTILINE)
_IN_BRACKETS = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'|[()\[\]{}]|=\s*\*?""")
_STAR_BEFORE_DISPLAY = re.compile(r"""((?:[=,]|\b(?:return|yield|in)) *)\*(?=[(\[{"'])""")
# Each starts with a literal, which the regex engine finds far sooner than it does those above.
_NEWER_SYNTAX = tuple(map(re.compile, (r"def +\w+ *\[", r"class +\w+ *\[", r"type +\w+ *\[", r"""\*[(\[{"']""")))
_LIBRARY_ROOT = re.compile(r".*(?:-packages|/python3\.\d+t?|/typeshed[^/]*/(?:stdlib|stubs/[^/]+))/")


def _last_name(node: Node | None) -> Node | None:
    """`C` of `a.b.C[T]`."""
    while node is not None and node.kind() in ("subscript", "attribute"):
        node = node.field("value" if node.kind() == "subscript" else "attribute")
    return node if node is not None and node.kind() == "identifier" else None


def is_module(file: str) -> bool:
    """Whether an import can name a source, as it cannot a script or a notebook."""
    return file.endswith((".py", ".pyi"))


def module_path(file: str) -> str:
    """A file's path without its extension. A package's path is its folder, unless that is the root."""
    return stem(file).removesuffix("/__init__") if not file.endswith(_NO_MODULES) else file


def _targets(node: Node) -> list[Node]:
    return [each for child in node.named_children() for each in _targets(child)] if node.kind() in _PATTERNS else [node]


def _without_type_defaults(content: str) -> str:
    """`[T = int]` becomes `[T : int]`."""
    letters = list(content)
    for opening in _TYPE_PARAMETERS.finditer(content):
        depth = 1
        for token in _IN_BRACKETS.finditer(content, opening.end()):
            if token[0] in ("(", "[", "{"):
                depth += 1
            elif token[0] in (")", "]", "}"):
                depth -= 1
            elif depth == 1 and token[0].startswith("="):
                letters[token.start() : token.end()] = token[0].replace("=", ":").replace("*", " ")
            if not depth:
                break
    return "".join(letters)


class PythonGrammar(Grammar):
    name = "python"
    stub_extension = ".pyi"
    identifiers = ("identifier",)
    comments = ("comment",)
    private_mark = re.compile(r"\b_\w*(?<!__)$")
    strings = ("string_content",)
    keywords = frozenset(keyword.kwlist)
    dollar = "$"
    dynamic_members = True
    own_receivers = ("self.",)
    after_module = (".", " import ")
    # An annotation in quotes, where `Annotated` takes any expression, and a type comment.
    links = re.compile(r"""(?<=["'])\s*+(?:[\w.*]++|\s*+[\[\](),|]\s*+)++\s*+(?=["'])|\bAnnotated\[.*|# *type:.*""")
    declaring_lists = ("__slots__",)
    star_imports = ("import *",)
    static_condition = re.compile(r"sys\.(?:platform|version_info)|os\.name|TYPE_CHECKING|if (?:False|0)\b")

    def parse(self, text: Text) -> Node:
        """The parser knows no default of a type parameter, nor `*[a], b` without brackets around it."""
        root, content = super().parse(text), text.portable
        if not any(hint.search(content) for hint in _NEWER_SYNTAX):
            return root
        is_suspect = _TYPE_PARAMETERS.search(content) or _STAR_BEFORE_DISPLAY.search(content)
        if not is_suspect or parser.apply(first_error, root) is None:
            return root
        return parser.parse(_STAR_BEFORE_DISPLAY.sub(r"\1 ", _without_type_defaults(content)), self.name)

    def outline(self, root: Node, text: Text) -> Outline:
        symbols: list[Symbol] = []
        aliases = []
        decorated: Node | None = None
        around: list[Symbol] = []
        declared: set[tuple[str, str]] = set()
        for node in parser.find_kinds(root, _DECLARING):
            kind, start = node.kind(), parser.start(node)
            while around and around[-1].end <= start:
                around.pop()
            if kind == "decorated_definition":
                decorated = node
            elif kind == "assignment":
                if around and around[-1].kind != "class" and not text.content.startswith("self.", start):
                    continue  # a local variable, as most assignments are
                for symbol in self._variables(node, around, text):
                    if (symbol.container, symbol.name) not in declared:
                        declared.add((symbol.container, symbol.name))
                        symbols.append(symbol)
            elif kind == "aliased_import":
                original, alias = node.field("name"), node.field("alias")
                if original and alias:
                    aliases.append(Alias(mention(original.named_children()[-1]), mention(alias)))
            elif kind == "type_alias_statement" and node.named_children()[0].text().startswith(("(", "[")):
                continue  # `type(x).y = z`
            elif name := node.field("name") or node.find(kind="identifier"):
                around.append(self._definition(node, decorated or node, name, around[-1] if around else None, text))
                decorated = None
                declared.add((around[-1].container, around[-1].name))
                symbols.append(around[-1])
        return Outline(tuple(symbols), "", tuple(aliases))

    def _definition(self, node: Node, whole: Node, name: Node, owner: Symbol | None, text: Text) -> Symbol:
        decorators = text.content[parser.start(whole) : parser.start(node)] if whole is not node else ""
        flags: tuple[SymbolFlag, ...] = (
            ("local",) if owner and (owner.kind != "class" or "local" in owner.flags) else ()
        )
        bases: tuple[Mention, ...] = ()
        kind: SymbolKind
        if node.kind() == "class_definition":
            kind, listed = "class", node.field("superclasses")
            given = [each for each in listed.named_children() if each.kind() != "keyword_argument"] if listed else []
            names = (_last_name(each.field("function") if each.kind() == "call" else each) for each in given)
            bases = tuple(mention(each) for each in names if each and each.text() != "object")
            if any(base.name == "Protocol" for base in bases):
                flags += ("protocol",)
        elif node.kind() == "type_alias_statement":
            kind = "type"
        elif not owner or owner.kind != "class":
            kind = "function"
        elif _PROPERTY.search(decorators):
            kind = "property"
        else:
            kind = "constructor" if name.text() == "__init__" else "method"
        signature = head(text, node, node.field("body"))
        if "#" in signature:  # perhaps a comment between the colon and the body
            signature = head(text, node, next((child for child in node.children() if child.kind() == ":"), None))
        symbol = self.symbol(text, name, kind, owner.path if owner else "", whole, signature.rstrip(": \t\r\n"))
        if decorators and _OVERLOAD.search(decorators):
            return symbol._replace(flags=(*flags, "stub"))
        return symbol._replace(bases=bases, flags=flags) if bases or flags else symbol

    def _variables(self, node: Node, around: list[Symbol], text: Text) -> list[Symbol]:
        owner = around[-1] if around else None
        in_function = owner is not None and owner.kind != "class"
        if owner and owner.kind == "function":
            return []
        left = node.field("left")
        symbols = []
        if not left:
            return []
        for target in _targets(left):
            flags: tuple[SymbolFlag, ...] = ("local",) if owner and "local" in owner.flags else ()
            kind: SymbolKind
            if in_function and owner:
                receiver, name = target.field("object"), target.field("attribute")
                if not name or not receiver or receiver.text() != "self":
                    continue
                kind, container, flags = "field", owner.container, (*flags, "detached")
            elif target.kind() == "identifier":
                name, container = target, owner.path if owner else ""
                kind = "field" if owner else "constant" if target.text().isupper() else "variable"
            else:
                continue
            other = None if in_function else _last_name(node.field("right"))
            symbol = self.symbol(text, name, kind, container, node, head(text, node, None)[:80])
            symbols.append(symbol._replace(flags=flags, bases=(mention(other),) if other else ()))
        return symbols

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        qualified = parent.kind() == "attribute" and is_field(node, parent, "attribute")
        if qualified:
            node, parent = parent, parent.parent() or parent
        kind = parent.kind()
        if kind in ("call", "decorator"):
            return "call", qualified
        if kind in ("dotted_name", "aliased_import"):
            is_import = any("import" in each.kind() for each in parent.ancestors()[:2])
            return ("import", False) if is_import else ("read", parser.start(parent) != parser.start(node))
        if kind == "keyword_argument" and is_field(node, parent, "name"):
            return "write", True
        if kind == "keyword_pattern" and parser.start(parent) == parser.start(node):
            return "read", True  # of the subject's attribute
        if kind in _BINDS or (kind in _BINDS_NAME and is_field(node, parent, "name")):
            return "declaration", False
        if kind in _PATTERNS or kind in ("as_pattern_target", "delete_statement"):
            return "write", qualified
        if is_field(node, parent, "left" if kind in _ASSIGNS else "name") and (
            kind in _ASSIGNS or kind == "named_expression"
        ):
            return "write", qualified
        return self._in_type(node, parent), qualified

    def callee(self, node: Node, parent: Node) -> int:
        if parent.kind() != "keyword_argument" or not is_field(node, parent, "name"):
            return -1
        called = next((_last_name(each.field("function")) for each in parent.ancestors()[1:2]), None)
        return parser.start(called) if called else -1

    def _in_type(self, node: Node, parent: Node) -> UseKind:
        listed = parent.parent() if parent.kind() == "subscript" and is_field(node, parent, "value") else parent
        if listed and listed.kind() == "argument_list" and (owner := listed.parent()):
            return "inheritance" if owner.kind() == "class_definition" else "read"
        above: Node | None = parent
        while above is not None and above.kind() in _IN_ANNOTATION:
            above = above.parent()
        return "type" if above is not None and above.kind() == "type" else "read"

    def export_entries(self, content: str, name: str) -> list[int] | None:
        quoted = re.compile(rf"""(?<=["']){re.escape(name)}(?=["'])""")
        if "__all__" not in content or not quoted.search(content):
            return []
        lists = list(_PLAIN_EXPORTS.finditer(content))
        if len(lists) != len(_EXPORTS.findall(content)) or any(each["assigns"] for each in lists[1:]):
            return None
        parts = (part for each in lists for part in _STRING_OR_COMMENT.finditer(content, *each.span()))
        return [part.start() + 1 for part in parts if part[0] in (f'"{name}"', f"'{name}'")]

    def imported_from(self, content: str, at: int) -> str | None:
        found = _FROM.search(content[max(at - 600, 0) : at])
        return found[1] if found else None

    def conditional(self, root: Node) -> list[tuple[int, int]]:
        found = []
        for node in parser.find_kinds(root, ["if_statement"]):
            condition, block = node.field("condition"), node.parent()
            if condition and block and self.static_condition.search(f"if {condition.text()}"):
                # After a branch that leaves, the rest of the block is the other one.
                bodies = (each.field("body") or each for each in node.named_children())
                kinds = {statement.kind() for body in bodies for statement in body.children()}
                leaves = not kinds.isdisjoint(("return_statement", "raise_statement"))
                found.append((parser.start(node), parser.end(block if leaves else node)))
        return found

    def platform_branches(self, root: Node) -> list[tuple[int, int]]:
        clauses = parser.find_kinds(root, ["if_statement", "elif_clause"])
        asking = (each for each in clauses if (test := each.field("condition")) and _PLATFORM.search(test.text()))
        return [parser.span(each if each.kind() == "if_statement" else each.parent() or each) for each in asking]

    def undecided(self, content: str, *, only_platforms: bool) -> str:
        pattern = _PLATFORM if only_platforms else _DECIDED
        return pattern.sub(lambda found: found[0][:-1] + found[0][-1].swapcase(), content)

    def module(self, file: str, package: str, exists: Callable[[str], bool]) -> str:
        if library := _LIBRARY_ROOT.match(file):
            top = library[0].rstrip("/")
        else:
            top = folder = os.path.dirname(file)
            while top not in ("", "/") and (exists(f"{top}/__init__.py") or exists(f"{top}/__init__.pyi")):
                top = os.path.dirname(top)
            if top == folder and not os.path.isabs(file):
                top = "".join(f"/{folder}/".rpartition("/src/")[:2]).strip("/")
        name = module_path(file)[len(top) :].strip("/") or "__init__"
        return name.replace("-stubs", "").replace("/", ".")

    def module_files(self, module: str) -> list[str]:
        return [module.replace(".", "/") + ending for ending in (".py", "/__init__.py")]

    def scope(self, file: str) -> str:
        return stem(file) if is_module(file) else f"{file}/__main__"

    def module_path(self, file: str) -> str:
        return module_path(file)

    def is_test(self, file: str) -> bool:
        return bool(_TEST_FILE.search(file) or re.search(r"(?:^|/)(?:tests|testdata)/|^test/", file))

    def docstrings(self, root: Node) -> list[tuple[int, int]]:
        statements = parser.find(root, {"kind": "expression_statement", "has": {"kind": "string"}})
        alone = (statement for statement in statements if len(statement.named_children()) == 1)
        return [parser.span(statement) for statement in alone if not statement.find(kind="interpolation")]

    def may_declare(self, name: str) -> re.Pattern[str]:
        # It follows `def`, `class`, `type` or a run of spaces, or comes before `=`, an annotation or a very long line.
        name = re.escape(name)
        return re.compile(rf"{name}\b(?:(?<=(?:def|ass|ype)\s{name})|(?<=\s\s{name})|[^\n(=:]{{0,300}}+[^\n(])")

    def library_declaration(self, name_pattern: str) -> re.Pattern[bytes]:
        return re.compile(rf"(?:def|class) +{name_pattern}\b|\n{name_pattern} *[:=]".encode())

    def ancestry(self, own: str, parents: list[list[str]]) -> list[str]:
        """The C3 linearization."""
        pending = [order for order in (*map(list, parents), [order[0] for order in parents]) if order]
        result = [own]
        while pending:
            free = (order[0] for order in pending if not any(order[0] in other[1:] for other in pending))
            result.append(next(free, pending[0][0]))
            pending = [rest for order in pending if (rest := [each for each in order if each != result[-1]])]
        return result

    def implicit_use(self, symbol: Symbol) -> str | None:
        special = symbol.kind == "method" and symbol.name.startswith("__") and symbol.name.endswith("__")
        return "Python calls it for operators and built-ins, which do not spell its name" if special else None
