"""What the fixes and the formatter do around their servers. Their edits are tested in tests/cases."""

import asyncio

from tests.harness.cases.check import project_of
from tests.harness.support import fake_row, uses

JAVA = "src/main/java/p/Sums.java"


async def test_other_requests_never_see_the_text_between_two_steps(open_project):
    lspan = open_project(project_of("java/transform/sums.txt"))
    expected = await uses(lspan, f"{JAVA}#rate")
    formatting = asyncio.create_task(lspan.whole("format", paths=[JAVA], imports=True, preview=True))
    while not formatting.done():
        assert await uses(lspan, f"{JAVA}#rate") == expected
    await formatting


async def test_a_missing_helper_is_a_gap_and_a_server_that_cannot_format_says_so(open_project):
    row = '[servers.ruff]\ncommand = ["/no/ruff"]\n' + fake_row("none")
    lspan = open_project({"a.py": "re\n", "a.fake": "work\n"}, row)
    answer = await lspan.call("quick_fixes", target="a.py")
    assert ([each["title"] for each in answer["items"]], answer["gaps"][0]["what"]) == (
        ["Add `import re`"],
        "the fixes of ruff",
    )
    assert (await lspan.call("format", paths=["a.py"]))["error"] == "server_missing"
    assert (await lspan.call("format", paths=["a.fake"]))["error"] == "unsupported"
