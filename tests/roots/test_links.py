"""The same questions about a library and its application, however the two are linked, and from either side."""

import pytest

from tests.harness.support import contents, slow, spelt
from tests.roots.projects import found, linked_pair, marked

LINKS = [
    ("python", "editable"), slow("python", "copy"), slow("python", "no environment"),
    ("go", "replace"), slow("go", "go.work"), ("go", "cache"), slow("go", "vendor"),
    ("typescript", "link"), ("typescript", "copy"), slow("java", "jar"),
]  # fmt: skip


@pytest.mark.parametrize(("language", "link"), LINKS)
async def test_questions_cover_a_library_and_its_user(open_project, tmp_path, language, link):
    library, application, env = await linked_pair(tmp_path, language, link)
    lspan, both = open_project(library, **env), (library, application)
    total, area = spelt(language, "Cart.total"), spelt(language, "Shape.area")
    total += "()" if language == "java" else ""
    assert found(await lspan.whole("references", target=total), library) == marked("use", library)

    for root, other in (both, both[::-1]):
        assert (await lspan.whole("set_workspace_root", path=str(root), others=[str(other)]))["others"] == [str(other)]
        uses = await lspan.whole("references", target=total)
        assert (found(uses, root), uses["possible"]) == (marked("use", *both), 0)
        for item in uses["items"]:
            target = f"{item['file']}:{item['line']}:{item['col']}"
            assert found(await lspan.whole("references", target=target), root) == marked("use", *both)
        assert found(await lspan.whole("references", target=area), root) == marked("area", *both)
        assert found(await lspan.whole("implementations", target=area), root) == marked("over", *both)
        assert found(await lspan.whole("implementations", target="Shape"), root) == marked("sub", *both)

        callers = (await lspan.whole("call_hierarchy", target=total, depth=2))["items"]
        above = {item["name"].lower(): {each["name"].lower() for each in item.get("children", ())} for item in callers}
        assert above.keys() == {"checkout", "pay"} and "main" in above["pay"]

    await lspan.whole("set_workspace_root", path=str(library), others=[str(application)])
    reached = {item["name"].lower(): item for item in (await lspan.whole("impact", target=total))["items"]}
    assert (reached["pay"]["root"], reached["pay"]["depth"], reached["main"]["depth"]) == (str(application), 1, 2)

    before = contents(application)
    renamed = await lspan.whole("rename", target=total, new_name=spelt(language, "sum"))
    assert renamed["applied"] and contents(application) == before
    assert (renamed["elsewhere"], found(renamed, library, "elsewhere_items")) == (1, marked("use", application))
