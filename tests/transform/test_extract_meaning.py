"""An extraction keeps what a program does, or is refused. «» marks a function's code, «=» a variable's."""

import subprocess
import sys

import pytest

from lsp_clients.base.positions import Text
from tests.harness.inprocess import InProcess
from tests.harness.support import GO_MOD, write

PYTHON_KEPT = [
    "def f(a):\n    x = 1\n    «if a:\n        x = 2»\n    return x\nprint(f(0),f(1))",
    "def f():\n    n = 0\n    k=0\n    while n < 3 and k<9:\n        k+=1\n        «n = n + 1»\n    print(k)\nf()",
    "def f(l):\n    x = 1\n    «for e in l:\n        x = e»\n    return x\nprint(f([]),f([3]))",
    "def f():\n    x = 1\n    def g():\n        nonlocal x\n        «x = 2»\n    g()\n    return x\nprint(f())",
    "x=1\ndef f():\n    global x\n    «x = 2»\nf()\nprint(x)",
    "def f(a):\n    y=0\n    «print(y := a + 1)»\n    return y\nprint(f(1))",
    "a=1\n«b=a+1»\ndef g(): return b\nprint(g())",
    "def f(a):\n    def g():\n        «print(a)»\n    g()\nf(1)",
    "import io\ndef f():\n    s=None\n    «with io.StringIO('a') as s:\n        pass»\n    return s is None\nprint(f())",
    "class A:\n    def m(self): return 1\nclass B(A):\n    def m(self):\n        «x = super().m()»\n        return x\nprint(B().m())",
    "def f(a):\n    «b = a\n    return b»\nprint(f(0),f(1))",
    "def f(a):\n    «s = f'{a}'»\n    return s\nprint(f(1))",
    "def f(a):\n\t«b = a\n\tif b:\n\t\tb += 1»\n\treturn b\nprint(f(1))",
    "def f(a):\n  «b = a\n  if b:\n    b += 1»\n  return b\nprint(f(1))",
    "class A:\n\tdef f(self, a):\n\t\t«b = a»\n\t\treturn b\nprint(A().f(1))",
    "def f(a):\n\treturn «=a + 1» + 2\nprint(f(1))",
    "def f(a):\n    return max(\n        «=a +\n        1», 0)\nprint(f(1))",
    "def f(a):\n    return «=a, 2»\nprint(f(0))",
    "def f(a):\n    «a += 1»\n    return a\nprint(f(1))",
]
PYTHON_REFUSED = [
    "def f():\n    p = 0\n    for i in range(3):\n        print(p)\n        «p = i + 5»\nf()",
    "def f():\n    x = 1\n    try:\n        «x = 2\n        1/0»\n    except Exception:\n        print(x)\nf()",
    "def f():\n    x = 1\n    «try:\n        x = 1/0\n    except Exception:\n        pass»\n    print(x)\nf()",
    "def f():\n    x = 1\n    g = lambda: x\n    «x = 2»\n    return g()\nprint(f())",
    "def f():\n    x = 1\n    «g = lambda: x»\n    x = 2\n    return g()\nprint(f())",
    "def g(): return b\nb=0\n«b=5»\nprint(g())",
    "def f():\n    «import os»\n    return os.sep\nprint(f())",
    "def f(a):\n    «if a:\n        return 1»\n    return 2\nprint(f(0),f(1))",
    "def f(a):\n    if a: return «=1 / a»\nprint(f(0))",
    "def f(a):\n    a += 1; return «=a * 2»\nprint(f(0))",
    "def f(a):\n    «=a[0]» = 2\n    return a\nprint(f([0]))",
    "def f(a):\n    assert not a, «=a[0]»\nprint(f([]))",
    "def f(a):\n    «del a»\n    return locals()\nprint(f(1))",
    "def f(a):\n    x=0\n    «match a:\n        case [x]: pass»\n    return x\nprint(f([1]),f(2))",
    "def f():\n    try: 1/0\n    except Exception as e:\n        «print(e)»\nf()",
    "def f(a):\n    return [«e*a» for e in [1]]\nprint(f(2))",
    "import asyncio\nasync def f(a):\n    «b = await asyncio.sleep(0, a)»\n    return b\nprint(asyncio.run(f(2)))",
]
GO_KEPT = [
    "x := 1\n\t«if x > 5 {\n\t\tx = 2\n\t}»\n\tprintln(x)",
    "x := 1\n\t«x++»\n\tprintln(x)",
    "for i := 0; i < 3; i++ {\n\t\t«if i == 1 {\n\t\t\tcontinue\n\t\t}»\n\t\tprintln(i)\n\t}",
    "s := []int{1}\n\t«s[0] = 2»\n\tprintln(s[0])",
    'r := strings.NewReader("a")\n\t«_, _ = r.ReadByte()»\n\tprintln(r.Len())',
    "for i := 0; i < 3; i++ {\n\t\t«k := i * 2\n\t\tprintln(k)»\n\t}",
]
GO_REFUSED = [
    "x := 1\n\tp := &x\n\t«x = 2»\n\tprintln(*p)",
    "x := 1\n\tvar p *int\n\t«p = &x»\n\t*p = 5\n\tprintln(x)",
    "p := 0\n\tfor i := 0; i < 3; i++ {\n\t\tprintln(p)\n\t\t«p = i + 5»\n\t}",
    "x := 1\n\tg := func() int { return x }\n\t«x = 2»\n\tprintln(g())",
    "x := 1\n\t«g := func() int { return x }»\n\tx = 2\n\tprintln(g())",
    "var s struct{ a int }\n\t«s.a = 2»\n\tprintln(s.a)",
    "var s [2]int\n\t«s[0] = 2»\n\tprintln(s[0])",
    'var b strings.Builder\n\t«b.WriteString("a")\n\tprintln(1)»\n\tprintln(b.String())',
]
pytestmark = pytest.mark.xdist_group("actions")


@pytest.fixture(scope="module")
async def lspan(tmp_path_factory, own_folders):
    lspan = InProcess(write(tmp_path_factory.mktemp("meaning"), {"go.mod": GO_MOD}), LSPAN_CACHE_MB="0")
    yield lspan
    await lspan.engine.close()


async def extracted(lspan, file, marked, name="part", **arguments):
    kind = "variable" if "«=" in marked else "function"
    before, chosen, after = marked.replace("«=", "«").replace("»", "«").split("«")
    text = Text(f"{before}{chosen}{after}\n")
    write(lspan.root, {file: text.content})
    target = "{}:{}:{}-{}:{}".format(file, *text.position(len(before)), *text.position(len(before + chosen)))
    return text.content, await lspan.call("extract", target=target, name=name, kind=kind, **arguments)


@pytest.mark.slow
@pytest.mark.parametrize("marked", PYTHON_KEPT)
async def test_python_prints_the_same(lspan, marked):
    old, answer = await extracted(lspan, "a.py", marked)
    new = (lspan.root / "a.py").read_text()
    assert answer.get("applied") and not ("\t" in old and "  " in new), answer
    assert len({subprocess.check_output([sys.executable, "-Ic", each]) for each in (old, new)}) == 1


@pytest.mark.parametrize("marked", PYTHON_REFUSED)
async def test_what_rope_would_get_wrong_is_refused_before_any_check(lspan, marked):
    assert (await extracted(lspan, "a.py", marked, preview=True))[1].get("error") == "refused"


@pytest.mark.parametrize("marked", GO_KEPT + GO_REFUSED)
async def test_go_refuses_where_a_copy_would_change(lspan, marked):
    source = f'package main\n\nimport "strings"\n\nvar _ strings.Builder\n\nfunc main() {{\n\t{marked}\n}}'
    _, answer = await extracted(lspan, "a.go", source, preview=True)
    assert ("plan" in answer, "on a copy of" in answer.get("message", "")) == (
        marked in GO_KEPT,
        marked in GO_REFUSED,
    ), answer
