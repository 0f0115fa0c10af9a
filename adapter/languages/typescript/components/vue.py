"""A Vue template as statements."""

import re

from adapter.languages.typescript.components.code import Code, Extent

_ATTRIBUTE = r"""([^\s"'<>/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+)))?"""
_PIECE = re.compile(
    r"""<!--.*?-->|\{\{(?P<shown>.*?)\}\}|</(?P<closed>[\w.:-]+)\s*>|\bv-bind\(\s*['"]?(?P<bound>[\w$.]+)"""
    r"""|<(?P<tag>[A-Za-z][\w.:-]*)(?P<attributes>(?:"[^"]*"|'[^']*'|[^"'<>])*)>""",
    re.DOTALL,
)
_LOOP = re.compile(r"\s*\(?(.*?)\)?\s+(?:in|of)\s+(.*)", re.DOTALL)
_ARGUMENT = re.compile(r"(?:v-bind:|v-model:|:)?([\w-]+)")
_ROOT = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w$.])([\w$]+)""")
_TAKES_A_PART = re.compile(r"[?!]?\.(?!\.)|\[|\Z")
_BOUND = re.compile(r"""(?:v-for|v-slot[^=\s]*|#[^=\s]+|slot-scope)=["'](.*?)(?:\s(?:in|of)\s|["'])""", re.DOTALL)
_DEFINED = re.compile(r"(?:\bconst\s+([\w$]+)\s*=\s*)?(?:withDefaults\(\s*)?\bdefineProps(?:<([\w$]+)>)?")
_VOID = ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr")
_FUNCTION = re.compile(r"\s*(?:async\s+)?function\b|\s*\{")


def is_component_tag(tag: str) -> bool:
    return bool(re.fullmatch(r"[A-Z][\w$]*(?:\.[\w$]+)*|[\w$]+(?:\.[\w$]+)+", tag))


def _echo(name: str) -> str:
    """The same name to the compiler, in a spelling that no search finds. The server lists no such place as a use."""
    return f"\\u{ord(name[0]):04x}{name[1:]}"


def _props_of(scripts: str) -> tuple[set[str], str]:
    """The props that a script declares itself, and an expression that has them as members."""
    defined = _DEFINED.search(scripts)
    if not defined or not (defined[1] or defined[2]):
        return set(), ""
    declared = re.search(rf"\b(?:interface|type)\s+{re.escape(defined[2])}\b", scripts) if defined[2] else defined
    names, depth = set(), 0
    for token in re.finditer(r"[{(]|[})]|([\w$]+)\??\s*:", scripts[declared.end() :].lstrip("(") if declared else ""):
        depth += (token[0] in "{(") - (token[0] in "})")
        if depth == 1 and token[1]:
            names.add(token[1])
        if depth <= 0:
            break
    return names, _echo(defined[1]) if defined[1] else f"(__unknown as {_echo(defined[2])})"


def _may_bind(before: str, after: str) -> bool:
    """Whether a name may be a key or a parameter, or an arrow function before it may have one of that name."""
    is_key = before.endswith(("{", ",")) and after.startswith((":", ",", "}"))
    return is_key or "=>" in before or bool(re.match(r"[\w$\s,)]*=>", after))


class VueMarkup:
    def __init__(self, code: Code, scripts: str) -> None:
        self._code, self._content = code, code.file_content
        self._variables = set(re.findall(r"\b(?:const|let|var)\s+([\w$]+)", scripts))
        for pattern in re.findall(r"\b(?:const|let|var)\s*\{([^=;]*)\}", scripts):
            self._variables.update(re.findall(r"[\w$]+", pattern))
        self._props, self._props_holder = _props_of(scripts)
        self._props -= {*self._variables, *re.findall(r"[\w$]+", " ".join(_BOUND.findall(self._content)))}
        self._open: list[tuple[str, int]] = []  # each element, with the number of blocks that it has opened
        self._literal_depth: int | None = None  # of the element with v-pre

    def read(self, start: int, end: int) -> None:
        code = self._code
        for piece in _PIECE.finditer(self._content, start, end):
            if piece["closed"]:
                self._close(piece)
            elif piece["tag"]:
                self._element(piece)
            elif piece["bound"]:
                code.expression(piece.span("bound"))
            elif piece["shown"] and self._literal_depth is None:
                self._expression(piece.span("shown"))
        code.add("}" * sum(blocks for _, blocks in self._open))
        self._open.clear()

    def _tag(self, extent: Extent) -> None:
        tag = self._content[extent[0] : extent[1]]
        if is_component_tag(tag):
            self._code.expression(extent)
        elif "-" in tag:
            self._code.name(extent)

    def _close(self, piece: re.Match[str]) -> None:
        while piece["closed"] in (tag for tag, _ in self._open):
            tag, blocks = self._open.pop()
            self._code.add("}" * blocks)
            if tag == piece["closed"]:
                break
        if self._literal_depth is not None and len(self._open) <= self._literal_depth:
            self._literal_depth = None
        self._tag(piece.span("closed"))

    def _element(self, piece: re.Match[str]) -> None:
        tag = piece["tag"]
        self._tag(piece.span("tag"))
        attributes = list(re.compile(_ATTRIBUTE).finditer(self._content, *piece.span("attributes")))
        if self._literal_depth is None and any(each[1] == "v-pre" for each in attributes):
            self._literal_depth = len(self._open)
        is_component = is_component_tag(tag) or "-" in tag or tag == "component"
        blocks = sum(self._attribute(each, of_component=is_component) for each in attributes)
        if tag in _VOID or piece["attributes"].rstrip().endswith("/"):
            self._code.add("}" * blocks)
        else:
            self._open.append((tag, blocks))

    def _attribute(self, attribute: re.Match[str], *, of_component: bool) -> int:
        """Gives the number of blocks that it opens."""
        code, name, start = self._code, attribute[1], attribute.start()
        if attribute.lastindex == 1 and re.fullmatch(r"(?::|v-bind:)\w+", name):
            code.shorthand((start + name.index(":") + 1, attribute.end()), attribute.span(), f'{name}="%s"')
            return 0
        argument = _ARGUMENT.match(name)
        if argument and (of_component or argument[1].startswith("v-")):
            code.name((start + argument.start(1), start + argument.end(1)))
        if not attribute.lastindex or attribute.lastindex == 1:
            return 0
        value = attribute.span(attribute.lastindex)
        code.quote = self._content[value[1] : attribute.end()]
        blocks = self._value(name, value)
        code.quote = ""
        return blocks

    def _value(self, name: str, value: Extent) -> int:
        code, text = self._code, self._content[value[0] : value[1]]
        if name == "v-for" and (loop := _LOOP.fullmatch(self._content, *value)):
            code.add("for(const[", loop.span(1), "]of __each(")
            self._unwrapped(loop.span(2))
            code.add(")){")
            return 1
        if name.startswith(("#", "v-slot")) or name == "slot-scope":
            code.add("for(const[", value, "]of __unknown){")
            return 1
        if name.startswith(("@", "v-on:")) and not _FUNCTION.match(text):
            code.add("{")
            self._unwrapped(value)
            code.add("\n}")
        elif name.startswith((":", "@", "v-", ".")) or (name == "ref" and text in self._variables):
            self._expression(value)
        elif name == "ref" and text.isidentifier():
            code.name(value)
        return 0

    def _expression(self, extent: Extent) -> None:
        if self._content[extent[0] : extent[1]].strip():
            self._code.add("(")
            self._unwrapped(extent)
            self._code.add("\n);")

    def _unwrapped(self, extent: Extent) -> None:
        """A template reads a ref of the script without its `.value`, and a prop without its holder."""
        at, end = extent
        for root in _ROOT.finditer(self._content, at, end):
            before, after = self._content[extent[0] : root.start()].rstrip(), self._content[root.end() : end].lstrip()
            if root[1] in self._variables and _TAKES_A_PART.match(after):
                self._code.add((at, root.start()), "__unwrap(", root.span(), ")")
                at = root.end()
            elif root[1] in self._props and not _may_bind(before, after):
                self._code.add((at, root.start()), f"{self._props_holder}.")
                at = root.start()
        self._code.add((at, end))
