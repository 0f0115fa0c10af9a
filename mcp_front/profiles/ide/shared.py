"""The arguments and the parts of results that the `ide_` tools share."""

import fnmatch
import os
import re
from collections.abc import Awaitable, Callable
from typing import TypeVar

from adapter.model.edits import EditResult
from adapter.model.items import FileItem, Hit, Location, ProblemItem, SymbolItem
from adapter.model.tools.read import OutlineItem
from adapter.model.tools.search import MatchItem
from adapter.syntax.language import grammar_of, language_of
from adapter.syntax.language import languages as all_languages
from lsp_clients.base.errors import Failure
from lsp_clients.config import catalog as catalogs
from lsp_clients.config.catalog import Catalog
from mcp_front.arguments import Argument
from mcp_front.profiles.ide.habits import habits_of
from mcp_front.profiles.profile import Asking, Given, Row, Shown, choice, number, place
from mcp_front.tool import flag, shared

SEVERITIES = {"error": "ERROR", "warning": "WARNING", "info": "INFO", "hint": "WEAK_WARNING"}
_SCOPES = {
    "project_files": "project",
    "project_and_libraries": "all",
    "project_production_files": "production",
    "project_test_files": "tests",
}
_KINDS = {
    "class": "CLASS", "struct": "CLASS", "type": "CLASS", "interface": "INTERFACE", "enum": "ENUM",
    "annotation": "ANNOTATION", "record": "RECORD", "function": "FUNCTION", "method": "METHOD", "constructor": "METHOD",
    "field": "FIELD", "property": "FIELD", "constant": "FIELD", "enum_member": "FIELD", "variable": "FIELD",
}  # fmt: skip


Marked = TypeVar("Marked", bound=SymbolItem | Hit)


def generated(*, default: bool) -> Argument:
    return flag("includeGenerated", f"Keep generated sources. Default {str(default).lower()}.", default=default)


PROJECT = shared("project_path", "Another project's root, for this call.")
FILE = Argument("file", "A path from the root.", required=True)
POSITION = (
    Argument("file", "A path from the root, or a library's as a result gave it."),
    number("line", "From 1.", least=0),
    number("column", "From 1.", least=0),
)
SYMBOL = (
    Argument("language", "The symbol's language."),
    Argument("symbol", "Instead of a position: com.example.Cart#add(String), shop.cart.Cart.add."),
)
SCOPE = choice("scope", "Where to look.", *_SCOPES)
PATHS = Argument("paths", "Globs from the root; a leading ! excludes.", "array")
FILE_PATTERN = Argument("filePattern", "File names to keep: *.java,!*Test.java.")


def row(
    name: str,
    uses: str,
    about: str,
    arguments: tuple[Argument, ...],
    answer: Callable[[Asking, Given], Awaitable[Shown | str]],
    *,
    may_write: bool = False,
) -> Row:
    return Row(f"ide_{name}", uses, about, (*arguments, PROJECT), answer, may_write)


def scope_of(arguments: Given) -> str:
    return _SCOPES[arguments["scope"]]


def wanted(items: list[Marked], arguments: Given) -> list[Marked]:
    return [item for item in items if arguments["includeGenerated"] or not item.get("generated")]


def at(item: Location) -> Shown:
    return {"file": item["file"], "line": item["line"], "column": item["col"]}


def position_of(arguments: Given) -> str:
    if missing := [name for name in ("file", "line", "column") if not arguments.get(name)]:
        raise Failure("bad_argument", f"A position needs file, line and column, from 1. Add {' and '.join(missing)}.")
    return f"{arguments['file']}:{arguments['line']}:{arguments['column']}"


async def target_of(asking: Asking, arguments: Given) -> str:
    has_position = any(arguments.get(name) for name in ("file", "line", "column"))
    if has_position == ("symbol" in arguments):
        how = "not both" if has_position else "as the target"
        raise Failure("bad_argument", f"Give either file, line and column, or language and symbol, {how}.")
    if has_position:
        return position_of(arguments)
    await checked_language(asking, arguments.get("language", ""))
    module, _, name = arguments["symbol"].partition("#")
    if name and (glob := _module_glob(arguments["language"])):
        found = await asking.items("find_file", FileItem, query=module + glob)
        files = [item["file"] for item in found if _title(item["file"])]
        module = min(files, key=len, default=module)
    return f"{module}#{name}" if name else module


def problem(item: ProblemItem) -> Shown:
    ends = {"endLine": item["end_line"], "endColumn": item["end_col"]} if "end_col" in item else {}
    return {"message": item["message"], "severity": SEVERITIES[item["severity"]], **at(item), **ends}


def aftermath(*answers: EditResult) -> Shown:
    """Of the edits that one call made: what `lspan undo` takes, the last first, and the problems that they brought."""
    undo = [answer["undo"] for answer in reversed(answers) if "undo" in answer]
    problems = [problem(item) for answer in answers for item in answer.get("diagnostics", ())]
    warning = " ".join(answer["warning"] for answer in answers if "warning" in answer)
    return {key: value for key, value in (("undoIds", undo), ("newProblems", problems), ("warning", warning)) if value}


def done(message: str, *answers: EditResult) -> Shown:
    files = list(dict.fromkeys(file for answer in answers for file in answer["files"]))
    message = message if files else "Nothing needed to change"
    return {
        "success": True,
        "affectedFiles": files,
        "changesCount": len(files),
        "message": message,
        **aftermath(*answers),
    }


async def has_overrides(asking: Asking, item: SymbolItem) -> bool:
    """Above it or below it."""
    tools = ("super_methods", "implementations") if item["kind"] == "method" else ()
    return any([await asking.items(tool, SymbolItem, target=place(item)) for tool in tools])


async def catalog_of(asking: Asking) -> Catalog:
    return catalogs.load(await asking.root(), asking.caller.settings)


def _module_glob(title: str) -> str:
    titled = (
        ending
        for language in all_languages()
        for ending, own in language.titles.items()
        if own.lower() == title.lower()
    )
    return habits_of(f"file{next(titled, '')}").module_glob


def _title(file: str) -> str | None:
    return language_of(file).titles.get(os.path.splitext(file)[1])


async def languages(asking: Asking) -> Callable[[str], str]:
    """From a file to its language's name."""
    catalog = await catalog_of(asking)

    def name_of(file: str) -> str:
        spec = catalog.for_file(file)
        own = (spec.language if spec else grammar_of(file).name) or "text"
        return _title(file) or own.capitalize()

    return name_of


async def checked_language(asking: Asking, given: str) -> str:
    name_of = await languages(asking)
    known = sorted({name_of(f"file{extension}") for extension in (await catalog_of(asking)).by_extension})
    for name in known:
        if name.lower() == given.lower():
            return name
    fault = f"No server is set up for the language {given}" if given else "symbol needs language"
    raise Failure("bad_argument", f"{fault}. Name one of the candidates.", known)


async def kind_of(asking: Asking, item: SymbolItem) -> str:
    way = await asking.declared(item) if item["kind"] == "class" else []
    return declared_kind(way[-1]) if way else _KINDS.get(item["kind"], "SYMBOL")


def declared_kind(item: OutlineItem | MatchItem) -> str:
    if item["kind"] == "class" and re.search(r"\babstract\b.*\bclass\b|\bABC(?:Meta)?\b", item["signature"]):
        return "ABSTRACT_CLASS"
    return _KINDS.get(item["kind"], "SYMBOL")


def parameters_of(item: OutlineItem) -> list[str] | None:
    """As an outline's signature spells them; None for what takes none, as a field."""
    opening = re.search(rf"\b{re.escape(item['name'])}(?:\[.*?\])?\(", item["signature"])
    if not opening or _KINDS.get(item["kind"]) not in ("METHOD", "FUNCTION"):
        return None
    parameters, depth = [""], 0
    for token in re.findall(r"""[-=]>|<-|"[^"]*"|'[^']*'|.""", item["signature"][opening.end() :]):
        depth += (token in "([{<") - (token in ")]}>")
        if depth < 0:
            break
        if token == "," and not depth:
            parameters.append("")
        else:
            parameters[-1] += token
    return list(filter(None, map(str.strip, parameters)))


def passed_parameters(item: OutlineItem) -> list[str] | None:
    """Without the receiver, where a language declares it."""
    parameters = parameters_of(item)
    return parameters[1:] if parameters and parameters[0] in ("self", "cls") else parameters


def masks(arguments: Given) -> list[str]:
    return list(filter(None, map(str.strip, arguments.get("filePattern", "").split(","))))


def fits(file: str, arguments: Given) -> bool:
    matching = [mask for mask in masks(arguments) if fnmatch.fnmatchcase(os.path.basename(file), mask.lstrip("!"))]
    any_will_do = all(mask.startswith("!") for mask in masks(arguments))
    return not any(mask.startswith("!") for mask in matching) and (any_will_do or bool(matching))


def narrowed(arguments: Given) -> list[str]:
    """`paths`, with the file masks where globs can say the same; `fits` has the last word."""
    paths = arguments.get("paths", [])
    if any(not path.startswith("!") for path in paths):
        return list(paths)
    return [*paths, *(f"**/{mask}" for mask in masks(arguments) if not mask.startswith("!"))]
