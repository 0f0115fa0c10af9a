"""The judge must be able to fail."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from bench.judge import subjects
from tests.harness.commands import commit_all, git

LSPAN = Path(sys.executable).with_name("lspan")
SHOP = """
RATE = 2


class Cart:
    size = 1

    def total(self):
        return RATE


def used():
    return Cart().total()


def hidden():
    return 1


def optional():
    return 1
"""
# Names written backwards are uses that no tool can see.
CHECK = """
import shop

print("ok", shop.used())
print("ok", vars(shop)["neddih"[::-1]]())
if "lanoitpo"[::-1] in vars(shop):
    print("ok")
"""


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "shop"
    folder.mkdir()
    (folder / "shop.py").write_text(SHOP)
    (folder / "check.py").write_text(CHECK)
    commit_all(folder)
    return folder


def judge(root, *options, lspan=LSPAN):
    command = f"echo >> ../builds; {sys.executable} -B check.py"
    arguments = [root, command, "--passed", "(?m)^ok", "--lspan", lspan, "--memory", root.parent / "memory", *options]
    return subprocess.run(
        [sys.executable, "-m", "bench.judge", *arguments], cwd=Path(__file__).parents[2], capture_output=True, text=True
    )


def outcomes(done):
    return dict(re.findall(r"^\d+/\d+ (.*): (.*)", done.stdout, re.MULTILINE))


def test_a_failing_build_and_a_lost_test_are_both_breaks(root):
    done = judge(root, "--only", "used", "hidden", "optional", "--tools", "rename")
    assert outcomes(done) == {
        "rename shop.py#used": "applied",
        "rename shop.py#hidden": "broken",
        "rename shop.py#optional": "broken",
    }, done.stderr
    assert done.returncode == 1 and "KeyError: 'hidden'" in done.stdout and "2 of 3 tests" in done.stdout
    assert not git(root, "status", "--porcelain")


def test_an_undo_that_leaves_a_byte_is_found_and_a_passed_tree_is_built_once(root):
    careless = root.parent / "careless"
    careless.write_text("""#!/bin/sh\n[ "$1" = rename ] && echo >> shop.py\necho '{"applied": true}'\n""")
    careless.chmod(0o755)
    done = judge(root, "--only", "used", "hidden", "--tools", "rename", lspan=careless)
    assert list(outcomes(done).values()) == ["not restored"] * 2 and done.returncode == 1
    assert (root.parent / "builds").read_text().count("\n") == 2
    assert (root / "shop.py").read_text() == SHOP


def test_uncommitted_work_is_left_alone(root):
    (root / "notes.txt").write_text("mine")
    done = judge(root, "--only", "used")
    assert done.returncode and "has changes" in done.stderr and (root / "notes.txt").exists()


def test_the_first_picks_hold_every_sort_with_and_without_uses(root):
    declared = subjects.declared(root, [])
    picked = subjects.seeded(declared, 6, seed=1)
    assert {(each.sort, each.uses > 0) for each in picked} == {
        ("constant", True),
        ("type", True),
        ("field", False),
        ("method", True),
        ("function", True),
        ("function", False),
    }
    assert subjects.seeded(declared, 7, seed=1)[:6] == picked
