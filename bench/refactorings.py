"""Seeded refactorings of real projects, judged by their own compiler or checker.

`python -m bench.refactorings [LANGUAGE ...] [--tool rename] [--count 50] [--batch 1] [--seed 1]`

TypeScript's project is an installed checkout, given by `--checkout`. It is edited in place, so it must be clean.
Any other checkout is copied, and needs `--sources GLOB` and a shell command as its `--judge`.
"""

import argparse
import asyncio
import os
import random
import re
import shutil
import sys
import tempfile
import textwrap
import time
from collections import Counter
from pathlib import Path
from typing import Any

from adapter.edits.dialect.lookup import dialect_of
from adapter.edits.dialect.model import Site
from adapter.files.encoding import decode
from bench.native import Checkout, Semver, Zlib
from bench.tested_projects import Chi, CommonsCli, Problem, Project, Toolz, output
from tests.harness.commands import git, run
from tests.harness.inprocess import InProcess

MARK = "Zq"
_IMPORT_ALL = """
import importlib, pathlib
for file in pathlib.Path().rglob("*.py"):
    try:
        importlib.import_module(".".join(file.with_suffix("").parts).removesuffix(".__init__"))
    except Exception as error:
        print(type(error).__name__)
"""


class Packaging(Toolz):
    """Checked like toolz, which keeps pyright busy for much longer."""

    name, sources = "packaging", "packaging/**/*.py"
    python, env = Path(sys.executable), {}

    def fetch(self, folder: Path) -> None:
        with tempfile.TemporaryDirectory() as environment:
            run(sys.executable, "-m", "venv", environment)
            run(f"{environment}/bin/pip", "install", "-q", "--no-compile", "--target", folder, "packaging==24.2")
        shutil.rmtree(next(folder.glob("*.dist-info")))


class TypeScriptCheckout(Project):
    """Judged by the `tsc` that it has installed, with its top tsconfig.json."""

    sources = "*.ts *.tsx"

    def __init__(self, root: Path) -> None:
        self.root, self.name = root.resolve(), root.resolve().name

    def copy(self, destination: Path) -> Path:
        if git(self.root, "status", "--porcelain"):
            sys.exit(f"{self.root} has changes. Commit them or use another checkout.")
        return self.root

    def errors(self, root: Path) -> set[Problem]:
        printed = output(root / "node_modules/.bin/tsc", "--noEmit", "--skipLibCheck", "--pretty", "false", cwd=root)
        found = re.findall(r"^(?:(.*)\((\d+),\d+\): )?error (.*)", printed, re.MULTILINE)
        if printed.strip() and not found:
            sys.exit(f"tsc did not run: {printed[-1000:]}")
        return {(file, int(line or 0), message) for file, line, message in found}


TOOLS = ("rename", "move", "change_signature", "safe_delete", "edit_member", "insert_member")
PROJECTS: dict[str, Project] = {"python": Packaging(), "go": Chi(), "java": CommonsCli()}
NATIVE: dict[str, Project] = {"rust": Semver(), "c": Zlib()}


def request(tool: str, root: Path, files: list[Path], rng: random.Random, number: int) -> dict[str, Any] | None:
    """On one of the project's own declarations; for a rename, also on a parameter or local variable."""
    (path,) = rng.choices(files, [each.stat().st_size for each in files])
    file = str(path.relative_to(root))
    dialect = dialect_of(file)
    source = dialect.parsed(decode(path.read_bytes()).content)
    symbols = [each for each in source.outline.symbols if not re.match(r"__|\W", each.name)]
    # An operator and an impl block have no name to change.
    symbols = [each for each in symbols if not re.match(r"operator\b|impl\b", source.content[each.at : each.at + 9])]
    if not symbols:
        return None
    symbol = rng.choice(symbols)
    name, at = symbol.name, symbol.at
    own = [each for each in source.occurrences if each.kind == "declaration" and not re.match("_", each.name)]
    if tool == "rename" and own and rng.random() < 0.3:
        name, at, *_ = rng.choice(own)
    target = "{}:{}:{}".format(file, *source.text.position(at))
    if tool == "rename":
        return {"target": target, "new_name": f"{name}{MARK}{number}"}
    if tool == "safe_delete":
        return {"target": target}
    if tool == "edit_member":  # its own text, as an agent would send it back with a remark
        code = textwrap.dedent(source.indent_at(symbol.start) + source.content[symbol.start : symbol.end])
        remark = "#" if path.suffix == ".py" else "//"
        return {"target": target, "part": "whole", "text": f"{remark} {MARK}{number}\n{code}"}
    if tool == "insert_member":  # a copy of it under another name
        code = source.content[symbol.start : at] + f"{name}{MARK}{number}" + source.content[at + len(name) : symbol.end]
        text = textwrap.dedent(source.indent_at(symbol.start) + code)
        holder = source.outline.enclosing(at)
        if holder and holder.kind != "class":  # the type of an object admits no further member
            return None
        is_copyable = symbol.kind in ("function", "method", "class", "interface", "type") and "stub" not in symbol.flags
        arguments = {"target": target, "where": rng.choice(["before", "after"]), "text": text}
        return arguments if is_copyable and not re.search(r"\b(?:default|override)\b", symbol.signature) else None
    if tool == "move":
        folder = f"{os.path.dirname(file)}/zq{number}/".lstrip("/")
        if rng.random() < 0.4:
            return {"path": file, "to": folder}
        beside = f"{file.removesuffix(path.name)}zq{number}{'_test' * path.stem.endswith('_test')}{path.suffix}"
        return None if symbol.container else {"target": target, "to": folder if path.stem == name else beside}
    listed = (
        dialect.parameter_list(Site(source, symbol)) if symbol.kind in ("function", "method", "constructor") else None
    )
    plain = [each for each in dialect.parameters(source, listed) if each.name not in ("self", "cls")] if listed else []
    if len(plain) < 2 or any(each.kind != "plain" or each.default or not each.name for each in plain[:2]):
        return None
    first, second, *rest = (each.name for each in plain)
    return {"target": target, "parameters": [f"{second} -> {second}{MARK}{number}", first, *rest]}


def problems(project: Project, root: Path, tool: str) -> Counter[str]:
    """Without their places, and as if the old names still stood."""
    found = Counter(re.sub(rf"{MARK}\d+|\.?zq\d+", "", message) for _, _, message in project.errors(root))
    if isinstance(project, Toolz) and tool == "move":  # no checker sees a circle of imports
        found.update(output(project.python, "-c", _IMPORT_ALL, cwd=root).split())
    return found


def sources_of(project: Project, root: Path) -> list[Path]:
    """As they are now, since edits move them."""
    if not isinstance(project, TypeScriptCheckout):
        return sorted(root.glob(project.sources))
    names = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", *project.sources.split())
    return sorted(root / name for name in names.split("\0") if (root / name).is_file() and ".d." not in name)


async def dead_copy(lspan: InProcess, project: Project, root: Path, rng: random.Random, number: int) -> str:
    """Adds a declaration that nothing uses, as a tidy project has none, and gives its target."""
    while not (arguments := request("insert_member", root, sources_of(project, root), rng, number)):
        pass
    await lspan.call("insert_member", **arguments)
    name = re.findall(rf"\w+{MARK}{number}\b", arguments["text"])[0]
    return f"{arguments['target'].partition(':')[0]}#{name}"


async def check(project: Project, options: argparse.Namespace, scratch: Path) -> bool:
    rng = random.Random(options.seed)
    root = project.copy(scratch / project.name)
    empty = git(root, "clean", "-nd")  # the folders that hold no file
    lspan = InProcess(root, LSPAN_STATE_DIR=str(scratch / "state"), **project.env)
    known, counts, pending, seconds = problems(project, root, options.tool), Counter[str](), [], []
    copies = 0
    for number in range(options.count):
        while not (arguments := request(options.tool, root, sources_of(project, root), rng, number)):
            pass
        if options.tool == "safe_delete" and project not in PROJECTS.values() and number % 2:
            arguments = {"target": await dead_copy(lspan, project, root, rng, number)}
            copies += 1
        began = time.monotonic()
        answer = await lspan.call(options.tool, **arguments)
        seconds.append(time.monotonic() - began)
        if answer.get("applied"):
            pending.append(arguments)
        else:
            counts["refused" if answer["error"] in ("refused", "unsupported") else "failed"] += 1
            print(f"{answer['error']} {arguments}: {answer['message']} {answer['candidates'][:3]}", flush=True)
        if (pending or copies) and (len(pending) == options.batch or number + 1 == options.count):
            new = problems(project, root, options.tool) - known
            for _ in range(len(pending) + copies):
                await lspan.call("undo")
            if changed := git(root, "status", "--porcelain") + git(root, "clean", "-nd").replace(empty, ""):
                new[f"not restored: {changed}"] = 1
            counts["failed" if new else "passed"] += len(pending)
            print(*[f"FAIL {list(new)[:5]} after {pending}\n"] * bool(new), end="", flush=True)
            pending, copies = [], 0
    await lspan.engine.close()
    print(
        f"{project.name}, {options.tool}: {dict(counts)}; median {sorted(seconds)[len(seconds) // 2]:.1f} s", flush=True
    )
    return not counts["failed"] and (options.tool != "rename" or counts["refused"] * 10 <= options.count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=list(PROJECTS))
    parser.add_argument("--tool", default="rename", choices=TOOLS)
    parser.add_argument("--checkout", type=Path, help="a TypeScript project, to try in place of the languages' own")
    parser.add_argument(
        "--judge", help="a command that builds and tests the checkout, which may then be in any language"
    )
    parser.add_argument("--sources", default="src/**/*.*", help="the files to edit in such a checkout")
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--batch", type=int, default=1, help="edits made on top of each other before each check")
    parser.add_argument("--seed", type=int, default=1)
    options, results = parser.parse_args(), []
    known = PROJECTS | NATIVE
    if unknown := set(options.languages) - set(known):
        parser.error(f"no project for {min(unknown)}; choose from {', '.join(known)}. Scala's is in bench.scala.")
    projects = [known[language] for language in options.languages]
    if options.checkout and options.judge:
        projects = [Checkout(options.checkout, options.sources, options.judge)]
    elif options.checkout:
        projects = [TypeScriptCheckout(options.checkout)]
    for project in projects:
        with tempfile.TemporaryDirectory(prefix="lspan-refactorings-") as scratch:
            results.append(asyncio.run(check(project, options, Path(os.path.realpath(scratch)))))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
