"""What an agent reads over MCP by default."""

import pytest
import toon_format
from hypothesis import given
from hypothesis import strategies as st

from adapter.core.paging import token_estimate
from adapter.model.answers import Answer
from adapter.model.tools.read import ReadResult
from tests.harness.mcp_clients import python_client
from tests.harness.support import write
from toon.views import AGENT, render

SOURCE = 'def greet(name):\n\tsaid = "a, b: \\n"  \n\n\treturn said + name'


@given(st.text('ab`\n\t "\\:,\x0cé'))
def test_a_block_holds_its_text_as_it_is_and_only_its_own_fence_ends_it(source):
    item = {"file": "a.md", "line": 3, "col": 1, "start_line": 3, "end_line": 3, "text": source}
    head, _, shown = render(Answer({"complete": True, "items": [item]}, ReadResult), AGENT).partition("\nitems:\n")
    place, opening, *lines, closing = shown.split("\n")
    assert (toon_format.decode(head), place) == ({"complete": True}, "a.md:3:1")
    assert opening == f"{closing}lines 3-{2 + len(lines)}"
    assert "\n".join(lines) == source and closing not in source


async def test_source_and_diffs_are_not_escaped_unless_toon_is_asked_for(tmp_path):
    write(tmp_path, {"a.txt": f"{SOURCE}\n"})
    async with python_client("--root", tmp_path) as client:
        read = await client.call_tool("read", {"target": "a.txt:1-4"})
        assert read.content[0].text.endswith(f"```lines 1-4\n{SOURCE}\n```")
        edit = {"path": "a.txt", "old": SOURCE, "new": 'say "b"', "preview": True}
        assert '\n+say "b"\n' in (await client.call_tool("replace_text", edit)).content[0].text
    async with python_client("--root", tmp_path, "--format", "toon") as client:
        (item,) = toon_format.decode((await client.call_tool("read", {"target": "a.txt:1-4"})).content[0].text)["items"]
        assert [line["text"] for line in item["code"]] == SOURCE.split("\n")


SHAPES = """\
LIMIT = 3
NAMES = ["a", "b"]
class Cart(Base):
    items: list[int]
    owner = None
    def total_price(self, *, gross: bool) -> int:
        return 1
    def price(self): ...
def import_netscape_html(text: str): ...
"""
OVERLOADS = "class Sum {\n  int add(int a) { return a; }\n  int add(long a) { return 0; }\n  void clear(int a) {}\n}\n"


async def test_a_brief_outline_names_every_declaration(open_project):
    method = "package m\n\nfunc (c *Cart) Add(count int) {}\n"
    lspan = open_project({"cart.py": SHAPES, "Sum.java": OVERLOADS, "add.go": method})

    async def shown(path, **arguments):
        return render(await lspan.whole("outline", path=path, **arguments), "text").split("\n")[1:-1]

    assert await shown("cart.py") == [
        "1-2 LIMIT, NAMES", "3-8 class Cart(Base)", " 4-5 items, owner", " 6-7 total_price()", " 8 price()",
        "9 import_netscape_html()",
    ]  # fmt: skip
    assert await shown("Sum.java") == ["1-5 class Sum", " 2 int add(int a)", " 3 int add(long a)", " 4 clear()"]
    assert await shown("add.go") == ["3 Cart.Add()"]
    assert "  6-7 def total_price(self, *, gross: bool) -> int" in await shown("cart.py", detailed=True)


async def test_brief_matches_stand_below_their_file_and_owner(open_project):
    lspan = open_project({"cart.py": SHAPES, "tax.py": "class Tax:\n    price = 1\ndef prices(): ...\n"})
    answer = await lspan.whole("find_symbol", query="price")
    rows = [
        "cart.py", " in Cart:", "  8 def price(self)", "  6 def total_price(self, *, gross: bool) -> int",
        "tax.py", " 2 price = 1 in Tax", " 3 def prices()",
    ]  # fmt: skip
    assert render(answer, "text").split("\n") == [*rows, "total: 4"]
    assert render(answer, AGENT).split("\n") == ["complete: true", "total: 4", "items:", *rows]
    assert "cart.Cart.total_price" in render(answer, "toon")


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("netscape import", [("import_netscape_html", "words")]),
        ("HTML  Import", [("import_netscape_html", "words")]),
        ("total price", [("total_price", "substring")]),
        ("price cart", [("price", "words")]),
        ("cart price total", [("total_price", "words")]),
    ],
)
async def test_find_symbol_takes_words_in_any_order(open_project, query, found):
    answer = await open_project({"shop.py": SHAPES}).whole("find_symbol", query=query)
    assert [(item["name"], item["match"]) for item in answer["items"]] == found


async def test_the_detailed_text_marks_each_place_that_is_no_use(open_project):
    source = "class A:\n    def work(self): ...\nA().work()\ndef any(x):\n    x.work()  # work\n"
    answer = await open_project({"a.py": source}).whole("references", target="A.work", detailed=True)
    rows = [row.split(" ")[:2] for row in render(answer, "text").split("\n") if "a.py:" in row]
    assert rows == [["a.py:3:5", "call:"], ["?", "a.py:5:7"], ["#", "a.py:5:17"]]


async def test_read_takes_several_targets(open_project):
    long = "".join(f"value_{number} = compute({number}, 'some words')\n" for number in range(900))
    lspan = open_project({"cart.py": SHAPES, "a.txt": long, "b.txt": long})
    answer = await lspan.call("read", target="a.txt", targets=["cart.py:8-8", "lost/c.py", "b.txt:5-"])
    first, short, last = answer["items"]
    assert (short["text"], "rest" in short) == ("    def price(self): ...", False)
    assert [item["rest"] for item in (first, last)] == [f"{i['file']}:{i['end_line'] + 1}-900" for i in (first, last)]
    assert [(gap["kind"], gap["what"]) for gap in answer["gaps"]] == [("call", "lost/c.py")]
    assert 2500 < token_estimate(render(answer, AGENT)) < 4000
    assert (await lspan.call("read", targets=["lost/c.py", "lost/d.py"]))["error"] == "not_found"
    assert (await lspan.call("read"))["error"] == "bad_argument"
