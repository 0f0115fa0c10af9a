"""The rows of explore and overview."""

from collections.abc import Sequence

from adapter.model.tools.context import (
    RESEMBLING,
    CommandItem,
    Omission,
    PartItem,
    PathItem,
    RankedItem,
    RelatedItem,
    unsaid_owner,
)
from toon import rows


def related(item: RelatedItem) -> str:
    """A user has the line of its first use, and any other declaration its own lines."""
    notes = "".join(f" ({note} {value})" for note, value in item.items() if note in ("of", "via", "more"))
    if use := item.get("use"):
        name = "" if item["kind"] == "module" else f" {item.get('in', '')}.{item['name']}".replace(" .", " ")
        return f"{use['line']} {item['tie']}{name}{notes}: {use['text']}"
    lines = f"{item['start_line']}-{item['end_line']}" if item["end_line"] > item["start_line"] else item["line"]
    return f"{lines} {item['tie']} {unsaid_owner(item)}".rstrip() + f"{notes}: {item['signature'] or item['name']}"


def related_in_one_file(items: Sequence[RelatedItem]) -> list[str]:
    """What only resembles a target has just its line and its name, in a row with its like."""
    lines = [related(item) for item in items if item["tie"] not in RESEMBLING]
    for tie in RESEMBLING:
        if alike := sorted((item["line"], item["name"]) for item in items if item["tie"] == tie):
            lines.append(f"{tie}: {', '.join(f'{line} {name}' for line, name in alike)}")
    return lines


def ranked_in_one_file(items: Sequence[RankedItem]) -> list[str]:
    return list(map(ranked, items))


def ranked(item: RankedItem) -> str:
    owner = f"{item['in']}: " if "in" in item else ""
    uses = f" (used by {item['used_by']})" if item["used_by"] else ""
    members = f": {', '.join(item['members'])}" if "members" in item else ""
    return f"{item['line']} {owner}{item['signature']}{uses}{members}"


def part(item: PartItem) -> str:
    size = f"({item['files']} files, {item['holds']})" if item["files"] > 1 else ""
    uses = f"uses {', '.join(item['uses'])}" if item["uses"] else ""
    return " ".join(filter(None, [item["path"], size, item["about"], uses]))


def path(item: PathItem) -> str:
    steps = (f"{step['symbol']} (via {step['via']})" if "via" in step else step["symbol"] for step in item["steps"])
    return " -> ".join(steps)


def omission(item: Omission) -> str:
    return f"{item['what']}: {item['tool']} {rows.plain(item['arguments'])}"


def command(item: CommandItem) -> str:
    return item["command"]
