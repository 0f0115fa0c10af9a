"""What differs between two versions of one symbol, or of what a file has beside its symbols."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS
from adapter.model.tools.history import Change
from adapter.semantics.conventions import Span
from adapter.semantics.versions.code import Token, outside
from adapter.semantics.versions.version import FileVersion, SymbolVersion
from adapter.syntax import parser
from adapter.syntax.grammar import whole_word
from adapter.syntax.parser import Node

_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_LAST_ON_LINE = re.compile(r"[ \t]*(?:$|//|#|/\*|--)", re.MULTILINE)
_WITH_SIGNATURE = CALLABLE_KINDS | TYPE_KINDS | {"heading", "namespace", "module"}


class Piece:
    """A span of a source without some symbols in it."""

    def __init__(self, source: FileVersion, span: Span, left_out: Sequence[SymbolVersion] = ()) -> None:
        self.source, self.span = source, span
        self.holes = [each.span for each in left_out]

    @cached_property
    def text(self) -> str:
        """Where there are holes it has no blank lines, as those come and go with what is left out."""
        if not self.holes:
            return self.source.content[slice(*self.span)]
        parts = (self.source.content[start:end] for start, end in outside(self.span, self.holes))
        return "\n".join(line for part in parts for line in part.split("\n") if line.strip(" \t,"))

    @cached_property
    def tokens(self) -> list[Token]:
        """Without what formatters add and remove: a list's last comma, and a semicolon at a line's end."""
        found, kept = self.source.code.tokens(self.span, self.holes), list[Token]()
        hole_ends = {end for _, end in self.holes}
        for token, following in zip(found, [*found[1:], None], strict=False):
            if not token.is_string:
                is_last = not following or following.text in _CLOSING
                if token.text in (",", ";") and token.at in hole_ends:
                    continue
                if token.text == "," and is_last:
                    continue
                if token.text == ";" and (is_last or _LAST_ON_LINE.match(self.source.content, token.at + 1)):
                    continue
            kept.append(token)
        return kept

    @property
    def shape(self) -> set[tuple[str, int, int]]:
        starts = [token.at for token in self.tokens]
        return parser.apply(_shape, self.source.tree, starts) if starts else set()

    @property
    def comment_words(self) -> list[str]:
        return self.source.code.comment_words(self.span, self.holes)


def _shape(root: Node, starts: list[int]) -> set[tuple[str, int, int]]:
    """Each node by the tokens that it holds. It shows what indentation or a line end means, in any language."""
    found = set()
    pending = [root]
    while pending:
        node = pending.pop()
        start, end = parser.span(node)
        first, stop = bisect_left(starts, start), bisect_left(starts, end)
        if first == stop:
            continue
        children = node.named_children()
        pending += children
        if stop - first < len(starts):
            # Spaces count within one that is not divided further, such as a regular expression.
            is_opaque = not children and stop - first > 1 and node.kind().endswith(("pattern", "literal"))
            found.add((node.text() if is_opaque else node.kind(), first, stop))
    return found


def _signature_length(version: SymbolVersion, tokens: list[Token]) -> int:
    """How many of a declaration's tokens come before its body or its value."""
    symbol, content = version.symbol, version.source.content
    has_body = symbol.kind in _WITH_SIGNATURE
    end = symbol.at + len(symbol.name)
    if has_body and (named := whole_word(symbol.name).search(symbol.signature)):
        # The outline's signature is this text with less in it.
        for letter in "".join(symbol.signature[named.end() :].removesuffix("…").split()):
            end = content.find(letter, end, symbol.end) + 1 or end
        if symbol.signature.endswith("…"):
            end = max(end, _end_of_brackets(content, tokens, end))
    depth = 0
    for index, token in enumerate(tokens):
        if token.at >= end and depth <= 0 and (has_body or token.text == "="):
            return index
        if token.at > symbol.at and not token.is_string:
            depth += (token.text in _OPENING) - (token.text in _CLOSING)
            opens_block = token.text == "{" and depth == 1 and _LAST_ON_LINE.match(content, token.at + 1)
            if opens_block and (has_body or "{" not in symbol.signature):
                return index
    return len(tokens)


def _end_of_brackets(content: str, tokens: list[Token], offset: int) -> int:
    """The end of the line on which the brackets close that are open at an offset."""
    depth = 0
    for token in tokens:
        if token.at >= offset and depth <= 0:
            break
        if not token.is_string:
            depth += (token.text in _OPENING) - (token.text in _CLOSING)
        offset = max(offset, token.at)
    return content.find("\n", offset)


def _speller(old: SymbolVersion, new: SymbolVersion) -> Callable[[Sequence[str]], list[str]]:
    """Spells words so that either quote is the same, and so are the two names of a renamed symbol or of its owner."""
    same = {"'": '"'}
    owners = [each.symbol.container.rpartition(".")[2] for each in (old, new)]
    for before, after in (owners, (old.symbol.name, new.symbol.name)):
        if before and after:
            same[before] = after
    return lambda words: [same.get(word, word) for word in words]


def _words(tokens: list[Token]) -> list[str]:
    return [f"string {token.text}" if token.is_string else token.text for token in tokens]


class _Parts(NamedTuple):
    """A declaration's words, without its name."""

    annotations: list[str]
    signature: list[str]
    body: list[str]

    @classmethod
    def of(cls, version: SymbolVersion, tokens: list[Token], spell: Callable[[Sequence[str]], list[str]]) -> "_Parts":
        symbol, length = version.symbol, _signature_length(version, tokens)
        lead = [token for token in tokens[:length] if token.at < symbol.at]
        rest = [token for token in tokens[:length] if token.at >= symbol.at + len(symbol.name)]
        marked = _annotations_among(_words(lead))
        annotations = [token for index, token in enumerate(lead) if index in marked]
        modifiers = [token for index, token in enumerate(lead) if index not in marked]
        return cls(*(spell(_words(part)) for part in (annotations, [*modifiers, *rest], tokens[length:])))


def _annotations_among(words: list[str]) -> set[int]:
    """The indexes of `@a.b(c)` and `#[a]`, and of `[A]` at the start."""
    found: set[int] = set()
    at = 0
    while at < len(words):
        start = at
        if words[at] == "@" and words[at + 1 : at + 2] != ["interface"]:
            at += 2
            while words[at : at + 1] == ["."]:
                at += 2
            at = _after_brackets(words, at) if words[at : at + 1] == ["("] else at
        elif words[at : at + 2] == ["#", "["]:
            at = _after_brackets(words, at + 1)
        elif words[at] == "[" and len(found) == at:
            at = _after_brackets(words, at)
        found.update(range(start, at))
        at = max(at, start + 1)
    return found


def _after_brackets(words: list[str], opening: int) -> int:
    depth = 0
    for index in range(opening, len(words)):
        depth += (words[index] in _OPENING) - (words[index] in _CLOSING)
        if not depth:
            return index + 1
    return len(words)


def _lesser_change(old: Piece, new: Piece, spell: Callable[[Sequence[str]], list[str]]) -> Change:
    """Where the tokens are the same."""
    if old.shape != new.shape:
        return "body"
    return "layout" if spell(old.comment_words) == spell(new.comment_words) else "comments"


def changes_of(old: SymbolVersion, new: SymbolVersion, *, with_members: bool) -> list[Change]:
    """What differs in their text, apart from their names. `comments` and `layout` each mean that no more does."""
    before, after = (Piece(each.source, each.span, [] if with_members else members_of(each)) for each in (old, new))
    if before.text.rstrip(",") == after.text.rstrip(","):
        return []
    spell = _speller(old, new)
    old_parts, new_parts = _Parts.of(old, before.tokens, spell), _Parts.of(new, after.tokens, spell)
    if _joined(old_parts) == _joined(new_parts):
        # A heading's name may have any number of tokens, and so another shape.
        return [_lesser_change(before, after, spell)] if len(before.tokens) == len(after.tokens) else []
    kinds: tuple[Change, ...] = ("annotations", "signature", "body")
    return [kind for kind, earlier, later in zip(kinds, old_parts, new_parts, strict=True) if earlier != later]


def _joined(parts: _Parts) -> list[str]:
    return [*parts.annotations, *parts.signature, *parts.body]


def members_of(version: SymbolVersion) -> list[SymbolVersion]:
    return [each for each in version.inner if not each.is_local]


def rest_of(source: FileVersion) -> Piece:
    """What a file has beside its symbols, such as imports."""
    return Piece(source, (0, len(source.content)), [each for each in source.outermost if not each.is_local])


def change_of_rest(old: FileVersion, new: FileVersion) -> Change | None:
    before, after = rest_of(old), rest_of(new)
    if before.text.strip() == after.text.strip():
        return None

    def spell(words: Sequence[str]) -> list[str]:
        return ['"' if word == "'" else word for word in words]

    if spell(_words(before.tokens)) != spell(_words(after.tokens)):
        return "body"
    return _lesser_change(before, after, spell)
