"""A program that was written against a release keeps working."""

import json

import pytest

from mcp_front.table import BY_NAME
from tests.harness.support import REPOSITORY
from tests.released import surface
from tests.released.installation import Installation
from tests.released.record import recorded

# A corrected wrong result is no break. Each is listed here with its reason.
CORRECTED = {
    # GitHub computes this hash itself.
    "7995b65, python: diagnostics bad --format sarif: "
    "lacks ['runs[].results[].partialFingerprints.primaryLocationLineHash: string']",
}


@pytest.mark.parametrize("part", surface.PARTS)
def test_nothing_released_is_removed_narrowed_or_newly_required(part, tmp_path):
    releases = recorded(f"surface/{part}.json")
    assert releases
    with Installation(REPOSITORY, tmp_path) as lspan:
        today = surface.PARTS[part](lspan)
    broken = [f"{name}, {why}" for name, text in releases.items() for why in surface.breaks(json.loads(text), today)]
    assert not set(broken) - CORRECTED, "\n".join(broken)


def test_every_tool_has_a_call_to_record():
    lines = [line for section in ("python", "editor", "scala") for line in surface.calls(section)]
    assert set(BY_NAME) <= {line.split()[0].replace("-", "_") for line in lines}, (
        "add a call to tests/released/calls.txt"
    )


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        ({"offers": ["a"]}, {"offers": ["a", "b"]}),
        ({"requires": ["a", "b"]}, {"requires": ["a"]}),
        ({"choices": ["a"]}, {"choices": ["a", "b"]}),
        ({"choices": ["a"]}, {}),
        ({"bounds": [1, 5]}, {"bounds": [0, 5]}),
        ({"bounds": [1, 5]}, {}),
        ({"positional": ["a"]}, {"positional": ["a", "b"]}),
    ],
)
def test_only_a_narrowing_is_a_break(narrow, wide):
    assert not list(surface.breaks({"x": narrow}, {"x": wide, "y": {}}))
    assert list(surface.breaks({"x": wide}, {"x": narrow}))


@pytest.mark.parametrize("key", ["type", "default", "exit", "error"])
def test_a_changed_or_missing_entry_is_a_break(key):
    assert list(surface.breaks({"x": {key: 1}}, {"x": {key: 2}})) == [f"x: {key} was 1 and is 2"]
    assert list(surface.breaks({"x": {key: 1}}, {})) == ["x: is gone"]
