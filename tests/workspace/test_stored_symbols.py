"""Outlines and the names of a project's symbols, as they follow edits and outlast a restart."""

import contextlib
import random
import sqlite3
from pathlib import Path

import pytest

from adapter.semantics.targets import declared
from adapter.semantics.targets.ranking import Names
from adapter.syntax import index
from adapter.syntax.grammar import Grammar
from adapter.syntax.language import grammar_of
from adapter.syntax.stored import pack_outline, parser_release, unpack_outline
from lsp_clients.base.positions import Text
from tests.harness.support import write

WORDS = ["load", "load_all", "LoadAll", "lead", "unload", "Store", "store_all", "a"]
QUERIES = ["load", "la", "laod", "*all", "StAl"]


def module(chance):
    return "".join(f"def {name}(): ...\n" for name in chance.sample(WORDS, chance.randrange(3)))


async def answers(lspan):
    return [(await lspan.whole("find_symbol", query=query, limit=2000))["items"] for query in QUERIES]


@pytest.fixture
def storing(open_project, tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_WORTH_STORING", 0)
    monkeypatch.setattr(declared, "_WORTH_STORING", 1)
    return lambda root: open_project(root, LSPAN_CACHE_MB="16", LSPAN_STATE_DIR=str(tmp_path / "own-state"))


def test_an_outline_is_the_same_after_packing():
    projects, parsed = Path(__file__).parents[1] / "projects", set()
    for path in projects.rglob("*.*"):
        grammar = grammar_of(path.name)
        if grammar.has_parser and path.is_file():
            text = Text(path.read_text(errors="replace"))
            outline = grammar.outline(grammar.parse(text), text)
            assert repr(unpack_outline("key", pack_outline("key", outline))) == repr(outline)
            parsed.add(path.suffix)
    assert {".py", ".go", ".java"} <= parsed and parser_release()


def test_changed_names_rank_like_new_ones():
    chance, present = random.Random(0), set()
    names = Names([])
    for _ in range(200):
        touched = set(chance.sample([*WORDS, "two\nlines"], 3))
        names = names.changed(list(touched - present), list(touched & present))
        present ^= touched
        assert names.names == sorted(present)
        assert [names.ranked(query) for query in QUERIES] == [Names(sorted(present)).ranked(query) for query in QUERIES]


async def test_after_edits_and_restarts_the_symbols_are_those_of_a_new_process(storing, open_project, tmp_path):
    chance = random.Random(0)
    root = write(tmp_path / "root", {f"m{number}.py": module(chance) for number in range(3)})
    lspan = storing(root)
    for step in range(20):
        for name in (f"m{chance.randrange(5)}.py" for _ in range(2)):
            is_deleted = (root / name).exists() and chance.random() < 0.3
            write(root, {name: None if is_deleted else module(chance)})
        if step % 7 == 6:
            lspan = storing(root)
        assert await answers(lspan) == await answers(open_project(root))


@pytest.mark.parametrize("worth_workers", [0, 1 << 20])
async def test_a_restart_parses_only_what_changed(storing, tmp_path, monkeypatch, worth_workers):
    chance = random.Random(0)
    root = write(tmp_path / "root", {f"m{number}.py": f"{module(chance)}# {number}" for number in range(200)})
    with monkeypatch.context() as first:
        first.setattr(index, "_WORTH_WORKERS", worth_workers)
        expected = await answers(storing(root))
    parsed, parse = [], Grammar.parse
    monkeypatch.setattr(Grammar, "parse", lambda self, text: parsed.append(text.content) or parse(self, text))
    second = storing(write(root, {"new.py": "other = 1\n"}))
    assert await answers(second) == expected and parsed == ["other = 1\n"]

    with contextlib.closing(sqlite3.connect(second.engine.cache.store.path)) as database, database:
        database.execute("UPDATE entries SET value = substr(value, 1, length(value) - 2)")
    assert await answers(storing(root)) == expected and len(parsed) == 202
