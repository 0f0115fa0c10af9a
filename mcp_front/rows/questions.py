"""The tools that find and read code."""

from typing import get_args

from adapter.model.symbols import USE_KINDS
from adapter.model.tools.search import SoughtKind
from adapter.semantics import patterns
from adapter.tools.navigate import call_path, calls, definition, hierarchy, references
from adapter.tools.read import outline, source
from adapter.tools.search import files, structure, symbols, text
from mcp_front.arguments import Argument
from mcp_front.tool import (
    CONTEXT,
    DETAILED,
    FILTERED,
    FINDINGS,
    GRAPH,
    PAGED,
    TARGET,
    TIMEOUT,
    Tool,
    flag,
    shared,
)

_IN_FULL = shared("detailed", "Show each declaration in full.", "boolean")

# fmt: off
ROWS = (
    Tool("definition", "navigate", "Where a symbol is declared, also in libraries.",
         (TARGET, Argument("kind", "type: where its type is declared.", default="definition", choices=("definition", "type")),
          flag("body", "Add the source.")),
         definition.definition, core=True),
    Tool("references", "navigate", "Every use of a symbol, through aliases and overrides, with its source line.",
         (TARGET, flag("include_declaration", "Add declarations and overrides."),
          Argument("kind", "Keep one kind of use.", choices=USE_KINDS), *FILTERED, *PAGED, CONTEXT, DETAILED, TIMEOUT,
          Argument("expect_none", "Fail if there is any: an architecture rule, with paths.", "boolean", default=False, advertised=False)),
         references.references, core=True, formats=FINDINGS),
    Tool("implementations", "navigate", "The types that extend or implement a type, or the overrides of a method.",
         (TARGET, *FILTERED, *PAGED), hierarchy.implementations, formats=GRAPH),
    Tool("symbol_info", "navigate", "A symbol's signature, type and documentation.",
         (TARGET,), definition.symbol_info, core=True),

    Tool("call_hierarchy", "hierarchy", "Who calls a function, or what it calls, as a tree.",
         (TARGET, Argument("direction", "Default callers.", default="callers", choices=("callers", "callees")),
          Argument("depth", "1 (default) to 5.", "integer", default=1, bounds=(1, 5)), *FILTERED, *PAGED, DETAILED),
         calls.call_hierarchy, core=True, formats=GRAPH),
    Tool("type_hierarchy", "hierarchy", "All of a type's supertypes and subtypes, as a tree.",
         (TARGET, Argument("direction", "Default both.", default="both", choices=("supertypes", "subtypes", "both")),
          *FILTERED, *PAGED),
         hierarchy.type_hierarchy, formats=GRAPH),
    Tool("super_methods", "hierarchy", "What a method overrides or implements, the nearest first.",
         (TARGET,), hierarchy.super_methods, formats=GRAPH),
    Tool("call_path", "hierarchy", "The shortest chain of calls between two functions, through interfaces and overrides.",
         (TARGET, Argument("to", "The function to reach, as a target.", required=True),
          Argument("budget", "Functions to examine before giving up. Default 2000.", "integer", bounds=(1, 1_000_000)), DETAILED),
         call_path.call_path, positional=("target", "to"), formats=GRAPH),

    Tool("find_symbol", "search", "Find declarations by a name, its parts or its words in any order.",
         (shared("query", "A name, part of one or several words; Cart.tot narrows by owner, and * is a wildcard.", required=True),
          shared("kind", "Keep one kind; type means any kind of type.", choices=get_args(SoughtKind)), *FILTERED, *PAGED, _IN_FULL),
         symbols.find_symbol, positional=("query",), core=True, brief=True),
    Tool("find_file", "search", "Find files by name, fuzzily or by a glob.",
         (Argument("query", "Part of a name or path, or a glob.", required=True), *FILTERED, *PAGED),
         files.find_file, positional=("query",)),
    Tool("search_text", "search", "Find text in any file; each hit names the symbol around it.",
         (Argument("query", "The text.", required=True, verbatim=True), flag("regex", "The query is a regex."),
          flag("whole_word", "Match whole words."), flag("case_sensitive", "Default true.", default=True),
          Argument("within", "Keep hits in one part of source files.", choices=("code", "comments", "strings")),
          *FILTERED, *PAGED, CONTEXT),
         text.search_text, positional=("query",), formats=FINDINGS),
    Tool("structural_search", "search", "Find code by its syntax, with an ast-grep pattern.",
         (Argument("pattern", "Code in which $X stands for a node and $$$ for many: $A.get($$$).", required=True),
          Argument("language", "Default: each one that the pattern is valid in.", choices=patterns.LANGUAGES),
          *FILTERED, *PAGED, CONTEXT, DETAILED),
         structure.structural_search, positional=("pattern",), formats=FINDINGS),

    Tool("outline", "read", "A file's or folder's declarations or headings, with line ranges; detailed adds signatures.",
         (shared("path", "The file or folder.", required=True), shared("depth", "Levels of nesting. For a folder, default 1.", "integer", bounds=(1, 99)), *PAGED, _IN_FULL),
         outline.outline, positional=("path",), core=True, brief=True),
    Tool("read", "read", "The source of symbols, files or file:10-40, also in libraries.",
         (shared("target", "A symbol, a file, or file:first-last."), shared("targets", "Several, which share one page.", "array"),
          flag("types", "Add inferred types."),
          shared("limit", "Lines. Default 400.", "integer", bounds=(1, 5000))),
         source.read, positional=("target", "targets"), core=True),
    Tool("members", "read", "A type's fields and methods.",
         (TARGET, flag("inherited", "Add what it inherits, and say what overrides what."), *PAGED), outline.members),
    Tool("overloads", "read", "All signatures of a function, method or constructor.", (TARGET,), outline.overloads),
)
# fmt: on
