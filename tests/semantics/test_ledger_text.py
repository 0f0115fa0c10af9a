"""How much a spelling weighs, by the way that it is written in each kind of text."""

import pytest

from tests.harness.ledger import ask
from tests.harness.support import GO_MOD, write

PYTHON = {
    "app/fn.py": "def ship_it(retries=1): ...\nclass Order:\n    due_date = 1\n    def future(self): ...\nclass Item(db.Model):\n    role = 1\n    owner = 1\n    owner_id = 1\nclass Size:\n    width = 1\n    PAGE_SIZE = 1\n"
}
GO = {
    "go.mod": GO_MOD,
    "m/m.go": 'package m\n\nvar commit = ""\n\ntype Conf struct {\n\tPort int\n\tPass string\n\tAgain string `validate:"eqfield=Pass"`\n}\n',
}
TYPESCRIPT = {
    "tsconfig.json": "{}",
    "a.ts": "export function shipIt() {}\nexport function twin() {}\n// c.html\nexport class Page { rows = [1]; title = ''; saveIt() {} }\n",
    "b.ts": "export function twin() {}\nexport class Other { title = '' }\n",
}
# The target, a further file with its text, and the class of the spelling there.
CASES = {
    "python": (PYTHON, [
        ("Order.due_date", "a.mako", "% if o.due_date:", "likely"),
        ("Order.due_date", "a.svg", "<text>{{ o.due_date }}</text>", "likely"),
        ("Order.due_date", "a.js", 'var a = "{{ o.due_date }}"', "likely"),
        ("Order.due_date", "a.jsx", "<p style={{ top: o.due_date }}/>", "possible"),
        ("Order.due_date", "a.py", "print('It is due %(due_date)s or later' % vars(o))", "doubtful"),
        ("Order.due_date", "a.py", "Template('It is due $due_date or later')", "possible"),
        ("Order.due_date", "a.py", "get('?order=due_date')", "possible"),
        ("Order.future", "a.html", '{% trans "We prevent any future use of them" %}', "mention"),
        ("Item", "a.py", "ForeignKey('Item')", "likely"),
        ("Item", "a.yml", "model: app.Item", "likely"),
        ("Order.future", "a.py", "Book('future')", "possible"),
        ("Item", "a.py", "ForeignKey('item.id')", "doubtful"),
        ("Item.role", "a.py", "def f(role): post(data={'role': 1})", "doubtful"),
        ("Item.owner", "a.py", "find(owner_id=1)", None),
        ("Size.width", "a.py", "def tag(**attributes): ...\ntag(width=1)", "possible"),
        ("Size.PAGE_SIZE", "a.py", "print(1)\nx = conf['PAGE_SIZE']", "doubtful"),
        ("Order.future", "a.html", "<!-- order -->{% future x %}", "possible"),
        ("Order.future", "a.html", "<a>\n  future</a>", "mention"),
        ("Order.future", "PKG-INFO", "order.future()", "mention"),
        ("ship_it", "a.pt", '<p tal:content="view/ship_it">', "possible"),
        ("ship_it", "run.sh", "python -m fire app.fn ship_it", "likely"),
        ("ship_it", "db.sql", "from app.fn import ship_it", "likely"),
        ("ship_it", "a.rules", "when an order arrives then call ship_it with that order", "doubtful"),
        ("ship_it", "a.py", "eval('fn.ship_it(1) + 2')", "likely"),
        ("ship_it", "a.py", "print('fn.ship_it() must not be called twice')", "possible"),
        ("app/fn.py:1:retries", "a.py", "from app.fn import ship_it\nopts = {'retries': 3}\nship_it(**opts)", "likely"),
        ("app/fn.py#ship_it", "v.py", "import k\nk.ship_it()", "likely"),
    ]),
    "go": (GO, [
        ("commit", ".goreleaser.yml", "ldflags: -X example.com/m/m.commit=1", "likely"),
        ("commit", "release.sh", "git commit", None),
        ("commit", "n/n.go", "package n\n\nimport _ \"unsafe\"\n\n//go:linkname c example.com/m/m.commit\nvar c string", "likely"),
        ("Conf.Port", "conf.json", '{"port": 80}', "doubtful"),
        ("Conf.Port", "n/n.go", 'package n\n\nvar _ = "port"', None),
        ("Conf.Pass", "m/m.go", GO["m/m.go"], "doubtful"),
    ]),
    "typescript": (TYPESCRIPT, [
        ("shipIt", "A.vue", 'import { one, two, shipIt, four, five, six } from "./a"', "likely"),
        ("a.ts#twin", "A.vue", 'import { twin } from "~/b"', None),
        ("Page.rows", "c.html", "@for (r of rows; track r) { }", "likely"),
        ("Page.title", "c.html", "<p>{{ title }}</p>", "doubtful"),
        ("Page.saveIt", "c.ts", 'export const t = `<button (click)="saveIt()">Save the thing</button>`', "likely"),
        ("shipIt", "c.ts", "const p: string = './a'\nimport(p).then(({ shipIt }) => 1)\nexport {}", "likely"),
        ("shipIt", "c.ts", "declare const vi: any\nvi.mock('./a', () => ({ shipIt: () => 1 }))\nexport {}", "likely"),
    ]),
}  # fmt: skip
FALLBACK = {"k/__init__.py": "try:\n    from app.fn import ship_it\nexcept ImportError:\n    def ship_it(): ...\n"}


async def class_in(lspan, target, file):
    answer = await ask(lspan, target, paths=[file])
    if answer["likely"]:
        return "likely"
    if not answer["possible"]:
        return "mention" if answer["mentions"] else None
    refusal = await lspan.call("rename", target=target, new_name="Fresh", preview=True)
    return "doubtful" if any(each.startswith(file) for each in refusal.get("candidates", ())) else "possible"


@pytest.mark.parametrize("language", CASES)
async def test_each_way_of_writing_a_name(open_project, language):
    base, cases = CASES[language]
    lspan, found = open_project(base), []
    for target, file, text, _ in cases:
        files = {file: f"{text}\n", **(FALLBACK if file == "v.py" else {})}
        write(lspan.root, files)
        found.append((target, file, text, await class_in(lspan, target, file)))
        write(lspan.root, {name: base.get(name) for name in files})
    assert [each for each in found if each not in cases] == []


async def test_strings_change_together_or_not_at_all(open_project):
    code = "def f(order):\n    return order == 'due_date'\n"
    lspan = open_project({**PYTHON, "a.html": "{{ o.due_date }}", "a.py": code})
    refusal = await lspan.call("rename", target="Order.due_date", new_name="due", also=["likely"])
    assert refusal["candidates"] == ["a.py:2:22"]
