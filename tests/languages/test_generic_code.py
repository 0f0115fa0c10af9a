"""Generic code never asks which language it has: not by a name, and not by a flag that only one language sets."""

import ast
import dataclasses
import importlib
import pkgutil
from pathlib import Path

import pytest

import adapter
from adapter.syntax import parser
from adapter.syntax.grammar import Grammar
from adapter.syntax.language import Part, languages
from adapter.tools.transform.node_kinds import node_kinds_of

ADAPTER = Path(adapter.__file__).parent
TOKEN_LISTS = ("short_circuits", "declaring_operators", "lazy_modifiers")
# Functions that take the name of a language or a grammar, or the start or end of a file's name.
CHOOSERS = ("language_named", "grammar_named", "parse", "endswith", "startswith", "ending_in")


def lone_flags(base, classes_by_language):
    """The boolean attributes of a base that fewer than two languages change."""
    flags = {name: default for name in dir(base) if isinstance(default := getattr(base, name), bool)}
    changers = {
        name: [language for language, classes in classes_by_language.items() if any(getattr(own, name) != default for own in classes)]
        for name, default in flags.items()
    }  # fmt: skip
    return {f"{base.__name__}.{name}": found for name, found in changers.items() if len(found) < 2}


def choices_by_name(source, names):
    """The lines that compare with one of the names, key a table by it, or look it up."""
    lines = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Compare():
                parts = [node.left, *node.comparators]
            case ast.Dict():
                parts = node.keys
            case ast.Subscript():
                parts = [node.slice]
            case ast.MatchValue():
                parts = [node.value]
            case ast.Call() if ast.unparse(node.func).rpartition(".")[2] in (*CHOOSERS, "get"):
                parts = node.args
            case _:
                continue
        values = [value for part in parts for value in getattr(part, "elts", [part])]
        lines |= {value.lineno for value in values if isinstance(value, ast.Constant) and value.value in names}
    return sorted(lines)


def test_no_flag_is_set_by_just_one_language():
    for module in pkgutil.walk_packages(adapter.__path__, "adapter."):
        if not module.name.startswith("adapter.languages."):
            importlib.import_module(module.name)
    found = lone_flags(Grammar, {language.name: list(language.grammars.values()) for language in languages()})
    bases = Part.__subclasses__()
    assert {"Dialect", "Mover", "Naming", "Conventions"} <= {base.__name__ for base in bases}
    for base in bases:
        # The flags of `Semantics` tell kinds of source apart, and generic code sets them.
        if base.module != "semantics":
            found |= lone_flags(base, {language.name: [language.part(base) or base] for language in languages()})
    assert found == {}


def test_generic_code_does_not_choose_by_a_language_or_its_extension():
    names = {name for language in languages() for name in (language.name, *language.grammars)}
    names |= {extension for language in languages() if not language.is_prose for extension in language.extensions}
    generic = [path for path in ADAPTER.rglob("*.py") if not path.is_relative_to(ADAPTER / "languages")]
    generic += [path for package in ("mcp_front", "toon", "lspan") for path in (ADAPTER.parent / package).rglob("*.py")]
    generic.remove(ADAPTER.parent / "mcp_front/table.py")  # a domain of tools is called `scala`
    generic.remove(ADAPTER.parent / "lspan/cli/completion.py")  # and a shell `bash`
    names |= {name.capitalize() for name in names}
    found = [f"{path}:{line}" for path in generic for line in choices_by_name(path.read_text(), names)]
    assert generic and found == []


def test_a_lone_flag_is_found():
    base = type("Base", (), {"odd": False, "shared": False})
    one, other = type("One", (base,), {"odd": True, "shared": True}), type("Other", (base,), {"shared": True})
    assert lone_flags(base, {"one": [one], "other": [other]}) == {"Base.odd": ["one"]}


@pytest.mark.parametrize(
    "source", ['name == "go"', 'name in ("c", "go")', '{"go": 1}', 'table["go"]', 'language_named("go")']
)
def test_a_choice_by_name_is_found(source):
    assert choices_by_name(f'print("go")\n{source}', {"go"}) == [2]


@pytest.mark.parametrize(
    "language",
    [language for language in languages() if "node_kinds" in language.data],
    ids=lambda language: language.name,
)
def test_the_listed_node_kinds_exist(language):
    def exists(kind, grammar):
        try:
            parser.find_kinds(parser.parse("", grammar), [kind])
        except RuntimeError:
            return False
        return True

    table = dataclasses.asdict(node_kinds_of(language))
    listed = [kind for role, kinds in table.items() if role not in TOKEN_LISTS for kind in kinds]
    unknown = [kind for kind in (*listed, "no_such_kind") if not any(exists(kind, name) for name in language.grammars)]
    assert unknown == ["no_such_kind"]
