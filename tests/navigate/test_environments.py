"""Projects whose environment is out of the ordinary, or broken."""

import base64
import hashlib
import os
from textwrap import dedent

import pytest

from lsp_clients.config.rows import Runtime
from lsp_clients.install import installer, locate
from tests.harness.commands import commit_all, git
from tests.harness.support import GO_MOD, make_environment, provided, uses, write


async def test_subprojects_use_their_own_environments(open_project, tmp_path):
    files = {"lib/pyproject.toml": "", "lib/src/shared.py": "def work(): ...\n"}
    for name in ("uv", "poetry", "conda"):
        files |= {f"{name}/pyproject.toml": "", f"{name}/main.py": f"import shared, only{name}\nshared.work()\n"}
    root = write(tmp_path / "mono", {**files, "conda/environment.yml": "name: mine\n"})
    mark = base64.urlsafe_b64encode(hashlib.sha256(bytes(root / "poetry")).digest()).decode()[:8]
    prefixes = {
        "conda": tmp_path / "envs/mine",
        "poetry": tmp_path / f"poetry/virtualenvs/app-{mark}-py3.11",
        "uv": root / "uv/.venv",
    }
    for name, prefix in prefixes.items():
        make_environment(prefix, **{f"only{name}_py": "import shared\nshared.work()", "lib_pth": str(root / "lib/src")})
    write(tmp_path, {"home/.conda/environments.txt": f"{prefixes['conda']}\n"})
    lspan = open_project(root, HOME=str(tmp_path / "home"), POETRY_CACHE_DIR=str(tmp_path / "poetry"))
    assert await uses(lspan, "work") == [f"{name}/main.py:2" for name in prefixes]
    assert (await lspan.whole("diagnostics"))["items"] == []
    shown = {item["project"]: item["environment"] for item in (await lspan.whole("status"))["items"]}
    assert all(shown[name].endswith(f"{prefix}/bin/python") for name, prefix in prefixes.items())
    write(root, {"lib/src/extra.py": "def more(): ...\n", "uv/main.py": "import extra\nextra.more()\n"})
    assert await uses(lspan, "more") == ["uv/main.py:2"]


async def test_gowork_is_part_of_a_cached_answers_key(open_project):
    lspan = open_project(
        {
            "go.work": dedent("""\
                go 1.22

                use (
                \t./a
                \t./b
                )
                """),
            "a/go.mod": "module a\n\ngo 1.22\n",
            "a/a.go": "package a\n\nfunc Work() {}\n",
            "b/go.mod": "module b\n\ngo 1.22\n",
            "b/b.go": dedent("""\
                package b

                import "a"

                var _ = a.Work
                """),
        }
    )
    with_work, without = (open_project(lspan.root, GOWORK=mode, LSPAN_CACHE_MB="16") for mode in ("", "off"))
    assert (await with_work.whole("diagnostics"))["errors"] == 0
    assert (await without.call("diagnostics"))["errors"] > 0


async def test_a_broken_go_mod_is_never_a_complete_answer(open_project):
    files = {
        "a/a.go": "package a\n\nfunc Work() {}\n",
        "b/b.go": dedent("""\
            package b
            import "example.com/m/a"
            var _ = a.Work
            """),
    }
    lspan = open_project({"go.mod": GO_MOD + "nonsense here\n", **files})
    assert not (await lspan.call("references", target="Work")).get("complete")
    write(lspan.root, {"go.mod": GO_MOD})
    assert await uses(lspan, "Work") == ["b/b.go:3"]


LIB = "package lib;\npublic class Lib { public static int work() { return 1; } }\n"
APP = dedent("""\
    package app;
    import static lib.Lib.work;
    /** See {@link lib.Lib#work()}. */
    class App { int v = work(); }
    """)


@pytest.mark.slow
async def test_a_gradle_build(open_project, tmp_path):
    settings = open_project({}).settings
    gradle = Runtime("gradle", conda=["gradle 9.*"])
    await installer.install_runtime(gradle, settings, print)
    lspan = open_project({
        "settings.gradle": "include 'lib', 'app'\n",
        "lib/build.gradle": "plugins { id 'java' }\n", "lib/src/main/java/lib/Lib.java": LIB,
        "app/build.gradle": "plugins { id 'java' }\ndependencies { implementation project(':lib') }\n",
        "app/src/main/java/app/App.java": APP,
    }, PATH=f"{(await provided('jdtls')).env['PATH']}{os.pathsep}{locate.runtime_prefix(gradle, settings)}/bin")  # fmt: skip
    commit_all(lspan.root)
    assert await uses(lspan, "work") == [f"app/src/main/java/app/App.java:{line}" for line in (2, 3, 4)]
    assert git(lspan.root, "status", "--porcelain", "--ignored") == ""
