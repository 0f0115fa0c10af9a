"""What is peculiar to one language."""

import subprocess

import pytest

from tests.harness.support import contents, lines, provided, uses, write
from tests.languages.projects import RUST

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("languages")]


async def test_a_javascript_program_prints_the_same_after_a_rename(open_project):
    main = """const { work } = require("./a");
const all = require("./a");
const own = { work };
const { work: again } = all;
import("./b.mjs").then((b) => console.log(work(), all.work(), own.work(), again(), b.result, Object.keys(own)));
"""
    lspan = open_project({
        "a.js": "function work() { return 1; }\nmodule.exports = {\n  other() {},\n  work, // the main one\n};\n",
        "b.mjs": 'import * as c from "./c.mjs";\nconst { job } = c;\nexport const result = job() + c.job() + c.tools.job();\n',
        "c.mjs": "export function job() { return 2; }\nexport const tools = { job };\n",
        "main.js": main,
    })  # fmt: skip
    node = (await provided("typescript")).runtimes["node"]
    for name in ("work", "job"):
        await lspan.whole("rename", target=name, new_name=f"{name}2")
        done = subprocess.run([node, "main.js"], cwd=lspan.root, capture_output=True, text=True)
        assert done.stdout == "1 1 1 1 6 [ 'work' ]\n", (done.stderr, contents(lspan.root))


async def test_an_object_in_another_project_implements_an_interface_and_packages_are_noticed(open_project):
    lspan = open_project({
        "a/tsconfig.json": "{}",
        "a/job.ts": "export interface Job {\n  run(): void;\n}\n",
        "b/tsconfig.json": "{}",
        "b/own.ts": 'import { Job } from "../a/job";\nimport { value } from "dep";\nexport const own: Job = { run() { value; } };\n',
    })  # fmt: skip
    assert await uses(lspan, "Job.run", include_declaration=True) == ["a/job.ts:2", "b/own.ts:3"]
    assert lines(await lspan.whole("diagnostics")) == ["b/own.ts:2"]
    write(lspan.root, {"node_modules/dep/index.d.ts": "export const value: number;\n"})
    assert lines(await lspan.whole("diagnostics")) == []


async def test_static_functions_of_one_name_are_two_and_a_database_decides_the_branch(open_project):
    source = "static int helper(void) { return 1; }\n#ifdef FAST\nint NAME(void) { return helper(); }\n#endif\n"
    lspan = open_project(
        {".gitignore": "build/\n", "a.c": source.replace("NAME", "a"), "b.c": source.replace("NAME", "b")}
    )
    answer = await lspan.whole("references", target="a.c#helper")
    assert (answer["total"], answer["possible"] > 0) == (0, True)
    entries = ", ".join(
        f'{{"directory": "{lspan.root}", "file": "{name}", "command": "cc -DFAST -c {name}"}}'
        for name in ("a.c", "b.c")
    )
    write(lspan.root, {"build/compile_commands.json": f"[{entries}]"})
    assert await uses(lspan, "a.c#helper") == ["a.c:3"]
    assert set(contents(lspan.root)) == {".gitignore", "a.c", "b.c", "build/compile_commands.json"}


async def test_rust_sees_a_crate_outside_the_root_and_says_what_cargo_did_not_reach(open_project, rust_env, tmp_path):
    manifest = RUST.files["Cargo.toml"]
    write(
        tmp_path / "dep",
        {"Cargo.toml": manifest.replace("shop", "dep"), "src/lib.rs": "pub fn one() -> String { String::new() }\n"},
    )
    lspan = open_project({
        "Cargo.toml": manifest + '[dependencies]\ndep = { path = "../dep" }\n',
        "src/lib.rs": "pub fn twice() -> (String, String) {\n    let text = dep::one();\n    (text, text)\n}\n",
        "src/main.rs": "fn main() {}\nstruct One;\nimpl Clone for One { fn clone(&self) -> One { One } }\n",
    }, **rust_env)  # fmt: skip
    answer = await lspan.call("diagnostics")
    assert ([item["code"] for item in answer["items"]], [gap["what"] for gap in answer["gaps"]]) == (
        ["E0382"],
        ["src/main.rs"],
    )
    assert (await lspan.whole("definition", target="src/lib.rs:2:one"))["items"][0]["file"].endswith("dep/src/lib.rs")
    assert (await lspan.whole("super_methods", target="One.clone"))["items"][0]["symbol"] == "core.clone.Clone.clone"
    write(tmp_path / "dep", {"src/lib.rs": "pub fn one() -> u8 { 1 }\n"})
    assert {item["code"] for item in (await lspan.call("diagnostics"))["items"]} == {"E0308"}
    assert set(contents(tmp_path / "dep")) == {"Cargo.toml", "src/lib.rs"}


async def test_macros_are_renamed_and_do_not_count_as_syntax_errors(open_project):
    lspan = open_project({
        "a.h": "#define LIMIT 3\n#define local static\n#define FAR\nstruct box { int size; };\n",
        "a.c": '#include "a.h"\nlocal const int FAR most[] = { LIMIT };\nint get(struct box b, int size) { return b.size + size + most[0]; }\n',
    })  # fmt: skip
    assert await uses(lspan, "box.size") == ["a.c:3"]
    assert (await lspan.whole("rename", target="LIMIT", new_name="MOST"))["files"] == ["a.c", "a.h"]
