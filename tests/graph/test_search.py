"""The graph's search, which needs no server."""

import random

import pytest

from adapter.core import graph as graphs
from adapter.core.query import together
from lsp_clients.base import turns
from tests.graph.test_affected import run
from tests.harness.support import make_environment, write


def graph_of(query):
    return query.graph(query.catalog.named("pyright"))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("words", [0, 3, 1000])
async def test_it_finds_exactly_the_importers_however_it_searches(open_project, monkeypatch, seed, words):
    chance, names = random.Random(seed), [f"m{number}" for number in range(40)]
    imports = {name: chance.sample(names, chance.choice([0, 1, 1, 2])) for name in names}
    lspan = open_project({f"{name}.py": "".join(f"import {other}\n" for other in imports[name]) for name in names})
    monkeypatch.setattr(graphs, "_WORDS", words)
    monkeypatch.setattr(turns, "SLICE", 0.0001)  # so that the tasks below meet in the middle of a step

    async def ask(query):
        for changed in names[:8]:
            expected = {changed}
            while more := {name for name in names if expected.intersection(imports[name])} - expected:
                expected |= more
            affected = (await graph_of(query)).affected({f"{changed}.py": "unknown"})

            async def holds(name, affected=affected):
                return f"{name}.py" in affected

            assert await together(map(holds, names)) == [name in expected for name in names]
            assert affected.files()[0] == f"{changed}.py"
            assert sorted(affected.files()) == sorted(f"{name}.py" for name in expected)

    await run(lspan, ask)


async def test_a_library_that_requires_the_project_passes_a_change_on(open_project, tmp_path):
    files = {"shop/__init__.py": "", "through.py": "import addon.part\n", "apart.py": "import unrelated\n"}
    root = write(tmp_path / "root", files)
    installed = {
        "plugin-1.dist-info/METADATA": "Name: plugin\nRequires-Dist: Shop>=1; extra == 'all'\n",
        "an_addon-1.dist-info/METADATA": "Name: an-addon\nRequires-Dist: plugin\n",
        "an_addon-1.dist-info/RECORD": "addon/part.py,,\n",
        "unrelated-1.dist-info/RECORD": "unrelated.py,,\n",
    }
    write(make_environment(root / ".venv"), installed)

    async def ask(query):
        return (await graph_of(query)).affected({"shop/__init__.py": "unknown"}).files()

    assert await run(open_project(root), ask) == ["shop/__init__.py", "through.py"]


async def test_no_library_passes_on_a_change_to_a_go_program(open_project):
    files = {
        "go.mod": "module example.com/shop\n\ngo 1.22\n\nrequire example.com/absent v1.0.0\n",
        "cmd/main.go": "package main\n\nfunc main() {}\n",
        "kit/kit.go": "package kit\n",
        "user/user.go": 'package user\n\nimport _ "example.com/absent"\n',
    }

    async def ask(query):
        graph, found = await query.graph(query.catalog.named("gopls")), {}
        for file in ("cmd/main.go", "kit/kit.go"):
            earlier = graph.interface_of(file, f"{files[file]}\nvar Gone = 1\n".encode())
            found[file] = graph.affected({file: earlier}).files()
        return found

    expected = {"cmd/main.go": ["cmd/main.go"], "kit/kit.go": ["kit/kit.go", "user/user.go"]}
    assert await run(open_project(files), ask) == expected
