"""The ide-index profile's edits, diagnostics, builds and tests."""

import json
from textwrap import dedent

import pytest

from tests.harness.places import at
from tests.harness.profiles import Profiled, shows
from tests.harness.support import contents, shop, write

JAVA = "src/main/java/shop"
CART = f"{JAVA}/Cart.java"

# The request, a part of its result, and for some files a text that they hold afterwards (None: the file is gone).
# fmt: off
EDITS = {
    "python": [
        ("refactor_rename", {**at("shop/cart.py", "def «»total").ide, "newName": "sum"},
            {"success": True, "changesCount": 3, "message": "Successfully renamed 'total' to 'sum'"}, {"shop/api.py": "cart.sum()"}),
        ("refactor_rename", {"file": "shop/item.py", "targetType": "file", "line": 0, "column": 0, "newName": "goods.py"},
            {"success": True}, {"shop/item.py": None, "shop/cart.py": "from shop.goods import"}),
        ("move_file", {"file": "shop/item.py", "destination": "shop/model"}, {"message": "Successfully moved 'shop/item.py' to 'shop/model/item.py'"},
            {"shop/api.py": "from shop.model.item import"}),
        ("refactor_safe_delete", at("shop/cart.py", "def «»describe").ide, {"success": True, "message": "Successfully deleted 'describe'"}, {"shop/cart.py": "return result\n"}),
        ("refactor_safe_delete", at("shop/api.py", "def «»checkout").ide,
            {"success": False, "blockingUsages": [{"file": "shop/api.py", "line": 13, "context": "return checkout(cart)"}]}, {}),
        ("refactor_safe_delete", {"file": "shop/api.py", "target_type": "file"}, {"success": True}, {"shop/api.py": None}),
        ("change_signature", {**at("shop/cart.py", "def «»add").ide, "newName": "put", "newParameters": [
            {"oldIndex": -1, "name": "count", "type": "int", "defaultValue": "1"}, {"oldIndex": 0, "name": "thing", "type": "Priced"}]},
            {"success": True, "file": "shop/cart.py", "changesCount": 2}, {"shop/cart.py": "def put(self, count: int, thing: Priced)", "shop/api.py": 'cart.put(1, Book("total"))'}),
        ("structural_search_replace", {"searchPattern": "$cart$.total()", "filePattern": "*.py", "scope": "project_production_files"},
            {"matchCount": 2, "matches": [{"file": "shop/api.py", "line": 7}, {"file": "shop/cart.py"}]}, {}),
        ("structural_search_replace", {"searchPattern": "$a$.total()", "replacePattern": "abs($a$.total())", "filePattern": "a*.py", "paths": ["shop"]},
            {"matchCount": 1, "replacedCount": 1, "matches": None}, {"shop/api.py": "abs(cart.total())", "shop/cart.py": "dumps(self.total())"}),
        ("edit_member", {"file": "shop/item.py", "class": "Ebook", "member": "price", "content": "def price(self) -> int:\n    half=[\n5]\n    return half[0]"},
            {"message": "Replaced method 'price' entirely", "startLine": 21, "endLine": 23}, {"shop/item.py": "        half = [5]\n"}),
        ("replace_member", {"file": "shop/item.py", "member": "price", "line": 13, "content": "return nothing", "reformat": False},
            {"startLine": 14, "newProblems": [{"severity": "ERROR", "line": 14}]}, {"shop/item.py": "        return nothing\n"}),
        ("insert_member", {"file": "shop/cart.py", "class": "Cart", "anchor": "add", "position": "before", "content": "def clear(self) -> None:\n    self.items.clear()"},
            {"startLine": 10, "endLine": 11}, {"shop/cart.py": "clear()\n\n    def add"}),
        ("insert_member", {"file": "shop/cart.py", "content": "EMPTY = Cart()"}, {"success": True}, {"shop/cart.py": "\nEMPTY = Cart()\n"}),
        ("create_file", {"file": "shop/new/__init__.py", "content": ""}, {"file": "shop/new/__init__.py"}, {"shop/new/__init__.py": ""}),
        ("replace_text_in_file", {"file": "shop/item.py", "searchText": "RETURN (\\d+)", "replaceText": "return $1 + 1", "regex": True, "caseSensitive": False},
            {"replacements": 2}, {"shop/item.py": "return 5 + 1"}),
        ("optimize_imports", {"file": "shop/untidy.py"}, {"changesCount": 1}, {"shop/untidy.py": dedent("""\
            import sys

            x=sys
            y=1
            """)}),
        ("reformat_code", {"file": "shop/untidy.py", "startLine": 4, "endLine": 4, "optimizeImports": False}, {"affectedFiles": ["shop/untidy.py"]},
            {"shop/untidy.py": dedent("""\
                import os

                x = sys
                y=1
                """)}),
        ("change_signature", {**at("shop/item.py", "def «»price(self) -> int:\n        return 10").ide, "newReturnType": "'int'"},
            {"success": True}, {"shop/item.py": "def price(self) -> 'int':\n        return 10"}),
    ],
    "java": [
        ("change_signature", {**at(CART, "void «»add(Priced").ide, "newParameters": [
            {"oldIndex": 0, "name": "item", "type": "Priced"}, {"oldIndex": -1, "name": "gift", "type": "boolean", "defaultValue": "false"}]},
            {"success": True}, {CART: "add(Priced item, boolean gift)", f"{JAVA}/Api.java": 'new Book("total"), false)'}),
        ("change_signature", {**at(CART, "String «»describe").ide, "newName": "show", "newVisibility": "package-local", "newReturnType": "CharSequence"},
            {"success": True}, {CART: "\n    CharSequence show() {"}),
        ("replace_member", {"file": CART, "member": "add", "parameterCount": 1, "line": 13, "content": "    items.add(new Book(title));"},
            {"message": "Replaced body of method 'add'"}, {CART: "title) {\n        items.add(new Book(title));\n    }"}),
        ("insert_member", {"file": CART, "content": "void clear() {\n    items.clear();\n}"}, {"startLine": 30}, {CART: "\n    void clear() {\n        items.clear();\n    }\n}"}),
        ("structural_search_replace", {"searchPattern": "Integer.toString($arg$)", "replacePattern": "String.valueOf($arg$)"}, {"replacedCount": 1}, {CART: "String.valueOf(total())"}),
        ("refactor_rename", {"file": f"{JAVA}/Ebook.java", "newName": "Audio.java"}, {"success": True}, {f"{JAVA}/Audio.java": "class Audio"}),
    ],
}
REFUSED = [
    ("edit_member", {"file": "shop/item.py", "member": "price", "content": "x = 1"}, "has 3 of price"),
    ("edit_member", {"file": "shop/item.py", "class": "Book", "member": "nope", "content": "x = 1"}, "no such nope in Book"),
    ("insert_member", {"file": "shop/item.py", "content": "x = 1", "position": "after"}, "needs anchor"),
    ("refactor_rename", {**at("shop/item.py", "def «»price(self) -> int:\n        return 10").ide, "newName": "cost", "overrideStrategy": "rename_only_current"}, "rename_base"),
    ("refactor_rename", {"file": "shop/item.py", "line": 13, "newName": "cost"}, "Add column"),
    ("change_signature", {**at("shop/cart.py", "def «»add").ide, "newParameters": [{"oldIndex": 1, "name": "a"}]}, "less than 1"),
    ("change_signature", {**at("shop/cart.py", "def «»add").ide, "newParameters": ["a"]}, "list of objects"),
    # The parameters change first, and are taken back when the name is refused.
    ("change_signature", {**at("shop/cart.py", "def «»add").ide, "newName": "total", "newParameters": [{"oldIndex": 0, "name": "thing"}]}, "total"),
    ("create_file", {"file": "shop/cart.py", "content": ""}, "exists"),
    ("move_file", {"file": "shop/cart.py", "destination": ".."}, "outside the root"),
]
# fmt: on


@pytest.mark.parametrize("language", ["python", pytest.param("java", marks=pytest.mark.slow)])
async def test_edits_and_their_undoing(open_project, tmp_path, language):
    root = shop(language, tmp_path / "shop")
    write(
        root,
        {
            "shop/untidy.py": dedent("""\
                import sys
                import os

                x=sys
                y=1
                """)
        }
        if language == "python"
        else {},
    )
    lspan, before = open_project(root), contents(root)
    ide = Profiled(lspan, "ide-index")
    for tool, arguments, expected, texts in EDITS[language]:
        result, after = await ide(f"ide_{tool}", **arguments), contents(root)
        assert shows(result, expected) and "gaps" not in result, (tool, json.dumps(result))
        for file, text in texts.items():
            assert file not in after if text is None else text in after[file].decode(), (tool, after.get(file))
        for each in result.get("undoIds", ()):
            await lspan.whole("undo", id=each)
        assert contents(root) == before, tool
    for tool, arguments, said in REFUSED if language == "python" else ():
        assert said in await ide.error(f"ide_{tool}", **arguments) and contents(root) == before


async def test_read_only_hides_and_refuses_every_writer(open_project, tmp_path):
    root = shop("python", tmp_path / "shop")
    lspan, before = open_project(root), contents(root)
    ide, guarded = Profiled(lspan, "ide-index"), Profiled(lspan, "ide-index", read_only=True)
    writers = {tool.name for tool in ide.offer.listing() if tool.destructive}
    runs = [("build_project", {}), ("run_tests", {"target": "tests"}), ("list_tests", {})]
    assert writers == {f"ide_{each[0]}" for each in (*EDITS["python"], *runs)}
    hidden = {tool.name for tool in ide.offer.listing()} - {tool.name for tool in guarded.offer.listing()}
    assert hidden == writers - {"ide_structural_search_replace"}
    for tool, arguments, *_ in [*EDITS["python"], *runs]:
        if tool != "structural_search_replace" or "replacePattern" in arguments:
            assert "--read-only" in await guarded.error(f"ide_{tool}", **arguments), tool
    assert contents(root) == before


async def test_diagnostics_of_a_file_and_of_the_project(open_project):
    files = {
        "a.py": dedent("""\
            import os
            print(json)

            1 == 2
            """),
        "b.py": "print(nothing)\n",
        "c.py": b"\0\0binary",
    }
    ide = Profiled(open_project(files), "ide-index")
    running = await ide("ide_project_diagnostics", paths=["a.py", "b.py"], waitSeconds=0, severity="errors")
    assert shows(running, {"status": "running", "timeoutSeconds": 600})
    while running["status"] == "running":
        running = await ide("ide_project_diagnostics", analysisId=running["analysisId"])
    assert shows(
        running,
        {
            "complete": True,
            "status": "completed",
            "filesConsidered": 2,
            "filesAnalyzed": 2,
            "errorCount": 2,
            "problems": [{"file": "a.py"}, {"file": "b.py"}],
        },
    )

    whole = await ide("ide_project_diagnostics", maxProblems=1, severity="errors")
    assert shows(
        whole,
        {
            "complete": False,
            "filesSkipped": 1,
            "incompleteFiles": [{"file": "c.py", "state": "skipped"}],
            "problemCount": 2,
            "problemsTruncated": True,
        },
    )
    cut = await ide("ide_project_diagnostics", maxFiles=1, severity="warnings")
    assert shows(
        cut,
        {
            "complete": False,
            "filesConsidered": 3,
            "filesNotAnalyzed": 2,
            "problemCount": 1,
            "problems": [{"line": 4, "severity": "WARNING"}],
        },
    )

    one = await ide("ide_diagnostics", file="a.py", line=2, column=7, startLine=2, endLine=2)
    problem = {"severity": "ERROR", "file": "a.py", "line": 2, "column": 7, "endLine": 2, "endColumn": 11}
    assert shows(one, {"problems": [problem], "problemCount": 1, "analysisFresh": True, "analysisTimedOut": False}), one
    assert any("json" in each["name"] for each in one["intentions"])
    assert "Give file" in await ide.error("ide_diagnostics")
    assert "no job" in await ide.error("ide_project_diagnostics", analysisId="gone")


async def test_builds_and_tests(open_project, tmp_path):
    failing = dedent("""\
        package shop

        import "testing"

        func TestBad(t *testing.T) { t.Fatal("wrong sum") }
        """)
    root = write(shop("go", tmp_path / "shop"), {"shop/bad_test.go": failing})
    ide = Profiled(open_project(root), "ide-index")
    assert (await ide("ide_diagnostics", includeBuildErrors=True))["complete"] is False
    listed = await ide("ide_list_tests", file="shop/bad_test.go")
    assert shows(
        listed,
        {
            "count": 1,
            "truncated": False,
            "tests": [{"framework": "go test", "methodName": "TestBad", "file": "shop/bad_test.go", "line": 5}],
        },
    ), listed

    run = await ide("ide_run_tests", target="shop", waitSeconds=0)
    assert shows(run, {"status": "running", "configName": "shop", "timeoutSeconds": 120})
    while "runId" in run:
        run = await ide("ide_run_tests", runId=run["runId"])
    assert shows(
        run, {"success": False, "timedOut": False, "exitCode": 1, "passed": 1, "failed": 1, "errors": 0, "total": 2}
    ), run
    assert (
        run["tests"][0]["name"] == listed["tests"][0]["displayName"] and "wrong sum" in run["tests"][0]["errorMessage"]
    )

    broken = "package shop\n\nvar x = nothing\n"
    write(root, {"shop/broken.go": broken})
    build = await ide("ide_build_project", includeRawOutput=True)
    while "buildId" in build:
        build = await ide("ide_build_project", buildId=build["buildId"])
    message = {"category": "ERROR", **at("shop/broken.go", "«»nothing", broken).ide}
    assert (
        shows(build, {"success": False, "aborted": False, "errors": 1, "buildMessages": [message]})
        and "rawOutput" in build
    )
    last = await ide("ide_diagnostics", includeBuildErrors=True, includeTestResults=True)
    assert shows(last, {"buildErrors": [message], "testResults": [{"status": "failed"}], "testSummary": {"total": 2}})
