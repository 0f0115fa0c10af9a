"""The tools that need an attached editor."""

from adapter.tools.editor import tools
from mcp_front.tool import TARGET, Tool

# fmt: off
ROWS = (
    Tool("active_file", "editor", "The editor's open files, the active one first, with its cursor and selection.",
         (), tools.active_file, positional=()),
    Tool("open_file", "editor", "Show a symbol, file or line in the editor.", (TARGET,), tools.open_file, read_only=False),
)
# fmt: on
