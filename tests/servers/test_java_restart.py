"""jdtls goes on from its saved workspace, unless a new import might differ. Its answers are those of a new import."""

import os
import shutil
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from lsp_clients.servers import jdtls_saved
from lsp_clients.servers.jdtls_saved import may_change_the_build, surroundings
from tests.harness.pipeline import program
from tests.harness.support import lines, pom, uses, write

APP = "src/main/java/app"
EXCLUDING = """<build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version>
<configuration><excludes><exclude>**/Old*.java</exclude></excludes></configuration></plugin></plugins></build>"""
SOURCES = {
    f"{APP}/Box.java": "package app;\npublic class Box {\n  public int size;\n}\nclass Lid { int width; }\n",
    f"{APP}/Bag.java": "package app;\nclass Bag {}\nclass Strap { int length; }\n",
    f"{APP}/Main.java": "package app;\nimport gone.*;\nclass Main {\n"
    "  int of(Box box, Lid lid, Strap strap) { return box.size + lid.width + strap.length; }\n}\n",
    "src/main/java/gone/Gone.java": "package gone;\npublic class Gone { int size = new app.Box().size; }\n",
}


def has_resumed(lspan):
    (session,) = lspan.engine.lifecycle.running()
    return session.folder.is_restored


async def problems(lspan):
    return [f"{item['file']}:{item['line']} {item['code']}" for item in (await lspan.whole("diagnostics"))["items"]]


async def assert_declared(lspan, field, place):
    assert lines(await lspan.whole("definition", target=f"{APP}/Main.java:4:{field}")) == [f"{APP}/{place}"]


async def test_what_changed_while_no_server_ran_is_seen(open_project):
    old = {f"{APP}/OldBox.java": 'package app;\nclass OldBox { int size = "" + new Box().size; }\n'}
    lspan = open_project({"pom.xml": pom(inside=EXCLUDING), **SOURCES, **old})
    assert await problems(lspan) == [f"{APP}/Main.java:2 UnusedImport"] and not has_resumed(lspan)

    await lspan.call("release")
    await lspan.engine.lifecycle.sweep(anyway=True)
    assert list(Path(lspan.settings.state_dir, "java-index").rglob("*.index")), "the JDK would be indexed again"
    write(
        lspan.root,
        {
            f"{APP}/Bag.java": "package app;\nclass Bag {}\n\nclass Strap { int length; }\n",
            "src/main/java/gone/Gone.java": None,
            "src/main/java/far/away/New.java": "package far.away;\nclass New { int size = new app.Box().size; }\n",
            "README.md": "Boxes.\n",
        },
    )
    await assert_declared(lspan, "width", "Box.java:5")
    await assert_declared(lspan, "length", "Bag.java:4")
    found = [f"{APP}/Main.java:4", f"{APP}/OldBox.java:2", "src/main/java/far/away/New.java:2"]
    assert await uses(lspan, "Box.size") == found
    assert await problems(lspan) == [f"{APP}/Main.java:2 ImportNotFound"] and has_resumed(lspan)

    # Eclipse leaves before it has written the index of this edit.
    write(lspan.root, {f"{APP}/Bag.java": SOURCES[f"{APP}/Bag.java"]})
    await assert_declared(lspan, "length", "Bag.java:3")
    await lspan.call("release")
    await assert_declared(lspan, "width", "Box.java:5")
    assert await uses(lspan, "Box.size") == found and has_resumed(lspan)


@pytest.mark.slow
async def test_what_makes_jdtls_import_again(open_project, tmp_path, monkeypatch):
    jar, state = tmp_path / "library.jar", tmp_path / "state"
    zipfile.ZipFile(jar, "w").close()
    library = f"""<dependencies><dependency><groupId>t</groupId><artifactId>library</artifactId><version>1</version>
    <scope>system</scope><systemPath>{jar}</systemPath></dependency></dependencies>"""
    lspan = open_project({"pom.xml": pom(inside=library), **SOURCES}, LSPAN_STATE_DIR=str(state))
    found = [f"{APP}/Main.java:4", "src/main/java/gone/Gone.java:2"]

    async def resumes():
        assert await uses(lspan, "Box.size") == found
        resumed = has_resumed(lspan)
        assert (await lspan.whole("find_symbol", query="ConcurrentSkipListMap", scope="all"))["items"]
        await lspan.call("release")
        return resumed

    assert not await resumes()
    shutil.rmtree(state / "java-index")
    assert await resumes()

    write(lspan.root, {"src/test/java/Check.java": "class Check { int size = new app.Box().size; }\n"})
    found.append("src/test/java/Check.java:1")
    assert await resumes()
    write(lspan.root, {"src/other/Other.java": "class Other {}\n"})
    assert not await resumes()
    write(lspan.root, {"src/other/Other.java": None})
    write(lspan.root, {"pom.xml": pom("renamed", library)})
    assert not await resumes()
    os.utime(jar)
    assert not await resumes()
    next(state.glob("saved/v1/*/workspace/.metadata/.plugins/org.eclipse.jdt.core/*.index")).write_bytes(b"")
    assert not await resumes()
    await lspan.call("restart")
    assert not await resumes()

    await uses(lspan, "Box.size")
    assert has_resumed(lspan)
    lspan.engine.lifecycle.running()[0].server.end("was killed")
    await lspan.call("release")
    assert not await resumes()

    monkeypatch.setattr(jdtls_saved, "LIFETIME", 0)
    assert not await resumes()


@pytest.mark.slow
async def test_a_gradle_build_goes_on_too(open_project):
    box = "package lib;\npublic class Box { public int size; }\n"
    files = {
        "settings.gradle": "include 'lib'",
        "build.gradle": "plugins { id 'java' }\nversion = file('version.txt').text\n"
        "dependencies { implementation project(':lib') }",
        "lib/build.gradle": "plugins { id 'java' }",
        "version.txt": "1",
        "lib/src/main/java/lib/Box.java": box,
        f"{APP}/Main.java": "package app;\nclass Main { int size = new lib.Box().size; }\n",
    }
    gradle = os.path.dirname(await program("gradle", "gradle"))
    lspan = open_project(files, PATH=f"{os.environ['PATH']}{os.pathsep}{gradle}")
    assert await problems(lspan) == []
    await lspan.call("release")
    write(lspan.root, {"lib/src/main/java/lib/Box.java": box.replace("size", "area")})
    assert await problems(lspan) == [f"{APP}/Main.java:2 UndefinedField"] and has_resumed(lspan)
    await lspan.call("release")
    write(lspan.root, {"version.txt": "2"})
    assert await problems(lspan) == [f"{APP}/Main.java:2 UndefinedField"] and not has_resumed(lspan)


@pytest.mark.slow
async def test_lombok_works_in_a_saved_workspace(open_project):
    lombok = "<groupId>org.projectlombok</groupId><artifactId>lombok</artifactId><version>1.18.42</version>"
    box = "package app;\n@lombok.Getter class Box { int size; }\n"
    main = "package app;\nclass Main { int size = new Box().getSize(); }\n"
    build = pom(inside=f"<dependencies><dependency>{lombok}</dependency></dependencies>")
    lspan = open_project({"pom.xml": build, f"{APP}/Box.java": box, f"{APP}/Main.java": main})
    assert await problems(lspan) == []
    await lspan.call("release")
    write(lspan.root, {f"{APP}/Main.java": main + "class Other { int area = new Box().getArea(); }\n"})
    assert await problems(lspan) == [f"{APP}/Main.java:3 UndefinedMethod"] and has_resumed(lspan)


@pytest.mark.parametrize(
    ("name", "matters"),
    [
        ("README.md", False),
        ("src/main/java/app/util/New.java", False),
        ("version.txt", True),
        ("src/extra/a.txt", True),
        ("buildSrc/src/main/java/Rules.java", True),
        ("tools/logic/src/Rules.kt", True),
        ("src/main/java/module-info.java", True),
    ],
)
def test_the_files_that_a_build_may_read(name, matters):
    scripts = """version = file("version.txt").text\nincludeBuild('./tools/logic')\nif (file('src/extra').exists()) {}
    sourceSets.main.java.srcDir 'src/main/java'\nimport java.util.List"""
    before = ["src/main/java/app/Main.java", "tools/logic/src/Other.kt"]
    assert may_change_the_build([name], before, [*before, name], scripts) == matters


def test_what_an_import_reads_outside_the_root(tmp_path):
    parent = "<parent><artifactId>base</artifactId>\n<groupId>org.shop</groupId></parent>${env.FLAVOUR}"

    def around(**env):
        provided = SimpleNamespace(env={"PATH": "", **env}, runtimes={})
        return surroundings([], {"pom.xml": parent}, provided, str(tmp_path), "/mirror")

    seen = [around(), around(FLAVOUR="mint"), around(MAVEN_OPTS="-Dx"), around(ORG_GRADLE_PROJECT_x="1")]
    assert around(TERM="dumb") == seen[0]
    for name in (".m2/repository/org/shop/base/maven-metadata-local.xml", ".gradle/init.d/a.gradle"):
        write(tmp_path, {name: ""})
        seen.append(around())
    assert len(set(seen)) == len(seen)
