"""Every tool. The listing, the validation, the meta-tools, the command line and docs/tools.md all come from here."""

from mcp_front import ask, meta
from mcp_front.rows import actions, context, debug, editor, edits, history, pipeline, questions, scala, workspace
from mcp_front.tool import Tool, shared

INSTRUCTIONS = (
    "Code navigation from real language servers, always current with the disk. Prefer it to grep for symbols. "
    "New to a repository: overview. For symbols that you can name: explore. Several questions: ask. "
    "target: a name (Cart.total), file#name, file:line:name or file:line:col, from 1. Any location or symbol in an "
    "answer is one. Hits read line:col kind enclosing-symbol: source. Source in a fence is exact, for use in an edit. "
    "complete:false means that gaps went unexamined. "
    "possible counts same-name places that nothing could tie to a symbol; treat the likely ones as uses. "
    "paths: globs, ! excludes. root: another worktree, for one call. "
    "preview: write nothing; give the diff and a plan. check: a preview with the errors that it would bring. "
    "force: go on despite gaps, clashes or new errors. "
    "undo: pass own or id, as others may edit too."
)

DOMAINS = {
    "context": "A map of the repository, and all about a symbol, each in one call.",
    "navigate": "From a symbol to its declaration, uses and implementations.",
    "hierarchy": "Calls and inheritance.",
    "search": "Symbols, files, text and code patterns.",
    "read": "Source and structure.",
    "diagnose": "Errors, warnings and their fixes.",
    "refactor": "Edits across files.",
    "transform": "Extract, fix, format and rewrite code.",
    "edit": "Edits by symbol or by text.",
    "plans": "Apply a previewed edit, or take one back.",
    "workspace": "The root and its servers.",
    "lifecycle": "All open roots and their servers.",
    "run": "Builds, tests and long jobs.",
    "debug": "Why a test or a command fails: its frames and values, in one call.",
    "stepping": "Step through a paused program.",
    "breakpoints": "Where a stepped program pauses.",
    "scala": "Givens and implicits.",
    "review": "What a change touches, and what is dead.",
    "history": "A symbol's commits, and a diff by symbol.",
    "editor": "The attached editor.",
}

_ROWS = (
    *context.ROWS,
    *questions.ROWS,
    *pipeline.ROWS,
    *edits.ROWS,
    *actions.ROWS,
    *workspace.ROWS,
    *scala.ROWS,
    *editor.ROWS,
    *history.ROWS,
    *debug.ROWS,
)
TOOLS = tuple(sorted(_ROWS, key=lambda tool: list(DOMAINS).index(tool.domain)))

# fmt: off
ASK = Tool("ask", "meta", "Call reading tools at once, also unlisted ones: search_text, members, implementations, impact.",
           (shared("calls", 'Up to 20, as JSON: [{"tool": "read", "arguments": {"target": "main"}}].', "calls", required=True),),
           positional=("calls",), meta=ask.ask, core=True, alone=True)
META_TOOLS = (
    ASK,
    Tool("domains", "meta", "List all tools by domain: type hierarchy, text search, undo and more.", positional=(),
         meta=meta.domains),
    Tool("tools", "meta", "Describe a domain's tools.", (shared("domain", "One of `domains`.", required=True),),
         positional=("domain",), meta=meta.tools),
    Tool("run", "meta", "Call any tool.",
         (shared("tool", "Its name.", required=True), shared("arguments", "Its arguments.", "object")),
         positional=("tool", "arguments"), read_only=False),
)
# fmt: on

BY_NAME = {tool.name: tool for tool in (*TOOLS, *META_TOOLS)}
