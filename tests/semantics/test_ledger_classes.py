"""Every spelling is in one class, and only evidence takes it out of `possible`."""

import random
from textwrap import dedent

from adapter.core.call import Call, deadlines
from adapter.semantics.ledger.account import ledger_of
from adapter.semantics.subject import subject_at
from adapter.semantics.targets.resolve import resolve
from tests.harness.commands import commit_all, git
from tests.harness.support import command, write

LIBRARY = dedent("""\
    def ship_order(size=1): ...
    class Cart:
        def total(self): ...
        def run(self): ...
    class Job:
        def run(self): ...
    """)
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
        answer = await lspan.call("references", target="lib.ship_order", detailed=True, include_declaration=True)
        others = sum(verdict == "other" for *_, verdict in found)
        assert answer["total"] + answer["possible"] + answer["mentions"] + others == len(grepped), seed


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
