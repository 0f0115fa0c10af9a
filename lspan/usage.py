"""What `--help` and shell completion know beyond the tool table: the other commands, and examples of all."""

from typing import NamedTuple

from lspan.setup.clients import CLIENTS
from lspan.setup.editors import EDITORS


class Command(NamedTuple):
    usage: str  # a|b lists the values of the first word
    about: str
    options: tuple[tuple[str, str], ...] = ()


_ROOT = ("--root DIR", "The project. Default: the enclosing git worktree.")
_NO_DAEMON = ("--no-daemon", "Run in this process, and stop the servers at the end.")
_READ_ONLY = ("--read-only", "Refuse every tool that writes or runs the project's code.")
_SERVING = (
    ("--tools core|all|lazy", "The tools to list; `run` reaches the others. Default core."),
    ("--profile ide-index|scala-semantic", "Offer another server's tools instead of lspan's own."),
    ("--format toon|json", "Of answers. Default toon, and JSON in a profile."),
    ("--read-only", "Hide and refuse every tool that writes or runs the project's code."),
)

COMMANDS = {
    "setup": Command(
        "|".join([*CLIENTS, *EDITORS]),
        "Add lspan to an MCP client's settings, or print the lines that attach an editor.",
        (
            ("--user", "For all your projects. Default: this project's settings."),
            ("--guidance", "Add a few lines to the agent's instruction file."),
            ("--hook", "Tell the agent of the errors that its own edits bring."),
            ("--print", "Write nothing; show what would be added."),
            _ROOT,
            *_SERVING,
        ),
    ),
    "serve": Command(
        "",
        "Speak MCP on standard input and output, or over HTTP.",
        (
            ("--root DIR", "The project. Default: the client's root, else the working folder."),
            ("--default-root DIR", "Stands for the working folder, where a client starts lspan elsewhere."),
            *_SERVING,
            ("--http PORT", "Listen on 127.0.0.1 with a new bearer token; 0 takes a free port."),
            _NO_DAEMON,
        ),
    ),
    "call": Command(
        "TOOL 'JSON'",
        "Call a tool with its arguments as JSON.",
        (_ROOT, ("--format text|toon|json", "Default text."), _READ_ONLY, _NO_DAEMON),
    ),
    "batch": Command(
        "[FILE]", 'Answer JSON Lines of {"tool", "arguments"}, one JSON answer a line.', (_ROOT, _READ_ONLY, _NO_DAEMON)
    ),
    "merge": Command(
        "FILE ...",
        "Join the JSON answers of --shard I/N; fail if a shard is missing.",
        (("--format text|toon|json|sarif|github|gitlab|baseline", "Default text."),),
    ),
    "editor": Command("", "A language server for your editor to start: lspan then sees its unsaved text."),
    "install": Command("[SERVER ...]", "Install servers; with no name, those that this workspace needs.", (_ROOT,)),
    "doctor": Command("", "Show what was found, what is missing and the command that fixes it.", (_ROOT,)),
    "trust": Command("[DIR]", "Let this workspace's .lspan/servers.toml name programs."),
    "daemon": Command(
        "status|stop",
        "Show the shared daemon, or stop it and those of other installations.",
        (("--format text|json", "Default text."),),
    ),
    "completion": Command("bash|zsh|fish", "Print the script that completes lspan's commands in a shell."),
    "hook": Command(
        "|".join(name for name, client in CLIENTS.items() if client.hook),
        "For a client to call after an edit: its event in, the new errors out.",
    ),
}

# By command or tool.
EXAMPLES = {
    "setup": ["lspan setup claude-code --guidance --hook", "lspan setup codex --user --print", "lspan setup neovim"],
    "serve": ["lspan serve --tools all", "lspan serve --profile ide-index --read-only", "lspan serve --http 8765"],
    "call": ["""lspan call references '{"target": "Cart.total", "scope": "tests"}' --format json"""],
    "batch": ["""echo '{"tool": "references", "arguments": {"target": "Cart.total"}}' | lspan batch"""],
    "merge": ["lspan diagnostics --shard 1/1 --format json > shard-1.json && lspan merge shard-*.json --format sarif"],
    "editor": ["lspan setup neovim    # prints the lines that start lspan editor"],
    "install": ["lspan install", "lspan install pyright"],
    "doctor": ["lspan doctor"],
    "trust": ["lspan trust    # after you have read .lspan/servers.toml"],
    "daemon": ["lspan daemon status"],
    "completion": ["source <(lspan completion bash)", "lspan completion fish | source"],
    "hook": ["""echo '{"tool_name": "Edit", "tool_input": {"file_path": "shop/cart.py"}}' | lspan hook claude-code"""],
    "definition": ["lspan definition Cart.total --body", "lspan definition shop/api.py:7:cart --kind type"],
    "references": ["lspan references Cart.total", "lspan references Cart --kind import --scope production"],
    "implementations": ["lspan implementations Priced.price"],
    "symbol_info": ["lspan symbol-info shop/api.py:7:total"],
    "call_hierarchy": ["lspan call-hierarchy Cart.total --depth 3", "lspan call-hierarchy order --direction callees"],
    "type_hierarchy": ["lspan type-hierarchy Book"],
    "super_methods": ["lspan super-methods Ebook.price"],
    "call_path": ["lspan call-path order Ebook.price"],
    "find_symbol": ["lspan find-symbol Cart.tot", "lspan find-symbol book --kind class"],
    "find_file": ["lspan find-file 'test_*.py'"],
    "search_text": ["lspan search-text total --within comments"],
    "structural_search": ["lspan structural-search '$CART.add($$$)'"],
    "outline": ["lspan outline shop/cart.py"],
    "read": ["lspan read Cart.total --types", "lspan read shop/api.py:5-13"],
    "members": ["lspan members Ebook --inherited"],
    "overloads": ["lspan overloads Cart.add"],
    "diagnostics": [
        "lspan diagnostics",
        "lspan diagnostics shop --severity error",
        "lspan diagnostics --since HEAD --format github",
    ],
    "build": ["lspan build"],
    "list_tests": ["lspan list-tests tests"],
    "run_tests": ["lspan run-tests tests/test_cart.py", "lspan run-tests --since HEAD"],
    "job": ["lspan job"],
    "impact": ["lspan impact Cart.total", "lspan impact --since HEAD --format mermaid"],
    "unused": ["lspan unused shop --include-exported"],
    "move": ["lspan move shop/item.py shop/model/ --preview", "lspan move checkout shop/cart.py --preview"],
    "safe_delete": ["lspan safe-delete Cart.describe --preview"],
    "change_signature": ["lspan change-signature Cart.add 'item, count: int := 1' --preview"],
    "structural_replace": ["lspan structural-replace '$C.total()' 'abs($C.total())' --preview"],
    "edit_member": ["lspan edit-member Ebook.price 'return 6' --part body --preview"],
    "insert_member": ["lspan insert-member Cart 'def clear(self) -> None: self.items.clear()' --preview"],
    "replace_text": ["lspan replace-text shop/item.py 'return 10' 'return 12' --preview"],
    "create_file": ["lspan create-file shop/tax.py 'RATE = 20' --preview"],
    "rename": ["lspan rename Cart.total sum --preview"],
    "quick_fixes": ["lspan quick-fixes shop/cart.py:1"],
    "apply_fix": ["lspan create-file shop/new.py 'import os' && lspan apply-fix shop/new.py:1 'Remove unused import'"],
    "format": ["lspan format shop --imports --preview"],
    "extract": ["lspan extract shop/cart.py:15-17 sum_prices --preview"],
    "apply_plan": ["lspan apply-plan PLAN"],
    "undo": ["lspan rename Cart.total sum && lspan undo"],
    "resolve_implicits": ["lspan resolve-implicits 'Show[Int]'"],
    "trace_implicit_chain": ["lspan trace-implicit-chain Show.showList", "lspan trace-implicit-chain Api.scala:17"],
    "active_file": ["lspan active-file"],
    "open_file": ["lspan open-file Cart.total"],
    "set_workspace_root": ["lspan set-workspace-root ."],
    "get_workspace_root": ["lspan get-workspace-root"],
    "status": ["lspan status"],
    "sync": ["lspan sync"],
    "workspaces": ["lspan workspaces"],
    "restart": ["lspan restart pyright"],
    "release": ["lspan release"],
    "log": ["lspan log --limit 10"],
}
