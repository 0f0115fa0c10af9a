"""A project's declarations, and the calls between them as a judge knows them."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ast_grep_py import SgNode, SgRoot

from tests.harness.commands import git

_ENDINGS = {"python": "py", "go": "go", "java": "java"}
_FUNCTIONS = {
    "python": ("function_definition",),
    "go": ("function_declaration", "method_declaration", "method_elem"),
    "java": ("method_declaration", "constructor_declaration", "compact_constructor_declaration",
             "annotation_type_element_declaration"),
}  # fmt: skip
_CLASSES = {
    "python": ("class_definition",),
    "go": (),
    "java": ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration"),
}


class Name(NamedTuple):
    """A name on a line: a call site or a declaration. A library's declaration has no file."""

    file: str
    line: int
    word: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.word}"


def in_library(word: str) -> Name:
    return Name("", 0, word)


class Declaration(NamedTuple):
    name: Name
    col: int
    lines: range  # with its decorators
    is_class: bool
    node: SgNode

    @property
    def has_body(self) -> bool:
        return not self.is_class and self.node.field("body") is not None


def sources(root: Path, language: str) -> list[str]:
    return git(root, "ls-files", "-z", f"*.{_ENDINGS[language]}").split("\0")[:-1]


def syntax_of(root: Path, file: str, language: str) -> SgNode:
    return SgRoot((root / file).read_text(errors="replace"), language).root()


def declarations(root: Path, language: str) -> list[Declaration]:
    """From the parser alone, so that a declaration which lspan's outline lacks is asked about too."""
    kinds = [{"kind": kind} for kind in (*_FUNCTIONS[language], *_CLASSES[language])]
    found = []
    for file in sources(root, language):
        tree = syntax_of(root, file, language)
        nodes = tree.find_all(any=kinds)
        if language == "java":  # a record's component declares its accessor
            in_record = {"kind": "formal_parameters", "inside": {"kind": "record_declaration"}}
            nodes += tree.find_all(kind="formal_parameter", inside=in_record)
        for node in nodes:
            name, parent = node.field("name"), node.parent()
            whole = (parent if parent.kind() == "decorated_definition" else node).range()
            start, lines = name.range().start, range(whole.start.line + 1, whole.end.line + 2)
            is_class = node.kind() in _CLASSES[language]
            found.append(Declaration(Name(file, start.line + 1, name.text()), start.column + 1, lines, is_class, node))
    return found


def _table() -> defaultdict[Name, set[Name]]:
    return defaultdict(set)


@dataclass
class Graph:
    # For each call site, what the compiler resolves it to, or what it ran.
    callees: defaultdict[Name, set[Name]] = field(default_factory=_table)
    # For each call site, the overrides that it may run in place of its callee.
    dispatched: defaultdict[Name, set[Name]] = field(default_factory=_table)
    # For each method, all that it overrides or implements.
    bases: defaultdict[Name, set[Name]] = field(default_factory=_table)
    parts: dict[Name, Name] = field(default_factory=dict)  # the further declarations of one function
    files: set[str] = field(default_factory=set)  # that were compiled, or in which something ran
    is_trace: bool = False

    def can_judge(self, site: Name) -> bool:
        return site in self.callees if self.is_trace else site.file in self.files

    def is_exact(self, site: Name, callee: Name) -> bool:
        return callee in self.callees.get(site, ()) or callee in self.dispatched.get(site, ())

    def is_related(self, site: Name, callee: Name) -> bool:
        """Whether the site calls an override of it. A trace shows no declared type, so there any relative counts."""
        above = {callee, *self.bases[callee]} if self.is_trace else {callee}
        return any(above & {called, *self.bases[called]} for called in self.callees.get(site, ()))
