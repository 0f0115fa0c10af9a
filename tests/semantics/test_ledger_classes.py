"""Every spelling is in one class, and only evidence takes it out of `possible`."""

import json
import random
import subprocess

import pytest

from adapter.core.call import Call, deadlines
from adapter.semantics.ledger.account import ledger_of
from adapter.semantics.subject import subject_at
from adapter.semantics.targets.resolve import resolve
from tests.harness.commands import commit_all, git
from tests.harness.ledger import ask, gaps, possible
from tests.harness.support import GO_MOD, command, lines, provided, write

LIBRARY = "def ship_order(size=1): ...\nclass Cart:\n    def total(self): ...\n    def run(self): ...\nclass Job:\n    def run(self): ...\n"
# A line, and the class of each spelling in it.
LINES = {
    "py": [
        ("from lib import ship_order", "use"),
        ("import lib; lib.ship_order()", "use"),
        ("def a{n}(x): x.ship_order()", "possible"),
        ("def b{n}(ship_order): return ship_order", "other"),
        ("class C{n}:\n    ship_order = 1", "other"),
        ("# ship_order, then ship_order", "mention"),
        ("print('we ship_order today')", "mention"),
        ("print('lib.ship_order')", "possible"),
        ("print('/ship_order/')", "other"),
        ("def d{n}():\n    '''ship_order'''", "mention"),
    ],
    "yml": [("a{n}: lib:ship_order", "possible"), ("# ship_order", "mention"), ("b{n}: x/ship_order.txt", "other")],
    "html": [("{{{{ ship_order() }}}}", "possible"), ("<!-- ship_order -->", "mention")],
    "md": [("Call `ship_order()`.", "mention")],
    "csv": [("1,ship_order", "other")],
    "zork": [("lib.ship_order(é)", "possible"), ("// ship_order()", "mention"), ("do ship_order", "possible")],
    "js": [("x.ship_order()", "possible"), ("/* ship_order */", "mention")],
}  # fmt: skip
NEAR_MISSES = ("# ship_orders reship_order ship_order_2", "")


async def verdicts(lspan, target):
    async def operation(query, _):
        ledger = await ledger_of(query, await subject_at(query, await resolve(query, target)))
        entries = ledger.entries.values()
        return {"all": [(e.file, query.view.text(e.file).position(e.at)[0], e.finding.verdict) for e in entries]}

    caller = lspan.dispatcher.caller
    answer = await lspan.engine.run(operation, {}, Call(caller, caller.root, print, *deadlines(300)))
    return sorted(answer["all"])


async def test_the_four_classes_add_up_to_the_spellings(open_project):
    lspan = open_project({"lib.py": LIBRARY})
    commit_all(lspan.root)
    for seed in range(12):
        chance, files, expected = random.Random(seed), {}, [("lib.py", 1, "use")]
        for ending, choices in LINES.items():
            name, text = f"file.{ending}", ""
            for number in range(chance.randrange(8)):
                line, verdict = chance.choice(choices)
                text += f"{line.format(n=number)}\n"
                expected += [(name, text.count("\n"), verdict)] * line.count("ship_order")
                text += f"{chance.choice(NEAR_MISSES)}\n"
            files[name] = text.replace("\n", chance.choice(["\n", "\r\n"]))
        write(lspan.root, files)
        grepped = git(lspan.root, "grep", "--untracked", "-n", "-o", "-w", "ship_order").split()
        found = await verdicts(lspan, "lib.ship_order")
        assert sorted(f"{file}:{line}:ship_order" for file, line, _ in found) == sorted(grepped), seed
        assert found == sorted(expected), seed
        answer = await ask(lspan, "lib.ship_order", include_declaration=True)
        others = sum(verdict == "other" for *_, verdict in found)
        assert answer["total"] + answer["possible"] + answer["mentions"] + others == len(grepped), seed


def notebook(code, prose, output):
    cells = [
        {"cell_type": "markdown", "source": [prose]},
        {"source": code, "outputs": [{"text": [output]}], "cell_type": "code"},
    ]
    return json.dumps({"cells": cells}, indent=1)


async def test_files_of_any_ending_or_none(open_project):
    lspan = open_project({
        "lib.py": LIBRARY,
        "bin/nightly": "#!/usr/bin/env python3\nfrom lib import (\n    ship_order,\n)\n",
        "try.ipynb": notebook("x = 1\nship_order()", "ship_order()", "ship_order()"),
        "Makefile": "go:\n\tpython -c 'from lib import ship_order'\n",
        "pyproject.toml": '[project.scripts]\nship = "lib:ship_order"\n',
        "flow.never-heard-of": "step => ship_order()\n".encode("utf-16"),
        "pages/a.twig": "{{ ship_order() }}\n",
        "README.md": "`ship_order()`\n",
    })  # fmt: skip
    answer = await ask(lspan, "ship_order")
    assert possible(answer) == [
        "Makefile:2 other_language!", "bin/nightly:3 other_language!", "flow.never-heard-of:1 other_language!",
        "pages/a.twig:1 template!", "pyproject.toml:2 config!", "try.ipynb:10 other_language!",
    ]  # fmt: skip
    assert gaps(answer) == [
        (file, "no_server") for file in ("Makefile", "bin/nightly", "flow.never-heard-of", "try.ipynb")
    ]
    assert (answer["likely"], lines(answer, "mention_items")) == (6, ["README.md:1", "try.ipynb:6"])
    assert (await lspan.whole("references", target="ship_order", paths=["pages"], expect_none=True))["findings"] == 1
    callers = await lspan.call("call_hierarchy", target="ship_order")
    assert (callers["possible"], gaps(callers)) == (
        4,
        [("flow.never-heard-of", "no_server"), ("try.ipynb", "no_server")],
    )
    path = await lspan.call("call_path", target="Cart.total", to="ship_order")
    assert (path["outcome"], path["complete"]) == ("none", False)
    assert "ship_order" not in [item["name"] for item in (await lspan.whole("unused"))["items"]]
    refusal = await lspan.call("safe_delete", target="ship_order")
    assert (refusal["error"], len(refusal["candidates"])) == ("refused", 6)


async def test_lock_files_minified_files_and_data_do_not_drown_it(open_project):
    lspan = open_project({
        "lib.py": LIBRARY,
        "poetry.lock": 'name = "total"\n' * 500,
        "web/package-lock.json": '{"total": 1}\n' * 500,
        "web/app.min.js": "a.total()",
        "web/bundle.js": "a.total();" * 2000,
        "sales.json": json.dumps([{"total": 1}] * 500, indent=1),
        "sales.csv": "total\n" * 500,
        "locale/de.json": '{"total": "Summe"}',
        "style.css": "div.total { color: red }",
        "page.html": '<h1>total</h1><p class="total">The total is due.</p>',
    })  # fmt: skip
    answer = await lspan.whole("references", target="Cart.total")
    assert (answer["possible"], answer["mentions"]) == (0, 2)
    assert (await lspan.whole("safe_delete", target="Cart.total"))["applied"]


async def test_likely_takes_an_import_a_path_or_a_name_of_its_own(open_project):
    lspan = open_project({
        "lib.py": LIBRARY,
        "a.py": "def f(x):\n    x.total()\n    x.run()\n    getattr(x, 'total')\n    print({'total': 1}, 'lib.Cart.run')\n",
    })  # fmt: skip
    assert possible(await ask(lspan, "Cart.total")) == ["a.py:2 untyped!", "a.py:4 string!", "a.py:5 string"]
    answer = await lspan.whole("references", target="Cart.run")
    assert [(item["line"], item.get("likely")) for item in answer["possible_items"]] == [(5, True), (3, None)]
    assert (await lspan.whole("references", target="Job.run", expect_none=True))["findings"] == 0


async def test_failed_imports_and_unreachable_branches(open_project):
    lspan = open_project({
        "lib.py": LIBRARY,
        "lost.py": "from elsewhere import Cart\ndef f():\n    cart = Cart()\n    cart.total()\n",
        "win.py": "import sys, lib\nfrom lib import ship_order\nif sys.version_info < (3, 0):\n    cart = lib.Cart(ship_order())\n    cart.total()\n",
    })  # fmt: skip
    answer = await ask(lspan, "Cart.total")
    assert possible(answer) == ["lost.py:4 unresolved!", "win.py:5 inactive!"]
    assert gaps(answer) == [("lost.py", "unresolved")]
    assert lines(await lspan.whole("references", target="ship_order")) == ["win.py:2", "win.py:4"]
    guard = "import sys\nif sys.platform == 'win32':\n    pass\nelse:\n    raise ImportError\n"
    term = "class Term:\n    def __init__(self): self.pen = 1\n    def f(self): return self.pen\n"
    write(lspan.root, {
        "win.py": f"{guard}from lib import ship_order\nship_order()\n{term}",
        "own.py": f"{guard}from ship_order.x import y\nship_order = 1\nprint(ship_order)\n",
    })  # fmt: skip
    answer = await lspan.whole("references", target="lib.ship_order")
    assert (lines(answer), answer["possible"]) == (["win.py:6", "win.py:7"], 0)
    assert lines(await lspan.whole("references", target="Term.pen")) == ["win.py:10"]


async def test_a_change_to_a_template_or_script_shows_in_the_next_answer(open_project):
    lspan = open_project({"lib.py": LIBRARY, "page.html": "{{ cart.other }}"}, LSPAN_CACHE_MB="16")
    steps = [
        ({}, 0), ({"page.html": "{{ cart.total }}"}, 1), ({"page.html": "{{ cart.other }}"}, 0),
        ({"bin/new": "cart.total()"}, 1), ({"bin/new": None}, 0),
    ]  # fmt: skip
    for change, count in steps * 3:
        write(lspan.root, change)
        for tool in ("references", "call_hierarchy"):
            assert (await lspan.call(tool, target="Cart.total"))["possible"] == count, change
    hits = lspan.engine.cache.hits
    write(lspan.root, {"notes.html": "nothing of the kind"})
    await lspan.whole("references", target="Cart.total")
    assert lspan.engine.cache.hits > hits


async def test_go_type_errors_and_ignored_sources(open_project):
    lspan = open_project({
        "go.mod": GO_MOD, ".gitignore": "*_gen.go\ngen/\n",
        "a.go": "package m\n\ntype Conn struct{}\n\nfunc (Conn) Drain() {}\nfunc (Conn) Close() {}\nfunc Encode() {}\n",
        "a_gen.go": "package m\n\nfunc Wire() { Encode() }\n",
        "b/b.go": 'package b\n\nimport (\n"os"\n"example.com/m/gen"\n)\n\nfunc Use() {\n\tgen.New().Drain()\n\tgen.New().Close()\n\tos.Stdin.Close()\n}\n',
    })  # fmt: skip
    answer = await ask(lspan, "Conn.Drain")
    assert (possible(answer), ("b/b.go", "unresolved") in gaps(answer)) == (["b/b.go:9 unresolved!"], True)
    assert possible(await ask(lspan, "Conn.Close")) == ["b/b.go:10 unresolved"]
    assert (await lspan.call("rename", target="Conn.Close", new_name="Shut"))["error"] == "refused"
    write(lspan.root, {"b/b.go": None})
    assert possible(await ask(lspan, "Encode")) == ["a_gen.go:3 generated!"]
    assert (await lspan.call("rename", target="Encode", new_name="Enc"))["candidates"] == ["a_gen.go:3:15"]


async def test_a_vendored_copy_of_a_sibling_module(open_project):
    lspan = open_project({
        "lib/go.mod": "module example.com/lib\n\ngo 1.22\n", "lib/lib.go": "package lib\n\nfunc Only() {}\n",
        "app/go.mod": f"{GO_MOD}require example.com/lib v0.0.0\nreplace example.com/lib => ../lib\n",
        "app/main.go": 'package main\n\nimport "example.com/lib"\n\nfunc main() { lib.Only() }\n',
    })  # fmt: skip
    subprocess.run([(await provided("gopls")).runtimes["go"], "mod", "vendor"], cwd=lspan.root / "app", check=True)
    answer = await ask(lspan, "lib/lib.go#Only")
    assert (possible(answer), gaps(answer)) == (["app/main.go:5 generated!"], [("app/main.go", "unresolved")])


TS_CONFIG = (
    '{"compilerOptions": {"strict": true, "module": "esnext", "moduleResolution": "bundler"}, "include": ["src"]}'
)


async def test_typescript_siblings_build_output_and_components(open_project):
    lspan = open_project({
        ".gitignore": "dist\nnode_modules\n",
        "core/package.json": '{"name": "@acme/core", "types": "dist/index.d.ts"}', "core/tsconfig.json": TS_CONFIG,
        "core/src/index.ts": "export function greet() {}\nexport class MyButton {}\nconst helper = 1\n",
        "app/package.json": "{}", "app/tsconfig.json": TS_CONFIG,
        "app/src/main.ts": "import { greet } from '@acme/core'\ngreet()\n",
        "app/src/Page.vue": "<template><my-button/>{{ helper }}</template>\n",
    })  # fmt: skip
    answer = await ask(lspan, "greet")
    assert (possible(answer), gaps(answer)) == (
        ["app/src/main.ts:1 unresolved!", "app/src/main.ts:2 unresolved!"], [("app/src/main.ts", "unresolved")],
    )  # fmt: skip
    assert possible(await ask(lspan, "MyButton")) == ["app/src/Page.vue:1 other_language!"]
    assert possible(await ask(lspan, "helper")) == []
    write(lspan.root, {"core/dist/index.d.ts": "export declare function greet(): void\n", "node_modules/@acme/x": ""})
    (lspan.root / "node_modules/@acme/core").symlink_to("../../core")
    answer = await ask(lspan, "core/src/index.ts#greet")
    assert (possible(answer), answer["complete"]) == (
        ["app/src/main.ts:1 generated!", "app/src/main.ts:2 generated!"],
        False,
    )


async def test_committed_copies_and_patterns_of_what_is_unknown(open_project):
    lspan = open_project({
        "tsconfig.json": '{"compilerOptions": {"allowJs": true, "module": "commonjs"}}',
        "core/src/index.ts": "export function greet() {}\nexport class Cart { total = 1 }\n",
        "core/dist/index.d.ts": "export declare function greet(): void\n",
        "a.ts": "import { greet } from './core/dist'\nexport function f(x: any) {\n  const { total } = x\n  return total\n}\n",
        "b.js": "const { greet } = require('@acme/core')\ngreet()\n",
    })  # fmt: skip
    assert possible(await ask(lspan, "core/src/index.ts#greet"))[:2] == ["a.ts:1 generated!", "b.js:1 unresolved!"]
    assert possible(await ask(lspan, "Cart.total")) == ["a.ts:3 untyped!"]
    await lspan.whole("rename", target="Cart.total", new_name="sum", also=["likely"])
    assert "const { sum: total } = x" in (lspan.root / "a.ts").read_text()


async def test_a_field_as_a_key_that_tests_compare(open_project):
    lspan = open_project({
        "tsconfig.json": "{}", "a.ts": "export type A = { dueDate: number }\nexport type B = { dueDate: number }\n",
        "a.test.ts": "declare function equal(x: unknown): void\nequal([{ dueDate: 1 }])\nequal(`{\n  \"dueDate\": 1\n}`)\nconst own = { dueDate: 2 }\n",
        "__snapshots__/a.test.ts.snap": '  "dueDate": 1,\n',
    })  # fmt: skip
    refusal = await lspan.call("rename", target="A.dueDate", new_name="due")
    assert refusal["candidates"] == ["__snapshots__/a.test.ts.snap:1:4", "a.test.ts:2:10", "a.test.ts:4:4"]


async def test_a_method_that_a_missing_package_may_demand_stays(open_project):
    source = 'package m\n\nimport "example.com/m/pb"\n\ntype S struct{}\n\nfunc (S) Get() {}\n\nvar _ = pb.Serve(S{})\n'
    lspan = open_project({"go.mod": GO_MOD, "a.go": source})
    assert (await lspan.call("safe_delete", target="S.Get"))["error"] == "refused"
    assert (await lspan.call("rename", target="S.Get", new_name="Take"))["error"] == "refused"


async def test_java_type_errors_other_spellings_and_file_names(open_project):
    lspan = open_project({
        "crm/Lead.java": "package crm;\n@lombok.Data\npublic class Lead {\n  private String town;\n  public String getBadge() { return \"\"; }\n  public int score() { return 1; }\n}\n",
        "crm/Leads.java": "package crm;\ninterface Leads { Lead findByTownOrderByName(String value); }\n",
        "crm/Use.java": "package crm;\nclass Use {\n  int f(Lead lead) { return lead.getTown().lead().score(); }\n  void note() {}\n  Runnable g() { return this::note; }\n}\n",
        "crm/Form.java": "package crm;\n@lombok.Data\nclass Form { String rank; Object f() { return getRank(); } }\nclass Rated { String getRank() { return null; } }\n",
        "lead.html": '<p th:text="${lead.badge}"></p>\n',
        "Gross.kt": "class Gross : Lead()\n",
        "META-INF/services/crm.Leads": "crm.Other\n",
    })  # fmt: skip
    assert possible(await ask(lspan, "Lead.town")) == ["crm/Leads.java:2 untyped!", "crm/Use.java:3 unresolved!"]
    assert possible(await ask(lspan, "Lead.getBadge")) == ["lead.html:1 template!"]
    assert possible(await ask(lspan, "Rated.getRank")) == ["crm/Form.java:3 unresolved"]
    assert gaps(await ask(lspan, "Lead.score")) == [("crm/Use.java", "unresolved")]
    assert gaps(await lspan.call("implementations", target="crm.Lead")) == [("Gross.kt", "no_server")]
    assert (await lspan.whole("call_path", target="Use.g", to="Use.note"))["outcome"] == "found"
    assert (await lspan.call("rename", target="Leads", new_name="Pool"))["candidates"] == [
        "META-INF/services/crm.Leads"
    ]
    await lspan.whole("rename", target="Leads", new_name="Pool", also=["likely"])
    assert (lspan.root / "META-INF/services/crm.Pool").exists()


@pytest.mark.parametrize("absent", ["sparse", "submodule"])
async def test_tracked_sources_that_are_not_on_disk(open_project, absent):
    lspan = open_project({"lib/lib.py": LIBRARY, "svc/s.py": "from lib.lib import ship_order\ndef other(): ...\n"})
    commit_all(lspan.root)
    assert (await lspan.whole("references", target="ship_order"))["total"] == 1
    if absent == "sparse":
        git(lspan.root, "sparse-checkout", "set", "lib")
    else:
        git(lspan.root, "rm", "-rq", "svc")
        (write(lspan.root, {".gitmodules": '[submodule "svc"]\npath = svc\nurl = ../svc\n'}) / "svc").mkdir()
        git(lspan.root, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},svc")
        commit_all(lspan.root)
    expected = [("svc/s.py" if absent == "sparse" else "svc", "absent")]
    for tool in ("references", "call_hierarchy", "impact"):
        assert gaps(await lspan.call(tool, target="ship_order")) == expected, tool
    assert gaps(await lspan.call("unused")) == expected
    write(lspan.root, {"lib/own.py": "def f():\n    x = 1\n    return x\n"})
    assert (await lspan.whole("rename", target="lib/own.py:2:x", new_name="y"))["edits"] == 2
    write(lspan.root, {"lib/own.py": None})
    assert (await lspan.call("impact", since="HEAD"))["changed"] == []
    assert (await lspan.call("safe_delete", target="ship_order"))["candidates"] == [expected[0][0]]
    assert (await lspan.call("rename", target="ship_order", new_name="ship"))["error"] == "refused"


def test_the_default_view_shows_the_possible_places_after_the_uses(tmp_path, own_daemon):
    write(tmp_path / "p", {"lib.py": f"{LIBRARY}Cart().total()\n", "a.html": "{{ cart.total }}\n" * 7})
    done = command("references", "Cart.total", "--expect-none", "--paths", "a.html", cwd=tmp_path / "p", env=own_daemon)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "total: 0; possible: 7; likely: 7; findings: 7")
    rule = ("references", "Cart.total", "--expect-none", "--paths", "a.html", "--format", "github")
    assert command(*rule, cwd=tmp_path / "p", env=own_daemon).stdout.count("::error file=a.html") == 7
    shown = command("references", "Cart.total", cwd=tmp_path / "p", env=own_daemon).stdout.splitlines()
    assert shown[:3] == [
        "lib.py:7:8 call: Cart().total()", "possible_items:", "a.html:1:9 read (likely, template): {{ cart.total }}",
    ]  # fmt: skip
    assert len(shown) == 8
