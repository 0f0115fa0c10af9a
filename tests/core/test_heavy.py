"""Files that are large in one way. `loop_lag` fails these if a request keeps the event loop."""

import pytest

from tests.harness.shapes import QUESTIONS, SHAPES


@pytest.mark.parametrize("name", SHAPES)
async def test_a_large_file_is_answered_in_turns(open_project, name):
    shape, uses = SHAPES[name]
    lspan = open_project(shape(uses))
    assert (await lspan.whole("outline", **QUESTIONS["outline"]))["total"] == (uses if name == "long file" else 1)
    assert (await lspan.whole("search_text", **QUESTIONS["search_text"]))["total"] == uses + 2
    assert (await lspan.whole("structural_search", **QUESTIONS["structural_search"]))["total"] >= uses - 1
    assert (await lspan.whole("replace_text", **QUESTIONS["replace_text"]))["replaced"] > uses
    if name != "deep nesting":  # which pyright gives up on
        assert (await lspan.whole("references", **QUESTIONS["references"]))["total"] == uses + 1
    lspan.dispatcher.caller.lasting = False  # so that impact is no job
    for tool in ("call_hierarchy", "rename", "impact"):
        answer = await lspan.call(tool, timeout=1.5, **QUESTIONS[tool])
        assert answer.get("error", "timeout") in ("timeout", "not_ready"), answer


async def test_a_name_is_looked_up_beside_a_long_line_that_repeats_it(open_project):
    values = f'work, "{"x" * 50}", ' * 17_000
    lspan = open_project({"home.py": "def work(): ...\n", "big.py": f"from home import work\nvalues = [{values}]\n"})
    assert (await lspan.whole("read", target="work"))["items"][0]["file"] == "home.py"


@pytest.mark.parametrize("separator", [" ", "\n"], ids=["line", "lines"])
async def test_many_spellings_outside_the_sources_are_counted_in_turns(open_project, separator):
    spelt = {"a.html": "<p>{{ cart.work }}</p>", "a.yml": "- home.Cart.work", "a.md": "The `work` of it."}
    files = {name: (text + separator) * 10_000 for name, text in spelt.items()}
    lspan = open_project({"home.py": "class Cart:\n    def work(self): ...\n", **files})
    answer = await lspan.call("references", target="Cart.work")
    assert answer["possible"] + answer["mentions"] == 30_000
