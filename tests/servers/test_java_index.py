"""jdtls finds a type that is not its file's namesake through an index, which lags behind the files."""

from tests.harness.support import lines, pom, write

APP = "src/main/java/app"


def sources(holder, name):
    """`holder` declares the type beside its own, and Main uses it."""
    files = {f"{APP}/{owner}.java": f"package app;\nclass {owner} {{}}\n" for owner in "ABC"}
    files[f"{APP}/{holder}.java"] += f"class {name} {{ int size; }}\n"
    files[f"{APP}/Main.java"] = f"package app;\nclass Main {{\n  int of({name} box) {{ return box.size; }}\n}}\n"
    return files


async def test_a_secondary_type_is_found_at_once_wherever_it_goes(open_project):
    lspan = open_project({"pom.xml": pom(), **sources("A", "Box")})

    async def assert_declared_in(holder):
        assert lines(await lspan.whole("definition", target=f"{APP}/Main.java:3:size")) == [f"{APP}/{holder}.java:3"]

    # The indexer rests for half a second after each piece of work.
    for number in range(8):
        write(lspan.root, sources("A", f"Box{number}"))
        await assert_declared_in("A")
    # What was indexed, but never looked up, must not outlive the next change.
    for old, new in ("AB", "BC", "CA"):
        write(lspan.root, sources(old, f"From{old}"))
        await lspan.whole("find_symbol", query="Unheard", scope="all")  # jdtls resolves no name for it
        write(lspan.root, sources(new, f"From{old}"))
        await assert_declared_in(new)
