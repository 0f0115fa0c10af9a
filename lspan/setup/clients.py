"""Where each MCP client keeps its servers, its instructions and its hooks."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

HOOK_SECONDS = 60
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
    entry: Callable[[str], dict[str, Any]] | None  # from the command; none where a hook is a plug-in's source
    file_keys: Mapping[str, Any] = field(default_factory=dict)  # what the file needs at its top level
    nested_reply: bool = True  # under hookSpecificOutput
    flat_reply: str | None = None  # a key at the reply's top level


@dataclass(frozen=True)
class Client:
    servers: File
    key: str
    guidance: File
    afterwards: str
    hook: Hook | None = None
    entry: Mapping[str, Any] = field(default_factory=dict)  # beside the command
    workspace: str | None = None  # its variable for the project's folder, where it may start a server elsewhere
    passes_only: str | None = None  # the key that lists the environment variables for a server, where it drops the rest
    one_list: bool = False  # the command and its arguments
    trailing_commas: bool = False
    guidance_head: str = ""


def _grouped(matcher: str, timeout: int) -> Callable[[str], dict[str, Any]]:
    return lambda command: {"matcher": matcher, "hooks": [{"type": "command", "command": command, "timeout": timeout}]}


CLIENTS = {
    "claude-code": Client(
        File(".mcp.json", "{claude_state}/.claude.json"),
        "mcpServers",
        File("CLAUDE.md", "{claude}/CLAUDE.md", otherwise=(".claude/CLAUDE.md",)),
        "Start claude, and approve the server if it asks; `claude mcp list` shows it.",
        Hook(
            File(".claude/settings.json", "{claude}/settings.json"),
            "PostToolUse",
            _grouped("Edit|MultiEdit|Write", HOOK_SECONDS),
        ),
        entry={"type": "stdio"},
    ),
    "cursor": Client(
        File(".cursor/mcp.json", "{home}/.cursor/mcp.json"),
        "mcpServers",
        File(".cursor/rules/lspan.mdc", None),
        "Enable lspan among the MCP servers in Cursor's settings.",
        Hook(
            File(".cursor/hooks.json", "{home}/.cursor/hooks.json"),
            "postToolUse",
            lambda command: {"matcher": "Write", "command": command, "timeout": HOOK_SECONDS},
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
        'Run "MCP: List Servers" in VS Code and start lspan.',
        Hook(
            File(".github/hooks/lspan.json", "{copilot}/hooks/lspan.json"),
            "PostToolUse",
            lambda command: {"type": "command", "command": command, "timeout": HOOK_SECONDS},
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
        "Codex reads a project's settings once you trust the project, and runs a hook once you accept it in /hooks.",
        Hook(File(".codex/hooks.json", "{codex}/hooks.json"), "PostToolUse", _grouped("apply_patch", HOOK_SECONDS)),
        passes_only="env_vars",
    ),
    "zed": Client(
        File(".zed/settings.json", "{zed}/settings.json"),
        "context_servers",
        File("AGENTS.md", "{zed}/AGENTS.md", _BEFORE_AGENTS_MD, ("CLAUDE.md", "GEMINI.md")),
        "The agent panel's settings show whether lspan is running.",
        trailing_commas=True,
    ),
    "gemini": Client(
        File(".gemini/settings.json", "{gemini}/.gemini/settings.json"),
        "mcpServers",
        File("GEMINI.md", "{gemini}/.gemini/GEMINI.md"),
        "Gemini CLI starts servers only in a folder that you trust; `gemini mcp list` shows it.",
        Hook(
            File(".gemini/settings.json", "{gemini}/.gemini/settings.json"),
            "AfterTool",
            _grouped("write_file|replace", HOOK_SECONDS * 1000),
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
