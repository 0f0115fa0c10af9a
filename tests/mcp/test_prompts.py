"""The common jobs as MCP prompts, and the tools that a client must not defer."""

import re

import pytest
from mcp import MCPError

from mcp_front.prompts import PROMPTS
from mcp_front.table import BY_NAME
from tests.harness.mcp_clients import python_client


@pytest.mark.parametrize("prompt", PROMPTS, ids=lambda prompt: prompt.name)
def test_a_prompt_declares_the_tools_that_it_names(prompt):
    assert set(re.findall(r"`(\w+)`", prompt.steps)) - {"ask"} == set(prompt.tools)


async def test_a_prompt_is_offered_only_with_its_tools(tmp_path):
    async with python_client("--root", tmp_path, "--read-only") as client:
        assert [prompt.name for prompt in (await client.list_prompts()).prompts] == ["review_change"]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_client_gets_a_prompt_with_its_arguments(tmp_path, mode):
    async with python_client("--root", tmp_path, "--tools", "all", mode=mode) as client:
        listed = [prompt.name for prompt in (await client.list_prompts()).prompts]
        assert listed == ["review_change", "rename_safely", "find_cause"]
        (message,) = (await client.get_prompt("rename_safely", {"target": "A.{b}", "new_name": "c"})).messages
        assert message.content.text.startswith("Rename A.{b} to c,")
        for name, said in (("rename_safely", "needs target"), ("nothing", "Unknown prompt")):
            with pytest.raises(MCPError, match=said):
                await client.get_prompt(name)
        loaded = {
            tool.name for tool in (await client.list_tools()).tools if tool.meta == {"anthropic/alwaysLoad": True}
        }
        assert loaded == {name for name, tool in BY_NAME.items() if tool.core}
