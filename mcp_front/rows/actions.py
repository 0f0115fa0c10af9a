"""The tools that edit with what a server proposes."""

from typing import get_args

from adapter.model.tools.transform import ExtractKind
from adapter.tools.transform import extract, fixes, formatting
from mcp_front.arguments import Argument
from mcp_front.tool import CHECK, DETAILED, FILTERED, FORCE, PAGED, PREVIEW, Tool, flag

_REGION = Argument("target", "file:line:col, file:line, a range, a symbol or a file.", required=True)

# fmt: off
ROWS = (
    Tool("quick_fixes", "diagnose", "The fixes and refactorings that servers offer at a place.",
         (_REGION, *PAGED, DETAILED), fixes.quick_fixes),
    Tool("apply_fix", "transform", "Make one of quick_fixes' edits.",
         (_REGION, Argument("title", "Its title, or a unique part.", required=True), PREVIEW, CHECK, FORCE),
         fixes.apply_fix, positional=("target", "title"), writes=True, read_only=False),
    Tool("format", "transform", "Format paths (also file:10-40), or the whole project.",
         (*FILTERED, flag("imports", "Also sort imports and drop unused ones."),
          flag("code", "false: imports only.", default=True), PREVIEW, CHECK, FORCE),
         formatting.format_files, positional=("paths",), writes=True, read_only=False),
    Tool("extract", "transform", "Make a function or variable of a range.",
         (Argument("target", "file:line:col-line:col or file:first-last.", required=True),
          Argument("name", "The new name.", required=True),
          Argument("kind", "Default: variable for an expression.", choices=get_args(ExtractKind)), PREVIEW, CHECK, FORCE),
         extract.extract, positional=("target", "name"), writes=True, read_only=False),
)
# fmt: on
