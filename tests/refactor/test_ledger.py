"""An edit that would break the program is refused, and says what would settle it."""

import json
import subprocess
import sys

import pytest

from tests.harness.profiles import Profiled
from tests.harness.support import GO_MOD, contents, make_environment, provided, write

FIXTURE = "import pytest\n@pytest.fixture\ndef basket(): return [1]\n"
USERS = {"test_a.py": "def test_one(basket):\n    assert basket\n", "test_b.py": "def test_two(basket): ...\n"}
# Each has tests that pass, and that a rename of the server's uses alone would break.
PROGRAMS = {
    "fixture": ("conftest.basket", {"conftest.py": FIXTURE, **USERS}),
    "a fixture's parameter": ("test_a.py:1:basket", {"conftest.py": FIXTURE, **USERS}),
    "parametrize": ("test_a.py:3:size", {
        "test_a.py": "import pytest\n@pytest.mark.parametrize('size, want', [(1, 2)])\ndef test_it(size, want): assert size < want\n"}),
    "forwarded keyword": ("test_a.py:2:colour", {
        "test_a.py": "class Base:\n    def __init__(self, colour=0, **rest): self.shade = colour\nclass Kid(Base):\n    def __init__(self, **kw): super().__init__(**kw)\ndef test_it(): assert Kid(colour=1).shade\n"}),
    "passed on": ("test_a.py:2:colour", {
        "test_a.py": "import threading\ndef paint(colour): return colour\ndef test_it(): assert paint(**threading.Thread(target=paint, kwargs={'colour': 1})._kwargs)\n"}),
    "replace": ("Crate.label", {
        "test_a.py": "from dataclasses import dataclass, replace\n@dataclass\nclass Crate:\n    label: str\ndef test_it(): assert replace(Crate(''), label='b').label\n"}),
    "pythonpath": ("money", {
        "pytest.ini": "[pytest]\npythonpath = lib\n", "lib/helpers/fmt.py": "def money(): return 1\n",
        "tests/test_a.py": "from helpers.fmt import money\ndef test_it(): assert money()\n"}),
    "patch": ("work", {
        "lib.py": "def work(): ...\n", "app.py": "from lib import work\n",
        "test_a.py": "from unittest.mock import patch\n@patch('app.work')\ndef test_it(_): ...\n"}),
    "lookup": ("Order.placed", {
        "test_a.py": "class Model:\n    def has(self, **keys): return all(hasattr(self, key.split('__')[0]) for key in keys)\nclass Order(Model):\n    placed = 1\ndef test_it(): assert Order().has(placed__gt=0)\n"}),
    "template": ("Cart.total", {
        "page.tmpl": "{cart.total}", "test_a.py": "class Cart:\n    total = 1\ndef test_it(): assert open('page.tmpl').read().format(cart=Cart())\n"}),
    "doctest": ("work", {
        "pytest.ini": "[pytest]\naddopts = --doctest-modules\n", "lib.py": "def work():\n    '''Does work.\n\n    >>> work()\n    '''\n"}),
    "module": ("tasks.py", {
        "tasks.py": "def work(): ...\n",
        "test_a.py": "from unittest.mock import patch\n@patch('tasks.work')\ndef test_it(_): ...\n"}),
}  # fmt: skip


def passes(root):
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "-o", "python_files=test_*.py"]
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, cwd=root, env=env, capture_output=True).returncode == 0


@pytest.mark.parametrize("case", PROGRAMS)
async def test_a_rename_refuses_for_a_likely_place_and_also_follows_it(open_project, case):
    target, files = PROGRAMS[case]
    lspan = open_project(files)
    before = contents(lspan.root)
    refusal = await lspan.call("rename", target=target, new_name="fresh")
    assert (refusal["error"], contents(lspan.root)) == ("refused", before)
    await lspan.whole("rename", target=target, new_name="fresh", keep=["rest"])
    assert not passes(lspan.root)
    await lspan.whole("undo")
    plans = [
        await lspan.whole("rename", target=target, new_name="fresh", also=also, preview=True)
        for also in (refusal["candidates"], ["likely"])
    ]
    assert plans[0]["diff"] == plans[1]["diff"]
    await lspan.whole("apply_plan", plan=plans[0]["plan"])
    assert passes(lspan.root)


async def test_also_and_keep_settle_places_one_by_one(open_project):
    lspan = open_project({
        "lib.py": "class Cart:\n    def run(self): ...  # run it\nclass Job:\n    def run(self): ...\n",
        "a.py": "def f(cart, x):\n    cart.run()\n    x.run()\ndef g(job):\n    job.run()\n",
    })  # fmt: skip
    question = {"target": "Cart.run", "new_name": "go"}
    assert (await lspan.call("rename", **question))["candidates"] == ["a.py:2:10", "a.py:3:7"]
    assert (await lspan.call("rename", **question, also=["a.py:2"]))["candidates"] == ["a.py:3:7"]
    for wrong in ({"also": ["a.py:1"]}, {"also": ["a.py:2"], "keep": ["a.py"]}):
        assert (await lspan.call("rename", **question, **wrong))["error"] == "bad_argument"
    done = await lspan.whole("rename", **question, also=["a.py:2:10", "lib.py:2:run"], keep=["a.py:3:7"])
    assert (done["edits"], done["leftovers"]) == (3, 2)
    assert "def go(self): ...  # go it" in (lspan.root / "lib.py").read_text()


async def test_a_plan_is_a_conflict_once_a_template_spells_its_name(open_project):
    lspan = open_project({"lib.py": "class Cart:\n    def total(self): ...\n"})
    plan = (await lspan.whole("rename", target="Cart.total", new_name="sum", preview=True))["plan"]
    preview = await lspan.whole("apply_plan", plan=plan, preview=True)
    write(lspan.root, {"preview.json": json.dumps(preview), "preview.diff": preview["diff"]})
    await lspan.whole("apply_plan", plan=plan, preview=True)
    write(lspan.root, {"page.html": "{{ cart.total }}"})
    assert (await lspan.call("apply_plan", plan=plan))["error"] == "conflict"


FRAMEWORK = """
class View:
    def render(self): return getattr(self, "item_title")() + self.Meta.order
def route(f): return f
"""


async def test_a_name_that_only_a_library_spells_stays(open_project):
    lspan = open_project({
        "app.py": "from frame import View, route\nclass Feed(View):\n    class Meta:\n        order = 1\n"
        "    def item_title(self): ...\n    def on_start(self): ...\n    def helper(self): self.item_title()\n"
        "Feed().helper()\n@route\ndef profile(): ...\n",
        "site/settings.py": "STATIC_URL = ''\n", "config.py": "class Testing:\n    CSRF = False\ndef create_app(): ...\n",
        "plugin.py": "hooks = []\n", "tool.ini": "load = plugin\n",
        "api_pb2.py": "# Generated by a tool. DO NOT EDIT.\nclass Reply: ...\n",
    })  # fmt: skip
    make_environment(lspan.root / ".venv", frame_py=FRAMEWORK)
    for target in (
        "item_title",
        "Feed.Meta",
        "Meta.order",
        "on_start",
        "profile",
        "STATIC_URL",
        "hooks",
        "Reply",
        "create_app",
    ):
        refusal = await lspan.call("rename", target=target, new_name="fresh")
        assert (refusal.get("error"), len(refusal["candidates"])) == ("refused", 1), target
    for target in ("Feed.Meta", "Meta.order", "STATIC_URL", "CSRF"):
        assert (await lspan.call("safe_delete", target=target))["error"] == "refused", target
    assert (await lspan.whole("rename", target="helper", new_name="fresh"))["edits"] == 2


async def test_a_move_that_leaves_a_dotted_path_behind_is_incomplete(open_project):
    lspan = open_project({"app/tasks.py": "def work(): ...\n", "cron.yml": "# app.tasks\nrun: app.tasks:work\n"})
    answer = await lspan.call("move", target="app/tasks.py", to="app/jobs.py")
    assert (answer["applied"], answer["leftovers"]) == (True, 2)
    assert [(gap["what"], gap["why"][:6]) for gap in answer["gaps"]] == [("cron.yml", "line 2")]


async def test_what_jdtls_renames_beyond_the_uses(open_project):
    lspan = open_project({
        "Shop.java": "class Shop { void find(long id) {} }\n",
        "Pool.java": "class Pool { void find(long id) {} }\n",
        "Lead.java": "class Lead { private int town; int getTown() { return town; } }\n",
        "Gross.kt": "fun f(lead: Lead) = lead.getTown()\n",
        "Use.java": "class Use { void f(Shop shop, Pool pool) { shop.find(1); pool.find(shop.getId()); } }\n",
    })  # fmt: skip
    assert (await lspan.call("rename", target="Lead.town", new_name="city"))["candidates"] == ["Gross.kt:1:29"]
    await lspan.whole("rename", target="Shop.find", new_name="seek")
    assert "shop.seek(1); pool.find(" in (lspan.root / "Use.java").read_text()


async def test_a_receiver_that_is_named_after_its_class_is_doubtful(open_project):
    lspan = open_project({
        "a.py": "class TagListContext:\n    items = [1]\nprint(TagListContext.items)\nDB_ENGINE = os.getenv('DB_ENGINE')\n",
        "a.html": "{{ tag_list.items }}\n", "b.html": "{{ options.items }}\n", "run.sh": "export DB_ENGINE=x\necho $DB_ENGINE\n",
    })  # fmt: skip
    assert (await lspan.call("rename", target="TagListContext.items", new_name="all"))["candidates"] == ["a.html:1:13"]
    assert (await lspan.whole("references", target="DB_ENGINE"))["likely"] == 0


async def test_the_ide_profile_can_settle_a_refusal(open_project):
    lspan = open_project({"lib.py": "class Cart:\n    def total(self): ...\n", "page.html": "{{ cart.total }}"})
    ide, question = Profiled(lspan, "ide-index"), {"file": "lib.py", "line": 2, "column": 9, "newName": "sum"}
    assert "page.html:1:9" in await ide.error("ide_refactor_rename", **question)
    await ide("ide_refactor_rename", **question, also=["likely"])
    assert (lspan.root / "page.html").read_text() == "{{ cart.sum }}"


async def test_a_file_whose_imports_cannot_follow_moves_only_by_force(open_project):
    lspan = open_project({"tsconfig.json": "{}", "a.ts": "export const a = 1\n"})
    assert (await lspan.call("move", target="a.ts", to="lib/a.ts"))["error"] == "unsupported"
    assert (await lspan.whole("move", target="a.ts", to="lib/a.ts", force=True))["applied"]


async def test_go_examples_follow_their_subject(open_project):
    lspan = open_project({
        "go.mod": GO_MOD,
        "g.go": "package g\n\ntype Box struct{}\n\nfunc (Box) Weigh() {}\n",
        "g_test.go": "package g\n\nfunc ExampleBox() {}\nfunc ExampleBox_Weigh_twice() {}\n",
    })  # fmt: skip
    await lspan.whole("rename", target="Box.Weigh", new_name="Mass")
    await lspan.whole("rename", target="Box", new_name="Crate")
    assert "ExampleCrate_Mass_twice" in (lspan.root / "g_test.go").read_text()
    subprocess.run([(await provided("gopls")).runtimes["go"], "vet", "."], cwd=lspan.root, check=True)


async def test_safe_delete_gives_the_place_of_each_reason(open_project):
    lspan = open_project({
        "a.py": "def hook(f): return f\n@hook\ndef marked(): ...\nclass V:\n    def visit_x(self): ...\n",
        "b.py": "def f(v, kind):\n    return getattr(v, 'visit_' + kind)\n",
        "c.py": "def alone(): ...\n", "run.sh": "python -c 'import c; c.alone()'\n",
    })  # fmt: skip
    for target, place in {"marked": "a.py:2:1", "visit_x": "b.py:2:24", "c.py": "run.sh:1:24"}.items():
        assert place in (await lspan.call("safe_delete", target=target))["candidates"], target


async def test_format_keeps_an_imported_fixture(open_project):
    lspan = open_project({
        "kit.py": FIXTURE, "test_a.py": f"import os\nfrom kit import basket\n{USERS['test_a.py']}",
        "sub/conftest.py": "from kit import basket\n", "sub/test_b.py": USERS["test_b.py"],
    })  # fmt: skip
    await lspan.whole("format", imports=True)
    assert (passes(lspan.root), "import os" in (lspan.root / "test_a.py").read_text()) == (True, False)
