"""Java's dependencies, by the names of top-level types: a file that uses one, other than through a third, spells it.

A key is a word of the file, or `:` and its package, or `/` and its folder.
"""

import os
import re
import sys
from collections.abc import Iterator
from functools import cached_property

from adapter.syntax import parser
from adapter.syntax.dependencies import (
    EVERYTHING,
    Change,
    Dependencies,
    Hidden,
    HiddenKind,
    Reading,
    Search,
    comments_and_blank_lines,
)
from adapter.syntax.grammar import WORD, first_error, stem, whole_word
from adapter.syntax.language import grammar_of
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Text

_PACKAGE = re.compile(r"\bpackage\s+([\w$]+(?:\s*\.\s*[\w$]+)*)\s*(?:;|$)", re.MULTILINE)
_DECLARED = re.compile(r"\b(?:class|interface|enum|record)\s+(?=([\w$]+))")
_TYPE_IMPORT = re.compile(r"^import\s+(?!static\b)[\w$.]+\.([\w$]+);", re.MULTILINE)
_ESCAPE = re.compile(r"\\u+([0-9a-fA-F]{4})")
# Escapes are read before anything else, so one can end a comment or a string.
_ESCAPED_SYNTAX = re.compile(r"\\u+00(?:0[aAdD]|2[27aAfF]|5[cC]|7[bBdD])")
_WITH_BODY = ("method_declaration", "constructor_declaration", "compact_constructor_declaration")
_LOCAL_TYPES = ("class_body", "interface_body", "enum_body", "lambda_expression", "method_reference")
_FOR_ALL = ("module-info.java", "package-info.java")


def _unescaped(content: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), content) if "\\u" in content else content


def _packages(content: str) -> set[str]:
    """A comment can look like the declaration, so there may be several."""
    return {":" + "".join(name.split()) for name in _PACKAGE.findall(content)} or {":"}


def _kind_of(comment: str) -> HiddenKind | None:
    if not comment.startswith(("/**", "///")):
        return "remark"
    return None if "@deprecated" in comment else "doc"


def _reading_of(root: Node, content: str) -> Reading:
    if first_error(root) is not None or _ESCAPED_SYNTAX.search(content):
        return Reading((), [*_DECLARED.findall(_unescaped(content)), *_packages(_unescaped(content))])
    hidden = list(
        comments_and_blank_lines(root, content, ("line_comment", "block_comment"), ("string_literal",), _kind_of)
    )
    # A field's initial value stays, as it may be a constant.
    bodies = [node.field("body") for node in parser.find_kinds(root, _WITH_BODY)]
    bodies += parser.find_kinds(
        root, ["block"], inside={"any": [{"kind": "static_initializer"}, {"kind": "class_body"}]}
    )
    hidden += [
        Hidden(*parser.span(body), "body", bool(parser.find_kinds(body, _LOCAL_TYPES))) for body in bodies if body
    ]
    names = (node.field("name") for node in root.named_children())
    packages = [node.text() for node in root.named_children() if node.kind() == "package_declaration"]
    return Reading(
        hidden, [*(_unescaped(name.text()) for name in names if name), *_packages(_unescaped("".join(packages)))]
    )


class JavaDependencies(Dependencies):
    drivers = frozenset({"jdtls"})

    @classmethod
    def read(cls, file: str, text: Text) -> Reading:
        return parser.apply(_reading_of, grammar_of(file).parse(text), text.content)

    @classmethod
    def asks(cls, file: str, text: Text) -> frozenset[str]:
        content = _unescaped(text.content)
        keys = {*WORD.findall(content), *_packages(content), "/" + os.path.dirname(file)}
        if not _PACKAGE.match(content, max(content.find("\npackage ") + 1, 0)):
            keys.add(":")
        return frozenset(map(sys.intern, keys))

    def searches(self, file: str, change: Change | None) -> Iterator[Search]:
        if change and not change.is_visible:
            return
        if self._may_generate or os.path.basename(file) in _FOR_ALL or (change and change.names is None):
            yield EVERYTHING
        names = {stem(os.path.basename(file)), *((change and change.names) or ())}
        if file in self.files.sources:
            names |= self.names(file)
        folder, packages = os.path.dirname(file), {name for name in names if name.startswith(":")}
        # From another package, a use spells this one. jdtls goes by the folder where the declaration does not fit it.
        near = {*packages, "/" + folder, os.path.basename(folder), *(re.split("[:.]", name)[-1] for name in packages)}
        for name in sorted(names - packages):
            yield Search(name, frozenset(near), word=name)
            yield Search(name, frozenset(near), word="\\u")
        if change and (change.comes_or_goes or change.names != self.names(file)):
            yield from self._package_users(file)

    def _package_users(self, file: str) -> Iterator[Search]:
        """The files to which it matters whether a package exists, or is empty."""
        for folder in self.folders_only_of(file):
            yield Search(os.path.basename(folder), word=os.path.basename(folder), passes_on=False)
        for module in (name for name in self.files.sources if name.endswith(_FOR_ALL[0])):
            yield Search(prefix=module, passes_on=False)

    def exposes(self, file: str, search: Search) -> bool:
        if file.endswith(_FOR_ALL[0]):
            return False
        if not search.key:
            return True
        code = _unescaped(self.outside_bodies(file, with_docs=self.shows_docs))
        # An import for the bodies alone does not count.
        words = set(WORD.findall(_TYPE_IMPORT.sub("", code)))
        code = _TYPE_IMPORT.sub(lambda line: line[0] if line[1] in words else "", code)
        return bool(whole_word(search.key).search(code))

    @cached_property
    def _may_generate(self) -> bool:
        return self.layout.may_generate()
