"""The tools about roots and servers."""

from adapter.tools.workspace import indexing
from adapter.tools.workspace import tools as workspace
from mcp_front.arguments import Argument
from mcp_front.tool import (
    LIMIT,
    Tool,
    shared,
)

# fmt: off
ROWS = (
    Tool("set_workspace_root", "workspace", "Switch this connection to another project or worktree.",
         (shared("path", "The folder.", required=True), Argument("others", "Further roots that questions cover.", "array")),
         action=workspace.set_workspace_root, positional=("path",), core=True, alone=True),
    Tool("get_workspace_root", "workspace", "This connection's root.", action=workspace.get_workspace_root, positional=()),
    Tool("status", "workspace", "The root's languages, servers and environments.",
         (Argument("start", "Start the servers, and wait until they are ready.", "boolean", default=False, advertised=False),),
         workspace.status, positional=()),
    Tool("sync", "workspace", "Reread everything and drop the root's cached answers. Edits never need it.",
         (), workspace.sync, positional=(), alone=True),
    Tool("index", "workspace", "Store the facts of every source now, so that new questions need no server.",
         (), indexing.index, positional=(), long=True),

    Tool("workspaces", "lifecycle", "The open roots, with their state and memory.", action=workspace.workspaces, positional=()),
    Tool("restart", "lifecycle", "Stop the root's servers and drop its cached answers; the next question starts them.",
         (Argument("server", "A server or language. Default: all."),), workspace.restart, positional=("server",), read_only=False),
    Tool("release", "lifecycle", "Stop a root's servers and close it. Its cached answers stay.",
         (Argument("path", "The root. Default: this one."),), action=workspace.release, positional=("path",), read_only=False),
    Tool("log", "lifecycle", "Recent starts, stops and failures, or the end of one server's log.",
         (Argument("server", "A server or language."), LIMIT,
          Argument("to_file", "Start or stop copying the events to a file.", "boolean", advertised=False)),
         action=workspace.log, positional=("server",)),
)
# fmt: on
