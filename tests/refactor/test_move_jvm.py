"""A package's own types hide others of their name, and its resources are found from its folder."""

from tests.languages.scala import conftest as scala
from tests.languages.scala.test_edits import sources

open_compiled = scala.open_compiled
MAIN = """
    package app;

    import java.util.*;

    public class Main {
        public static void main(String[] z) {
            System.out.println(new Date(0).getClass().getName() + oth.Date.name());
        }
    }
    """
DATE = """
    package oth;

    public class Date {
        public Date(long x) {}

        public static String name() { return Process.class.getName(); }
    }
    """


async def test_java_imports_what_a_new_neighbour_would_hide(java):
    work = java({"app/Main.java": MAIN, "oth/Date.java": DATE, "app/Process.java": "package app;\nclass Process {}\n"})
    added = await work.added("move", target="oth.Date", to="app")
    assert {"import java.util.Date;", "import java.lang.Process;"} <= set(added)


async def test_java_stays_with_its_resource(java):
    work = java({
        "a/A.java": 'package a;\nclass A { Object o = A.class.getResource("x.txt"); }\n',
        "src/main/resources/a/x.txt": "",
    })  # fmt: skip
    assert "Move it to b/x.txt first" in await work.refusal("move", target="a.A", to="b")


async def test_scala_refuses_to_hide_a_name(open_compiled):
    files = {
        "app/Main.scala": "package app\n\nobject Main { val v = Vector(1); def p = identity(1) }\n",
        "oth/Vector.scala": "package oth\n\ncase class Vector(n: Int)\n",
        "fun/identity.scala": "package fun\n\nobject identity { def apply(n: Int) = 0 }\n",
        "ok/Other.scala": "package ok\n\nclass Other\n",
    }
    lspan = open_compiled({f"src/main/scala/{name}": text for name, text in files.items()}, "3")
    before = sources(lspan.root)
    for target, to in (("oth.Vector", "app"), ("fun.identity", "app"), ("app.Main", "oth"), ("app.Main", "fun")):
        answer = await lspan.call("move", target=target, to=to)
        assert "mean something else" in answer.get("message", ""), (target, to, answer)
    assert (await lspan.whole("move", target="app.Main", to="ok", preview=True))["plan"]
    assert sources(lspan.root) == before
