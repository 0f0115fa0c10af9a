"""The tools that edit with what lspan itself finds."""

from adapter.edits import apply
from adapter.edits.undo import undo
from adapter.semantics.patterns import LANGUAGES
from adapter.tools.refactor import delete, members, move, structure, text
from adapter.tools.refactor.rename.tool import rename
from adapter.tools.refactor.signature.tool import change_signature
from mcp_front.arguments import Argument
from mcp_front.tool import CHECK, DETAILED, FILTERED, FORCE, PREVIEW, TARGET, Tool, flag, shared

TEXT_LIMIT = 1 << 20


def _text(name: str, about: str, *, may_be_empty: bool = False) -> Argument:
    return Argument(name, about, required=True, verbatim=True, longest=TEXT_LIMIT, may_be_empty=may_be_empty)


# fmt: off
ROWS = (
    Tool("rename", "refactor", "Rename a symbol everywhere, in all files or none. Reports new errors; can be undone.",
         (TARGET, shared("new_name", "The new name.", required=True), PREVIEW, CHECK, FORCE,
          Argument("also", "Possible places or mentions to change too, or `likely`.", "array"),
          Argument("keep", "Possible places that are not the symbol, or `rest`.", "array", advertised=False), DETAILED),
         rename, positional=("target", "new_name"), core=True, writes=True, read_only=False),
    Tool("move", "refactor", "Move a file, folder, module or top-level symbol, and update imports.",
         (shared("target", "A top-level symbol, a module, a package or a path."), shared("path", "A file or folder, in place of target."),
          Argument("to", "A file, folder or dotted name.", required=True), PREVIEW, CHECK, FORCE),
         move.move, positional=("target", "to"), writes=True, read_only=False),
    Tool("safe_delete", "refactor", "Delete a symbol or file, unless it may be in use.",
         (TARGET, PREVIEW, CHECK, FORCE), delete.safe_delete, writes=True, read_only=False),
    Tool("change_signature", "refactor", "Add, remove, rename and reorder parameters, or change the results, in overrides and calls too.",
         (TARGET, Argument("parameters", "The whole new list. Each: a name to keep, `old -> new`, or a declaration, with `:= value` for calls.", "array"),
          Argument("returns", "The new result type. In Go the whole list, or `()`; `error := nil` says what a new one returns."),
          PREVIEW, CHECK, FORCE),
         change_signature, positional=("target", "parameters"), writes=True, read_only=False),

    Tool("structural_replace", "transform", "Rewrite every match of an ast-grep pattern.",
         (Argument("pattern", "As in structural_search.", required=True), _text("replacement", "Code with the pattern's $X.", may_be_empty=True),
          shared("language", "Default: each one that the pattern is valid in.", choices=LANGUAGES), *FILTERED, PREVIEW, CHECK, FORCE),
         structure.structural_replace, positional=("pattern", "replacement"), writes=True, read_only=False),

    Tool("edit_member", "edit", "Replace a declaration with its decorators, or only its body.",
         (TARGET, _text("text", "The code, in any indentation."),
          Argument("part", "Default whole.", default="whole", choices=("whole", "body")), PREVIEW, CHECK, FORCE),
         members.edit_member, positional=("target", "text"), writes=True, read_only=False),
    Tool("insert_member", "edit", "Add a declaration beside another, or in a type or file.",
         (TARGET, _text("text", "The code, in any indentation."),
          Argument("where", "Default: last in a type or file, else after.", choices=("before", "after", "first", "last")), PREVIEW, CHECK, FORCE),
         members.insert_member, positional=("target", "text"), writes=True, read_only=False),
    Tool("replace_text", "edit", "Replace text in one file.",
         (shared("path", "The file.", required=True), _text("old", "It must occur once, unless all."), _text("new", "May be empty.", may_be_empty=True),
          flag("all", "Replace every match."), flag("regex", "old is a regex; new may hold $1."), flag("case_sensitive", "Default true.", default=True), PREVIEW, CHECK),
         text.replace_text, positional=("path", "old", "new"), writes=True, read_only=False),
    Tool("create_file", "edit", "Create a file and its folders.",
         (shared("path", "The new file.", required=True), _text("text", "Its content.", may_be_empty=True), PREVIEW, CHECK),
         text.create_file, positional=("path", "text"), writes=True, read_only=False),

    Tool("apply_plan", "plans", "Write an edit that was previewed, unless its files have changed.",
         (Argument("plan", "The preview's `plan`.", required=True, may_be_digits=True), PREVIEW, CHECK, FORCE),
         apply.apply_plan, positional=("plan",), writes=True, read_only=False),
    Tool("undo", "plans", "Take an edit back, unless later work would be lost. Pass id or own. An undo can be undone.",
         (Argument("id", "The edit's `undo`. Default: the root's last edit, which may be another agent's.", may_be_digits=True),
          flag("own", "This connection's last edit."), PREVIEW, CHECK),
         undo, positional=("id",), writes=True, read_only=False),
)
# fmt: on
