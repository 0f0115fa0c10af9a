"""Where each MCP client keeps its servers, its instructions and its hooks."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

HOOK_SECONDS = 60
SEARCH_HOOK_SECONDS = 5  # it ends itself long before
# Zed reads only the first of its instruction files that exists.
_BEFORE_AGENTS_MD = (
    ".rules",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
    "AGENT.md",
)


class File(NamedTuple):
    """A client's file, in a project and for the user. A name in braces is one of `user_folders`."""

    project: str
    user: str | None
    rather: tuple[str, ...] = ()  # files that the client reads instead, where one exists
    otherwise: tuple[str, ...] = ()  # files that it reads in this one's absence, and that a new one would hide
    user_rather: tuple[str, ...] = ()  # the same two for the user, as whole paths
    user_otherwise: tuple[str, ...] = ()


@dataclass(frozen=True)
class Hook:
    file: File
    event: str
    # From the command, the matcher and the seconds; none where a hook is a plug-in's source.
    entry: Callable[[str, str, int], dict[str, Any]] | None
    edits: str = ""  # the matchers of the client's own tools
    searches: str = ""
    file_keys: Mapping[str, Any] = field(default_factory=dict)  # what the file needs at its top level
    nested_reply: bool = True  # under hookSpecificOutput
    flat_reply: str | None = None  # a key at the reply's top level

    def reply(self, text: str) -> str:
        """The JSON that adds a text to the agent's context."""
        reply: dict[str, Any] = {self.flat_reply: text} if self.flat_reply else {}
        if self.nested_reply:
            reply["hookSpecificOutput"] = {"hookEventName": self.event, "additionalContext": text}
        return json.dumps(reply if text else {})


@dataclass(frozen=True)
class Client:
    servers: File
    key: str
    guidance: File
    skills: File  # a folder
    afterwards: str
    hook: Hook | None = None
    entry: Mapping[str, Any] = field(default_factory=dict)  # beside the command
    workspace: str | None = None  # its variable for the project's folder, where it may start a server elsewhere
    passes_only: str | None = None  # the key that lists the environment variables for a server, where it drops the rest
    loads_always: str | None = None  # the key that lists a server's tools from the start, where it would defer them
    one_list: bool = False  # the command and its arguments
    trailing_commas: bool = False
    guidance_head: str = ""


def _grouped(command: str, matcher: str, timeout: int) -> dict[str, Any]:
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command, "timeout": timeout}]}


_SHARED_SKILLS = File(".agents/skills", "{home}/.agents/skills")


CLIENTS = {
    "claude-code": Client(
        File(".mcp.json", "{claude_state}/.claude.json"),
        "mcpServers",
        File("CLAUDE.md", "{claude}/CLAUDE.md", otherwise=(".claude/CLAUDE.md",)),
        File(".claude/skills", "{claude}/skills"),
        "Start claude, and approve the server if it asks; `claude mcp list` shows it.",
        Hook(
            File(".claude/settings.json", "{claude}/settings.json"),
            "PostToolUse",
            _grouped,
            "Edit|MultiEdit|Write",
            "Bash|Grep",
        ),
        entry={"type": "stdio"},
        loads_always="alwaysLoad",
    ),
    "cursor": Client(
        File(".cursor/mcp.json", "{home}/.cursor/mcp.json"),
        "mcpServers",
        File(".cursor/rules/lspan.mdc", None),
        File(".cursor/skills", "{home}/.cursor/skills"),
        "Enable lspan among the MCP servers in Cursor's settings.",
        Hook(
            File(".cursor/hooks.json", "{home}/.cursor/hooks.json"),
            "postToolUse",
            lambda command, matcher, seconds: {"matcher": matcher, "command": command, "timeout": seconds},
            "Write",
            "Shell|Grep",
            file_keys={"version": 1},
            nested_reply=False,
            flat_reply="additional_context",
        ),
        entry={"type": "stdio"},
        workspace="${workspaceFolder}",
        guidance_head="---\nalwaysApply: true\n---\n",
    ),
    "vscode": Client(
        File(".vscode/mcp.json", "{application}/Code/User/mcp.json"),
        "servers",
        File(".github/copilot-instructions.md", "{copilot}/instructions/lspan.instructions.md"),
        File(".github/skills", "{copilot}/skills"),
        'Run "MCP: List Servers" in VS Code and start lspan.',
        Hook(
            File(".github/hooks/lspan.json", "{copilot}/hooks/lspan.json"),
            "PostToolUse",
            lambda command, _, seconds: {"type": "command", "command": command, "timeout": seconds},
            # VS Code's Copilot harness needs these two. Its Local harness reads the nested reply.
            file_keys={"version": 1},
            flat_reply="additionalContext",
        ),
        entry={"type": "stdio"},
        trailing_commas=True,
        guidance_head='---\napplyTo: "**"\n---\n',
    ),
    "codex": Client(
        File(".codex/config.toml", "{codex}/config.toml"),
        "mcp_servers",
        File("AGENTS.md", "{codex}/AGENTS.md", ("AGENTS.override.md",), user_rather=("{codex}/AGENTS.override.md",)),
        _SHARED_SKILLS,
        "Codex reads a project's settings once you trust the project, and runs a hook once you accept it in /hooks.",
        Hook(File(".codex/hooks.json", "{codex}/hooks.json"), "PostToolUse", _grouped, "apply_patch", "Bash"),
        passes_only="env_vars",
    ),
    "zed": Client(
        File(".zed/settings.json", "{zed}/settings.json"),
        "context_servers",
        File("AGENTS.md", "{zed}/AGENTS.md", _BEFORE_AGENTS_MD, ("CLAUDE.md", "GEMINI.md")),
        _SHARED_SKILLS,
        "The agent panel's settings show whether lspan is running.",
        trailing_commas=True,
    ),
    "gemini": Client(
        File(".gemini/settings.json", "{gemini}/.gemini/settings.json"),
        "mcpServers",
        File("GEMINI.md", "{gemini}/.gemini/GEMINI.md"),
        File(".gemini/skills", "{gemini}/.gemini/skills"),
        "Gemini CLI starts servers only in a folder that you trust; `gemini mcp list` shows it.",
        Hook(
            File(".gemini/settings.json", "{gemini}/.gemini/settings.json"),
            "AfterTool",
            lambda command, matcher, seconds: _grouped(command, matcher, seconds * 1000),
            "write_file|replace",
            "run_shell_command|grep_search|search_file_content",
        ),
    ),
    "opencode": Client(
        File(
            "opencode.json",
            "{config}/opencode/opencode.json",
            ("opencode.jsonc",),
            user_rather=("{config}/opencode/opencode.jsonc",),
        ),
        "mcp",
        File(
            "AGENTS.md",
            "{config}/opencode/AGENTS.md",
            otherwise=("CLAUDE.md",),
            user_otherwise=("{home}/.claude/CLAUDE.md",),
        ),
        File(".opencode/skills", "{config}/opencode/skills"),
        "`opencode mcp list` shows it.",
        Hook(File(".opencode/plugins/lspan.js", "{config}/opencode/plugins/lspan.js"), "tool.execute.after", None),
        entry={"type": "local"},
        one_list=True,
        trailing_commas=True,
    ),
}


def user_folders(env: Mapping[str, str], home: str) -> dict[str, str]:
    config, mac = env.get("XDG_CONFIG_HOME") or f"{home}/.config", sys.platform == "darwin"
    return {
        "home": home,
        "config": config,
        "application": f"{home}/Library/Application Support" if mac else config,
        "zed": f"{home}/.config/zed" if mac else f"{config}/zed",
        "copilot": env.get("COPILOT_HOME") or f"{home}/.copilot",
        "claude": env.get("CLAUDE_CONFIG_DIR") or f"{home}/.claude",
        "claude_state": env.get("CLAUDE_CONFIG_DIR") or home,
        "codex": env.get("CODEX_HOME") or f"{home}/.codex",
        "gemini": env.get("GEMINI_CLI_HOME") or home,
    }


def folder_of(event: Mapping[str, Any], own: str) -> str:
    """The folder that a client's event is about."""
    roots = event.get("workspace_roots")
    folders = [event.get("cwd"), *(roots if isinstance(roots, list) else ()), own]
    return next((each for each in folders if isinstance(each, str) and os.path.isdir(each)), "/")
