"""A source over the size limit is skipped by the server too, and is a gap wherever that may show."""

from textwrap import dedent

import pytest

from lsp_clients.lsp.documents import SIZE_LIMIT
from tests.harness.support import GO_MOD, lines, pom, slow, uses, write

JAVA = "src/main/java"
# The user takes a name from the large file, which a server can know only by reading it.
PROJECTS = {
    "python": (
        {"a.py": "def work(): ...\nwork()\n"},
        "data/huge.py",
        "value = 1\n",
        "#",
        {"b.py": "from data.huge import value\nprint(value)\n"},
    ),
    "go": (
        {
            "go.mod": GO_MOD,
            "a.go": dedent("""\
                package m
                func work() {}
                var _ = work
                """),
        },
        "data/huge.go",
        "package data\nvar Value = 1\n",
        "//",
        {
            "b.go": dedent("""\
                package m
                import "example.com/m/data"
                var _ = data.Value
                """)
        },
    ),
    "java": (
        {"pom.xml": pom(), f"{JAVA}/A.java": "class A { void work() {\nwork(); } }\n"},
        f"{JAVA}/data/Huge.java",
        "package data;\npublic class Huge {}\n",
        "//",
        {f"{JAVA}/B.java": "class B extends data.Huge {}\n"},
    ),
}


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize("language", ["python", "go", slow("java")])
async def test_the_server_never_sees_its_text(open_project, language, late):
    files, huge, head, comment, user = PROJECTS[language]
    large = {huge: head + comment + " " * SIZE_LIMIT}
    lspan = open_project({**files, huge: head} if late else {**files, **large})
    expected = await uses(lspan, "work")
    write(lspan.root, large if late else {})
    assert await uses(lspan, "work") == expected != []
    write(lspan.root, user)
    answer = await lspan.call("diagnostics", paths=list(user))
    assert answer["errors"] and [(gap["what"], gap["kind"]) for gap in answer["gaps"]] == [(huge, "skipped")]
    answer = await lspan.call("references", target="work")
    assert (lines(answer), answer["complete"]) == (expected, False)
    write(lspan.root, {huge: head})
    assert (await lspan.whole("diagnostics", paths=list(user)))["errors"] == 0
