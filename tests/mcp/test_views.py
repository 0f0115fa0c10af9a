"""What an agent reads over MCP by default."""

import toon_format
from hypothesis import given
from hypothesis import strategies as st

from adapter.model.answers import Answer
from adapter.model.tools.read import ReadResult
from tests.harness.mcp_clients import python_client
from tests.harness.support import write
from toon.views import AGENT, render

SOURCE = 'def greet(name):\n\tsaid = "a, b: \\n"  \n\n\treturn said + name'


@given(st.text('ab`\n\t "\\:,\x0cé'))
def test_a_block_holds_its_text_as_it_is_and_only_its_own_fence_ends_it(source):
    item = {"file": "a.md", "line": 3, "col": 1, "start_line": 3, "end_line": 3, "text": source}
    head, _, shown = render(Answer({"complete": True, "items": [item]}, ReadResult), AGENT).partition("\nitems:\n")
    place, opening, *lines, closing = shown.split("\n")
    assert (toon_format.decode(head), place) == ({"complete": True}, "a.md:3:1")
    assert opening == f"{closing}lines 3-{2 + len(lines)}"
    assert "\n".join(lines) == source and closing not in source


async def test_source_and_diffs_are_not_escaped_unless_toon_is_asked_for(tmp_path):
    write(tmp_path, {"a.txt": f"{SOURCE}\n"})
    async with python_client("--root", tmp_path) as client:
        read = await client.call_tool("read", {"target": "a.txt:1-4"})
        assert read.content[0].text.endswith(f"```lines 1-4\n{SOURCE}\n```")
        edit = {"path": "a.txt", "old": SOURCE, "new": 'say "b"', "preview": True}
        assert '\n+say "b"\n' in (await client.call_tool("replace_text", edit)).content[0].text
    async with python_client("--root", tmp_path, "--format", "toon") as client:
        (item,) = toon_format.decode((await client.call_tool("read", {"target": "a.txt:1-4"})).content[0].text)["items"]
        assert [line["text"] for line in item["code"]] == SOURCE.split("\n")
