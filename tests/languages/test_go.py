"""Go's aliases, its inputs that are not Go, and what depends on the versions of Go and gopls."""

from tests.harness.support import GO_MOD, lines

_MISPRINTS = 'package m\n\nimport (\n\t"fmt"\n\t"net/http"\n)\n\nfunc F() { fmt.Printf("%d", http.MethodGet) }\n'


async def test_go_vets_warnings_are_given_for_a_package_that_imports_a_library(open_project):
    answer = await open_project({"go.mod": GO_MOD, "a.go": _MISPRINTS}).whole("diagnostics")
    assert (lines(answer), answer.get("warning")) == (["a.go:8"], None)
    assert answer["items"][0]["code"] == "printf"


async def test_a_gopls_older_than_go_says_which_warnings_it_may_miss(open_project):
    row = '[servers.gopls]\ncommand = ["absent"]\nversion = "0.20.0"\ninstall = { conda = ["gopls =={version}"] }\n'
    lspan = open_project({"go.mod": GO_MOD, "a.go": _MISPRINTS}, servers_toml=row)
    answer = await lspan.whole("diagnostics")
    assert lines(answer) == ["a.go:8"] or "go install" in answer["warning"]
    assert "warning" not in await lspan.whole("diagnostics", severity="error")


async def test_gos_new_with_a_value_and_the_members_of_an_alias(open_project):
    source = "package m\n\nfunc One() int { return 1 }\n\ntype T struct{ N int }\n\ntype A = T\n\nfunc F() {\n\t_ = new(One())\n}\n\nfunc G() { _ = new(T{N: One()}) }\n"
    lspan = open_project({"go.mod": GO_MOD.replace("1.22", "1.26"), "a.go": source})
    assert [each["name"] for each in (await lspan.whole("call_hierarchy", target="One"))["items"]] == ["F", "G"]
    assert [each["name"] for each in (await lspan.whole("members", target="A"))["items"]] == ["N"]


async def test_a_method_whose_receiver_is_an_alias_belongs_to_the_type(open_project):
    files = {
        "go.mod": GO_MOD,
        "a.go": "package m\n\ntype T struct{}\n\nfunc (T) Own() {}\n\ntype Sizer interface{ Size() int }\n",
        "b.go": "package m\n\ntype A = T\n\nfunc (A) Size() int { return 1 }\n",
        "c.go": "package m\n\ntype B = A\n",
        "d.go": "package m\n\nfunc (*B) Far() {}\n\ntype Outer struct{ B }\n\nfunc Use(s Sizer) int { return s.Size() }\n",
    }
    lspan = open_project(files)
    for target in ("T", "B", "Outer"):
        answer = await lspan.whole("members", target=target, inherited=True)
        assert [each["name"] for each in answer["items"]] == ["Own", "Size", "Far"], target
    assert lines(await lspan.whole("super_methods", target="A.Size")) == ["a.go:7"]
    assert lines(await lspan.whole("implementations", target="Sizer.Size")) == ["b.go:5"]


async def test_diagnostics_follow_embedded_files_and_headers(open_project):
    embeds = 'package m\n\nimport "embed"\n\n//go:embed "x y.txt" dist\nvar Files embed.FS\n'
    files = {"go.mod": GO_MOD, "a.go": embeds, "x y.txt": "", "dist/app.js": "", ".gitignore": "dist\n"}
    files |= {"c/c.go": 'package c\n\n// #include "c.h"\nimport "C"\n\nvar N = C.ONE\n', "c/c.h": "#define ONE 1\n"}
    lspan = open_project(files)

    async def errors():
        return {each["file"] for each in (await lspan.call("diagnostics", severity="error"))["items"]}

    assert await errors() == set()
    for name in ("x y.txt", "dist/app.js"):
        (lspan.root / name).unlink()
        assert await errors() == {"a.go"}, name
        (lspan.root / name).write_text("again")
        assert await errors() == set(), name
    (lspan.root / "c/c.h").write_text("#define TWO 2\n")
    assert await errors() == {"c/c.go"}
