"""Hides from the parser what only the preprocessor makes valid, and keeps every offset.

That is a macro among a declaration's words, as in `int EXPORT size(void)`, and an `#if` inside a statement.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from adapter.languages.cpp.preprocessor import Group, Preprocessed, blank, preprocessed
from adapter.syntax.grammar import WORD
from lsp_clients.base.turns import checkpoint

Extent = tuple[int, int]

_TYPES = frozenset(
    ["void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "bool", "_Bool", "auto"]
)
_TAGS = frozenset({"struct", "union", "enum", "class"})
_QUALIFIERS = frozenset(
    [
        "const",
        "volatile",
        "static",
        "extern",
        "inline",
        "register",
        "restrict",
        "typedef",
        "typename",
        "virtual",
        "explicit",
        "friend",
        "mutable",
        "constexpr",
        "consteval",
        "constinit",
        "thread_local",
        "final",
        "__restrict",
        "__restrict__",
        "__inline",
        "__inline__",
        "_Noreturn",
        "_Atomic",
    ]
)
# No declaration's words begin before one of these.
_OTHER_KEYWORDS = frozenset(
    [
        "return",
        "else",
        "do",
        "case",
        "goto",
        "new",
        "delete",
        "sizeof",
        "throw",
        "using",
        "namespace",
        "operator",
        "template",
        "public",
        "private",
        "protected",
        "and",
        "or",
        "not",
        "xor",
        "co_await",
        "co_return",
        "co_yield",
        "concept",
        "requires",
        "override",
        "noexcept",
        "if",
        "while",
        "for",
        "switch",
        "try",
        "asm",
        "__asm__",
        "__attribute__",
    ]
)
_RUN = re.compile(r"(?<![\w$])[A-Za-z_]\w*+(?:[\s*&]++[A-Za-z_]\w*+)++(?=\s*(::|\*[\s*]*[,)]|[(;,=\[){:<]))")
_CAPITALS = re.compile(r"[A-Z_][A-Z\d_]+|__\w+")
_ARGUMENTS = r"\((?:[^()]|\([^()]*\))*+\)"
_AROUND_TYPE = re.compile(
    r"^(?:(?:static|extern)\s+)?(?P<macro>[A-Z_][A-Z\d_]+[ \t]*\()(?:[^()]|\([^()]*\))*+(?P<close>\))"
    r"(?:(?P<name>\s+[\w$]+\s*[(;])|[ \t]+[A-Za-z_])",
    re.MULTILINE,
)
_AROUND_PARAMETERS = re.compile(rf"(?<=[\w)])\s+((?:OF|Z_ARG|PARAMS|__P|_ANSI_ARGS_)\s*\(){_ARGUMENTS}(\))")
_AFTER_PARAMETERS = re.compile(
    rf"(?<![\w$])(\w++)\s*{_ARGUMENTS}(?:\s+const)?((?:\s+[A-Z_][A-Z\d_]++(?:{_ARGUMENTS})?)++)\s*[;{{]"
)
_CONVENTION = re.compile(r"\(([A-Z_][A-Z\d_]+|__\w+) +\* *\w+\)\s*\(")
_AFTER_BRACE = re.compile(r"\} *([A-Z_][A-Z\d_]+) +\w+ *;")
_NO_NAME = next(WORD.finditer("name"))
_COMMENT = re.compile(r"/\*(?s:.*?)\*/")


class Masked(NamedTuple):
    content: str
    decorations: dict[int, int]  # the start of each hidden macro, by the start of the word after it


def _decorating(words: list[re.Match[str]], following: str) -> list[re.Match[str]]:
    """Those of a declaration's words that are neither its type nor its name."""
    own = [word for word in words if word[0] not in _QUALIFIERS]
    tag = next((index for index, word in enumerate(own) if word[0] in _TAGS), None)
    names = [word for word in own if word[0] not in _TYPES and word[0] not in _TAGS]
    if following.startswith("*"):  # a cast, or a parameter without a name
        names.append(_NO_NAME)
        own.append(_NO_NAME)
    if tag is not None:
        before = [word for word in own[:tag] if word in names]
        after = names[len(before) :]
        return before + (after[:-1] if following in ("{", ":") else after[1:-1])
    has_type = len(names) < len(own)
    if len(names) < (2 if has_type else 3):
        return []
    is_trailing = following in (";", "=", ",", ")") and _CAPITALS.fullmatch(names[-1][0])
    name = names[-2] if is_trailing and not _CAPITALS.fullmatch(names[-2][0]) and has_type else names[-1]
    rest = [word for word in names if word is not name]
    if not has_type:
        plain = [word for word in rest if not _CAPITALS.fullmatch(word[0])]
        rest.remove((plain or rest)[-1])
    return rest


def _in_runs(code: str) -> Iterator[Extent]:
    for run in _RUN.finditer(code):
        checkpoint()
        words = list(WORD.finditer(code, *run.span()))
        first = max((index + 1 for index, word in enumerate(words) if word[0] in _OTHER_KEYWORDS), default=0)
        words = words[first:]
        if len(words) > 1 and re.search(r"\w\s+\w", code[words[0].start() : run.end()]):  # else it may be a product
            if run[1] in ("::", "<"):  # the last word may begin the type, or the name
                yield from (word.span() for word in words[:-1] if word[0].isupper() and "_" in word[0])
            else:
                yield from (word.span() for word in _decorating(words, run[1]))


def _with_brackets(code: str) -> Iterator[Extent]:
    for found in _AROUND_TYPE.finditer(code):
        if not found["name"]:
            yield found.start("macro"), found.end("close")
        elif not found["name"].strip(" \t\r\n(;").isupper() and "," not in found[0]:
            yield from (found.span("macro"), found.span("close"))
    for found in _AROUND_PARAMETERS.finditer(code):
        yield from (found.span(1), found.span(2))
    for found in _AFTER_PARAMETERS.finditer(code):
        if found[1] not in _OTHER_KEYWORDS and not found[1].isupper():
            yield found.span(2)
    yield from (found.span(1) for pattern in (_CONVENTION, _AFTER_BRACE) for found in pattern.finditer(code))


def _is_balanced(code: str) -> bool:
    return code.count("{") == code.count("}") and code.count("(") == code.count(")")


def _splitting(source: Preprocessed, group: Group) -> Iterator[Extent]:
    """What to hide of a group whose branches are no whole statements. Of alternatives, the first stays."""
    checkpoint()
    code, start, end = source.statements, group.heads[0].start, group.closing.end
    extents = group.branches()
    branches = [code[first:last].strip() for first, last in extents]
    filled = list(filter(None, branches))
    balanced = all(map(_is_balanced, filled))
    whole = balanced and all(branch.endswith((";", "}")) and not re.match(r"else\b", branch) for branch in filled)
    follows_statement = code[max(start - 2000, 0) : start].rstrip()[-1:] in ("", ";", "{", "}", ":")
    if not filled or (whole and follows_statement and not re.compile(r"\s*else\b").match(code, end)):
        return
    yield from ((directive.start, directive.end) for directive in (*group.heads, group.closing))
    if re.fullmatch(r"#\s*if\s+0\s*", source.code[start : group.heads[0].end]):
        yield extents[0]
    elif not balanced or not all(branch.endswith((";", "}", ",")) for branch in filled):
        yield from extents[branches.index(filled[0]) + 1 :]


def _comments_in_macros(source: Preprocessed) -> Iterator[Extent]:
    """The parser ends a macro at its first comment."""
    for macro in source.macros:
        for comment in _COMMENT.finditer(source.content, macro.body, macro.end):
            if source.code[comment.start()] == " " and source.code[comment.end() : macro.end].strip():
                lines = re.compile(r"[^\\\r\n]+").finditer(source.content, *comment.span())
                yield from (line.span() for line in lines)


def _hidden(content: str, extents: list[Extent]) -> str:
    parts, at = [], 0
    for start, end in sorted(extents):
        if end > at:
            parts += [content[at:start], blank(content[max(start, at) : end])]
            at = end
    return "".join([*parts, content[at:]])


@lru_cache(maxsize=8)
def masked(content: str) -> Masked:
    source = preprocessed(content)
    conditions = [extent for group in source.groups for extent in _splitting(source, group)]
    code = _hidden(source.statements, conditions)
    macros = list(_with_brackets(code))
    macros += _in_runs(_hidden(code, macros))
    decorations = {}
    for start, end in macros:
        # One that opens a region, or stands apart, is not the next declaration's own.
        gap = re.compile(r"[ \t]*(?:\r?\n[ \t]*)?(?=\w)").match(content, end)
        if gap and not re.search("BEGIN|END|OBJECT|NAMESPACE", content[start:end]) and content[start] != ")":
            decorations[gap.end()] = start
    return Masked(_hidden(content, [*conditions, *macros, *_comments_in_macros(source)]), decorations)
