"""A forgiving reader of HTML, JSP and XML that keeps every offset."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from adapter.languages.java.frameworks.spring.syntax import Quoted
from lsp_clients.base.turns import checkpoint

_TAG = re.compile(
    r"""<!--(?!/\*/).*?-->|<%--.*?--%>"""
    r"""|<(?P<mark>/|%@\s*)?(?P<name>[A-Za-z][\w:.-]*+)(?P<rest>(?:"[^"]*"|'[^']*'|[^<>"'])*+)>""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([\w:.-]++)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_VOID = frozenset(
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"]
)
_ENDED_BY_THE_NEXT = frozenset(["li", "dt", "dd", "p", "option", "tr", "td", "th"])
_DEPTH = 150


@dataclass
class Element:
    name: str
    attributes: dict[str, Quoted] = field(default_factory=dict)
    children: list["Element"] = field(default_factory=list)
    texts: list[Quoted] = field(default_factory=list)
    vocabulary: list[Quoted] = field(default_factory=list)  # the names in its tags, which the format itself gives

    @property
    def local_name(self) -> str:
        return self.name.rpartition(":")[2]

    def text(self, attribute: str) -> str:
        return self.attributes[attribute].text if attribute in self.attributes else ""

    def descendants(self) -> Iterator["Element"]:
        for child in self.children:
            yield child
            yield from child.descendants()


def parse(file: str, content: str) -> Element:
    """A JSP directive is an element whose name starts with `@`."""
    whole, stack, at = Quoted(file, 0, content), [Element("")], 0
    for tag in _TAG.finditer(content):
        checkpoint()
        stack[-1].texts.append(whole.part(at, tag.start()))
        name, at = tag["name"], tag.end()
        if not name:
            continue
        if tag["mark"] == "/":
            if opened := [depth for depth, element in enumerate(stack) if element.name == name]:
                stack[opened[-1]].vocabulary.append(whole.group(tag, "name"))
                del stack[opened[-1] :]
            continue
        if name in _ENDED_BY_THE_NEXT and stack[-1].name == name:
            stack.pop()
        element, rest = Element(f"@{name}" if tag["mark"] else name), whole.group(tag, "rest")
        element.vocabulary.append(whole.group(tag, "name"))
        for found in _ATTRIBUTE.finditer(rest.text):
            if not found[1].startswith(("p:", "c:")):  # a bean's property, or its constructor's parameter
                element.vocabulary.append(rest.group(found, 1))
            element.attributes[re.sub("^data-th-", "th:", found[1])] = rest.group(found, found.lastindex or 0)
        stack[-1].children.append(element)
        if not (tag["mark"] or name in _VOID or rest.text.endswith("/") or len(stack) > _DEPTH):
            stack.append(element)
    stack[-1].texts.append(whole.part(at))
    return stack[0]
