"""What lspan needs to know of a language's syntax. Each language fills this in, in its `grammar.py`."""

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence

from adapter.model.kinds import OccurrenceKind, SymbolKind
from adapter.model.symbols import Mention, Occurrence, Outline, Stretch, Symbol
from adapter.syntax import parser
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Text

WORD = re.compile(r"[\w$]+")
_SPECIAL = re.compile(r"[\\.+*?()|\[\]{}^$]")  # in the parser's regular expressions
SIGNATURE_LIMIT = 240
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|testing|testdata|__tests__)/|[._](?:test|spec)\.\w+$")


def whole_word(name: str) -> re.Pattern[str]:
    # The name comes first, so that the regex engine can scan for it.
    return re.compile(rf"{re.escape(name)}(?![\w$])(?<![\w$]{re.escape(name)})")


def is_field(node: Node, parent: Node, field: str) -> bool:
    child = parent.field(field)
    return child is not None and parser.start(child) == parser.start(node) and child.kind() == node.kind()


def mention(node: Node) -> Mention:
    return Mention(node.text(), parser.start(node))


def one_line(source: str) -> str:
    if len(source) <= SIGNATURE_LIMIT and "\n" not in source and "  " not in source and "\t" not in source:
        return source.strip()
    line = " ".join(source[: SIGNATURE_LIMIT * 4].split())
    line = line.replace("( ", "(").replace(", )", ")").replace(" )", ")")
    return line if len(line) <= SIGNATURE_LIMIT else line[: SIGNATURE_LIMIT - 1] + "…"


class Grammar:
    """As it stands, it serves a language that has no folder: it knows words, and that `(` after one makes a call."""

    name = ""  # the parser's name for it
    stub_extension = ""  # of files that hold only signatures
    identifiers: tuple[str, ...] = ()
    comments: tuple[str, ...] = ()
    strings: tuple[str, ...] = ()
    keywords: frozenset[str] = frozenset()
    dollar = "_"  # what `$` counts as in a name
    # Reading an attribute may run a method, and a field may override another.
    dynamic_members = False
    # The kinds of members that can override another, where they are not dynamic.
    overriding_kinds: tuple[SymbolKind, ...] = ("method",)
    # The type that every class extends without saying so, and its members that can be overridden.
    root_type: tuple[str, frozenset[str]] = ("", frozenset())
    # For patterns that parse as something else at the top of a file: (context with {}, the kind to select).
    pattern_contexts: tuple[tuple[str, str], ...] = ()
    # The keyword of a block, in any file, that gives a type further members and supertypes.
    extension_keyword = ""
    # The identifiers that take a member into a variable of its name.
    member_patterns: tuple[str, ...] = ()
    # In a condition that a checker decides by itself, so that it skips one of the branches.
    static_condition = re.compile("(?!)")
    # The endings of other languages' files that can use this one's symbols, unseen by its server.
    neighbours: tuple[str, ...] = ()
    # What a method writes before a member of its own object.
    own_receivers: tuple[str, ...] = ()
    # In an import, what follows the name of a module that is not itself imported.
    after_module: tuple[str, ...] = (".",)
    # In an import of all of a module's names.
    star_imports: tuple[str, ...] = ()
    # The text in strings and comments whose words the server lists as references. Set it only where members need a
    # receiver, and the references are just those words and identifiers that lead to the symbol. `index` then stores
    # where each leads, and need not ask for each symbol's references.
    links: re.Pattern[str] | None = None
    # The members of a type whose strings declare its fields. The server lists such a string, but it leads nowhere.
    declaring_lists: tuple[str, ...] = ()
    # In a declaration up to its name's end: what other packages need to name it, and what keeps them from that.
    public_mark = re.compile("")
    private_mark = re.compile(r"\b(?:private|fileprivate|internal|local|defp|defmacrop)\s")

    def __init__(self, extensions: tuple[str, ...] = ()) -> None:
        self.extensions = extensions

    @property
    def has_parser(self) -> bool:
        return bool(self.name)

    def spelling(self, name: str) -> str:
        """A word that every file spells which declares the name; empty where there is none."""
        return name

    def is_name(self, word: str) -> bool:
        return word.replace("$", self.dollar).isidentifier() and word not in self.keywords

    def is_file_name(self, word: str) -> bool:
        """Whether a source or its folder can be imported under a name."""
        return self.is_name(word)

    def parse(self, text: Text) -> Node:
        return parser.parse(text.portable, self.name)

    def outline(self, root: Node, text: Text) -> Outline:
        return Outline()

    def reexports(self, root: Node, text: Text) -> list[Symbol]:
        """What a file offers without declaring it. Only the outline tool shows these."""
        return []

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        """An identifier's kind of use, and whether it is qualified."""
        raise NotImplementedError

    def callee(self, node: Node, parent: Node) -> int:
        """Where an identifier labels an argument, the offset of the name that is called."""
        return -1

    def occurrences(self, root: Node, name: str | None, within: tuple[int, int] | None = None) -> list[Occurrence]:
        """The occurrences of one name, or of all names within a range."""
        if within:
            root = _smallest_around(root, *within)
        conditions = {"regex": "^" + _SPECIAL.sub(r"\\\g<0>", name) + "$"} if name else {}
        found = []
        for node in parser.find_kinds(root, self.identifiers, **conditions):
            at, parent = parser.start(node), node.parent()
            if parent and (not within or within[0] <= at < within[1]):
                found.append(
                    Occurrence(name or node.text(), at, *self.classify(node, parent), self.callee(node, parent))
                )
        return found

    def stretches(self, root: Node, holding: str = "") -> list[Stretch]:
        """Where the comments and strings are, or those that hold a word."""
        conditions = {"regex": re.sub(r"\W", ".", holding)} if holding else {}
        nodes = parser.find_kinds(root, (*self.comments, *self.strings), **conditions) if self.comments else []
        kinds = ("comments" if node.kind() in self.comments else "strings" for node in nodes)
        return [Stretch(parser.start(node), parser.end(node), kind) for node, kind in zip(nodes, kinds, strict=True)]

    def taken_members(self, root: Node) -> set[int]:
        return set(map(parser.start, parser.find_kinds(root, self.member_patterns)))

    def is_taken_from_module(self, content: str, at: int) -> bool:
        """Whether one of the `taken_members` comes from a module that its statement loads."""
        return False

    def export_entries(self, content: str, name: str) -> list[int] | None:
        """The strings by which a file exports a name. None where its list is too involved to tell."""
        return []

    def imported_from(self, content: str, at: int) -> str | None:
        """For an imported name, the last name of its module, where the text shows that."""
        return None

    def offers_otherwise(self, content: str, name: str) -> bool:
        """Whether a file exports a symbol so that another can import it without spelling its name."""
        return False

    def passed_keys(self, root: Node) -> set[int]:
        """The keys of the objects that are written out as arguments."""
        return set()

    def shorthand(self, root: Node, at: int) -> str | None:
        """Where a name is a field's and a variable's at once: in a "pattern" or a "literal"."""
        return None

    def conditional(self, root: Node) -> list[tuple[int, int]]:
        """The code that depends on a static condition."""
        return []

    def platform_branches(self, root: Node) -> list[tuple[int, int]]:
        """The branches of the conditions that ask for the platform."""
        return []

    def undecided(self, content: str, *, only_platforms: bool) -> str:
        """A text of the same length, in which a checker can decide no static condition."""
        return content

    def module(self, file: str, package: str, exists: Callable[[str], bool]) -> str:
        """What a symbol's qualified name starts with."""
        return ""

    def module_files(self, module: str) -> list[str]:
        """Where a module's code may be, below a library folder."""
        return []

    def scope(self, file: str) -> str:
        """Files with the same scope declare into one namespace."""
        return file

    def variant(self, outline: Callable[[], Outline], symbol: Symbol) -> str:
        """What tells apart two types of one name and scope. A member's is that of its owner."""
        return ""

    def module_path(self, file: str) -> str:
        """The path that other code imports a file by."""
        return self.scope(file)

    def library_scope(self, path: str) -> list[str]:
        """The other paths on disk that share a library file's namespace."""
        return []

    def is_test(self, file: str) -> bool:
        return bool(_TEST_FOLDER.search(file))

    def is_public(self, file: str, content: str, package: str, way: Sequence[Symbol]) -> bool:
        """Whether other packages can name a symbol, by its own file. `way` leads to it from the top of that."""
        for owner, symbol in zip([None, *way], way, strict=False):
            declared = content[symbol.start : symbol.at + len(symbol.name)]
            if "private" in symbol.flags or self.private_mark.search(declared):
                return False
            is_open = owner and owner.kind in ("interface", "annotation", "trait")
            if not (is_open or symbol.kind == "enum_member" or self.public_mark.search(declared)):
                return False
        return True

    def docstrings(self, root: Node) -> list[tuple[int, int]]:
        """The strings that serve as comments, with their quotes."""
        return []

    def may_declare(self, name: str) -> re.Pattern[str]:
        """Matches every text that declares the name. The fewer others it matches, the fewer files are parsed."""
        return whole_word(name)

    def library_declaration(self, name_pattern: str) -> re.Pattern[bytes]:
        """Matches a file that offers such a name to other code."""
        return re.compile(name_pattern.encode())

    def ancestry(self, own: str, parents: list[list[str]]) -> list[str]:
        """The order in which members are looked up, from the orders of the direct supertypes."""
        by_depth = (
            order[depth]
            for depth in range(max(map(len, parents), default=0))
            for order in parents
            if depth < len(order)
        )
        return list(dict.fromkeys([own, *by_depth]))

    def is_member(self, symbol: Symbol, owner: Symbol) -> bool:
        """Whether a symbol under the owner's path is its member. Two functions may each hold a class of one name."""
        return "local" not in owner.flags or owner.start <= symbol.at < owner.end

    def may_mean(self, spelt: Occurrence, symbol: Symbol) -> bool:
        """Whether the way in which a name is written lets it mean a symbol."""
        return True

    def is_conversion(self, called: Symbol) -> bool:
        """Whether what is written like a call of a symbol runs no code."""
        return False

    def binds_implementations(self, file: str, member: Symbol) -> bool:
        """Whether the members that implement a library's member must keep its name."""
        return True

    def is_sure_error(self, text: Text, at: int) -> bool:
        """Whether a compiler would fail too where the parser does."""
        return True

    def may_be_code(self, text: Text, at: int) -> bool:
        """Whether a word outside comments and strings may be a name, though the parser does not take it for one."""
        return False

    def implicit_use(self, symbol: Symbol) -> str | None:
        """Why a symbol may have uses that never spell its name."""
        return None

    def symbol(self, text: Text, name: Node, kind: SymbolKind, container: str, whole: Node, signature: str) -> Symbol:
        at = parser.start(name)
        return Symbol(
            name.text(),
            kind,
            container,
            at,
            *parser.span(whole),
            *text.position(at),
            one_line(signature),
        )


def first_error(root: Node) -> int | None:
    """The offset of the first syntax error. A token that the parser had to make up has no text."""
    faults = parser.find(root, {"any": [{"kind": "ERROR"}, {"regex": "^$"}]})
    # An empty file and an empty string have no text either.
    real = (each for each in faults if each.kind() == "ERROR" or (each.parent() and "content" not in each.kind()))
    return next(map(parser.start, real), None)


def head(text: Text, node: Node, body: Node | None, start: int | None = None) -> str:
    """A declaration's text up to its body, or its first line."""
    begin = parser.start(node) if start is None else start
    if body is not None:
        return text.content[begin : parser.start(body)]
    return text.portable[begin : min(parser.end(node), begin + SIGNATURE_LIMIT)].partition("\n")[0]


def stem(file: str) -> str:
    return os.path.splitext(file)[0]


def _smallest_around(node: Node, start: int, end: int) -> Node:
    while True:
        children = node.named_children()
        index = bisect_left(children, end, key=parser.end)
        if index == len(children) or parser.start(children[index]) > start:
            return node
        node = children[index]


def erased(type_text: str) -> str:
    """`List[]` of `java.util.List<String>...`."""
    text = re.sub(r"@[\w.]+(?:\([^)]*\))?|\s", "", type_text.replace("...", "[]"))
    while (shorter := re.sub(r"<[^<>]*>", "", text)) != text:
        text = shorter
    return text.rpartition(".")[2]
