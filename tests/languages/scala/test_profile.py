"""The scala-semantic profile, on what the compiler wrote."""

import json

import pytest

from tests.harness.mcp_clients import python_client
from tests.harness.places import at
from tests.harness.profiles import Profiled, shows
from tests.harness.support import contents

pytestmark = pytest.mark.xdist_group("scala")

CORE, API = "core/src/main/scala/shop", "app/src/main/scala/shop/Api.scala"
CART, TEST, TOTAL = f"{CORE}/Cart.scala", "app/src/test/scala/shop/CartTest.scala", "shop/Cart#total()."
DECLARED = at(CART, "def «»total").from_zero
IN_API = at(API, "cart.«»total").from_zero
IN_TEST = at(TEST, "Cart().«»total").from_zero
IN_CART = at(CART, "String = «»total").from_zero
CHECKOUT = at(API, "\n    «»checkout(cart)").from_zero
BOTH = at(API, "val «»both").from_zero
SUM = at(API, "«»val sum").from_zero
EBOOK = at(f"{CORE}/Item.scala", "class «»Ebook").from_zero

# fmt: off
QUESTIONS = [
    ("find_symbol", {"query": "cart", "exact": True}, {"query": "cart", "count": 2, "symbols": [
        {"symbol": "shop/Cart#", "name": "Cart", "kind": "CLASS"}, {"symbol": "shop/Cart.", "kind": "OBJECT"}]}),
    ("find_symbol", {"query": "ed", "kind": "trait", "pathFilter": "core/*Item", "limit": 1}, {"count": 1, "totalCount": 3, "symbols": [{"kind": "TRAIT"}]}),
    ("find_usages", {"symbol": TOTAL, "limit": 2}, {"name": "total", "definitions": [str(DECLARED)], "referenceCount": 3,
        "references": [str(IN_API), str(IN_TEST)], "nextOffset": 2}),
    ("find_usages", {"symbol": TOTAL, "offset": 2, "include": ["references"]}, {"references": [str(IN_CART)]}),
    ("find_usages", {"symbol": "shop/Cart#nothing()."}, {"symbol": "shop/Cart#nothing().", "found": False}),
    ("method_signature", {"symbol": "shop/Show.render().", "detailed": True}, {"typeParameters": ["A"], "returnType": "String", "parameterLists": [
        {"implicit": False, "params": [{"name": "value", "type": "A"}]}, {"implicit": True, "params": [{"name": "shown", "type": "Show[A]", "implicit": True}]}]}),
    ("method_signature", {"symbol": "shop/Cart#add(+1)."}, {"signature": "def add(title: String): Unit"}),
    ("class_hierarchy", {"symbol": "shop/Offer#"}, {"name": "Offer", "parents": ["Ebook", "Taxed", "Discounted"],
        "linearization": ["Discounted", "Taxed", "Ebook", "Book", "Priced"]}),
    ("class_hierarchy", {"symbol": "shop/Book#", "detailed": True}, {"parents": [{"symbol": "shop/Priced#", "name": "Priced", "kind": "TRAIT"}],
        "linearization": [{"symbol": "shop/Priced#", "kind": "TRAIT"}], "knownSubtypes": [{"symbol": "shop/Ebook#"}, {"symbol": "shop/Offer#"}]}),
    ("find_overloads", {"symbol": "shop/Cart#add()."}, {"name": "add", "overloads": ["def add(item: Priced): Unit", "def add(title: String): Unit"]}),
    ("members", {"symbol": "shop/Ebook#", "include": ["inherited"]}, {"name": "Ebook", "inherited": [{"name": "title", "from": "Book"}, {"name": "label", "from": "Book"}]}),
    ("members", {"symbol": "shop/Priced#", "detailed": True}, {"declared": [{"name": "price", "kind": "METHOD", "symbol": "shop/Priced#price().", "from": "Priced"}]}),
    ("type_at_position", {"uri": API, "line": IN_API.line, "character": IN_API.col}, {"symbol": TOTAL, "name": "total", "type": "Int"}),
    ("type_at_position", {"uri": API, "line": BOTH.line, "character": BOTH.col}, {"name": "both", "type": "List[Money]"}),
    ("type_at_position", {"uri": API, "line": 1, "character": 0}, {"found": False}),
    ("resolve_implicits", {"type": "Show[Int]"}, {"chosen": "shop/Show.showInt.", "candidates": [{"symbol": "shop/Show.showInt.", "type": "Show[Int]"}]}),
    ("trace_implicit_chain", {"type": "shop/Show#"}, {"steps": [{"given": "showInt"}, {"given": "showMoney"}, {"given": "showList", "type": "Show[List[A]]", "dependsOn": ["Show[A]"]}]}),
    ("call_path", {"from": "shop/Api.order().", "to": TOTAL, "detailed": True}, {"from": "order", "to": "total", "reachable": True,
        "path": ["order", "checkout", "total"], "edges": [f"order->checkout@{CHECKOUT}", f"checkout->total@{IN_API}"]}),
    ("call_path", {"from": "shop/Api.cents().", "to": TOTAL}, {"reachable": False}),
    ("document_outline", {"uri": TEST}, {"outline": [{"name": "CartTest", "kind": "OBJECT", "line": 2, "symbol": "shop/CartTest.",
        "children": [{"name": "empty", "kind": "METHOD", "line": 3, "signature": "def empty(): Unit"}]}]}),
    ("document_outline", {"uri": "No.scala"}, {"uri": "No.scala", "found": False}),
    ("rename_plan", {"symbol": TOTAL, "newName": "sum"}, {"rename": "total -> sum", "editCount": 4,
        "edits": [f"{place}-{place.col + len('total')}" for place in (IN_API, IN_TEST, DECLARED, IN_CART)]}),
    ("move_plan", {"symbol": "shop/Ebook#", "newOwner": "shop/books/"}, {"move": "shop.Ebook -> shop.books.Ebook", "definition": str(EBOOK),
        "referenceCount": 2, "imports": [{"uri": API, "add": "shop.books.Ebook"}, {"uri": f"{CORE}/Item.scala"}]}),
    ("extract_method_plan", {"uri": API, "startLine": SUM.line, "startCharacter": SUM.col, "endLine": BOTH.line, "endCharacter": 0, "methodName": "owed"},
        {"enclosingMethod": "receipt", "parameters": ["cart: Cart"], "returns": ["sum: Money"], "returnType": "Money"}),
]
# fmt: on


@pytest.mark.parametrize(("tool", "arguments", "expected"), QUESTIONS, ids=[each[0] for each in QUESTIONS])
async def test_a_question(compiled_shops, tool, arguments, expected):
    scala = Profiled(compiled_shops["3"], "scala-semantic", read_only=True)
    before = contents(scala.root)
    found = await scala(tool, **arguments)
    assert shows(found, expected) and contents(scala.root) == before, json.dumps(found)


async def test_annotated_source(compiled_shops):
    scala = Profiled(compiled_shops["3"], "scala-semantic")
    noted = (await scala("annotated_source", uri=API, annotationsOnly=True))["source"].split("\n")
    assert noted[0].startswith("    9      val cart = Cart()   ⟹ col 9 cart: Cart") and all(
        "⟹" in line for line in noted
    )
    assert any("text(both)" in line and "showList" in line for line in noted)
    code = (await scala("annotated_source", uri=API, format="compilable"))["source"].split("\n")
    assert [line.partition("  // ⟹")[0] for line in code] == (scala.root / API).read_text().splitlines()


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("find_usages", {"symbol": TOTAL, "offset": -1}, "offset"),
        ("find_usages", {"symbol": TOTAL, "include": ["uses"]}, "definitions"),
        ("type_at_position", {"uri": API, "line": 0, "character": 0, "source": "object Other"}, "differs"),
        ("rename_plan", {"symbol": TOTAL, "newName": "no `name"}, "name"),
        ("move_plan", {"symbol": TOTAL, "newOwner": "other/"}, "top-level"),
        ("move_plan", {"symbol": "shop/Cart#", "newOwner": "a b"}, "package"),
    ],
)
async def test_an_error_is_a_sentence(compiled_shops, tool, arguments, said):
    assert said in await Profiled(compiled_shops["3"], "scala-semantic").error(tool, **arguments)


async def test_characters_are_utf16_units(open_compiled):
    scala = Profiled(open_compiled({"A.scala": 'object A { val s = "😀"; val t = s }\n'}), "scala-semantic")
    assert (await scala("find_usages", symbol="_empty_/A.s."))["references"] == ["A.scala:0:33"]
    assert (await scala("type_at_position", uri="A.scala", line=0, character=29))["name"] == "t"


async def test_exactly_its_tools_over_mcp(tmp_path):
    async with python_client("--root", tmp_path.parent, "--profile", "scala-semantic", "--read-only") as client:
        tools = (await client.list_tools()).tools
        asked = {"annotated_source", "set_workspace_root", "get_workspace_root", *(each[0] for each in QUESTIONS)}
        assert sorted(tool.name for tool in tools) == sorted(asked) and len(tools) == 17
        assert all(tool.annotations.read_only_hint for tool in tools)
        await client.call_tool("set_workspace_root", {"path": str(tmp_path)})
        assert json.loads((await client.call_tool("get_workspace_root", {})).content[0].text) == {"root": str(tmp_path)}
