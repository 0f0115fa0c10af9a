"""Hierarchies, call paths and impact as a Mermaid flowchart. An arrow leads from a user to what it uses."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from adapter.model.answers import Answer
from adapter.model.items import SymbolItem
from adapter.model.tools.navigate import StepItem
from adapter.model.tools.review import ReachedItem
from toon.reports import shortcomings

Edge = tuple[str, str, str]  # from, to and its label
Node = Mapping[str, Any]  # of any of the trees


class Graph(NamedTuple):
    marked: list[str]
    edges: list[Edge]
    tests: frozenset[str] = frozenset()


def _impact(changed: list[SymbolItem], reached: list[ReachedItem]) -> Graph:
    edges: list[Edge] = [(item["symbol"], item["via"], item["relation"]) for item in reached if "via" in item]
    tests = frozenset(item["symbol"] for item in reached if item.get("test"))
    return Graph([item["symbol"] for item in changed], edges, tests)


def _path(steps: list[StepItem], ends: list[str]) -> Graph:
    edges = [(one["symbol"], other["symbol"], other.get("via", "")) for one, other in itertools.pairwise(steps)]
    return Graph([steps[0]["symbol"]] if steps else ends, edges)


def _tree(nodes: Sequence[Node], target: str, *, downward: bool) -> Graph:
    def edges(nodes: Sequence[Node], parent: str) -> Iterator[Edge]:
        for node in nodes:
            name = node["symbol"]
            yield (parent, name, "") if downward or node.get("relation") == "supertype" else (name, parent, "")
            yield from edges(node.get("children", []), name)

    # In a cycle the target stands among the items too, under its full name.
    in_cycles = (node["symbol"] for node in _flat(nodes) if node.get("cycle"))
    top = next((name for name in in_cycles if f".{name}".endswith(f".{target}")), target)
    return Graph([top], list(edges(nodes, top)))


def flowchart(answer: Answer, tool: str, arguments: Mapping[str, object]) -> str:
    items, target = answer["items"], str(arguments.get("target", ""))
    if tool == "impact":
        marked, edges, tests = _impact(answer["changed"], items)
    elif tool == "call_path":
        marked, edges, tests = _path(items, [target, str(arguments["to"])])
    else:
        downward = tool == "super_methods" or arguments.get("direction") == "callees"
        marked, edges, tests = _tree(items, target, downward=downward)
    names = dict.fromkeys([*marked, *(item["symbol"] for item in _flat(items)), *(edge[1] for edge in edges)])
    ids = {name: f"n{number}" for number, name in enumerate(names)}
    lines = [f"{ids[name]}([{_label(name)}])" if name in tests else f"{ids[name]}[{_label(name)}]" for name in names]
    for start, end, label in dict.fromkeys(edges):
        lines.append(f"{ids[start]} -->{f'|{_label(label)}|' if label not in ('', 'caller') else ''} {ids[end]}")
    lines += [f"style {ids[name]} stroke-width:3px" for name in dict.fromkeys(marked)]
    lines += [f"gap{number}>{_label(fault)}]" for number, fault in enumerate(shortcomings(answer))]
    return "\n  ".join(
        ["flowchart BT" if tool in ("type_hierarchy", "implementations", "super_methods") else "flowchart LR", *lines]
    )


def _flat(nodes: Sequence[Node]) -> list[Node]:
    return [below for node in nodes for below in (node, *_flat(node.get("children", [])))]


def _label(text: str) -> str:
    """Entity codes keep Mermaid's syntax, Markdown and HTML out."""
    plain = re.sub(r"[^\w ./,()-]|_(?=_)|(?<![^\W_])_", lambda found: f"#{ord(found[0])};", text)
    return f'"{plain or " "}"'
