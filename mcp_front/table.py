"""Every tool. The listing, the validation, the meta-tools, the command line and docs/tools.md all come from here."""

from adapter import diagnose
from adapter.edits import apply, rename
from adapter.navigate import calls, definition, hierarchy, references
from adapter.read import outline, source
from adapter.search import files, structure, symbols, text
from adapter.syntax.model import USE_KINDS
from adapter.workspaces import tools as workspace
from lsp_clients.capabilities import SEVERITIES
from mcp_front.arguments import Argument
from mcp_front.tool import CONTEXT, DETAILED, FILTERED, LIMIT, PAGED, PREVIEW, TARGET, TIMEOUT, Tool, flag, shared

INSTRUCTIONS = (
    "Code navigation from real language servers, always current with the disk. Prefer it to grep for symbols. "
    "target: a name (Cart.total), file#name, file:line:name or file:line:col, from 1. Any location or symbol in an "
    "answer is one. Hits read line:col kind enclosing-symbol: source. complete:false means that gaps went unexamined. "
    "possible counts same-name uses that nothing could tie to a symbol (detailed lists them): check before deleting. "
    "paths: globs, ! excludes. root: another worktree, for one call."
)

DOMAINS = {
    "navigate": "From a symbol to its declaration, uses and implementations.",
    "hierarchy": "Calls and inheritance.",
    "search": "Symbols, files, text and code patterns.",
    "read": "Source and structure.",
    "diagnose": "Errors and warnings.",
    "refactor": "Edits across files.",
    "plans": "Apply a previewed edit, or take one back.",
    "workspace": "The root and its servers.",
    "lifecycle": "All open roots and their servers.",
}
_FORCE = flag("force", "Go on despite gaps, clashes or new errors.")

# fmt: off
TOOLS = (
    Tool("definition", "navigate", "Where a symbol is declared, also in libraries.",
         (TARGET, Argument("kind", "type: where its type is declared.", default="definition", choices=("definition", "type")),
          flag("body", "Add the source.")),
         definition.definition, core=True),
    Tool("references", "navigate", "Every use of a symbol, through aliases and overrides, with its source line.",
         (TARGET, flag("include_declaration", "Add declarations and overrides."),
          Argument("kind", "Keep one kind of use.", choices=USE_KINDS), *FILTERED, *PAGED, CONTEXT, DETAILED, TIMEOUT),
         references.references, core=True),
    Tool("implementations", "navigate", "The types that extend or implement a type, or the overrides of a method.",
         (TARGET, *FILTERED, *PAGED), hierarchy.implementations),
    Tool("symbol_info", "navigate", "A symbol's signature, type and documentation.",
         (TARGET,), definition.symbol_info, core=True),

    Tool("call_hierarchy", "hierarchy", "Who calls a function, or what it calls, as a tree.",
         (TARGET, Argument("direction", "Default callers.", default="callers", choices=("callers", "callees")),
          Argument("depth", "1 (default) to 5.", "integer", default=1, bounds=(1, 5)), *FILTERED, *PAGED, DETAILED),
         calls.call_hierarchy, core=True),
    Tool("type_hierarchy", "hierarchy", "All of a type's supertypes and subtypes, as a tree.",
         (TARGET, Argument("direction", "Default both.", default="both", choices=("supertypes", "subtypes", "both")),
          *FILTERED, *PAGED),
         hierarchy.type_hierarchy),
    Tool("super_methods", "hierarchy", "What a method overrides or implements, the nearest first.",
         (TARGET,), hierarchy.super_methods),
    Tool("call_path", "hierarchy", "The shortest chain of calls between two functions, through interfaces and overrides.",
         (TARGET, Argument("to", "The function to reach, as a target.", required=True),
          Argument("budget", "Functions to examine before giving up. Default 2000.", "integer", bounds=(1, 1_000_000)), DETAILED),
         calls.call_path, positional=("target", "to")),

    Tool("find_symbol", "search", "Find declarations by name: exact, prefix, camel-case, substring or typo.",
         (shared("query", "A name or part of one; Cart.tot narrows by owner, and * is a wildcard.", required=True),
          shared("kind", "Keep one kind; type means any kind of type.", choices=symbols.KINDS), *FILTERED, *PAGED),
         symbols.find_symbol, positional=("query",), core=True),
    Tool("find_file", "search", "Find files by name, fuzzily or by a glob.",
         (Argument("query", "Part of a name or path, or a glob.", required=True), *FILTERED, *PAGED),
         files.find_file, positional=("query",)),
    Tool("search_text", "search", "Find text in any file; each hit names the symbol around it.",
         (Argument("query", "The text.", required=True, verbatim=True), flag("regex", "The query is a regex."),
          flag("whole_word", "Match whole words."), flag("case_sensitive", "Default true.", default=True),
          Argument("within", "Keep hits in one part of source files.", choices=("code", "comments", "strings")),
          *FILTERED, *PAGED, CONTEXT),
         text.search_text, positional=("query",)),
    Tool("structural_search", "search", "Find code by its syntax, with an ast-grep pattern.",
         (Argument("pattern", "Code in which $X stands for a node and $$$ for many: $A.get($$$).", required=True),
          Argument("language", "Default: each one that the pattern is valid in.", choices=structure.LANGUAGES),
          *FILTERED, *PAGED, CONTEXT, DETAILED),
         structure.structural_search, positional=("pattern",)),

    Tool("outline", "read", "A file's declarations or headings, with signatures and line ranges.",
         (shared("path", "The file.", required=True), shared("depth", "Levels of nesting.", "integer", bounds=(1, 99)), *PAGED),
         outline.outline, positional=("path",), core=True),
    Tool("read", "read", "The source of a symbol, a file or file:10-40, also in libraries.",
         (shared("target", "A symbol, a file, or file:first-last.", required=True), flag("types", "Add inferred types."),
          shared("limit", "Lines. Default 400.", "integer", bounds=(1, 5000))),
         source.read, core=True),
    Tool("members", "read", "A type's fields and methods.",
         (TARGET, flag("inherited", "Add what it inherits, and say what overrides what."), *PAGED), outline.members),
    Tool("overloads", "read", "All signatures of a function, method or constructor.", (TARGET,), outline.overloads),

    Tool("diagnostics", "diagnose", "Current errors and warnings in paths, or in the whole project.",
         (*FILTERED, Argument("severity", "The least to show. Default warning.", default="warning", choices=SEVERITIES),
          *PAGED, TIMEOUT),
         diagnose.diagnostics, positional=("paths",), core=True),

    Tool("rename", "refactor", "Rename a symbol everywhere, in all files or none. Reports new errors; can be undone.",
         (TARGET, shared("new_name", "The new name.", required=True), PREVIEW, _FORCE, DETAILED),
         rename.rename, positional=("target", "new_name"), core=True, writes=True, read_only=False),

    Tool("apply_plan", "plans", "Write an edit that was previewed, unless its files have changed.",
         (Argument("plan", "The preview's `plan`.", required=True), PREVIEW, _FORCE),
         apply.apply_plan, positional=("plan",), writes=True, read_only=False),
    Tool("undo", "plans", "Take an edit back, unless later work would be lost.",
         (Argument("id", "The edit's `undo`. Default: the root's last edit."), PREVIEW),
         apply.undo, positional=("id",), writes=True, read_only=False),

    Tool("set_workspace_root", "workspace", "Switch this connection to another project or worktree.",
         (shared("path", "The folder.", required=True),),
         action=workspace.set_workspace_root, positional=("path",), core=True),
    Tool("get_workspace_root", "workspace", "This connection's root.", action=workspace.get_workspace_root, positional=()),
    Tool("status", "workspace", "The root's languages, servers and environments.", (), workspace.status, positional=()),
    Tool("sync", "workspace", "Reread everything and drop the root's cached answers. Edits never need it.",
         (), workspace.sync, positional=()),

    Tool("workspaces", "lifecycle", "The open roots, with their state and memory.", action=workspace.workspaces, positional=()),
    Tool("restart", "lifecycle", "Stop the root's servers and drop its cached answers; the next question starts them.",
         (Argument("server", "A server or language. Default: all."),), workspace.restart, positional=("server",), read_only=False),
    Tool("release", "lifecycle", "Stop a root's servers and close it. Its cached answers stay.",
         (Argument("path", "The root. Default: this one."),), action=workspace.release, positional=("path",), read_only=False),
    Tool("log", "lifecycle", "Recent starts, stops and failures, or the end of one server's log.",
         (Argument("server", "A server or language."), LIMIT), action=workspace.log, positional=("server",)),
)

META_TOOLS = (
    Tool("domains", "meta", "List all tools by domain: type hierarchy, text search, undo and more.", positional=()),
    Tool("tools", "meta", "Describe a domain's tools.", (shared("domain", "One of `domains`.", required=True),),
         positional=("domain",)),
    Tool("run", "meta", "Call any tool.",
         (shared("tool", "Its name.", required=True), shared("arguments", "Its arguments.", "object")),
         positional=("tool", "arguments"), read_only=False),
)
# fmt: on

BY_NAME = {tool.name: tool for tool in (*TOOLS, *META_TOOLS)}
