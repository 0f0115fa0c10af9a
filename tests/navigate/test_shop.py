"""What the questions in tests/cases/*/shop cannot say of themselves."""

import pytest

from mcp_front.table import TOOLS
from tests.harness.cases.parse import read_all
from tests.harness.places import at
from tests.harness.support import LANGUAGES

LIBRARY_CALLS = {
    "python": at("shop/cart.py", "json.«»dumps"),
    "go": at("shop/cart.go", "strconv.«»Itoa"),
    "java": at("src/main/java/shop/Cart.java", "Integer.«»toString"),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_question_tool_is_asked(language):
    steps = [step for case in read_all() if case.id.startswith(f"{language}/shop/") for step in case.steps]
    asked = {step.command.split()[0].replace("-", "_") for step in steps}
    assert {tool.name for tool in TOOLS if tool.domain in ("navigate", "hierarchy", "search", "read")} <= asked


@pytest.mark.xdist_group("shops")
@pytest.mark.parametrize("language", LANGUAGES)
async def test_a_library_location_can_be_read(shops, language):
    found = (await shops[language].whole("definition", target=str(LIBRARY_CALLS[language])))["items"][0]
    read = await shops[language].whole("read", target=f"{found['file']}:{found['line']}-{found['line']}")
    assert read["items"][0]["text"][found["col"] - 1 :].startswith(found["name"])
    assert not found["file"].endswith(".pyi")
