"""The ide-index profile's questions, in the shapes of the IDE Index server's requests and results."""

import json

import pytest

from tests.harness.mcp_clients import python_client
from tests.harness.places import at
from tests.harness.profiles import Profiled, shows
from tests.harness.support import write

pytestmark = pytest.mark.xdist_group("shops")

JAVA = "src/main/java/shop"
TOTAL = at(f"{JAVA}/Cart.java", "int «»total").ide
ONE_PAGE = {"nextCursor": None, "hasMore": False, "truncated": False, "offset": 0, "stale": False}

# fmt: off
QUESTIONS = [
    ("java", "find_references", TOTAL, {**ONE_PAGE, "totalCount": 3, "totalCollected": 3, "pageSize": 100, "usages": [
        {**at(f"{JAVA}/Api.java", "cart.«»total").ide, "context": "return cart.total();", "type": "METHOD_CALL", "astPath": ["Api", "checkout"]},
        {"astPath": ["Cart", "describe"]}, {"file": "src/test/java/shop/CartTest.java"}]}),
    ("java", "find_references", {"language": "Java", "symbol": "shop.Cart#add(Priced)", "scope": "project_production_files", "paths": ["src/main/**", "!**/Api.java"]},
        {"usages": [{"line": 14, "astPath": ["Cart", "add"]}]}),
    ("java", "find_references", {"language": "java", "symbol": "shop.Book#title", "maxResults": 9999}, {"pageSize": 500, "usages": [{"type": "FIELD_ACCESS"}] * 2}),
    ("python", "find_references", {"language": "Python", "symbol": "shop.cart.Cart", "scope": "project_test_files"}, {"usages": [{"type": "IMPORT", "astPath": []}, {"type": "METHOD_CALL"}]}),
    ("python", "find_references", at("shop/api.py", "«»rest = ping").ide, {"usages": [{"type": "VARIABLE", "line": 22}]}),
    ("java", "find_definition", at(f"{JAVA}/Api.java", "cart.to«»tal").ide, {**TOTAL, "symbolName": "total", "astPath": ["Cart"],
        "preview": "17:     /** Sums the prices. */\n18:     public int total() {\n19:         var result = 0;\n20:         for (var item : items) {"}),
    ("python", "find_definition", {"language": "Python", "symbol": "shop.cart.Cart#add", "fullElementPreview": True, "maxPreviewLines": 1},
        {"preview": "    def add(self, item: Priced) -> None:\n... (1 more lines)"}),
    ("python", "find_definition", at("shop/api.py", "return «»rest").ide, {"line": 21, "symbolName": "rest", "astPath": ["pong"]}),
    ("java", "symbol_info", {**TOTAL, "maxDocLength": 4}, {**TOTAL, "name": "total", "kind": "method", "qualifiedName": "shop.Cart.total", "signature": "int shop.Cart.total()",
        "containingDeclaration": "shop.Cart", "documentation": "Sums", "documentationTruncated": True, "language": "Java"}),
    ("python", "symbol_info", {"language": "Python", "symbol": "shop.cart.Cart.total", "includeDoc": False}, {"documentation": None, "documentationTruncated": False}),
    ("java", "type_hierarchy", {"className": "shop.Priced"}, {"element": {"name": "shop.Priced", "kind": "INTERFACE", "language": "Java"}, "supertypes": [],
        "subtypes": [{"name": "shop.Book", "kind": "CLASS"}, {"name": "shop.Ebook", "file": f"{JAVA}/Ebook.java"}]}),
    ("python", "type_hierarchy", at("shop/item.py", "def «»price(self) -> int:\n        return 5").ide, {"element": {"name": "shop.item.Ebook"},
        "supertypes": [{"name": "shop.item.Book", "supertypes": [{"kind": "ABSTRACT_CLASS"}]}]}),
    ("java", "call_hierarchy", {**TOTAL, "direction": "callers", "scope": "project_production_files"}, {"element": {**TOTAL, "name": "Cart.total()", "language": "Java"},
        "calls": [{"name": "Api.checkout(Cart)", "line": 4, "children": [{"name": "Api.order()"}]}, {"name": "Cart.describe()"}]}),
    ("python", "call_hierarchy", {**at("shop/api.py", "«»return cart").ide, "direction": "callees", "depth": 1}, {"calls": [{"name": "Cart.total(self)"}]}),
    ("java", "find_implementations", {"language": "Java", "symbol": "shop.Priced#price"}, {**ONE_PAGE, "totalCount": 2,
        "implementations": [{"name": "shop.Book.price", "line": 11, "column": 16, "kind": "METHOD"}, {"name": "shop.Ebook.price"}]}),
    ("java", "find_super_methods", at(f"{JAVA}/Ebook.java", "«»return").ide, {"totalCount": 2,
        "method": {"name": "price", "containingClass": "shop.Ebook", "line": 9}, "hierarchy": [
        {"containingClass": "shop.Book", "containingClassKind": "CLASS", "isInterface": False, "depth": 1},
        {"containingClass": "shop.Priced", "containingClassKind": "INTERFACE", "isInterface": True, "depth": 2, "signature": "int price()"}]}),
    ("python", "find_class", {"query": "book"}, {"query": "book", "totalCount": 2, "pageSize": 25,
        "classes": [{"name": "Book", "qualifiedName": "shop.item.Book", "kind": "CLASS", **at("shop/item.py", "class «»Book").ide}, {"name": "Ebook"}]}),
    ("python", "find_class", {"query": "book", "matchMode": "prefix", "language": "PYTHON"}, {"classes": [{"name": "Book"}]}),
    ("python", "find_class", {"query": "book", "matchMode": "exact"}, {"classes": []}),
    ("python", "find_class", {"query": "Book", "language": "Kotlin"}, {"classes": []}),
    ("python", "find_symbol", {"query": "Cart.tot"}, {"symbols": [{"name": "total", "kind": "METHOD", "containerName": "Cart"}]}),
    ("python", "find_symbol", {"query": "chekout"}, {"symbols": []}),
    ("java", "find_file", {"query": "*Test.java"}, {"files": [{"name": "CartTest.java", "path": "src/test/java/shop/CartTest.java", "directory": "src/test/java/shop"}]}),
    ("python", "search_text", {"query": "total", "filePattern": "a*.py"}, {"query": "total", "matches": [
        {**at("shop/api.py", "The «»total").ide, "context": "# The total is final.", "contextType": "COMMENT"}, {"contextType": "CODE"}, {"contextType": "STRING_LITERAL"}]}),
    ("python", "search_text", {"query": "TOTAL\\(", "regex": True, "caseSensitive": False, "context": "code", "paths": ["shop"], "filePattern": "*.py,!cart*"}, {"matches": [{"line": 7}]}),
    ("python", "read_file", {"file": "shop/api.py", "startLine": 2, "endLine": 3}, {"content": "from shop.item import Book\n", "language": "PYTHON", "lineCount": 22, "startLine": 2, "endLine": 3, "isLibraryFile": False}),
    ("python", "read_file", {"file": "shop/__init__.py"}, {"content": ""}),
    ("java", "read_file", {"qualifiedName": "java.util.ArrayList", "endLine": 1}, {"language": "JAVA", "isLibraryFile": True}),
    ("java", "file_structure", {"file": f"{JAVA}/Priced.java"}, {"language": "Java", "structure": "public interface Priced (lines 3-5)\n  int price() (line 4)"}),
    ("python", "sync_files", {"paths": ["shop/api.py"]}, {"syncedPaths": ["shop/api.py"], "syncedAll": False}),
]
# fmt: on


@pytest.mark.parametrize(
    ("language", "tool", "arguments", "expected"),
    [pytest.param(*each, id=f"{each[0]}-{each[1]}") for each in QUESTIONS],
)
async def test_a_question(shops, language, tool, arguments, expected):
    found = await Profiled(shops[language], "ide-index")(f"ide_{tool}", **arguments)
    assert shows(found, expected) and "gaps" not in found, json.dumps(found)


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("find_references", {}, "either file"),
        ("find_references", {**at("shop/api.py", "cart.«»total").ide, "language": "Python", "symbol": "a.b"}, "not both"),
        ("find_references", {"file": "shop/api.py", "line": 7}, "Add column"),
        ("find_references", {"symbol": "shop.cart.Cart"}, "needs language"),
        ("find_references", {"symbol": "a.B", "language": "Cobol"}, "  Python"),
        ("find_references", {"cursor": "bm8"}, "cursor"),
        ("find_definition", {"file": "shop/nope.py", "line": 1, "column": 1}, "project_path"),
        ("find_definition", {"file": "shop/api.py", "line": 99, "column": 1}, "lines 1 to 22"),
        ("call_hierarchy", {"symbol": "shop.api.order", "language": "Python"}, "direction"),
        ("find_class", {}, "query"),
        ("find_class", {"query": "a", "scope": "all"}, "project_files"),
        ("search_text", {"query": "a", "paths": ["nowhere/**"]}, "nowhere"),
        ("read_file", {"file": "../outside"}, "outside the root"),
        ("read_file", {"file": "shop/api.py", "startLine": 30}, "lines 1 to 22"),
        ("install_plugin", {}, "no IDE"),
        ("find_reference", {}, "ide_find_references"),
    ],
)  # fmt: skip
async def test_an_error_is_a_sentence(shops, tool, arguments, said):
    assert said in await Profiled(shops["python"], "ide-index").error(f"ide_{tool}", **arguments)


async def test_a_cursor_is_enough_by_itself_and_says_when_it_is_stale(open_project, tmp_path):
    lspan, other = open_project({"a.txt": ""}), write(tmp_path / "other", {"b.txt": "hit\n" * 5})
    ide = Profiled(lspan, "ide-index")
    pages = [await ide("ide_search_text", query="hit", pageSize=2, project_path=str(other))]
    while pages[-1]["hasMore"]:
        pages.append(await Profiled(lspan, "ide-index")("ide_search_text", cursor=pages[-1]["nextCursor"]))
    assert [[each["line"] for each in page["matches"]] for page in pages] == [[1, 2], [3, 4], [5]]
    assert [(page["offset"], page["totalCount"], page["stale"]) for page in pages] == [
        (at, 5, False) for at in (0, 2, 4)
    ]
    assert "cursor" in await ide.error("ide_find_file", cursor=pages[0]["nextCursor"])
    write(other, {"b.txt": "\n" + "hit\n" * 5})
    later = await ide("ide_search_text", cursor=pages[0]["nextCursor"], pageSize=1)
    assert shows(later, {"stale": True, "matches": [{"line": 4}]})


async def test_what_went_unexamined_is_said(open_project):
    ide = Profiled(
        open_project(
            {"a.py": "class A: ...\ndef (\n", "gen.py": "# @generated\nclass AGen: ...\n", "b.txt": "hit\n" * 5001}
        ),
        "ide-index",
    )
    assert shows(await ide("ide_file_structure", file="a.py"), {"complete": False, "gaps": [{"what": "a.py"}]})
    assert shows(await ide("ide_search_text", query="hit"), {"complete": False, "gaps": [{"what": "1 results"}]})
    counts = [(await ide("ide_find_class", query="AGen", includeGenerated=each))["totalCount"] for each in (None, True)]
    assert counts == [0, 1]


async def test_projects_and_their_modes(open_project, tmp_path):
    ide, other = Profiled(open_project({"a.txt": ""}), "ide-index"), str(write(tmp_path / "other", {"b.py": ""}))

    async def modes():
        return {each["name"]: each["mode"] for each in (await ide("ide_get_project_modes"))["managed_projects"]}

    file = (await ide.text("ide_set_lifecycle_log_file", enabled=True)).partition(": ")[2]
    assert await ide.text("ide_open_project", path=other) == "Project 'other' is open and ready."
    assert await modes() == {"other": "active", "root0": "dormant"}
    status = await ide("ide_index_status", project_path=other)
    assert status == {"isDumbMode": False, "isSmartMode": True, "isIndexing": False, "projectName": "other"}
    assert "python in" in await ide.text("ide_link_build_system", path=other)
    await ide.text("ide_set_all_project_modes", mode="dormant")
    assert await modes() == {"other": "dormant", "root0": "dormant"}
    await ide.text("ide_set_project_mode", mode="closed", project_path=other)
    assert shows(
        await ide("ide_project_status"), {"projects": [{"open": True, "managed": True}], "summary": {"total": 1}}
    )
    log = await ide("ide_lifecycle_log", project="other", limit=1)
    assert shows(log, {"events": [{"project": "other", "event": "closed", "to": "closed"}], "log_file": file})
    with open(file) as written:
        assert other in written.read()
    assert await ide.text("ide_release_all_projects") == "Released 1 project(s). Any question opens one again."
    assert "does not exist" in await ide.error("ide_open_project", path=f"{other}/nope")


async def test_over_mcp_results_are_json_and_errors_are_text(tmp_path):
    async with python_client("--root", write(tmp_path, {"a.py": "class A: ...\n"}), "--profile", "ide-index") as client:
        tools = (await client.list_tools()).tools
        assert all(tool.name.startswith("ide_") and "project_path" in tool.input_schema["properties"] for tool in tools)
        found = await client.call_tool("ide_find_class", {"query": "A"})
        assert json.loads(found.content[0].text)["totalCount"] == 1 and not found.structured_content
        unknown = await client.call_tool("references", {"target": "A"})
        assert unknown.is_error and unknown.content[0].text.startswith("There is no tool")
