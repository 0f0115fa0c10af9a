"""`python -m lspan.manual` prints docs/tools.md, from the tool table."""

from lspan.cli.help import usage_of, values_of
from mcp_front.arguments import Argument
from mcp_front.table import DOMAINS, META_TOOLS, TOOLS
from mcp_front.tool import CONTEXT, CURSOR, DETAILED, LIMIT, PATHS, ROOT, SCOPE, TARGET, TIMEOUT, Tool

_SHARED = (TARGET, PATHS, SCOPE, LIMIT, CURSOR, CONTEXT, DETAILED, TIMEOUT, ROOT)


def _table(arguments: list[Argument]) -> list[str]:
    if not arguments:
        return []
    lines = ["| Argument | Type | Meaning |", "| --- | --- | --- |"]
    for argument in arguments:
        values = values_of(argument).replace("|", ", ")
        if argument.required:
            values += ", required"
        lines.append(f"| `{argument.name}` | {values} | {argument.about} |")
    return [*lines, ""]


def _section(tool: Tool) -> list[str]:
    sentences = [tool.about]
    if tool.core:
        sentences.append("*Core.*")
    if tool.writes:
        sentences.append("*Writes.*")
    if tool.executes:
        sentences.append("*Runs the project's code.*")
    if shared := [f"`{argument.name}`" for argument in tool.listed if argument in _SHARED]:
        sentences.append(f"Takes {', '.join(shared)}.")
    own = [argument for argument in tool.listed if argument not in _SHARED]
    return [f"### {tool.name}", "", f"`{usage_of(tool)}`", "", " ".join(sentences), "", *_table(own)]


def reference() -> str:
    lines = [
        "# Tools",
        "",
        "Generated from the tool table by `python -m lspan.manual > docs/tools.md`. [Answers](answers.md) describes",
        "targets and what comes back. `lspan serve` lists the tools marked *core*; `run` reaches all of them.",
        "",
        "## Shared arguments",
        "",
        *_table(list(_SHARED)),
    ]
    for domain, about in {**DOMAINS, "meta": "Find and call the tools that are not listed."}.items():
        lines += [f"## {domain}", "", about, ""]
        for tool in (*TOOLS, *META_TOOLS):
            if tool.domain == domain:
                lines += _section(tool)
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference(), end="")
