"""Extractions that compile, judged by what the program prints. «» marks a function's code, «=» a variable's."""

import re
import subprocess
import sys

import pytest

from tests.harness.inprocess import InProcess
from tests.harness.support import provided, write
from tests.transform.test_extract_meaning import extracted

SOMETIMES, COPY, STEP, THROWN = "only under a condition", "a copy of", "an earlier step", "after an exception"

PYTHON_KEPT = [
    'def f():\n    «s = """one\ntwo"""»\n    return s\nprint(repr(f()))',
    "def f():\n    if 1:\n        «s = '''a\n  b\\\n        c'''»\n    return s\nprint(repr(f()))",
    "def f(a):\n\t«s = f'''{a}\n\t\tb\n    c'''»\n\treturn s\nprint(repr(f(1)))",
    "def f(a):\n    if a:\n        return len(«=f'''{a}\n b'''»)\nprint(f(1))",
    "def f(x):\n    return 0 < «=x + 1» < 10\nprint(f(0))",
    "def f(x):\n    assert 0 < x < «=10»\nprint(f(1))",
    "def f(a):\n    match «=a + 1»:\n        case 2: return 1\nprint(f(1))",
    "def f(a):\n    match a:\n        case 1:\n            return «=a + 1»\nprint(f(1))",
    "import io\ndef f(a):\n    with io.StringIO(«=a * 2») as s, s: return s.read()\nprint(f('a'))",
    "import io\ndef f():\n    x = ''\n    with io.StringIO('a') as s:\n        «x = s.read()\n        print(x)»\n    return x\nprint(f())",
    "def f(a):\n    try:\n        «x = int(a)\n        y = x + 1»\n    except ValueError:\n        return 0\n    return x + y\nprint(f('1'), f(''))",
    "def f():\n    n = 0\n    def g():\n        nonlocal n\n        n += 1\n    g()\n    «k = n * 2»\n    return k\nprint(f())",
]
PYTHON_REFUSED = {
    "def f(x):\n    return 0 < x < «=10 // x»": SOMETIMES,
    "def f(x):\n    assert «=x.pop()»": "assertions",
    "def f(a):\n    match a:\n        case 0: pass\n        case _ if «=1 / a»: pass": SOMETIMES,
    "def f(a):\n    try: pass\n    except «=a.Error»: pass": SOMETIMES,
    "def f(a):\n    with a.lock, «=a.open()»: pass": STEP,
    "def f(a):\n    «=a.x», b = 1, 2": "assigned",
    "def f(a):\n    for «=a.x» in [1]: pass": "assigned",
    "def f(a):\n    del «=a[0]»": "deleted",
    "def f(a):\n    return f'{«=a + 1»=}'": "text of a string",
    "def f(a):\n    «b = locals()»\n    return b": "local variables",
    "def f(g):\n    try:\n        «x = 1\n        g()»\n    finally:\n        print(x)": THROWN,
    "def f(g):\n    x = 0\n    try: g()\n    except OSError:\n        «x = 1\n        g()»\n    finally:\n        print(x)": THROWN,
    "def f(g):\n    try:\n        «x = 1\n        g()»\n    except OSError:\n        pass\n    print(x)": THROWN,
    "from contextlib import suppress\ndef f(g):\n    x = 0\n    with suppress(OSError):\n        «x = 1\n        g()»\n    print(x)": THROWN,
    "def f():\n    n = 0\n    def g():\n        nonlocal n\n        n += 1\n    «g()\n    k = n * 2»\n    return k": COPY,
    "n = 0\ndef g():\n    global n\n    n += 1\n«g()\nn *= 2»\nprint(n)": COPY,
    "def f():\n    x = 1\n    g = lambda: x\n    «x = 2\n    print(g())»\n    return x": "would not see",
}

# The oldest language version: the check for copies must not depend on generics being allowed.
GO_MOD = "module example.com/m\n\ngo 1.16\n"
GO_SHARED = """package main

type T struct{ n int }
type List []int
type Reader struct{}

func (t *T) Inc()           { t.n++ }
func (t T) Get() int        { return t.n }
func (Reader) Scan(to *int) { *to = 7 }
func show(n int)            { println(n) }
"""
LOOP = "c := 0\nfor i := 0; i < 5; i++ {\n%s\n}\nshow(c)"
GO_KEPT = [
    "ts := []T{{1}}\n«=ts[0]».Inc()\nshow(ts[0].n)",
    "var u struct{ in T }\n«=u.in».n = 4\nshow(u.in.n)",
    "var u struct{ in T }\np := &«=u.in».n\n*p = 4\nshow(u.in.n)",
    "var a [2][2]int\ns := «=a[0]»[:]\ns[0] = 4\nshow(a[0][0])",
    "ts := []T{{1}}\nf := «=ts[0]».Inc\nf()\nshow(ts[0].n)",
    "p := &T{}\n(«=*p»).n++\nshow(p.n)",
    "ts := []*T{{1}}\n«=ts[0]».Inc()\nshow(ts[0].n)",
    "ts := []T{{1}}\nshow(«=ts[0]».Get())",
    "x := 1\nswitch «=x + 1» {\ncase 2:\nshow(x)\n}",
    "x := 1\nswitch x {\ncase 1:\nshow(«=x + 1»)\n}",
    "x := 1\ndefer show(«=x + 1»)\nx = 5",
    LOOP % "«if i == 3 {\nbreak\n}»\nc += i",
    LOOP % "«c += i\nif i == 1 {\ncontinue\n}\nif i == 3 {\nbreak\n}»\nc++",
    LOOP % "switch {\ndefault:\n«if i == 3 {\nbreak\n}»\nc += i\n}",
    LOOP % "«c++\nif i == 3 {\nshow(c)\nreturn\n}\nif i == 1 {\ncontinue\n}»\nc = c + i",
    "c := 0\nouter:\nfor i := 0; i < 5; i++ {\n«for j := 0; j < 5; j++ {\nc++\nif j > i {\ncontinue outer\n}\n}»\n}\nshow(c)",
    "x := 1\nf := func() { x := 2; show(x) }\nshow(x)\n«x, y := 2, 3\nf()\nshow(x)»\nshow(y)",
    "x := 1\nswitch x {\ncase «=1»:\nshow(x)\n}",
    "x := 1\nif y := «=x + 1»; y > 1 {\nshow(y)\n}",
    "l := List{1}\n«l[0] = 2»\nshow(l[0])",
    "n := 0\ninc := func() { n++ }\ninc()\n«k := n * 2»\nshow(k)",
    "n := 1\nget := func() int { return n }\n«show(get())\nshow(n)»",
    "var r Reader\nvar n int\nr.Scan(&n)\n«show(n)\nshow(n + 1)»",
    "var r Reader\n«var n int\nr.Scan(&n)»\nshow(1)\nshow(n)",
    "var t T\nt.Inc()\n«show(t.n)\nshow(t.Get())»",
]
GO_REFUSED = {
    "n := 0\ninc := func() { n++ }\n«inc()\nk := n * 2»\nshow(k)": COPY,
    "z := 1\nq := &z\n«*q = 4\nr := z + 1»\nshow(r)": COPY,
    "var a [2]int\ns := a[:]\n«s[0] = 4\nshow(a[0])»": COPY,
    "var t T\nf := t.Inc\n«f()\nshow(t.n)»": COPY,
    'var n int\nflag.IntVar(&n, "n", 0, "")\n«flag.Parse()\nshow(n)»': COPY,
    "n, done := 0, make(chan int)\ngo func() { n++; done <- 1 }()\n«<-done\nshow(n)»": COPY,
    "var a [2]int\n«s := a[:]»\ns[0] = 4\nshow(a[0])": COPY,
    "n := 0\nf := func() {\nshow(n)\n«n++»\n}\nf()\nf()": COPY,
    "«x := 1\np := &x»\n*p = 2\nshow(x)": COPY,
    "«x := 1\np := &x»\nx = 2\nshow(*p + x)": COPY,
    "«n := 0\ninc := func() { n++ }»\ninc()\nshow(n)": COPY,
    "x := 1\ndefer func() { show(x) }()\n«x, y := 2, 3\nshow(x)»\nshow(y)": "would be lost",
    "x := 1\np := &x\n«x, y := 2, 3\nshow(x)»\nshow(*p + y)": "would be lost",
    LOOP % "«if i == 3 { break }»": "does not parse",
    "x := []int{1}\np := &«=x[0]»\n*p = 2": COPY,
    "x := []int{1}\n«=x[0]»++": "assigned",
    "x := []int{1, 2}\n«=x[0]», x[1] = 2, 1": "assigned",
    "defer func() {\n«r := recover()»\nprintln(r)\n}()": "`recover`",
    "var p *T\nswitch {\ncase p == nil:\ncase «=p.n» > 0:\n}": SOMETIMES,
    "c := make(chan int, 1)\nselect {\ncase c <- «=len(c)»:\n}": SOMETIMES,
    "x := 1\nif x = 2; «=x + 1» > 2 {\n}": STEP,
    "x := 1\nswitch x++; «=x + 1» {\n}": STEP,
    LOOP % "«c++\nif c := i; c == 3 {\nbreak\n}»": "lose the value of c",
}

JAVA_KEPT = [
    "return switch («=k + 1») { case 1 -> 1; default -> 0; };",
    "return switch (k) { case 1 -> { yield «=s.length()»; } default -> 0; };",
    "while (k-- > 0) s += «=k * 2»;\nreturn s == null ? 0 : s.hashCode();",
    "if (s != null) return «=s.length()» + 1;\nreturn 0;",
    "int st = 0;\ntry {\n«st = Integer.parseInt(s);»\n} catch (RuntimeException e) { return -1; }\nreturn st;",
    "int st = 0;\ntry {\n«st = k + 1;\nInteger.parseInt(s);»\n} catch (RuntimeException e) { return -1; }\nreturn st;",
    "int c = 0;\nfor (int i = 0; i < 3; i++) {\nk += c;\n«c = i + 5;»\n}\nreturn k;",
]
JAVA_REFUSED = {
    "return switch (k) { case 1 -> «=s.length()»; default -> 0; };": SOMETIMES,
    "switch (k) { case 1 -> System.exit(«=s.length()»); }\nreturn 0;": SOMETIMES,
    "assert «=s.length()» > 0;\nreturn 0;": "assertions",
    "java.util.function.IntSupplier g = () -> «=s.length()»;\nreturn 0;": SOMETIMES,
    "try (var r = new java.io.StringReader(«=s.trim()»)) {} catch (RuntimeException e) {}\nreturn 0;": "`try`",
    "int[] a = {1};\n«=a[0]»++;\nreturn a[0];": "assigned",
    "int st = 0;\ntry {\n«st = 1;\nInteger.parseInt(s);»\n} catch (RuntimeException e) { return st; }\nreturn -1;": THROWN,
    "int st = 0;\ntry {\n«st++;\nInteger.parseInt(s);»\n} catch (RuntimeException e) {}\nreturn st;": THROWN,
    "try {\n«k = 1;\nInteger.parseInt(s);»\n} finally { System.out.println(k); }\nreturn 0;": THROWN,
}
pytestmark = pytest.mark.xdist_group("actions")


@pytest.fixture(scope="module")
async def lspan(tmp_path_factory, own_folders):
    files = {"go.mod": GO_MOD, "shared.go": GO_SHARED, "A.java": "class A {}\n"}
    lspan = InProcess(write(tmp_path_factory.mktemp("programs"), files), LSPAN_CACHE_MB="0")
    yield lspan
    await lspan.engine.close()


def go(body, function):
    imports = 'import "flag"\n\n' * ("flag." in body)
    return f"package main\n\n{imports}func {function}() {{\n{body}\n}}"


def java(body, owner):
    return f"class {owner} {{\nstatic int f(int k, String s) {{\n{body}\n}}\n}}"


async def both(lspan, file, marked, name="part"):
    """The text before and after, from a preview, which spares the wait for diagnostics."""
    old, answer = await extracted(lspan, file, marked, name, preview=True, detailed=True)
    assert "diff" in answer, (marked, answer)
    lines, new, at = old.split("\n"), [], 0
    for line, count, hunk in re.findall(r"^@@ -(\d+),?(\d*).*\n((?:[-+].*\n?)*)", answer["diff"], re.MULTILINE):
        start = int(line) - (count != "0")
        new += lines[at:start] + re.findall(r"^\+(.*)", hunk, re.MULTILINE)
        at = start + int(count or 1)
    return old, "\n".join(new + lines[at:])


def printed(folder, env, *steps):
    for step in steps:
        done = subprocess.run(step, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.mark.parametrize("marked", PYTHON_KEPT)
async def test_python_prints_the_same(lspan, marked):
    old, new = await both(lspan, "a.py", marked)
    assert "part" in new and len({printed("/", None, [sys.executable, "-ISc", each]) for each in (old, new)}) == 1


async def test_go_prints_the_same(lspan, tmp_path):
    files, calls = {"go.mod": GO_MOD, "shared.go": GO_SHARED}, ""
    for n, body in enumerate(GO_KEPT):
        old, files[f"new{n}.go"] = await both(lspan, "a.go", go(body, f"new{n}"), f"part{n}")
        files[f"old{n}.go"] = old.replace(f"new{n}", f"old{n}")
        calls += f'println("case")\nold{n}()\nprintln("then")\nnew{n}()\n'
    write(tmp_path, {**files, "main.go": go(calls, "main")})
    outputs = printed(tmp_path, (await provided("gopls")).env, ["go", "run", "."]).split("case\n")[1:]
    assert [body for body, each in zip(GO_KEPT, outputs, strict=True) if len(set(each.split("then\n"))) > 1] == []


async def test_java_prints_the_same(lspan, tmp_path):
    source, calls = "", ""
    for n, body in enumerate(JAVA_KEPT):
        old, new = await both(lspan, "A.java", java(body, "A"))
        source += old.replace("class A", f"class Old{n}") + new.replace("class A", f"class New{n}")
        calls += "".join(f"System.out.println(Old{n}.f({x}) == New{n}.f({x}));" for x in ("0, null", '1, "12"'))
    write(tmp_path, {"Main.java": f"class Main {{ public static void main(String[] z) {{ {calls} }} }}\n{source}"})
    output = printed(tmp_path, (await provided("jdtls")).env, ["java", "-XX:TieredStopAtLevel=1", "Main.java"])
    assert output.split() == ["true"] * 2 * len(JAVA_KEPT)


@pytest.mark.parametrize(
    ("file", "marked", "reason"),
    [
        *(("a.py", marked, reason) for marked, reason in PYTHON_REFUSED.items()),
        *(("a.go", go(body, "f"), reason) for body, reason in GO_REFUSED.items()),
        *(("A.java", java(body, "A"), reason) for body, reason in JAVA_REFUSED.items()),
        ("a.go", go("ts := []T{{1}}\n«=ts[0]».Inc()", "f") + "\nfunc (", "could not check"),
    ],
)
async def test_a_refusal_gives_its_reason(lspan, file, marked, reason):
    _, answer = await extracted(lspan, file, marked, preview=True)
    assert answer.get("error") == "refused" and reason in answer["message"], answer
    assert answer["message"].endswith("or pass force.")


async def test_force_overrides_a_refusal(lspan):
    assert "diff" in (await extracted(lspan, "a.go", go(next(iter(GO_REFUSED)), "f"), preview=True, force=True))[1]
