"""What depends on the versions of Go and gopls."""

from textwrap import dedent

from tests.harness.support import GO_MOD, lines

_MISPRINTS = dedent("""\
    package m

    import (
    \t"fmt"
    \t"net/http"
    )

    func F() { fmt.Printf("%d", http.MethodGet) }
    """)


async def test_a_gopls_older_than_go_says_which_warnings_it_may_miss(open_project):
    row = dedent("""\
        [servers.gopls]
        command = ["absent"]
        version = "0.20.0"
        install = { conda = ["gopls =={version}"] }
        """)
    lspan = open_project({"go.mod": GO_MOD, "a.go": _MISPRINTS}, servers_toml=row)
    answer = await lspan.whole("diagnostics")
    assert lines(answer) == ["a.go:8"] or "go install" in answer["warning"]
    assert "warning" not in await lspan.whole("diagnostics", severity="error")
