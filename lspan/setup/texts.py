"""What an agent is told of lspan: lines for its instruction file, and a skill."""

GUIDANCE = {
    None: """\
- For a question about a symbol, ask lspan before you grep: `definition`, `references`, `call_hierarchy`, `find_symbol`.
  A plain name such as `Cart.total` is a target, and answers are always current with the disk.
- `overview` maps a new repository, and `explore` gives a symbol's source, callers and tests in one call.
- Look at a file with `outline`, then `read` only the symbols that you need.
- Rename with `rename`, never by replacing text. After your edits, ask `diagnostics`.
- `domains` lists the other tools, and `ask` or `run` calls them. In another worktree, pass `root`.
- Keep grep for text that is no symbol: messages, comments, settings.""",
    "ide-index": """\
- For a question about a symbol, ask lspan before you grep: `ide_find_definition`, `ide_find_references`,
  `ide_call_hierarchy`, `ide_find_symbol`. Answers are always current with the disk.
- Rename with `ide_refactor_rename`, never by replacing text. After your edits, ask `ide_diagnostics`.""",
    "scala-semantic": """\
- For a question about a Scala symbol, ask lspan before you grep: `find_symbol`, then `find_usages`,
  `class_hierarchy` or `method_signature`. Look at a file with `document_outline`.
- In another worktree, call `set_workspace_root` first.""",
}
SKILL_MARK = "<!-- Written by `lspan setup`, which replaces it. Delete this line to keep your changes. -->"
_SKILL_HEAD = """\
---
name: lspan
description: Navigate and change code by symbol with the lspan tools. Use when you look for a definition, its callers, \
uses or tests, meet a new repository, rename or move code, or check what an edit broke.
---
"""
_SKILL = """\
lspan answers from language servers, and is always current with the disk. Each tool is also a command, such as
`lspan references Cart.total`. A target is a name (`Cart.total`), `file#name` or `file:line`.

| To | Call |
| --- | --- |
| learn a repository or a folder | `overview` |
| find a name | `find_symbol`, with some of its words |
| understand symbols: source, callers, callees, tests | `explore`, with all their names at once |
| list every use, without namesakes | `references` |
| get source to edit | `outline`, then `read` with `targets` |
| put several questions | `ask`, which also reaches the reading tools that are not listed |
| rename | `rename`; with `check` it writes nothing, and gives the errors that it would bring |
| see what your edits broke | `diagnostics` with `since: "HEAD"` |
| choose the tests for a change | `impact` with `since: "HEAD"`, through `ask` |
| move, delete, change a signature, run tests, undo | `run`; `domains` lists the tools |

- `complete: false` means that something went unexamined: read `gaps` before you conclude that there is no use.
- `possible` places spell the name, and nothing ties them to the symbol. Treat the `likely` ones as uses.
- Keep grep for text that is no symbol: messages, comments, settings."""


def skill(profile: str | None) -> str:
    return f"{_SKILL_HEAD}{SKILL_MARK}\n\n{GUIDANCE[profile] if profile else _SKILL}\n"
