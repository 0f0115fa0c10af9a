"""Every tool is asked the same question in every language."""

import json
import re
from pathlib import PurePath

import pytest
import toon_format

from mcp_front.table import TOOLS
from tests.harness.support import LANGUAGES, spelt
from toon.views import render

pytestmark = pytest.mark.xdist_group("shops")

FILES = {
    "python": {"api": "shop/api.py", "cart": "shop/cart.py", "book": "shop/item.py"},
    "go": {"api": "app/api.go", "cart": "shop/cart.go", "book": "shop/item.go"},
    "java": {name: f"src/main/java/shop/{name.title()}.java" for name in ("api", "cart", "book")},
}


def each(python, go, java):
    return {"python": python, "go": go, "java": java}


def name(symbol):
    """`cart.total` of `shop.Cart.Total`, and `checkout` of `shop.Api.checkout`."""
    parts = symbol.partition("(")[0].split(".")
    owned = len(parts) > 1 and parts[-2] in ("Cart", "Book", "Ebook", "Priced")
    return re.sub("^test_?", "", ".".join(parts[-1 - owned :]).lower())


def names(answer):
    def tree(item):
        own = name(item["symbol"]) + "*" * item.get("cycle", False)
        return {own: list(map(tree, item["children"]))} if "children" in item else own

    return [tree(item) for item in answer["items"] if item["symbol"] != "abc.ABC"]


def ordered(answer):
    return sorted(names(answer), key=str)


def hits(answer):
    return sorted(f"{item.get('kind', 'in')} {name(item['in'])}".strip() for item in answer["items"])


def field(key):
    return lambda answer: [item[key] for item in answer["items"]]


def where(answer):
    return [f"{PurePath(item['file']).name}:{item['line']}:{item['col']}" for item in answer["items"]]


def without(*unwanted):
    return lambda answer: sorted(
        one for one in map(name, field("symbol")(answer)) if one.split(".")[-1] not in unwanted
    )


CALLS = ["call cart.describe", "call checkout", "call empty"]
TOTAL = each(["cart.py:13:9"], ["cart.go:14:16"], ["Cart.java:18:16"])
USE = each("{api}:7:total", "{api}:7:Total", "{api}:6:total")
LIBRARY_CALL = each("{cart}:21:dumps", "{cart}:23:Itoa", "{cart}:27:toString")
LIBRARY_SYMBOL = each("json.dumps", "strconv.Itoa", "java.lang.Integer.toString(int)")

# fmt: off
QUESTIONS = {
    "definition by name": ("definition", {"target": "Cart.total"}, where, TOTAL),
    "definition from a use": ("definition", {"target": USE}, where, TOTAL),
    "definition by position": ("definition", {"target": each("{api}:7:19", "{api}:7:16", "{api}:6:23")}, where, TOTAL),
    "definition on a line": ("definition", {"target": each("{cart}:13", "{cart}:14", "{cart}:18")}, where, TOTAL),
    "definition in a file": ("definition", {"target": each("{cart}#total", "{cart}#Cart.Total", "{cart}#Cart.total")}, where, TOTAL),
    "definition by full name": ("definition", {"target": each("shop.cart.Cart.total", "shop.Cart.Total", "shop.Cart#total()")}, where, TOTAL),
    "definition of a type": ("definition", {"target": each("{api}:7:cart", "{api}:7:cart", "{api}:6:cart"), "kind": "type"}, names, ["cart"]),
    "definition with body": ("definition", {"target": "Ebook.price", "body": True}, lambda answer: "return 5" in field("body")(answer)[0], True),
    "definition in a library": ("definition", {"target": LIBRARY_CALL}, lambda answer: field("symbol")(answer)[0], LIBRARY_SYMBOL),
    "a library's name": ("definition", {"target": LIBRARY_SYMBOL}, lambda answer: field("symbol")(answer)[0], LIBRARY_SYMBOL),
    "references": ("references", {"target": "Cart.total"}, hits, CALLS),
    "references from a use": ("references", {"target": USE}, hits, CALLS),
    "references' text": ("references", {"target": "checkout"}, field("text"), each(["return checkout(cart)"], ["return Checkout(cart)"], ["return checkout(cart);"])),
    "with the declaration": ("references", {"target": "Cart.total", "include_declaration": True}, hits, [*CALLS, "declaration cart"]),
    "in tests": ("references", {"target": "Cart.total", "scope": "tests"}, hits, CALLS[2:]),
    "in production": ("references", {"target": "Cart.total", "scope": "production"}, hits, CALLS[:2]),
    "in paths": ("references", {"target": "Cart.total", "paths": ["{api}"]}, hits, ["call checkout"]),
    "outside paths": ("references", {"target": "Cart.total", "paths": ["!**/[Aa]pi.*"]}, hits, [CALLS[0], CALLS[2]]),
    "with context": ("references", {"target": "Cart.total", "paths": ["{api}"], "context": 1}, lambda answer: field("before")(answer)[0][0].endswith("is final."), True),
    "a string is possible": ("references", {"target": "Cart.total", "detailed": True}, lambda answer: [(name(one["in"]), one["kind"]) for one in answer["possible_items"]], [("order", "string")]),
    "through an interface": ("references", {"target": "Ebook.price"}, hits, ["call cart.total"]),
    "inheritance": ("references", {"target": "Book", "kind": "inheritance"}, hits, ["inheritance ebook"]),
    "types": ("references", {"target": "Cart", "kind": "type", "paths": ["{api}"]}, hits, each(["type checkout"], ["type checkout", "type order"], ["type checkout", "type order"])),
    "reads and writes": ("references", {"target": "Book.title"}, hits, each(["read book.label"], ["read book.label", "write order"], ["read book.label", "write book.book"])),
    "a local variable": ("references", {"target": each("{cart}:15:result", "{cart}:15:result", "{cart}:19:result")}, hits, ["read cart.total", "write cart.total"]),
    "no references": ("references", {"target": "Book.label"}, hits, []),
    "implementations of a type": ("implementations", {"target": "Priced"}, names, ["book", "ebook"]),
    "implementations of a method": ("implementations", {"target": "Priced.price"}, names, ["book.price", "ebook.price"]),
    "symbol_info": ("symbol_info", {"target": USE}, lambda answer: (field("doc")(answer)[0][-15:], "int" in field("signature")(answer)[0]), ("ums the prices.", True)),
    "callers": ("call_hierarchy", {"target": "Cart.total", "depth": 5}, ordered, ["cart.describe", "empty", {"checkout": ["order"]}]),
    "callees": ("call_hierarchy", {"target": "checkout", "direction": "callees", "depth": 2}, names, [{"cart.total": ["priced.price"]}]),
    "a cycle": ("call_hierarchy", {"target": "ping", "depth": 5}, names, [{"pong": ["ping*"]}]),
    "subtypes": ("type_hierarchy", {"target": "Priced", "direction": "subtypes"}, names, each([{"book": ["ebook"]}], ["book", "ebook"], [{"book": ["ebook"]}])),
    "supertypes": ("type_hierarchy", {"target": "Ebook", "direction": "supertypes"}, names, each([{"book": [{"priced": ["abc"]}]}], ["book", "priced"], [{"book": ["priced"]}])),
    "both directions": ("type_hierarchy", {"target": "Book"}, field("relation"), ["supertype", "subtype"]),
    "super_methods": ("super_methods", {"target": "Ebook.price"}, names, ["book.price", "priced.price"]),
    "call_path": ("call_path", {"target": "order", "to": "Ebook.price"}, names, ["order", "checkout", "cart.total", "ebook.price"]),
    "no call_path": ("call_path", {"target": "checkout", "to": "order"}, lambda answer: answer["outcome"], "none"),
    "find_symbol": ("find_symbol", {"query": "book", "kind": "type"}, lambda answer: list(zip(names(answer), field("match")(answer), strict=True)), [("book", "exact"), ("ebook", "substring")]),
    "find_symbol by a typo": ("find_symbol", {"query": "chekcout"}, names, ["checkout"]),
    "find_symbol by owner": ("find_symbol", {"query": "Ebook.pri"}, names, ["ebook.price"]),
    "find_symbol in libraries": ("find_symbol", {"query": each("JSONDecodeError", "NumError", "ConcurrentSkipListSet"), "scope": "all"}, lambda answer: field("symbol")(answer)[0], each("json.decoder.JSONDecodeError", "strconv.NumError", "java.util.concurrent.ConcurrentSkipListSet")),
    "find_file": ("find_file", {"query": "cart"}, lambda answer: [PurePath(one).stem.lower().replace("_", "") for one in field("file")(answer)], each(["cart", "testcart"], ["cart", "carttest"], ["cart", "carttest"])),
    "find_file by glob": ("find_file", {"query": "[aA]pi.*"}, field("file"), ["{api}"]),
    "search_text": ("search_text", {"query": "is final"}, hits, ["in checkout"]),
    "search_text in strings": ("search_text", {"query": "total", "case_sensitive": False, "within": "strings"}, hits, ["in order"]),
    "search_text in code": ("search_text", {"query": r"p[io]ng\(count\)", "regex": True, "case_sensitive": False, "within": "code"}, hits, ["in pong"]),
    "structural_search": ("structural_search", {"pattern": each("$A.total()", "$A.Total()", "$A.total()"), "paths": ["{api}"], "detailed": True}, field("captures"), [{"A": "cart"}]),
    "outline": ("outline", {"path": "{cart}"}, lambda answer: [(one["start_line"], one["end_line"], one["signature"]) for one in answer["items"][0]["children"] if one["name"].lower() == "total"], each([(13, 18, "def total(self) -> int")], [(14, 20, "func (c *Cart) Total() int")], [(18, 24, "public int total()")])),
    "outline's top": ("outline", {"path": "{cart}", "depth": 1}, names, ["cart"]),
    "read a symbol": ("read", {"target": "Ebook.price"}, field("text"), each(["    def price(self) -> int:\n        return 5"], ["func (e Ebook) Price() int {\n\treturn 5\n}"], ["    @Override\n    public int price() {\n        return 5;\n    }"])),
    "read lines": ("read", {"target": "{api}:1-1"}, field("text"), each(["from shop.cart import Cart"], ["package app"], ["package shop;"])),
    "read a library": ("read", {"target": LIBRARY_CALL}, lambda answer: "return" in field("text")(answer)[0], True),
    "read with types": ("read", {"target": "pong", "types": True}, lambda answer: [(one["name"], one["type"]) for one in field("types")(answer)[0]], [("rest", "int")]),
    "members": ("members", {"target": "Ebook"}, without("ebook"), ["ebook.price"]),
    "inherited members": ("members", {"target": "Ebook", "inherited": True}, without("ebook", "title", "__init__", "__slots__"), ["book.label", "ebook.price"]),
    "what members override": ("members", {"target": "Ebook", "inherited": True}, lambda answer: [name(one["overrides"]) for one in answer["items"] if "overrides" in one], ["book.price"]),
    "overloads": ("overloads", {"target": "Cart.add"}, field("signature"), each(["def add(self, item: Priced) -> None"], ["func (c *Cart) Add(item Priced)"], ["public void add(Priced item)", "public void add(String title)"])),
    "diagnostics": ("diagnostics", {}, lambda answer: (answer["analysed"], answer["items"]), each((5, []), (4, []), (6, []))),
    "rename's preview": ("rename", {"target": "Cart.total", "new_name": "Sum", "preview": True}, lambda answer: (answer["applied"], answer["edits"], len(answer["files"])), each((False, 4, 3), (False, 5, 3), (False, 4, 3))),
    "status": ("status", {}, field("language"), each(["python"], ["go"], ["java"])),
}
# fmt: on


def in_language(value, language):
    if isinstance(value, dict) and tuple(value) == LANGUAGES:
        value = value[language]
    if isinstance(value, list):
        return [in_language(one, language) for one in value]
    return re.sub(r"\{(\w+)\}", lambda found: FILES[language][found[1]], value) if isinstance(value, str) else value


def symbols_in(items):
    for item in items:
        yield from [item] if "symbol" in item else []
        yield from symbols_in(item.get("children", ()))


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("language", LANGUAGES)
async def test_answer(shops, language, question):
    tool, given, shorten, expected = QUESTIONS[question]
    arguments = {
        key: spelt(language, value)
        if key in ("target", "to") and isinstance(value, str) and "{" not in value
        else value
        for key, value in given.items()
    }
    arguments = {key: in_language(value, language) for key, value in arguments.items()}
    answer = await shops[language].whole(tool, **arguments)
    assert shorten(answer) == in_language(expected, language)

    assert toon_format.decode(render(answer, "toon"))["complete"] is True
    assert json.loads(render(answer, "json")) == answer
    assert render(answer, "text")
    if tool != "status":
        assert await shops[language].call(tool, **arguments) == answer, "the cached answer differs"
    for item in list(symbols_in(answer.get("items", ())))[:4] if tool != "read" else ():
        for target in (item["symbol"], f"{item['file']}:{item['line']}:{item['col']}"):
            found = await shops[language].whole("definition", target=target)
            assert field("symbol")(found) == [item["symbol"]], f"{target} is not a valid target"


def test_every_question_tool_is_asked():
    asked = {tool for tool, *_ in QUESTIONS.values()}
    assert {tool.name for tool in TOOLS if tool.domain in ("navigate", "hierarchy", "search", "read")} <= asked


@pytest.mark.parametrize("language", LANGUAGES)
async def test_call_path_tells_giving_up_from_none(shops, language):
    question = {"target": spelt(language, "order"), "to": spelt(language, "Ebook.price"), "budget": 1}
    answer = await shops[language].call("call_path", **question)
    assert (answer["outcome"], answer["complete"]) == ("gave_up", False)


@pytest.mark.parametrize("language", LANGUAGES)
async def test_a_library_location_can_be_read(shops, language):
    found = (await shops[language].whole("definition", target=in_language(LIBRARY_CALL, language)))["items"][0]
    read = await shops[language].whole("read", target=f"{found['file']}:{found['line']}-{found['line']}")
    assert read["items"][0]["text"][found["col"] - 1 :].startswith(found["name"])
    assert not found["file"].endswith(".pyi")


async def test_overloads_make_a_name_ambiguous_until_parameters_are_given(shops):
    answer = await shops["java"].call("references", target="Cart.add")
    assert (answer["error"], answer["candidates"]) == ("ambiguous", ["shop.Cart.add(Priced)", "shop.Cart.add(String)"])
    assert hits(await shops["java"].whole("references", target="shop.Cart#add(java.lang.String title)")) == []
    assert hits(await shops["java"].whole("references", target="add(Priced)")) == ["call cart.add", "call order"]


@pytest.mark.parametrize(
    ("language", "constructor", "callers"),
    [
        ("python", "Book.__init__", ["call order"]),
        ("java", "Book(String)", ["call cart.add", "call ebook.ebook", "call order"]),
    ],
)
async def test_a_constructor_is_used_where_its_class_is_called(shops, language, constructor, callers):
    assert hits(await shops[language].whole("references", target=constructor)) == callers


async def test_scope_all_is_incomplete_only_where_libraries_could_hold_more(shops):
    questions = [
        ("references", {"target": "Cart"}),
        ("references", {"target": "json.dumps"}),
        ("search_text", {"query": "x"}),
    ]
    answers = [await shops["python"].call(tool, **arguments, scope="all") for tool, arguments in questions]
    assert [answer["complete"] for answer in answers] == [True, False, False]


async def test_a_module_can_be_named(shops):
    for tool, key in (("read", "target"), ("outline", "path")):
        assert field("file")(await shops["python"].whole(tool, **{key: "shop.cart"})) == ["shop/cart.py"]
    assert (await shops["python"].call("references", target="shop.api"))["candidates"] == ["shop/api.py"]


async def test_a_maven_dependency_is_reached(shops):
    found = await shops["java"].whole("definition", target="src/test/java/shop/CartTest.java:10:assertEquals")
    assert field("symbol")(found) == ["org.junit.Assert.assertEquals(long,long)"]
    assert field("file")(found) == ["jar:junit-4.13.2.jar/org/junit/Assert.java"]
