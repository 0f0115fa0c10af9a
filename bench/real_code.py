"""Checks lspan against independent truth on real code: `python -m bench.real_code [PROJECT ...]`."""

import asyncio
import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from bench import projects
from bench.bare_server import bare_server
from lsp_clients.base.positions import Place
from tests.harness.commands import git, run
from tests.harness.inprocess import InProcess
from tests.harness.node_tools import tokens
from toon.views import render

# The server, a much used symbol, and symbols to rename.
CASES = {
    "django": ("pyright", "cached_property", ["django.utils.text.slugify", "force_str", "ImproperlyConfigured"]),
    "go": ("gopls", "syntax.Regexp", ["syntax.Regexp", "parse.Node.Position", "tabwriter.Writer.Flush"]),
    "commons-lang": (
        "jdtls",
        "StringUtils.isEmpty",
        ["StringUtils.isEmpty", "ToStringStyle", "function.FailableFunction.apply"],
    ),
}
_IMPORT_DJANGO = """
import importlib, json, pkgutil, sys, django
from django.conf import settings
apps = "admin auth contenttypes sessions sites redirects flatpages".split()
settings.configure(INSTALLED_APPS=["django.contrib." + app for app in apps])
django.setup()
for module in pkgutil.walk_packages(django.__path__, "django.", onerror=lambda name: None):
    try:
        module.name.endswith("__main__") or importlib.import_module(module.name)
    except Exception:
        pass
def below(cls):
    return {each for sub in cls.__subclasses__() for each in (sub, *below(sub))}
fields = sorted(f"{each.__module__}.{each.__qualname__}" for each in below(django.db.models.Field))
print(json.dumps({"modules": sorted(name for name in sys.modules if name.startswith("django")), "fields": fields}))
"""


def report(what: str, passed: bool, detail: object) -> bool:
    print(f"{'ok  ' if passed else 'FAIL'} {what}: {detail}", flush=True)
    return passed


def build(name: str, root: Path, classes: Path) -> Any:
    """Raises unless the project compiles. For django, gives the modules that import and its subclasses of Field."""
    if name == "django":
        return json.loads(run(projects.django_python(), "-B", "-c", _IMPORT_DJANGO, cwd=root))
    if name == "go":
        return run("go", "vet", "./...", cwd=root)
    shutil.rmtree(classes, ignore_errors=True)
    return run("javac", "-nowarn", "-encoding", "ISO-8859-1", "-d", classes, *root.rglob("*.java"))


def nested(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [each for item in items for each in (item, *nested(item.get("children", [])))]


async def django_checks(lspan: InProcess, truth: dict[str, list[str]]) -> list[bool]:
    tree = await lspan.whole("type_hierarchy", target="django.db.models.fields.Field", direction="subtypes", limit=5000)
    every = nested(tree["items"])
    imported = {
        item["symbol"]
        for item in every
        if item["file"].removesuffix(".py").removesuffix("/__init__").replace("/", ".") in truth["modules"]
    }
    view = render(await lspan.whole("references", target="cached_property", limit=5000), "toon")
    slugify = await lspan.whole("references", target="django.utils.text.slugify", kind="call")
    filters = await lspan.whole("references", target="QuerySet.filter")
    return [
        report(
            "Field's subclasses equal __subclasses__",
            imported == set(truth["fields"]),
            (len(every), len(imported), imported ^ set(truth["fields"])),
        ),
        report("tokens for cached_property's references", (count := await tokens(view)) <= 8000, count),
        report("slugify's call through an alias", slugify["total"] == 1, slugify["items"]),
        report(
            "QuerySet.filter",
            filters["possible"] > 50,
            f"{filters['total']} references, {filters['possible']} possible",
        ),
    ]


async def java_checks(lspan: InProcess, classes: Path) -> list[bool]:
    """Every compiled type that has subtypes, against the class files' own lists of supertypes."""
    listing = run("javap", "-p", *classes.rglob("*.class"))
    while (shorter := re.sub(r"<[^<>]*>", "", listing)) != listing:
        listing = shorter
    declared = re.findall(r"^(?:\w+ )*(?:class|interface) (\S+)(.*)\{", listing, re.MULTILINE)
    parents = {name: set(re.findall(r"\w+(?:\.[\w$]+)+", rest)) for name, rest in declared}

    def above(name: str) -> set[str]:
        return {each for parent in parents.get(name, ()) for each in (parent, *above(parent))}

    def source_name(name: str) -> str:
        """javac and lspan number the classes that have no name differently, so only their file is compared."""
        return name.partition("$")[0] + ".?" if re.search(r"\$\d", name) else name.replace("$", ".")

    def shown(item: dict[str, Any]) -> str:
        unnamed = "$" in item["name"] or item["kind"] == "enum_member" or item["symbol"] not in named
        return str(
            item["file"].removeprefix("src/main/java/").removesuffix(".java").replace("/", ".") + ".?"
            if unnamed
            else item["symbol"]
        )

    named = set(map(source_name, parents))
    differences, bases = {}, sorted({parent for each in parents.values() for parent in each} & parents.keys())
    for base in bases:
        tree = nested((await lspan.whole("type_hierarchy", target=source_name(base), limit=5000))["items"])
        below = sorted(shown(item) for item in tree if item["relation"] == "subtype")
        ours = sorted(
            item["symbol"] for item in tree if item["relation"] == "supertype" and not item["file"].startswith("jar:")
        )
        expected = (
            sorted(source_name(name) for name in parents if base in above(name)),
            sorted(map(source_name, above(base) & parents.keys())),
        )
        if (below, ours) != expected:
            differences[base] = (below, ours, expected)
    return [
        report(
            "hierarchies equal the compiled classes'",
            not differences,
            differences or f"{len(bases)} base types, {len(parents)} classes",
        )
    ]


async def check(name: str, scratch: Path) -> list[bool]:
    server, popular, renamed = CASES[name]
    root, classes = projects.copy_of(name, scratch / name), scratch / "classes"
    lspan = InProcess(
        root, LSPAN_STATE_DIR=str(scratch / "state"), VIRTUAL_ENV=str(projects.django_python().parents[1])
    )
    cold = {
        (item["file"], item["line"]) for item in (await lspan.whole("references", target=popular, limit=5000))["items"]
    }
    declared = (await lspan.whole("definition", target=popular))["items"][0]
    async with bare_server(server, projects.copy_of(name, scratch / "bare"), lspan.settings, scratch / "data") as bare:
        for _ in range(3):
            warm = await bare.references(Place(declared["file"], declared["line"], declared["col"]))
    results = [
        report(
            f"{name}: the cold answer holds the warm server's",
            cold >= warm > set(),
            f"{len(cold)} lines, {len(warm)} from {server}",
        )
    ]
    before = build(name, root, classes)
    if name != "go":
        results += await (django_checks(lspan, before) if name == "django" else java_checks(lspan, classes))
    for target in renamed:
        done = await lspan.call("rename", target=target, new_name=target.rpartition(".")[2] + "Renamed")
        intact = bool(done.get("applied")) and not done["diagnostics"] and build(name, root, classes) == before
        results.append(
            report(
                f"{name}: compiles after renaming {target}",
                intact,
                done.get("message") or f"{done['edits']} edits in {len(done['files'])} files, {done['diagnostics']}",
            )
        )
        await lspan.call("undo")
    results.append(
        report(f"{name}: undo leaves git status clean", not git(root, "status", "--porcelain", "--ignored"), "")
    )
    await lspan.engine.close()
    return results


def main() -> None:
    results = []
    for name in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory(prefix="lspan-real-") as scratch:
            results += asyncio.run(check(name, Path(os.path.realpath(scratch))))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
