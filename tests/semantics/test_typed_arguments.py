"""Arguments as models type them give the right answer or name the cause, and never a false zero."""

import json
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapter.core.as_typed import declared_name, listed, without_uri
from adapter.core.call import Call, deadlines
from adapter.semantics.targets.names import Name
from adapter.semantics.targets.reading import as_meant
from adapter.semantics.targets.resolve import resolve
from adapter.tools.review import baseline
from lsp_clients.base.positions import path_to_uri
from tests.harness.places import at
from tests.harness.support import contents, lines, places
from toon import reports

pytestmark = pytest.mark.xdist_group("shops")

# fmt: off
DECLARATIONS = {
    "def make": "make", "async def make(a, b=(1, 2)) -> list[int]:": "make", "class Cart(Base):": "Cart", "@make": "make",
    "@app.get('/') def make():": "make", "def type(self)": "type", "make(f(1))": "make", "Cart[int]": "Cart",
    "func Make[T any](x T) T": "Make", "func (c *Cart[T]) Total() (int, error) {": "Cart.Total", "type Cart struct {": "Cart",
    "type Handler func(int)": "Handler", "var cart Cart": "cart", "const Limit = 3": "Limit",
    "public static Map<String, List<Item>> byName(int a) throws X {": "byName", "private final List<Item> items = x;": "items",
    "public class Cart<T> extends Base implements Priced": "Cart", "new Cart()": "Cart", "int[] sizes;": "sizes",
    "final case class Book(title: String) extends Priced(1)": "Book", "lazy val total: Int = 1": "total", "def `a`": "`a`",
    "pub(crate) async fn new<T>(a: T) -> Self": "new", "make!": "make", "export const make = () => 1": "make",
    "struct cart *make(void)": "make", "int Cart::total() const": "Cart::total", "#define LIMIT": "LIMIT",
    "method Cart.total": "Cart.total", "Cart class": "Cart",
    # No guess, as a rename would follow it.
    "Cart().total": None, "new Cart().total()": None, "Cart: total": None, "cart = make()": None, "const Cart cart": None,
    "make cart": None, "a b +": None, "Cart, Item": None, "impl Priced for Cart": None,
}
TOTAL = [
    "total()", "`total`", "`Cart.total`", "`Cart.total()`", "'Cart.total'", '"total"', "['total']", "def total", "`def total`",
    "def total(self) -> int:", "def Cart.total", "shop/cart.py::total", "shop/cart.py::Cart::total", "shop/cart.py:total",
    "shop/cart.py#def total", "shop\\cart.py#total", "shop\\\\cart.py::Cart.total()", "`shop/cart.py#total`",
    "file://{root}/shop/cart.py#total", "`file://localhost{root}/shop/c%61rt.py::total`", "file:{root}/shop/cart.py#total",
]
POSITIONS = [
    "file://{root}/shop/cart.py:13:9", ".\\shop\\cart.py:13:total", "`shop/cart.py:13`",
    "shop/cart.py#L13", "shop/cart.py#L13C9", "shop/cart.py:13:9:", "shop/cart.py line 13", "file://{root}/shop/cart.py#L13",
]
SHOP = [
    "['shop']", ["['shop']"], ['["shop"]'], "('shop',)", "[shop]", "`shop`", "'shop/*.py'", "shop\\*.py", "shop\\", "file://{root}/shop",
    "shop/api.py, shop/cart.py", "['shop\\api.py', 'shop/cart.py']", "shop/a*.py,shop/{c,d}*.py", "['!tests']", "!`tests`", "!tests\\**",
    "!file://{root}/tests",
]
# fmt: on


def rooted(value, lspan):
    return value.replace("{root}", str(lspan.root)) if isinstance(value, str) else value


@pytest.mark.parametrize(("text", "name"), DECLARATIONS.items())
def test_a_declaration_stands_for_its_name(text, name):
    assert declared_name(text) == name


@pytest.mark.parametrize("target", TOTAL + POSITIONS)
async def test_a_target(shops, target):
    lspan = shops["python"]
    assert places(await lspan.whole("definition", target=rooted(target, lspan))) == [
        str(at("shop/cart.py", "def «»total"))
    ]
    assert (await lspan.whole("read", target=rooted(target, lspan)))["items"][0]["start_line"] == 13


@pytest.mark.parametrize("query", [*TOTAL, "self.total", "total(self)", "(*Cart).total"])
async def test_a_query_for_a_symbol(shops, query):
    lspan = shops["python"]
    answer = await lspan.whole("find_symbol", query=rooted(query, lspan))
    assert [(item["symbol"], item["match"]) for item in answer["items"]] == [("shop.cart.Cart.total", "exact")]


@pytest.mark.parametrize(
    "query", ["total|add", "^total$", "Cart, Book", "['Cart', 'Book']", "shop/cart.py", "shop/cart.py:13", "no/x.py::total", "Cart().total", "cart.py", "total price"]
)  # fmt: skip
async def test_a_query_that_is_no_name_is_an_error(shops, query):
    answer = await shops["python"].call("find_symbol", query=query)
    assert answer.get("error") in ("bad_argument", "not_found"), answer


async def test_an_empty_answer_names_what_was_left_out(shops):
    for arguments in ({"query": "total", "kind": "function"}, {"query": "basket.total"}):
        answer = await shops["python"].whole("find_symbol", **arguments)
        assert not answer["total"] and "method shop.cart.Cart.total" in answer["warning"]
    assert await shops["python"].call("find_symbol", query="zebra") == {"complete": True, "total": 0, "items": []}


@pytest.mark.parametrize(
    "query", ["`cart.py`", "['cart.py']", "shop\\cart.py", "file://{root}/shop/cart.py", "{root}/shop/cart.py", "shop/cart.py:13", "shop/cart.py::Cart"]
)  # fmt: skip
async def test_a_query_for_a_file(shops, query):
    lspan = shops["python"]
    assert (await lspan.whole("find_file", query=rooted(query, lspan)))["items"][0] == {"file": "shop/cart.py"}


@pytest.mark.parametrize("suffix", ["#L12-L14", "#L12-14", ":L12-L14", "#12-14", ":12..14", ":12\u201314", " (lines 12-14)", ", lines 12 to 14"])  # fmt: skip
async def test_a_range_of_lines(shops, suffix):
    lspan = shops["python"]
    item = (await lspan.whole("read", target=f"shop/cart.py{suffix}"))["items"][0]
    assert (item["start_line"], item["end_line"]) == (12, 14)
    answer = await lspan.call("references", target=f"shop/cart.py{suffix}")
    assert "range of lines" in answer["message"] and answer["candidates"] == ["shop/cart.py:13:total"]


async def test_a_name_that_looks_like_a_line_stays_a_name(open_project):
    lspan = open_project({"a.py": "class L2: ...\nclass Other: ...\n", "b/a.py": "", "c/a.py": ""})
    assert await declared_at(lspan, "a.py#L2") == "a.py:1"
    assert (await lspan.call("read", target="@c/a.py"))["candidates"][0] == "c/a.py"


@pytest.mark.parametrize(
    ("tool", "query", "cause"),
    [
        *[("search_text", each, "regex=true") for each in ("total|add", "def tot.*", r"total\(", "^class", "/total/")],
        ("search_text", "'def total'", "quotes"),
        ("search_text", "def total()", "()"),
        *[("find_file", each, "never a regex") for each in (r"cart\.py$", ".*cart.*")],
    ],
)
async def test_a_search_that_was_meant_otherwise_says_so(shops, tool, query, cause):
    answer = await shops["python"].whole(tool, query=query)
    assert not answer["total"] and cause in answer["warning"]


async def test_a_plain_search_that_finds_nothing_has_no_warning(shops):
    assert "warning" not in await shops["python"].whole("search_text", query="zebra.run(a || b)")


@pytest.mark.parametrize("paths", SHOP)
async def test_paths(shops, paths):
    lspan = shops["python"]
    answer = await lspan.whole("search_text", query=".total()", paths=rooted(paths, lspan))
    assert lines(answer) == ["shop/api.py:7", "shop/cart.py:21"] and "warning" not in answer


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("references", {"target": "Cart", "expect_none": True}),
        ("diagnostics", {}),
        ("unused", {}),
        ("format", {"preview": True}),
        ("structural_replace", {"pattern": "ping($A)", "replacement": "pong($A)", "preview": True}),
        ("impact", {"target": "Cart"}),
        ("build", {}),
        ("run_tests", {}),
    ],
)
async def test_no_rule_rests_on_a_glob_that_matches_nothing(shops, tool, arguments):
    for paths in (["shop/*.pyx"], ["tests/*.py", "shop/*.pyx"]):
        answer = await shops["python"].call(tool, **arguments, paths=paths)
        assert answer.get("error") == "not_found" and "match shop/*.pyx in paths" in answer["message"], answer
    assert (await shops["python"].call(tool, **arguments, paths=["shop", "!*.py"]))["error"] == "not_found"


async def test_a_question_names_a_glob_that_matches_nothing(shops):
    ask = shops["python"].call
    assert (await ask("search_text", query="total", paths=["*.pyx"]))["error"] == "not_found"
    assert (await ask("find_symbol", query="Cart", paths=["shop"], scope="tests"))["error"] == "not_found"
    answer = await ask("search_text", query="def total", paths=["*.py", "*.pyx"])
    assert answer["total"] == 1 and "*.pyx" in answer["warning"]
    answer = await shops["java"].call("search_text", query="total", paths=["src/*.java"])
    assert answer["candidates"] == ["src/**/*.java"]
    answer = await ask("structural_replace", pattern="ping($A)", replacement="pong($A)", paths=["!tsets"], preview=True)
    assert "!tsets in paths excludes no file" in answer["warning"]


async def test_a_rule_needs_a_source(open_project):
    lspan = open_project({"cart.py": "class Cart: ...\n", "README.md": "Cart\n"})
    answer = await lspan.call("references", target="Cart", expect_none=True, paths=["*.md"])
    assert answer["error"] == "not_found" and "No sources match" in answer["message"]


async def test_backticks_around_a_pattern_or_a_text(shops):
    ask = shops["python"].whole
    assert lines(await ask("structural_search", pattern="`ping($A)`")) == ["shop/api.py:21"]
    answer = await ask("structural_replace", pattern="`ping($A)`", replacement="`pong($A)`", preview=True)
    assert "+    rest = pong(count)" in answer["diff"]
    assert "backticks" in (await ask("search_text", query="`total`"))["warning"]


async def test_edits_write_where_they_were_meant_to(open_project):
    lspan = open_project({"src/a.txt": "a\n", "odd\\dir/x\\y.txt": "x\n", "odd/dir/x/y.txt": "other\n"})
    for path in (f"file://{lspan.root}/src/b%20c.txt", "src\\d\\e.txt", "`f.txt`", "['g.txt']", "odd\\dir/h.txt"):
        await lspan.whole("create_file", path=path, text="new\n")
    await lspan.whole("move", path="src\\a.txt", to="lib\\a.txt")
    await lspan.whole("move", target="`f.txt`", to=f"file://{lspan.root}/lib/")
    await lspan.whole("replace_text", path="odd\\dir/x\\y.txt", old="x", new="z")
    for path in ("C:\\work\\i.txt", "https://example.com/j.txt", "['k.txt', 'l.txt']", "~/m.txt", "..\\n.txt"):
        assert (await lspan.call("create_file", path=path, text=""))["error"] in ("bad_argument", "refused")
    new = dict.fromkeys(("src/b c.txt", "src/d/e.txt", "lib/f.txt", "g.txt", "odd\\dir/h.txt"), b"new\n")
    old = {"lib/a.txt": b"a\n", "odd\\dir/x\\y.txt": b"z\n", "odd/dir/x/y.txt": b"other\n"}
    assert contents(lspan.root) == new | old


async def test_what_exists_as_typed_keeps_its_meaning(open_project):
    odd = ["a\\b.py", "[a]/b.py", "a,b.py", "'a'", "x.py::y.py"]
    scala = "object S {\n  def `def make` = 1\n  def make = 2\n  def \\/(a: Int) = 3\n  val `a-b` = 4\n}\n"
    java = dedent("""\
        class J {
          void add() {}
          void add(String a) {}
          void put(int a) {}
        }
        """)
    files = dict.fromkeys([*odd, "a/b.py", "b.py", "x.py"], "hit = 1\n")
    lspan = open_project(
        {**files, "S.scala": scala, "J.java": java, "m.py": "def type_check(): ...\nclass check: ...\n"}
    )
    for file in odd:
        assert lines(await lspan.whole("search_text", query="hit", paths=[file])) == [f"{file}:1"]
        assert (await lspan.whole("read", target=file))["items"][0]["file"] == file
        assert {"file": file} in (await lspan.whole("find_file", query=file))["items"]
    assert lines(await lspan.whole("find_symbol", query="`def make`")) == ["S.scala:2"]
    assert lines(await lspan.whole("find_symbol", query="type check")) == ["m.py:2", "m.py:1"]
    meanings = {
        "`def make`": "S.scala:2", "S.`def make`": "S.scala:2", "S.\\/": "S.scala:4", "`a-b`": "S.scala:5", "add()": "J.java:2",
        "add(String)": "J.java:3", "public void add(String title) {": "J.java:3", "put()": "J.java:4", "def S.make": "S.scala:3",
    }  # fmt: skip
    for target, line in meanings.items():
        assert await declared_at(lspan, target) == line, target


async def declared_at(lspan, target):
    """By the way that every tool takes, but with no server."""

    async def operation(query, arguments):
        place = await resolve(query, arguments["target"])
        return {"at": f"{place.file}:{place.line}"}

    call = Call(lspan.dispatcher.caller, str(lspan.root), print, *deadlines(60))
    return (await lspan.engine.run(as_meant(operation), {"target": target}, call))["at"]


names = st.text("ab #%'\"\\`[](),.:é\t\n\r\x1b\u2028\udcff", min_size=1, max_size=8)


@given(names)
def test_any_text_is_read_without_a_fault(text):
    assert without_uri(path_to_uri(f"/{text}")) == f"/{text}"
    assert declared_name(text) != "" and (not (name := Name.parse(text)) or name.parts[-1])
    if text.isprintable() and not {"\\", '"'} & set(text):
        assert listed(json.dumps([text, "b"], ensure_ascii=False)) == [text, "b"]


@given(st.lists(st.tuples(names, names), max_size=3))
def test_any_finding_can_be_baselined(findings):
    ids = {f"{file}.py#{symbol}" for file, symbol in findings}
    text = reports.baseline({"items": [{"id": each} for each in ids]}, "")
    assert baseline._from_lines("baseline", text.encode().decode()) == ids


async def test_a_file_name_with_a_newline_is_baselined(open_project):
    lspan = open_project({"a\nb.py": "def dead(): ...\n", "c.py": "def gone(): ...\n"})
    found = await lspan.whole("unused")
    assert reports.baseline({"items": found["items"][1:]}, "") == "# lspan baseline 1\nc.py#gone"
    (lspan.root / "accepted.txt").write_text(reports.baseline(found, ""))
    answer = await lspan.whole("unused", baseline="accepted.txt")
    assert (answer["findings"], answer["baselined"], answer["stale"]) == (0, 2, 0)
