"""Go moves that would compile, and change what the program does."""

import pytest

BIG = {
    "a/a.go": "package a\n\nfunc Big(x, y int) int { return max(x, y) }\n",
    "b/b.go": "package b\n\nfunc max(x, y int) int { return -99 }\n",
}
EMBED = {
    "data.txt": "hi\n",
    "main.go": 'package main\n\nimport _ "embed"\n\n//go:embed data.txt\nvar data string\n\nfunc main() { print(data) }\n',
}
COUNT = "package main\n\nvar n int\n\nfunc next() int { n++; return n }\n\nfunc main() {}\n\n"
NOISY = 'import "fmt"\n\nfunc init() { fmt.Println("init") }\n\n'
ONLY = 'package main\n\nimport (\n\t"example.com/m/c"\n\t"fmt"\n)\n\nfunc main() { fmt.Println(c.Only()) }\n'
FUNC = "func Only() int { return 1 }\n"


@pytest.mark.parametrize(("files", "target", "to", "expected"), [
    (BIG, "Big", "b/b.go", "max would come to mean something else"),
    (BIG, "a/a.go", "b/", "a/a.go:3:33"),
    (BIG, "b.max", "a/a.go", "a/a.go:3:33"),
    ({"c/c.go": f"package c\n\n{FUNC}", "main.go": ONLY.replace("main()", "f(Only func() int)")}, "c.Only", "main.go", "would hide Only"),
    (EMBED, "main.go", "cmd/", "go:embed"),
    ({**EMBED, "main.go": EMBED["main.go"].replace("print(data)", "")}, "main.go:6:data", "b/b.go", "go:embed"),
    ({**EMBED, "main.go": EMBED["main.go"].replace("txt\n", "txt\n\n")}, "main.go:7:data", "b.go", "blank line"),
    ({"main.go": f"{COUNT}var first = next()\nvar second = next()\n"}, "first", "z.go", "another order"),
    ({"main.go": f"{COUNT}var first = next()\nvar seen = n\n"}, "seen", "a.go", "another order"),
    ({"main.go": f"{COUNT}var p = 1\nvar first = p + next()\nvar second = next()\n"}, "p", "z.go", "another order"),
    ({"a.go": f"package main\n\n{NOISY}", "main.go": f"package main\n\n{NOISY}func main() {{}}\n"}, "a.go", "z.go", "another order"),
    ({"c/a.go": f"package c\n\n{NOISY}", "c/c.go": f"package c\n\n{FUNC}"}, "c/a.go", "b/", "another time or never"),
    ({"main.go": ONLY, "c/c.go": f"package c\n\n{FUNC}", "b/b.go": f"package b\n\n{NOISY}"}, "Only", "b/b.go", "come to import"),
])  # fmt: skip
async def test_refused(go, files, target, to, expected):
    assert expected in await go(files).refusal("move", target=target, to=to)


async def test_an_embedded_file_takes_its_import_along(go):
    changed = await go(EMBED).edit("move", target="main.go:6:data", to="b.go", run=False)
    assert 'import _ "embed"' in changed["b.go"] and "embed" not in changed["main.go"]


async def test_a_package_with_side_effects_stays_imported(go):
    work = go({"main.go": ONLY, "c/c.go": f"package c\n\n{NOISY}{FUNC}"})
    assert '_ "example.com/m/c"' in await work.added("move", target="Only", to="b/b.go")
    work = go({"main.go": ONLY, "c/c.go": f"package c\n\nvar n int\n\nfunc init() {{ n = 1 }}\n\n{FUNC}"})
    assert "m/c" not in (await work.edit("move", target="Only", to="b/b.go", run=False))["main.go"]


async def test_initialisers_without_side_effects_move(go):
    work = go({"main.go": """
        package main

        import "errors"

        type set struct{ n int }

        func (s *set) add() { s.n++ }

        func build() *set { s := &set{}; s.add(); return s }

        func next() int { n++; return n }

        var n int
        var Err, table = errors.New("x"), build()
        var own = build()
        var later = func() { n++ }
        var first = next()

        func main() {}
        """})  # fmt: skip
    for target in ("own", "later", "first"):
        assert (await work.lspan.whole("move", target=target, to="z.go", preview=True))["plan"]
    assert (await work.lspan.whole("move", target="first", to="a.go", preview=True))["plan"]
