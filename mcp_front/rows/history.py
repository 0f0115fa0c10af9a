"""The tools that read a repository's past."""

from adapter.tools.history import changes, history
from mcp_front.arguments import Argument
from mcp_front.tool import DETAILED, PAGED, PATHS, TARGET, Tool, flag

# fmt: off
ROWS = (
    Tool("history", "history", "The commits that changed a symbol, newest first, with messages and only its hunks. Follows renames and moves.",
         (TARGET, *PAGED, DETAILED),
         history.history),
    Tool("changes", "history", "A git diff by symbol: added, removed, renamed, moved, signature, body, comments or layout. Marks exported API.",
         (Argument("since", "A git ref; its merge base counts. Default HEAD.", default="HEAD", may_be_digits=True),
          Argument("until", "A git ref. Default: the working tree.", may_be_digits=True),
          PATHS, flag("exact", "Compare with since itself, not the merge base."), flag("api", "Only changes to exported API."),
          *PAGED, DETAILED),
         changes.changes, positional=("since", "until"), long=True),
)
# fmt: on
