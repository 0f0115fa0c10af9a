"""edit_member and insert_member, on text alone: previews need no server."""

import pytest

from adapter.edits.journal import Journal

PY = '''class A:
  """Doc."""

  # About f.
  @cache
  def f(self):  # noqa
    """Of f."""
    return 1

  x: int
'''
JAVA = """class A {
\t/** Doc. */
\t@Override
\tint f() {
\t\treturn 1;
\t}

\tint x; // count
}
"""
GO = "package p\n\n// T is.\ntype T struct {\n\tA int\n}\n\n// F does.\nfunc (T) F() {}\n\nconst (\n\tK = 1\n)\n"


def whole(target, text):
    return "edit_member", {"target": target, "text": text}


def body(target, text):
    return "edit_member", {"target": target, "text": text, "part": "body"}


def insert(target, text, where=None):
    return "insert_member", {"target": target, "text": text, "where": where}


# The file, the call, and a piece of the file with what it becomes.
# fmt: off
CASES = [
    ("a.py", PY, whole("f", "@other\ndef f(self):\n    if a:\n        b('''x\n    y''')\n"), PY[PY.index("@cache"):PY.index("\n\n  x")], "@other\n  def f(self):\n    if a:\n      b('''x\n    y''')"),
    ("a.py", PY, whole("f", "# New.\n    def f(self):\n        pass"), PY[PY.index("# About"):PY.index("\n\n  x")], "# New.\n  def f(self):\n    pass"),
    ("a.py", PY, body("f", "\n\t\tif a:\n\t\t\treturn 2\n"), "return 1", "if a:\n      return 2"),
    ("a.py", PY, body("f", '"""New.\n\nMore.\n"""\nreturn 2'), '"""Of f."""\n    return 1', '"""New.\n\n    More.\n    """\n    return 2'),
    ("a.py", PY, body("x", "3"), "x: int", "x: int = 3"),
    ("a.py", PY, insert("f", "def g(self): ...", "before"), "  # About", "  def g(self): ...\n\n  # About"),
    ("a.py", PY, insert("f", "def g(self): ..."), "return 1", "return 1\n\n  def g(self): ..."),
    ("a.py", PY, insert("A", "y = 1", "first"), "  # About", "  y = 1\n\n  # About"),
    ("a.py", PY, insert("A", "y = 1"), "x: int", "x: int\n  y = 1"),
    ("a.py", PY, insert("a.py", "def g():\n    pass"), "x: int", "x: int\n\n\ndef g():\n  pass"),
    ("a.py", "def f(): return 1", body("f", "a = 1\nreturn a"), " return 1", "\n    a = 1\n    return a"),
    ("a.py", "class A: pass\n", insert("A", "def f(self):\n  pass"), " pass", "\n    def f(self):\n        pass"),
    ("a.py", "class A: x = 1\n", insert("A", "y = 2"), " x = 1", "\n    x = 1\n\n    y = 2"),
    ("a.py", "#!/bin/python\ndef f(): ...\n", insert("a.py", "X = 1", "first"), "def", "X = 1\n\n\ndef"),
    ("a.py", "x = 1\nif __name__ == '__main__':\n    f()\n", insert("a.py", "def f(): ..."), "if", "def f(): ...\n\n\nif"),
    ("a.py", "class A:\n @property\n def v(s): 1\n @v.setter\n def v(s, x): 2\n", insert("A.v", "y = 1"), "2", "2\n\n y = 1"),
    ("A.java", JAVA, whole("f", "long f() {\n    return 2;\n}"), "@Override\n\tint f() {\n\t\treturn 1;", "long f() {\n\t\treturn 2;"),
    ("A.java", JAVA, whole("f", "/**\n * New.\n */\nint f() {\n  return 1;\n}"), "/** Doc. */\n\t@Override", "/**\n\t * New.\n\t */"),
    ("A.java", JAVA, whole("f", "int f() {\n        return 2;\n    }"), "@Override\n\tint f() {\n\t\treturn 1;", "int f() {\n\t\treturn 2;"),
    ("A.java", JAVA, body("f", "if (a) {\n  b();\n}\nreturn 2;"), "return 1;", "if (a) {\n\t\t\tb();\n\t\t}\n\t\treturn 2;"),
    ("A.java", JAVA, body("f", "{ return 2; }"), "1", "2"),
    ("A.java", JAVA, body("x", "5"), "x;", "x = 5;"),
    ("A.java", JAVA, insert("A", "int y;"), "count", "count\n\tint y;"),
    ("A.java", JAVA, insert("A", "void g() {}", "first"), "\t/**", "\tvoid g() {}\n\n\t/**"),
    ("A.java", "class A {}", insert("A", "int y;"), "{}", "{\n    int y;\n}"),
    ("A.java", "class A { int x; }", insert("A", "int y;"), "{ int x; }", "{\n    int x;\n\n    int y;\n}"),
    ("A.java", "enum A {\n  X,\n  Y\n}", insert("A", "int f() { return 1; }"), "Y", "Y;\n\n  int f() { return 1; }"),
    ("A.java", "enum A {\n  X,\n  Y\n}", insert("A", "Z"), "Y", "Y,\n  Z"),
    ("A.java", "enum A {\n  X, // x\n  Y\n}", insert("X", "Z"), "// x", "// x\n  Z,"),
    ("a.go", GO, body("F", "if a {\n    b(`\n  raw`)\n}"), "F() {}", "F() {\n\tif a {\n\t\tb(`\n  raw`)\n\t}\n}"),
    ("a.go", GO, body("K", "2"), "= 1", "= 2"),
    ("a.go", GO, body("T", "B int"), "A int", "B int"),
    ("a.go", GO, insert("T", "B int"), "A int", "A int\n\tB int"),
    ("a.go", GO, insert("T", "// G.\nfunc (T) G() {}"), "F() {}", "F() {}\n\n// G.\nfunc (T) G() {}"),
    ("a.go", GO, insert("K", "func G() {\n}"), "1\n)", "1\n)\n\nfunc G() {\n}"),
    ("a.go", GO, insert("a.go", "var V = 1", "first"), "// T is", "var V = 1\n\n// T is"),
]
# fmt: on


async def previewed(lspan, tool, arguments):
    answer = await lspan.whole(tool, **arguments, preview=True)
    journal = Journal(lspan.dispatcher.caller.root, lspan.settings.state_dir)
    return answer, journal.stored("plans", answer["plan"]).changes[0].after.decode()


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("file", "text", "call", "old", "new"), CASES, ids=range(len(CASES)))
async def test_new_text_takes_the_files_layout(open_project, file, text, call, old, new, newline):
    answer, after = await previewed(open_project({file: text.replace("\n", newline)}), *call)
    newline = newline if "\n" in text else "\n"
    assert after == text.replace(old, new, 1).replace("\n", newline)
    assert call[1]["text"].split()[-1].strip("{}") in "".join(
        after.split(newline)[answer["start_line"] - 1 : answer["end_line"]]
    )


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (whole("f", "def f(:"), "refused"),
        (whole("f", " \n"), "bad_argument"),
        (whole("a.py#nothing", "x = 1"), "not_found"),
        (insert("f", "x = 1", "first"), "bad_argument"),
        (insert("a.py", "x = 1", "after"), "bad_argument"),
        (insert("notes.txt", "x"), "unsupported"),
        (insert("../a.py", "x = 1"), "refused"),
        (body("I.g", "return;"), "refused"),
    ],
)
async def test_what_cannot_be_done_is_said(open_project, call, error):
    lspan = open_project({"a.py": PY, "notes.txt": "", "I.java": "interface I { void g(); }"})
    assert (await lspan.call(call[0], **call[1]))["error"] == error


# fmt: off
REWRITES = [
    ("a.py", "f(a, f(b, c))  # f(x, y)\n", "f($A, $B)", "g($B, $A)", "g(g(c, b), a)  # f(x, y)\n"),
    ("a.py", "x = twice(a + b)\ny = twice(c).real\n", "twice($A)", "$A * 2", "x = (a + b) * 2\ny = (c * 2).real\n"),
    ("a.py", "log()\nlog(a, b=1)\n", "log($$$)", "say(1, $$$)", "say(1)\nsay(1, a, b=1)\n"),
    ("a.py", "def f():\n  if a:\n    b()\n    c('''\n    ''')\n", "if $C:\n    $$$B", "with x:\n    if $C:\n        $$$B", "def f():\n  with x:\n    if a:\n      b()\n      c('''\n    ''')\n"),
    ("a.py", "print(a)\n", "print($A)", "log('$HOME $A', $A)", "log('$HOME a', a)\n"),
    ("a.py", "a()\nprint(1)\nprint(2)  # x\nb()\n", "print($A)", "", "a()\nb()\n"),
    ("a.go", 'package a\n\nfunc f() {\r\n\tg("é😀", 1)\r\n}\n', "g($A, $B)", "h(\n\t$B, $A,\n)", 'package a\n\nfunc f() {\r\n\th(\r\n\t\t1, "é😀",\r\n\t)\r\n}\n'),
    ("A.java", "class A { boolean b = !empty(x) && empty(a + c); }", "empty($S)", "$S.length() == 0", "class A { boolean b = !(x.length() == 0) && (a + c).length() == 0; }"),
]
# fmt: on


@pytest.mark.parametrize(("file", "text", "pattern", "replacement", "expected"), REWRITES)
async def test_structural_replace(open_project, file, text, pattern, replacement, expected):
    lspan = open_project({file: text})
    assert (await previewed(lspan, "structural_replace", {"pattern": pattern, "replacement": replacement}))[
        1
    ] == expected
    for wrong, error in ((f"{replacement}$Z", "bad_argument"), ("((", "refused")):
        assert (await lspan.call("structural_replace", pattern=pattern, replacement=wrong))["error"] == error
