"""Each bad input gets its code, its cause and a next step."""

from textwrap import dedent

import pytest

from tests.harness.places import at
from tests.harness.support import fake_row

pytestmark = pytest.mark.xdist_group("shops")

# fmt: off
CASES = [
    ("outline", {"path": "shop/carts.py"}, "not_found", "does not exist", "shop/cart.py"),
    ("definition", {"target": "cart.py:3:1"}, "not_found", "does not exist", "shop/cart.py"),
    ("definition", {"target": "shop/nope.py#Cart"}, "not_found", "does not exist", None),
    ("read", {"target": "shop/"}, "bad_argument", "is a folder", None),
    ("definition", {"target": "shop/api.py"}, "bad_argument", "is a file", None),
    ("definition", {"target": "shop/api.py:99:1"}, "bad_argument", "lines 1 to 22", None),
    ("definition", {"target": "shop/api.py:0:1"}, "bad_argument", "lines 1 to 22", None),
    ("definition", {"target": "shop/api.py:7:99"}, "bad_argument", "columns 1 to 23", "shop/api.py:7:total"),
    ("references", {"target": str(at("shop/api.py", "«»   return cart"))}, "not_found", "no symbol", "shop/api.py:7:cart"),
    ("references", {"target": str(at("shop/api.py", "r«»eturn cart"))}, "not_found", "no symbol", "shop/api.py:7:total"),
    ("references", {"target": str(at("shop/api.py", "The t«»otal"))}, "not_found", "no symbol", None),
    ("references", {"target": "shop/api.py:7:price"}, "not_found", "does not spell", "shop/api.py:7:total"),
    ("references", {"target": "shop/api.py:7"}, "not_found", "declares nothing", "shop/api.py:7:total"),
    ("references", {"target": "price"}, "ambiguous", "3 symbols", "shop.item.Ebook.price"),
    ("references", {"target": "Cart.totl"}, "not_found", "Nothing", "shop.cart.Cart.total"),
    ("references", {"target": "shop/cart.py#totl"}, "not_found", "Nothing in shop/cart.py", "shop.cart.Cart.total"),
    ("read", {"target": "Cart.valid?"}, "not_found", "Nothing in the project", None),
    ("references", {"target": "a b +"}, "bad_argument", "not a target", None),
    ("references", {}, "bad_argument", "needs target", None),
    ("references", {"target": "  "}, "bad_argument", "needs target", None),
    ("references", {"target": 7}, "bad_argument", "must be a string", None),
    ("references", {"target": "a\0b"}, "bad_argument", "NUL", None),
    ("references", {"target": "x" * 5000}, "bad_argument", "4,096", None),
    ("references", {"target": "Cart", "limt": 1}, "bad_argument", "Did you mean limit", "limit"),
    ("references", {"target": "Cart", "limit": 5001}, "bad_argument", "1 to 5000", None),
    ("references", {"target": "Cart", "limit": True}, "bad_argument", "whole number", None),
    ("references", {"target": "Cart", "scope": "libs"}, "bad_argument", "one of", "all"),
    ("references", {"target": "Cart", "cursor": "x"}, "bad_argument", "cursor", None),
    ("references", {"target": "Cart", "paths": ["shpo/**"]}, "not_found", "does not exist", "shop"),
    ("references", {"target": "Cart", "root": "/no/such"}, "not_found", "does not exist", None),
    ("call_hierarchy", {"target": "order", "depth": 6}, "bad_argument", "1 to 5", None),
    ("type_hierarchy", {"target": "order"}, "bad_argument", "is a function", None),
    ("read", {"target": "../../etc/passwd"}, "refused", "outside the root", None),
    ("read", {"target": "/etc/passwd:1-2"}, "refused", "outside the root", None),
    ("read", {"target": "jar:x/Y.java"}, "not_found", "No server has named", None),
    ("read", {"target": "shop/api.py:30-40"}, "bad_argument", "lines 1 to 22", None),
    ("diagnostics", {"paths": ["../"]}, "refused", "outside the root", None),
    ("diagnostics", {"paths": ["pyproject.toml"]}, "unsupported", "No language server", None),
    ("diagnostics", {"paths": ["*.rs"]}, "not_found", "No sources", None),
    ("definition", {"target": "pyproject.toml:1:2"}, "unsupported", "servers.toml", None),
    ("search_text", {"query": "(", "regex": True}, "bad_argument", "not valid", None),
    ("search_text", {"query": "(a{999}){999}", "regex": True}, "bad_argument", "repeats too much", None),
    ("structural_search", {"pattern": "def ("}, "bad_argument", "not valid code", None),
    ("rename", {"target": "order", "new_name": "1 x"}, "bad_argument", "not a valid name", None),
    ("rename", {"target": "order", "new_name": "class"}, "bad_argument", "not a valid name", None),
    ("rename", {"target": "order", "new_name": "checkout"}, "refused", "already in use", str(at("shop/api.py", "def «»checkout"))),
    ("rename", {"target": "shop/cart.py:21:dumps", "new_name": "x"}, "refused", "Only the project's", None),
    ("rename", {"target": "shop/api.py:1:cart", "new_name": "x y"}, "bad_argument", "not a valid name", None),
    ("apply_plan", {"plan": "../x"}, "not_found", "no plan", None),
    ("undo", {}, "not_found", "no edit", None),
    ("set_workspace_root", {"path": "pyproject.toml"}, "not_found", "is a file", None),
    ("restart", {"server": "pyrite"}, "not_found", "No server", "pyright"),
    ("tools", {"domain": "nav"}, "not_found", "no domain", "navigate"),
    ("run", {"tool": "referenzes"}, "not_found", "no tool", "references"),
    ("run", {"tool": "run"}, "bad_argument", "itself", None),
    ("run", {"tool": "references", "arguments": {"target": "Cart", "limit": 0}}, "bad_argument", "1 to 5000", None),
    ("run", {"tool": "status", "arguments": {"a": [[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]}}, "bad_argument", "nest", None),
]
# fmt: on


@pytest.mark.parametrize(("tool", "arguments", "code", "cause", "candidate"), CASES)
async def test_error(shops, tool, arguments, code, cause, candidate):
    answer = await shops["python"].call(tool, **arguments)
    assert (answer.get("error"), cause in answer.get("message", "")) == (code, True), answer
    assert candidate is None or candidate in answer["candidates"]


@pytest.mark.parametrize(
    ("language", "target"),
    [("go", str(at("app/api.go", "The T«»otal"))), ("java", str(at("src/main/java/shop/Api.java", "The to«»tal")))],
)
async def test_a_word_in_a_comment_is_no_symbol(shops, language, target):
    assert (await shops[language].call("references", target=target))["error"] == "not_found"


async def test_blank_and_null_optionals_are_absent(shops):
    plain = await shops["python"].whole("references", target="Cart")
    assert await shops["python"].call("references", target="Cart", cursor="", limit=None, scope=" ", root=None) == plain


async def test_a_link_does_not_lead_out_of_the_root(open_project, tmp_path):
    (tmp_path / "secret").write_text("password = 1\n")
    lspan = open_project({"a.py": "import leak\nleak.password\n"})
    (lspan.root / "leak.py").symlink_to(tmp_path / "secret")
    (lspan.root / "up").symlink_to(tmp_path)
    assert (await lspan.call("definition", target="a.py:2:password"))["error"] == "not_found"
    for target in ("leak.py", "up/secret", str(tmp_path / "secret")):
        assert (await lspan.call("read", target=target))["error"] == "refused"
    assert (await lspan.whole("search_text", query="password = 1"))["total"] == 0


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[servers.x\n", "not valid TOML"),
        ("[servers.pyright]\ncomand = []\n", "servers.pyright.comand is not a key (try command)"),
        ('[servers.pyright]\ncommand = "pyright"\n', "servers.pyright.command must be a list"),
        (
            dedent("""\
                [servers.x]
                language = "x"
                extensions = [".x"]
                """),
            "servers.x.command is missing",
        ),
        (fake_row().replace('".fake"', '"fake"'), "servers.fake.extensions"),
        (fake_row() + 'driver = "nope"\n', "servers.fake.driver"),
        ("[pyright]\n", "pyright is not a key"),
        ("format = 2\n", "newer lspan"),
    ],
)
async def test_a_malformed_servers_toml_is_named_with_its_key(open_project, text, named):
    lspan = open_project({"a.py": ""}, servers_toml=text)
    answer = await lspan.call("status")
    assert answer["error"] == "bad_argument"
    assert f"{lspan.settings.config_dir}/servers.toml" in answer["message"] and named in answer["message"]


async def test_a_missing_server_is_not_installed_when_told_never(open_project, tmp_path):
    lspan = open_project(
        {"a.py": "x = 1\n"}, LSPAN_INSTALL="never", LSPAN_SERVERS_DIR=str(tmp_path / "none"), PATH="/bin"
    )
    answer = await lspan.call("references", target="x")
    assert answer["error"] == "server_missing" and "`lspan install pyright`" in answer["message"]
    assert (await lspan.whole("outline", path="a.py"))["total"] == 1
