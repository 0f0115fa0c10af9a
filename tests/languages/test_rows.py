"""The same questions to each server beyond the main ones."""

import os
import shutil
import subprocess
import sys

import pytest

from lsp_clients.install.locate import expand
from tests.harness.inprocess import InProcess
from tests.harness.support import contents, lines, provided, uses, write
from tests.languages.projects import PROJECTS

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("languages")]


@pytest.fixture(scope="module", params=PROJECTS)
async def shared(request, tmp_path_factory):
    project = PROJECTS[request.param]
    env = request.getfixturevalue("rust_env") if request.param == "rust-analyzer" else {}
    config = write(tmp_path_factory.mktemp("config"), {"servers.toml": project.rows})
    lspan = InProcess(write(tmp_path_factory.mktemp("root"), project.files), LSPAN_CONFIG_DIR=str(config), **env)
    lspan.project, lspan.server = project, request.param
    yield lspan
    await lspan.engine.close()


@pytest.fixture
def lspan(shared):
    """After each test, nothing may be in the tree but what the test wrote."""
    files = {name: text.encode() for name, text in shared.project.files.items()}
    yield shared
    now = contents(shared.root)
    write(shared.root, {name: files.get(name) for name in {*files, *now} if files.get(name) != now.get(name)})
    assert now.keys() <= {*files, shared.project.user[0]}


def marked(lspan, mark):
    files = sorted(lspan.project.files.items())
    return [
        f"{name}:{number}"
        for name, text in files
        for number, line in enumerate(text.split("\n"), 1)
        if line.endswith(mark)
    ]


def names(answer):
    return [item["name"] for item in answer["items"]]


async def compile_a_copy(lspan, folder):
    shutil.copytree(lspan.root, folder)
    words = expand(lspan.project.check, {"python": sys.executable})
    if words == ["{typescript}"]:
        found = await provided("typescript")
        words = expand(found.program.command[:2], found.runtimes)
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


async def test_references_are_whole_from_the_first_question(lspan):
    answer = await lspan.whole("references", target="Cart.total", detailed=True)
    assert (lines(answer), lines(answer, "possible_items")) == (marked(lspan, "TOTAL"), marked(lspan, "HIDDEN"))
    assert {item["kind"] for item in answer["items"]} == {"call"}
    assert await uses(lspan, "Priced.price") == await uses(lspan, "Book.price") == marked(lspan, "PRICE")
    assert marked(lspan, "PRICE")[0] in await uses(lspan, "discount")
    assert [item["server"] for item in (await lspan.whole("status"))["items"]] == [lspan.server]


async def test_navigation(lspan):
    call = next(each for each in marked(lspan, "TOTAL") if "api" in each)
    found = await lspan.whole("definition", target=f"{call}:total", body=True)
    assert "price()" in found["items"][0]["body"]
    assert "total" in (await lspan.whole("symbol_info", target=f"{call}:total"))["items"][0]["signature"]
    assert lines(await lspan.whole("definition", target=found["items"][0]["symbol"])) == lines(found)
    assert names(await lspan.whole("implementations", target="Priced")) == ["Book"]
    assert names(await lspan.whole("type_hierarchy", target="Book", direction="supertypes"))[0] == "Priced"
    assert names(await lspan.whole("members", target="Book")) == ["price"]
    assert "Priced.price" in (await lspan.whole("super_methods", target="Book.price"))["items"][0]["symbol"]
    assert "checkout" in names(await lspan.whole("call_hierarchy", target="Cart.total"))
    callees = await lspan.whole("call_hierarchy", target="checkout", direction="callees")
    assert {"total", "discount", "price"} <= set(names(callees))
    assert names(await lspan.whole("find_symbol", query="dicsount"))[0] == "discount"


async def test_every_change_shows_in_the_next_answer(lspan):
    (file, text), links = lspan.project.user, lspan.project.links
    usual = marked(lspan, "TOTAL")
    write(lspan.root, {file: text, **links})
    assert set(await uses(lspan, "Cart.total")) == {*usual, f"{file}:2"}
    for blank in range(1, 5):
        write(lspan.root, {file: "\n" * blank + text})
        assert set(await uses(lspan, "Cart.total")) == {*usual, f"{file}:{2 + blank}"}
    old = (lspan.root / file).stat()
    write(lspan.root, {file: "\n" * 4 + text.replace("total", "tally")})
    os.utime(lspan.root / file, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert await uses(lspan, "Cart.total") == usual
    assert lines(await lspan.whole("diagnostics", paths=[file], severity="error")) == [f"{file}:6"]
    write(lspan.root, {file: "\ufeff" + text.replace("\n", "\r\n")})
    assert set(await uses(lspan, "Cart.total")) == {*usual, f"{file}:2"}
    write(lspan.root, {file: None, **{name: lspan.project.files[name] for name in links}})
    assert await uses(lspan, "Cart.total") == usual


async def test_diagnostics_follow_an_edit_in_another_file(lspan):
    call = next(each for each in marked(lspan, "TOTAL") if "api" in each)
    declaring = {name: text for name, text in lspan.project.files.items() if "cart." in name}
    for attempt in range(3):
        write(lspan.root, {name: text.replace("total", f"sum{attempt}") for name, text in declaring.items()})
        assert call in lines(await lspan.whole("diagnostics", paths=[call.partition(":")[0]], severity="error"))
        write(lspan.root, {name: text + "\n" * attempt for name, text in declaring.items()})
        assert (await lspan.whole("diagnostics", severity="error"))["items"] == []


@pytest.mark.parametrize("target", ["Cart", "Cart.total", "Book.price", "Cart.items", "discount", "due", "Priced"])
async def test_a_rename_passes_the_compiler_and_is_undone(lspan, tmp_path, target):
    before, word = contents(lspan.root), target.rpartition(".")[2]
    target = f"{next(each for each in marked(lspan, 'TOTAL') if 'api' in each)}:due" if target == "due" else target
    answer = await lspan.whole(
        "rename", target=target, new_name=f"{word}2", also=marked(lspan, "HIDDEN") if word == "total" else []
    )
    assert answer["edits"] >= 2 and not [each for each in answer["diagnostics"] if each["severity"] == "error"]
    await compile_a_copy(lspan, tmp_path / "copy")
    assert len(await uses(lspan, "checkout", include_declaration=True)) == 1
    await lspan.whole("undo")
    assert contents(lspan.root) == before


async def test_a_clashing_name_is_refused(lspan):
    assert (await lspan.call("rename", target="Priced", new_name="Book")).get("error") == "refused"
