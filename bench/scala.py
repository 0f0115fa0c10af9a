"""Scala on real libraries: `python -m bench.scala [first-answer] [agreement] [renames]`, or `edit-loop [PROJECT]`.

The judge is the compiler: its typed trees for references, its `baseClasses` for linearizations, and a compile for each
rename. Where Metals is installed, it is asked too. `edit-loop` takes a name of bench/projects.py or an sbt checkout.
"""

import asyncio
import os
import random
import shutil
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from bench.projects import HOME, copy_of
from bench.scala_loop import edit_loop
from lsp_clients.config import catalog
from lsp_clients.install.locate import find_server
from lspan.settings import settings_of
from tests.harness.commands import git, run
from tests.harness.inprocess import InProcess
from tests.harness.rpc import LSPAN
from tests.harness.scalac import ARTIFACTS, Scalac, installed

SAMPLE, RENAMES, SEED = 50, 20, 1
_UNSAID = {"java.lang.Object", "scala.Any", "scala.AnyVal"}
Item = dict[str, Any]


def kind_projector() -> str:
    return f"-Xplugin:{next(installed('org.typelevel:kind-projector_2.13.16:0.13.3')[1].glob('*kind-projector*'))}"


def compiled_scalaz() -> Path:
    """Compiled once, as that takes minutes. `compile-seconds` keeps how long."""
    root = HOME / "scalaz-compiled"
    if not (root / "target/compile-seconds").exists():
        shutil.rmtree(root, ignore_errors=True)
        copy_of("scalaz", root)
        compiler, began = Scalac("2.13", "-Xmx4g"), time.monotonic()
        errors = compiler.run(
            root / "target/classes", [*root.rglob("*.scala")], kind_projector(), *compiler.semanticdb(root)
        )
        assert not errors, errors
        (root / "target/compile-seconds").write_text(f"{time.monotonic() - began:.1f}")
    return root


def has_metals() -> bool:
    settings = settings_of(dict(os.environ), "/")
    return find_server(catalog.load("/", settings).named("metals"), "/", settings) is not None


def first_answer() -> None:
    def seconds(root: Path) -> float:
        with tempfile.TemporaryDirectory() as state:
            began = time.monotonic()
            run("env", f"LSPAN_STATE_DIR={state}", LSPAN, "references", "scalaz.Functor.fpair", "--no-daemon", cwd=root)
            return time.monotonic() - began

    root = compiled_scalaz()
    index, compiling = min(seconds(root) for _ in range(3)), float((root / "target/compile-seconds").read_text())
    print(f"SemanticDB {index:.2f} s; the compile itself {compiling:.0f} s ({compiling / index:.0f} times)")
    if has_metals():
        with tempfile.TemporaryDirectory() as folder:
            cold = seconds(copy_of("scalaz", Path(folder, "scalaz")))
        print(f"cold Metals {cold:.0f} s ({cold / index:.0f} times)")
    else:
        print("Metals is not installed, so it was not measured")


def typed_trees(root: Path) -> list[list[str]]:
    if not (kept := root / "target/typer.tsv").exists():
        java, jars = installed(*ARTIFACTS["2.13"])
        helper = root / "target/typer"
        assert not Scalac("2.13").run(helper, [Path(__file__).with_name("Typer.scala")], against=tuple(jars.iterdir()))
        sources = [path.relative_to(root) for path in sorted(root.rglob("*.scala"))]
        options = ["-usejavacp", "-nowarn", kind_projector()]
        kept.write_text(
            run(
                java,
                "-Xss8m",
                "-Xmx4g",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                f"{jars}/*:{helper}",
                "Typer",
                *options,
                *sources,
                cwd=root,
            )
        )
    return [line.split("\t") for line in kept.read_text().split("\n") if "\t" in line]


async def declarations(lspan: InProcess) -> list[Item]:
    def flat(items: list[Item]) -> list[Item]:
        return [each for item in items for each in (item, *flat(item.get("children", [])))]

    files = sorted(str(path.relative_to(lspan.root)) for path in lspan.root.rglob("*.scala"))
    return [each for file in files for each in flat((await lspan.call("outline", path=file, limit=5000))["items"])]


def target(item: Item) -> str:
    return f"{item['file']}:{item['line']}:{item['col']}"


def line_of(item: Item) -> str:
    return f"{item['file']}:{item['line']}"


async def agreement() -> None:
    root = compiled_scalaz()
    rows, lspan = typed_trees(root), InProcess(root, LSPAN_SCALA_BUILD="never", LSPAN_INSTALL="never")
    uses = defaultdict(set)
    for _, symbol, where, _ in (row for row in rows if row[0] == "use"):
        uses[symbol].add(where)
    declared = await declarations(lspan)
    used = [each for each in declared if f"{line_of(each)}:{each['name']}" in uses]
    metals = InProcess(copy_of("scalaz", Path(tempfile.mkdtemp(), "scalaz"))) if has_metals() else None
    counts: Counter[str] = Counter()
    for item in random.Random(SEED).sample(used, SAMPLE):
        answer = await lspan.call("references", target=target(item), include_declaration=True, limit=5000)
        family = {line_of(each) for each in answer["items"] if each["kind"] == "declaration"}
        ours = {line_of(each) for each in answer["items"] if each["kind"] != "declaration"}
        judges = {"the compiler": {where for each in family for where in uses[f"{each}:{item['name']}"]}}
        if metals:
            judges["Metals"] = set(
                map(line_of, (await metals.call("references", target=target(item), limit=5000))["items"])
            )
        counts.update({"lines": len(ours), "incomplete": not answer["complete"]})
        for judge, theirs in judges.items():
            counts[f"equal to {judge}"] += ours == theirs
            if ours != theirs:
                print(
                    f"{item['symbol']}: only SemanticDB {sorted(ours - theirs)}; only {judge} {sorted(theirs - ours)}"
                )
    print("references", dict(counts))
    await linearizations(lspan, declared, {row[1]: row[2].split() for row in rows if row[0] == "order"})
    await asyncio.gather(*(each.engine.close() for each in (lspan, metals) if each))


async def linearizations(lspan: InProcess, declared: list[Item], orders: dict[str, list[str]]) -> None:
    """An incomplete one lacks the supertypes of a library's type, and must agree on the project's own."""
    counts: Counter[str] = Counter()
    for item in (each for each in declared if each["kind"] in ("class", "trait", "object")):
        if order := orders.get(f"{line_of(item)}:{item['name']}"):
            answer = await lspan.call("type_hierarchy", target=target(item), direction="supertypes")
            theirs = [each.replace(".package", "") for each in order if each not in _UNSAID]
            ours = answer["linearization"]
            if not answer["complete"]:
                ours, theirs = ([each for each in one if each.startswith("scalaz.")] for one in (ours, theirs))
            counts[
                "DIFFERENT" if ours[1:] != theirs[1:] else "equal" if answer["complete"] else "equal but incomplete"
            ] += 1
            if ours[1:] != theirs[1:]:
                print(f"{item['symbol']}: {ours} against {theirs}")
    print("linearizations", dict(counts))


async def renames() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root, compiler = (
            copy_of("scala-parallel", Path(folder, "parallel")),
            Scalac("2.13", "-Xmx2g", "-XX:TieredStopAtLevel=1"),
        )
        lspan, counts = (
            InProcess(compiler.compile(root), LSPAN_SCALA_BUILD="never", LSPAN_INSTALL="never"),
            Counter[str](),
        )
        # A member that overrides a library's cannot be renamed by any tool, and is no test of this one.
        named = [each for each in await declarations(lspan) if each["name"].isidentifier() and each["name"] != "this"]
        random.Random(SEED).shuffle(named)
        for item in named:
            if not (await lspan.call("super_methods", target=target(item))).get("complete", True):
                counts["left out"] += 1
                continue
            answer = await lspan.call("rename", target=target(item), new_name=f"{item['name']}Renamed")
            errors = answer.get("applied") and compiler.run(
                Path(folder, "check"), [*root.rglob("*.scala")], "-Ystop-after:refchecks"
            )
            verdict = "refused" if "error" in answer else "BROKEN" if errors else "passed"
            print(
                verdict, item["symbol"], answer.get("edits") or answer.get("message"), (errors or "")[:600], flush=True
            )
            await lspan.call("undo")
            counts.update({verdict: 1, "NOT RESTORED": bool(git(root, "status", "--short"))})
            if counts["passed"] + counts["refused"] + counts["BROKEN"] == RENAMES:
                break
        print("renames", dict(counts))
        await lspan.engine.close()


if __name__ == "__main__":
    if sys.argv[1:2] == ["edit-loop"]:
        sys.exit(0 if edit_loop(*sys.argv[2:3]) else 1)
    for part in sys.argv[1:] or ("first-answer", "agreement", "renames"):
        first_answer() if part == "first-answer" else asyncio.run({"agreement": agreement, "renames": renames}[part]())
