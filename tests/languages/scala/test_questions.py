"""A two-module build, answered from the SemanticDB of both compilers with no server."""

import json

import pytest
import toon_format

from toon.views import render

pytestmark = pytest.mark.xdist_group("scala")
API = "app/src/main/scala/shop/Api.scala"


def hits(answer):
    return [f"{item['kind']} {item['in']}".strip() for item in answer["items"]]


def names(answer):
    def tree(item):
        own = item.get("symbol", item.get("text", "")).removeprefix("shop.")
        return {own: list(map(tree, item["children"]))} if "children" in item else own

    return list(map(tree, answer["items"]))


def field(key):
    return lambda answer: [item[key] for item in answer["items"]]


TOTAL = ["call Api.checkout", "call CartTest.empty", "call Cart.describe"]
ORDER = [f"shop.{name}" for name in ("Offer", "Discounted", "Taxed", "Ebook", "Book", "Priced")]
# fmt: off
QUESTIONS = {
    "definition across modules": ("definition", {"target": f"{API}:6:total"}, names, ["Cart.total"]),
    "definition by symbol": ("definition", {"target": "shop/Cart#add(+1)."}, names, ["Cart.add(String)"]),
    "definition of an object": ("definition", {"target": "shop/Cart."}, names, ["Cart$"]),
    "definition through an alias": ("definition", {"target": f"{API}:17:text"}, names, ["Show.render"]),
    "definition of an operator": ("definition", {"target": f"{API}:16:25"}, names, ["Money.+"]),
    "definition of a named argument": ("definition", {"target": f"{API}:16:currency"}, names, ["Money.currency"]),
    "definition in backticks": ("definition", {"target": "shop/Money#`in words`()."}, names, ["Money.`in words`"]),
    "definition of a type": ("definition", {"target": f"{API}:9:cart", "kind": "type"}, names, ["Cart"]),
    "references": ("references", {"target": "Cart.total"}, hits, TOTAL),
    "references by symbol": ("references", {"target": "shop/Cart#total()."}, hits, TOTAL),
    "references in tests": ("references", {"target": "Cart.total", "scope": "tests"}, hits, TOTAL[1:2]),
    "a string is possible": ("references", {"target": "Cart.total"}, lambda answer: answer["possible"], 1),
    "one overload": ("references", {"target": "Cart.add(Priced)"}, hits, ["call Api.order", "call Cart.add(String)"]),
    "through a trait": ("references", {"target": "Ebook.price"}, hits, ["call Cart.total", "call Taxed.price", "call Discounted.price"]),
    "a given": ("references", {"target": "showMoney"}, hits, ["implicit Api.receipt"]),
    "a conversion": ("references", {"target": "toMoney"}, hits, ["import", "implicit Api.receipt"]),
    "apply": ("references", {"target": "Cart.apply"}, hits, ["call Api.order"]),
    "an alias": ("references", {"target": "render"}, hits, ["import", "call Api.receipt"]),
    "a field's labels": ("references", {"target": "Money.currency"}, hits, ["write Api.receipt", "read Money.`in words`"]),
    "a variable's setter": ("references", {"target": "Cart.items"}, hits, ["write Cart.add(Priced)", "read Cart.add(Priced)", "read Cart.total"]),
    "a local": ("references", {"target": f"{API}:15:sum"}, hits, ["read Api.receipt"] * 2),
    "a library's symbol": ("references", {"target": f"{API}:16:List"}, hits, ["call Api.receipt"]),
    "no references": ("references", {"target": "Book.label"}, hits, []),
    "implementations": ("implementations", {"target": "Book"}, names, ["Ebook", "Offer"]),
    "an anonymous class": ("implementations", {"target": "Show.show"}, lambda answer: "Show.showInt.$1.show" in names(answer), True),
    "a signature": ("symbol_info", {"target": "showList"}, field("signature"), ["implicit def showList[A](implicit each: Show[A]): Show[List[A]]"]),
    "no brackets": ("symbol_info", {"target": "Book.label"}, field("signature"), ["def label: String"]),
    "a doc comment": ("symbol_info", {"target": f"{API}:6:total"}, field("doc"), ["Sums the prices."]),
    "an inferred type": ("symbol_info", {"target": f"{API}:17:both"}, field("type"), ["List[Money]"]),
    "parameter lists": ("symbol_info", {"target": "render", "detailed": True}, lambda answer: [one["implicit"] for one in field("parameter_lists")(answer)[0]], [False, True]),
    "callers": ("call_hierarchy", {"target": "Cart.total", "depth": 2}, names, [{"Api.checkout": ["Api.order", "Api.receipt"]}, "CartTest.empty", "Cart.describe"]),
    "callees": ("call_hierarchy", {"target": "receipt", "direction": "callees"}, names, ["Api.checkout", "Money", "Money.+", "Show.showList", "Show.toMoney", "Show.render"]),
    "call_path": ("call_path", {"target": "order", "to": "Ebook.price"}, names, ["Api.order", "Api.checkout", "Cart.total", "Ebook.price"]),
    "linearization": ("type_hierarchy", {"target": "Offer"}, lambda answer: answer["linearization"], ORDER),
    "subtypes": ("type_hierarchy", {"target": "Book", "direction": "subtypes"}, names, [{"Ebook": ["Offer"]}]),
    "super_methods": ("super_methods", {"target": "Ebook.price"}, names, ["Book.price", "Priced.price"]),
    "members": ("members", {"target": "Offer", "inherited": True}, names, ["Discounted.price", "Book.title", "Book.label"]),
    "a companion's members": ("members", {"target": "Cart$"}, names, ["Cart.apply"]),
    "overloads": ("overloads", {"target": "shop/Cart#add()."}, names, ["Cart.add(Priced)", "Cart.add(String)"]),
    "find_symbol": ("find_symbol", {"query": "Priced", "kind": "type"}, field("kind"), ["trait"]),
    "structural_search": ("structural_search", {"pattern": "$A.total()"}, field("in"), ["Api.checkout", "CartTest.empty"]),
    "read with types": ("read", {"target": "receipt", "types": True}, lambda answer: {"List[Money]", "toMoney(checkout(cart))", "text(both)(showList(showMoney))"} - {one["type"] for one in field("types")(answer)[0]}, set()),
    "givens of a type": ("resolve_implicits", {"type": "shop/Show#"}, names, ["Show.showInt", "Show.showMoney", "Show.showList"]),
    "givens of an applied type": ("resolve_implicits", {"type": "Show[List[Money]]"}, field("needs"), [["Show[Money]"]]),
    "no givens": ("resolve_implicits", {"type": "Show[Cart]"}, names, []),
    "conversions": ("resolve_implicits", {"type": "Int => Money"}, names, ["Show.toMoney"]),
    "a type's chain": ("trace_implicit_chain", {"target": "Show[List[Int]]"}, names, [{"Show.showList": [{"each: Show[Int]": ["Show.showInt"]}]}]),
    "a given's needs": ("trace_implicit_chain", {"target": "showList"}, names, [{"each: Show[A]": ["Show.showInt", "Show.showMoney", "Show.showList"]}]),
    "what a call chose": ("trace_implicit_chain", {"target": f"{API}:17:text"}, names, [{"Show.showList": ["Show.showMoney"]}]),
    "what a line chose": ("trace_implicit_chain", {"target": f"{API}:15"}, names, ["Show.toMoney"]),
}
# fmt: on


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("version", ["3", "2.13"])
async def test_answer(compiled_shops, version, question):
    tool, arguments, shorten, expected = QUESTIONS[question]
    lspan = compiled_shops[version]
    answer = await lspan.whole(tool, **arguments)
    assert shorten(answer) == expected
    assert toon_format.decode(render(answer, "toon"))["complete"] is True
    assert json.loads(render(answer, "json")) == answer
    for item in (each for each in answer["items"] if "symbol" in each and tool != "read"):
        for target in (item["symbol"], f"{item['file']}:{item['line']}:{item['col']}"):
            assert field("symbol")(await lspan.whole("definition", target=target)) == [item["symbol"]], target
    assert not lspan.engine.lifecycle.running()


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("references", {"target": "shop/Cart#totl()."}, "not_found"),
        ("references", {"target": "shop/Cart#add(+7)."}, "not_found"),
        ("references", {"target": "Cart.add"}, "ambiguous"),
        ("definition", {"target": f"{API}:16:List"}, "server_missing"),
        ("resolve_implicits", {"type": "Shwo[Int]"}, "not_found"),
        ("resolve_implicits", {"type": "Show[Int"}, "bad_argument"),
        ("resolve_implicits", {"type": "(" * 500}, "bad_argument"),
        ("trace_implicit_chain", {"target": f"{API}:900"}, "bad_argument"),
        ("trace_implicit_chain", {"target": "build.sbt:1"}, "bad_argument"),
    ],
)
async def test_bad_input(compiled_shops, tool, arguments, code):
    answer = await compiled_shops["3"].call(tool, **arguments)
    assert answer.get("error") == code, answer
