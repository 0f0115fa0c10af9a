"""Compiles Scala's cases with the compiler that SCALA names, which stays warm between them."""

from tests.harness.scalac import scalac, two_modules


def prepare(stage):
    if stage.env["LSPAN_SCALA_BUILD"] != "never":
        return  # lspan compiles it
    if stage.env.get("SCALA_BUILD") == "two modules":
        two_modules(stage.root, stage.env["SCALA"])
    else:
        scalac(stage.env["SCALA"]).compile(stage.root)


def run(stage):
    errors = scalac(stage.env["SCALA"]).run(stage.scratch / "classes", list(stage.root.rglob("*.scala")))
    return (1, errors) if errors else (0, "compiles")
