"""The tools that give much in one call."""

from adapter.tools.context import explore, overview
from mcp_front.arguments import Argument
from mcp_front.tool import Tool, shared

_TOKENS = (200, 20_000)

# fmt: off
ROWS = (
    Tool("explore", "context", "Start here: named symbols' source, callers, callees, types, overrides, tests and the call paths between them.",
         (shared("targets", "One or more names or other targets; no prose.", "array", required=True),
          Argument("budget", "Tokens. Default 3000.", "integer", default=3000, bounds=_TOKENS)),
         explore.explore, positional=("targets",), core=True),
    Tool("overview", "context", "A map of a repository or folder: parts, entry points, commands and main declarations.",
         (shared("path", "A folder. Default the root."), Argument("focus", "Symbols or files to rank around.", "array"),
          shared("budget", "Tokens. Default 1500.", "integer", default=1500, bounds=_TOKENS)),
         overview.overview, positional=("path",), core=True),
)
# fmt: on
