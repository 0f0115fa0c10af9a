"""Edits that would compile, and yet change what the program does."""

from tests.refactor.test_refactor import signature

_NAMES = """
    package app;
    import static java.lang.Math.*;
    import java.util.*;
    public class Main extends ArrayList<String> {
        private static final long serialVersionUID = 1;
        int size = 3;
        int calc() { int tmp = 10; return size + tmp; }
        int each() { return stream().mapToInt(word -> word.length() + size).sum(); }
        static int mine(int x) { return 77; }
        static String name() { return "outer"; }
        static class In {
            String label() { return "inner"; }
            String go() { return name(); }
        }
        static String fmt(Object o) { return "A"; }
        static String text(String s) { return "B"; }
        static String q(Object a, int unused) { return "C"; }
        static String q(String a) { return "D"; }
        static int twice(int a, int unused) { return a; }
        boolean drop(Number n) { return true; }
        public static void main(String[] z) {
            System.out.println(abs(-1) + fmt("x") + text("y") + q("a", 0) + new Date(0) + twice(1, twice(2, 3)));
            new Main().drop(0);
        }
    }
    """
_JAVA = {"app/Main.java": _NAMES, "app/When.java": "package app;\npublic class When { public When(long x) {} }\n"}


def rename(target, new_name):
    return {"tool": "rename", "target": target, "new_name": new_name}


async def test_java_edits_that_bind_a_name_to_another_declaration_are_taken_back(java):
    work = java(_JAVA)
    for request, where in (
        (rename("src/main/java/app/Main.java:7:tmp", "size"), "Main.calc"),
        (rename("Main.size", "tmp"), "Main.calc"),
        (rename("In.label", "name"), "Main.In.go"),
        (rename("Main.mine", "abs"), "Main.main"),
        (rename("Main.text", "fmt"), "Main.main"),
        (rename("Main.drop", "remove"), "Main.main"),
        (rename("When", "Date"), "Main.main"),
        (signature("Main.q(Object,int)", "a"), "Main.main"),
    ):
        assert f"overload in src/main/java/app/Main.java#{where}." in await work.refusal(**request), request
    plan = (await work.lspan.whole("rename", target="Main.text", new_name="fmt", preview=True))["plan"]
    assert "taken back" in await work.refusal("apply_plan", plan=plan)
    assert "serialization" in await work.refusal(**rename("serialVersionUID", "version"))


async def test_java_edits_that_only_share_a_name_stay(java):
    work = java(_JAVA)
    for request in (
        rename("Main.mine", "fmt"),
        rename("src/main/java/app/Main.java:8:word", "tmp"),
        signature("Main.twice", "a"),
        {**rename("Main.text", "fmt"), "force": True},
    ):
        assert await work.added(**request, run=False), request


async def test_go_methods_that_the_standard_library_looks_for(go):
    source = """
        package main

        type E struct{ in error }

        func (e E) Unwrap() error         { return e.in }
        func (e E) Is(other error) bool   { return false }
        func (e E) As(name string) string { return name }

        func main() {}
        """
    work = go({"main.go": source})
    for target in ("E.Unwrap", "E.Is"):
        assert "standard library" in await work.refusal("safe_delete", target=target)
        assert "standard library" in await work.refusal(**rename(target, "Other"))
    assert await work.added(**rename("E.As", "Other"))


async def test_signs_that_touch_do_not_become_another_operator(go):
    work = go({"main.go": "package main\n\nfunc neg(x int) int { return 0 - x }\n\nfunc main() { println(neg(-1)) }\n"})
    added = await work.added("structural_replace", pattern="neg($X)", replacement="-$X")
    assert added == ["func main() { println(-(-1)) }"]


async def test_a_python_value_that_several_names_share_is_not_edited(python):
    work = python({"main.py": "class K:\n    y = z = 2\nlo = hi = 0\n"})
    for target in ("lo", "hi", "K.y"):
        assert "shares its value" in await work.refusal("edit_member", target=target, text="5", part="body"), target
