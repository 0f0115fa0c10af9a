"""The further languages keep out of the way of projects and settings that do not ask for them."""

import subprocess
import sys

import pytest

from lsp_clients.config import catalog
from tests.harness.support import fake_row

PYTHON = {"a.py": "def work(): ...\nwork()\n"}


@pytest.mark.parametrize(
    ("files", "rows", "languages"),
    [
        ({"a.js": ""}, "", {"typescript"}),
        ({**PYTHON, "web/a.ts": "", "web/tsconfig.json": "{}"}, "", {"python", "typescript"}),
        ({**PYTHON, "a.ts": "", "web/tsconfig.json": "{}"}, "", {"python"}),
        ({**PYTHON, **{f"{number}.c": "" for number in range(21)}}, "", {"python", "cpp"}),
        ({**PYTHON, "a.c": ""}, "[servers.clangd]\nguest = false\n", {"python", "cpp"}),
        ({"a.ts": "", "a.js": "", "tsconfig.json": "{}"}, fake_row().replace('".fake"', '".ts"'), {"fake"}),
    ],
)
async def test_which_languages_a_root_has(open_project, files, rows, languages):
    assert set((await open_project(files, rows).whole("status"))["sources"]) == languages


@pytest.mark.parametrize("name", ["typescript", "clangd", "rust-analyzer", "metals", "ruff", "ty"])
async def test_a_users_own_row_takes_nothing_from_a_shipped_one_of_its_name(open_project, name):
    lspan = open_project({}, f'[servers.{name}]\nlanguage = "mine"\nextensions = [".py"]\ncommand = ["mine"]\n')
    spec = catalog.load(str(lspan.root), lspan.settings).for_file("a.py")
    assert (spec.name, spec.driver, spec.install, spec.may_be_incidental, spec.env) == (
        name,
        "generic",
        None,
        False,
        {},
    )


def test_reading_the_settings_loads_no_driver_and_each_shipped_row_finds_its_own():
    script = """
import sys
from lsp_clients.config import catalog
rows = catalog.shipped().servers.values()
print([name for name in sys.modules if name.startswith("lsp_clients.servers")])
from lsp_clients.servers.loader import planner_for
for row in rows:
    planner_for(row, None)
    assert "lsp_clients.servers." + row.driver.replace("-", "_") in sys.modules
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
