"""The main job from real MCP clients, and the protocol's edges."""

import json

import pytest
import toon_format
from mcp import MCPError

from lspan.manual import reference
from mcp_front.table import TOOLS
from tests.harness.mcp_clients import RawClient, call, python_client
from tests.harness.node_tools import tokens, typescript_client
from tests.harness.support import LANGUAGES, REPOSITORY, contents, fake_row, shop, spelt, write

CORE = [
    "explore", "overview", "definition", "references", "symbol_info", "call_hierarchy", "find_symbol", "outline",
    "read", "diagnostics", "rename", "set_workspace_root", "ask", "domains", "tools", "run",
]  # fmt: skip


@pytest.mark.parametrize("language", LANGUAGES)
async def test_the_main_job_from_the_official_clients(tmp_path, language):
    root, name = shop(language, tmp_path / "shop"), spelt(language, "total")
    for client in ("old", "new", "legacy", "auto"):
        # Each client renames the method, so none is served another's answers from the cache.
        target, name = f"Cart.{name}", spelt(language, f"by{client}")
        calls = [
            [tool, {**given, "timeout": 600}]
            for tool, given in [
                ("definition", {"target": target}),
                ("references", {"target": target}),
                ("call_hierarchy", {"target": target, "depth": 2}),
                ("rename", {"target": target, "new_name": name}),
                ("diagnostics", {}),
            ]
        ]
        if client in ("old", "new"):
            done = await typescript_client(client, calls, "--root", root)
            results, version = done["results"], done.get("version", "2025")
        else:
            async with python_client("--root", root, mode=client) as python:
                results = [
                    (await python.call_tool(*each)).model_dump(by_alias=True, exclude_none=True) for each in calls
                ]
                version = python.protocol_version
        assert (version >= "2026") == (client in ("new", "auto"))
        assert not any(result.get("isError") or "structuredContent" in result for result in results), results
        answers = [toon_format.decode(result["content"][0]["text"].partition("\ndiff:\n")[0]) for result in results]
        assert [(each["complete"], each.get("total")) for each in answers] == [
            (True, 1),
            (True, 3),
            (True, 3),
            (True, None),
            (True, 0),
        ]
        assert sum(name.encode() in data for data in contents(root).values()) == 3
    async with python_client("--root", root, "--format", "json") as python:
        await call(python, "release")


@pytest.mark.parametrize(
    ("which", "names", "budget"), [("core", CORE, 2000), ("lazy", CORE[-3:], 400), ("all", None, 7500)]
)
async def test_the_listing_is_small_flat_and_starts_no_server(tmp_path, which, names, budget):
    write(tmp_path, {"a.py": "x = 1\n"})
    done = await typescript_client("old", [["workspaces", {}]], "--root", tmp_path, "--tools", which, "--no-daemon")
    assert [tool["name"] for tool in done["tools"]] == (names or [*(tool.name for tool in TOOLS), *CORE[-4:]])
    listing = json.dumps(done["tools"], separators=(",", ":"))
    assert await tokens(listing + done["instructions"]) <= budget
    assert not any(word in listing for word in ("$ref", "anyOf", "oneOf", "allOf"))
    destructive = {tool["name"] for tool in done["tools"] if tool["annotations"]["destructiveHint"]}
    writers = {"rename", "apply_plan", "undo", "run", *(tool.name for tool in TOOLS if tool.writes or tool.executes)}
    assert destructive == writers & {tool["name"] for tool in done["tools"]}
    assert toon_format.decode(done["results"][0]["content"][0]["text"])["items"][0]["servers"] == []


async def test_a_default_page_is_under_4000_tokens(tmp_path):
    line = (
        "result = work(first_argument={0}, second=[{0}, 'two'], third=other.thing[{0}]) + work_{0} * {0}  # why not\n"
    )
    write(tmp_path, {"a.py": "def work(): ...\n" + "".join(map(line.format, range(600)))})
    calls = [["references", {"target": "work"}], ["outline", {"path": "a.py"}], ["read", {"target": "a.py"}]]
    for result in (await typescript_client("old", calls, "--root", tmp_path))["results"]:
        assert await tokens(result["content"][0]["text"]) < 4000


async def test_meta_tools_errors_and_the_read_only_guard(tmp_path):
    write(tmp_path, {"a.py": "x = 1\n"})
    async with python_client("--root", tmp_path, "--format", "json", "--read-only") as client:
        assert "rename" not in [tool.name for tool in (await client.list_tools()).tools]
        assert "refactor" not in [item["domain"] for item in (await call(client, "domains"))["items"]]
        assert "to" in (await call(client, "tools", domain="hierarchy"))["items"][-1]["arguments"]
        found = await client.call_tool("run", {"tool": "find_file", "arguments": {"query": "a"}})
        assert found.structured_content == {"complete": True, "total": 1, "items": [{"file": "a.py"}]}
        rename = {"target": "x", "new_name": "y"}
        for tool, arguments in (("rename", rename), ("run", {"tool": "rename", "arguments": rename})):
            refused = await client.call_tool(tool, arguments)
            assert (refused.is_error, refused.structured_content["error"]) == (True, "refused")
        with pytest.raises(MCPError, match="Unknown tool"):
            await client.call_tool("nope", {})


def test_progress_cancellation_and_oversized_messages(tmp_path):
    write(tmp_path, {"root/a.fake": "work\nwork\n", "servers.toml": fake_row("hang", tmp_path / "mark")})
    with RawClient("--root", tmp_path / "root", "--no-daemon", env={"LSPAN_CONFIG_DIR": str(tmp_path)}) as client:
        client.ask(7, "references", target="work")
        assert client.receive()["params"]["message"] == "fake: starting"
        while not (tmp_path / "mark").exists():
            client.call("outline", path="a.fake")
        client.send(method="notifications/cancelled", params={"requestId": 7})
        while "was cancelled" not in client.call("log", server="fake")["log"]:
            client.call("outline", path="a.fake")

        client.ask(8, "read", target="x" * (17 << 20))
        assert (refusal := client.receive())["id"] == 8 and "16 MiB" in refusal["error"]["message"]
        client.send_line(b'{"jsonrpc":"2.0","id":9,"method":"ping","params":' + b"[" * 100_000 + b"]" * 100_000 + b"}")
        assert (refusal := client.receive())["id"] == 9 and "nests" in refusal["error"]["message"]
        assert client.call("references", target="work")["total"] == 1


def test_the_tool_reference_is_current():
    assert (REPOSITORY / "docs/tools.md").read_text() == reference(), "run: python -m lspan.manual > docs/tools.md"
