"""Arguments as people and models type them, read as what they mean. Nothing here knows the files."""

import re
from urllib.parse import unquote

from lsp_clients.base.errors import Failure

# The arguments, of any tool, whose values name files or symbols.
PLACES = frozenset(
    {
        "target",
        "targets",
        "to",
        "path",
        "paths",
        "root",
        "others",
        "baseline",
        "focus",
        "at",
        "trace",
        "add",
        "remove",
        "dependents_of",
    }
)

_STRING = r"""'[^']*'|"[^"]*"|`[^`]*`"""
_LIST = re.compile(rf"[\[(]\s*(?:(?:{_STRING})\s*(?:,\s*|(?=[\])])))+[\])]")
_QUOTED = re.compile(r"""(`+|'|")((?:(?!\1).)+)\1""", re.DOTALL)
_FILE_URI = re.compile(r"(?P<excluded>!?)file:(?://localhost(?=/)|//|(?=/))(?P<path>.+)", re.IGNORECASE | re.DOTALL)

_DECLARING = frozenset({
    "class", "const", "constant", "def", "define", "enum", "field", "fn", "fun", "func", "function", "given", "impl",
    "interface", "let", "method", "mod", "namespace", "object", "property", "record", "struct", "trait", "type",
    "typedef", "union", "val", "var", "variable",
})  # fmt: skip
_MODIFIERS = frozenset({
    "abstract", "async", "await", "case", "declare", "default", "export", "extern", "final", "implicit", "inline",
    "lazy", "mut", "new", "override", "private", "protected", "pub", "public", "readonly", "sealed", "static", "unsafe",
    "virtual", "bool", "boolean", "char", "double", "float", "int", "long", "short", "unsigned", "void",
})  # fmt: skip
_RECEIVER = re.compile(r"\Afunc\s*\(\s*(?:\w+\s+)?\*?(\w+)\s*\)\s*")
_DECORATION = re.compile(r"\A(?:@[\w.]+(?:\([^()]*\))?\s+)+|\Apub\(\w+\)|\A[@#]")
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(?:<[^<>]*>|\[[^\[\]]*\])")
_HEAD = re.compile(r"(?P<head>[\w$.#:\s*&`]+?)!?\s*(?P<rest>[({;=].*|:(?:\s.*)?|\s(?:extends|implements)\s.*|)", re.S)
_CHAINED = re.compile(r"\)\s*\.")
_LINES = re.compile(
    r"(?:[#:]L?|,?\s+\(?(?:lines?\s+|L))(?P<first>\d{1,9})(?:[C:](?P<col>\d{1,9}))?"
    r"(?:\s*(?:[-\u2013]|\.\.|to)\s*L?(?P<last>\d{1,9})(?:[C:](?P<end_col>\d{1,9}))?)?[:)]?",
    re.IGNORECASE,
)
_REGEX_SIGNS = re.compile(r"\.[*+]|[^\s|]\|[^\s|]|\\[bdswBDSW.()\[\]]|\[[^\]]*\w-\w[^\]]*\]|\(\?|\A\^|\$\Z|\A/.+/\Z")


def listed(text: str) -> list[str] | None:
    """A list as Python or JavaScript writes it. A backslash in it is a path's, not an escape."""
    return [each[1:-1] for each in re.findall(_STRING, text)] if _LIST.fullmatch(text.strip()) else None


def without_uri(text: str) -> str:
    """What follows the path stays: `file:///a.py:3:5` and `file:///a.py#Cart` are targets."""
    found = _FILE_URI.fullmatch(text.strip())
    return (
        found["excluded"] + unquote(found["path"].replace("%00", "%2500"), errors="surrogateescape") if found else text
    )


def unwrapped(text: str) -> str:
    """One value, without the list, quotes or backticks around it."""
    values = listed(text) or [text]
    if len(values) > 1:
        raise Failure(
            "bad_argument", f"{text[:80]} is a list, where one value is wanted. Ask for each in turn.", values
        )
    quoted = _QUOTED.fullmatch(values[0])
    return without_uri((quoted[2] if quoted else values[0]).strip() or text)


def line_suffix(text: str) -> str | None:
    """What follows a path in a link or in prose, such as `#L3-L4` or ` line 3`, as `:3-4` or `:3`."""
    found = _LINES.fullmatch(text)
    if not found:
        return None
    ends = (found.group("first", "col"), found.group("last", "end_col"))
    return ":" + "-".join(f"{line}:{col}" if col else line for line, col in ends if line)


def looks_like_regex(text: str) -> bool:
    return bool(_REGEX_SIGNS.search(text))


def declared_name(text: str) -> str | None:
    """The name in a declaration or a call, such as `async def make(a):` or `func (c *Cart) Total() int`.

    None where several words could be the name.
    """
    text = _DECORATION.sub("", text).strip()
    while (shorter := _TYPE_ARGUMENTS.sub("", text)) != text:
        text = shorter
    found = _HEAD.fullmatch(" ".join(_RECEIVER.sub(r"func \1.", text).split()))
    words = re.sub(r"(?<!\w)[*&]+|[*&]+(?=\s)", " ", found["head"]).split() if found else []
    if not found or not words:
        return None
    own = [word for word in words if word not in _DECLARING | _MODIFIERS] or words[-1:]
    rest = found["rest"]
    if rest.startswith("(") and _CHAINED.search(rest) and _DECLARING.isdisjoint(words[:-1]):
        return None  # `Cart().total` is not about Cart
    if rest.startswith((": ", "=")) and own == words:
        return None  # nor are `Cart: total` and `cart = make()`
    if len(own) == 1 or words[0] in ("var", "type"):
        return own[0]
    if rest[:1] in ("(", ";") or words[0] in ("private", "protected", "public", "static", "final"):
        return own[-1]  # it follows its type
    return None
