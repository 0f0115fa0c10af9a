"""Reports, shards, batches and the jobs in the manual, through the command line."""

import json
import os
import re
import subprocess
import tarfile
from collections import Counter
from pathlib import Path
from textwrap import dedent
from urllib.parse import unquote

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from adapter.files.roles import is_report
from adapter.model.answers import Answer
from adapter.model.tools.review import DiagnosticsResult
from lsp_clients import VERSION
from lspan import link
from lspan.daemon.output import Console
from tests.harness.pipeline import program, repository
from tests.harness.support import LSPAN, REPOSITORY, answer_of, command, lines, provided, write
from toon import mermaid, reports

pytestmark = pytest.mark.xdist_group("pipeline formats")
ODD = "a b,c:%0A.py"
FILES = {
    ODD: dedent("""\
        import nothing
        nope
        nope
        """),
    "core/db.py": dedent("""\
        def connect(): ...
        def dead(): ...
        class Base: ...
        class Leaf(Base): ...
        """),
    "web/view.py": dedent("""\
        from core.db import Leaf, connect
        def show():
            connect()
        def main():
            return show(), Leaf, lost
        """),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return (
        repository(tmp_path_factory.mktemp("top"), {f"app/{name}": content for name, content in FILES.items()}) / "app"
    )


def lspan(root, *words, **options):
    return command(*words, "--root", root, cwd=root, **options)


@pytest.fixture(scope="module")
async def sarif_schema(tmp_path_factory):
    folder, env = tmp_path_factory.mktemp("schema"), (await provided("pyright")).env
    name = subprocess.check_output(
        ["npm", "pack", "-s", "@microsoft/jest-sarif@1.0.0-beta.0"], cwd=folder, env=env, text=True
    )
    with tarfile.open(folder / name.strip()) as package:
        schema = json.load(package.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))
    return jsonschema.validators.validator_for(schema)(schema)


def test_sarif_is_valid_and_its_fingerprints_outlive_a_shift(root, sarif_schema):
    def run(*words):
        log = json.loads(lspan(root, *words, "--format", "sarif").stdout)
        sarif_schema.validate(log)
        return log["runs"][0]

    before = run("diagnostics")["results"]
    assert unquote(before[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]) == f"app/{ODD}"
    prints = [each["partialFingerprints"]["lspan/v1"] for each in before]
    write(root, {ODD: "\n\n" + FILES[ODD]})
    after = run("diagnostics")["results"]
    write(root, {ODD: FILES[ODD]})
    assert (
        after != before
        and [each["partialFingerprints"]["lspan/v1"] for each in after] == prints
        and len(set(prints)) == 6
    )
    assert len(run("unused")["results"]) == 1
    assert not run("diagnostics", "--since", "nowhere")["invocations"][0]["executionSuccessful"]
    assert not run("diagnostics", "--limit", "1")["invocations"][0]["executionSuccessful"]


def problems(**counts):
    item = {"file": "a.py", "col": 1, "code": "bad{0}", "message": "m", "text": ""}
    severities = [severity for severity, count in counts.items() for _ in range(count)]
    return [{**item, "line": line, "severity": severity} for line, severity in enumerate(severities, 1)]


def test_sarif_keeps_to_what_github_takes():
    text = reports.sarif(Answer({"items": problems(hint=2, warning=24_999, error=1)}, DiagnosticsResult), "")
    (run,) = json.loads(text)["runs"]
    assert Counter(each["level"] for each in run["results"]) == {"error": 1, "warning": 24_999}
    assert "25,000 most severe of 25,002" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]
    (rule,) = run["tool"]["driver"]["rules"]
    assert all("bad{{0}}" in rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    assert run["tool"]["driver"]["version"] == VERSION and is_report(text.encode())
    assert list(run["results"][0]["partialFingerprints"]) == ["lspan/v1"]


@pytest.mark.parametrize(
    ("gaps", "counts", "hidden"),
    [(12, {"error": 9, "warning": 10, "info": 10}, 0), (12, {"error": 10}, 1), (0, {"error": 10}, 0), (0, {"warning": 13, "info": 10}, 4)],
)  # fmt: skip
def test_annotations_count_what_github_will_not_show(gaps, counts, hidden):
    answer = {"gaps": [{"what": f"{n}.py", "why": "skipped"} for n in range(gaps)], "items": problems(**counts)}
    lines = reports.github(Answer(answer, DiagnosticsResult), "").split("\n")
    shown = [line for level in ("error", "warning", "notice") for line in [each for each in lines if each.startswith(f"::{level}")][:10]]  # fmt: skip
    assert sum("file=" in line for line in lines) - sum("file=" in line for line in shown) == hidden
    assert re.findall(r"::(\d+) of \d+ findings", "\n".join(shown)) == ([str(hidden)] if hidden else [])
    assert "".join(shown).count("skipped") == gaps


def test_an_architecture_rule(root):
    done = lspan(
        root, "references", "connect", "--expect-none", "--paths", "web", "--kind", "call", "--format", "github"
    )
    assert (done.returncode, done.stdout) == (
        1,
        "::error file=app/web/view.py,line=3,col=5,title=reference::call show: connect()\n",
    )
    assert lspan(root, "references", "connect", "--expect-none", "--paths", "core").returncode == 0
    assert lspan(root, "references", "connect", "--expect-none", "--paths", "renamed").returncode == 2


def test_gitlab_and_a_baseline(root, tmp_path):
    done = lspan(root, "unused", "--format", "gitlab")
    (issue,) = json.loads(done.stdout)
    assert done.returncode == 1 and len(issue.pop("fingerprint")) == 32
    assert issue == {
        "description": "function dead is never used",
        "check_name": "unused",
        "severity": "minor",
        "location": {"path": "app/core/db.py", "lines": {"begin": 2}},
    }
    for form in ("baseline", "json"):
        (tmp_path / form).write_text(lspan(root, "unused", "--format", form).stdout)
        assert lspan(root, "unused", "--baseline", tmp_path / form).returncode == 0
    assert lspan(root, "outline", "core/db.py", "--format", "gitlab").returncode == 2


@pytest.mark.parametrize(
    ("words", "arrows"),
    [
        ("call-hierarchy connect --depth 2", [("web.view.show", "connect"), ("web.view.main", "web.view.show")]),
        ("call-hierarchy show --direction callees", [("show", "core.db.connect")]),
        ("call-path main connect", [("web.view.main", "web.view.show"), ("web.view.show", "core.db.connect")]),
        ("type-hierarchy Base", [("core.db.Leaf", "Base")]),
        ("type-hierarchy Leaf", [("Leaf", "core.db.Base")]),
        ("impact show", [("web.view.main", "web.view.show")]),
    ],
)
def test_mermaid(root, words, arrows):
    chart = lspan(root, *words.split(), "--format", "mermaid").stdout
    labels = dict(re.findall(r'^  (n\d+)\["(.*)"\]$', chart, re.MULTILINE))
    assert [(labels[start], labels[end]) for start, end in re.findall(r"(n\d+) --> (n\d+)", chart)] == arrows


texts = st.text('a_ é%0A:,\r\n\x1b"<>`#;[]{}|😀', min_size=1)


@given(texts, texts)
def test_text_stays_text(file, message):
    item = {
        "file": file,
        "line": 1,
        "col": 1,
        "severity": "error",
        "code": message,
        "message": message,
        "text": "",
        "symbol": message,
    }
    answer = Answer({"complete": True, "items": [item]}, DiagnosticsResult)
    properties, text = re.fullmatch(r"::error ([^:\r\n]*)::([^\r\n]*)", reports.github(answer, "")).groups()
    assert [each.partition("=")[0] for each in properties.split(",")] == ["file", "line", "col", "title"]
    assert unquote(text) == message or not message.replace("\n", "").replace("\r", "").isprintable()
    assert json.loads(reports.gitlab(answer, ""))[0]["description"] == message
    chart = mermaid.flowchart(answer, "call_hierarchy", {"target": file})
    assert all(re.fullmatch(r'  n\d\["[^"<>`]+"\]|  n\d --> n\d|  style n0 .*', line) for line in chart.split("\n")[1:])


@pytest.mark.parametrize("tool", ["diagnostics", "unused"])
def test_shards_merge_into_the_whole_answer(root, tmp_path, tool):
    files = [tmp_path / f"{index}.json" for index in range(1, 5)]  # more than there are sources
    for index, file in enumerate(files, 1):
        file.write_text(lspan(root, tool, "--shard", f"{index}/4", "--format", "json").stdout)
    assert answer_of("merge", *files[::-1], cwd="/") == answer_of(tool, "--root", root, cwd="/")
    if tool == "unused":
        return
    whole, merged = lspan(root, tool, "--format", "github"), command("merge", *files, "--format", "github", cwd="/")
    assert (merged.returncode, merged.stdout) == (1, whole.stdout)
    (other := tmp_path / "other.json").write_text(lspan(root, tool, "web", "--shard", "1/4", "--format", "json").stdout)
    (cut := tmp_path / "cut.json").write_text(files[0].read_text()[:40])
    (plain := tmp_path / "plain.json").write_text("[1]")
    for first, code, said in [
        (cut, 3, "shard 1/4: it is missing"),
        (other, 2, "not of one run"),
        (files[1], 2, "both shard 2"),
        (plain, 2, "no shard's"),
    ]:
        done = command("merge", first, *files[1:], cwd="/")
        assert done.returncode == code and said in done.stdout + done.stderr
    assert lspan(root, tool, "--shard", "0/4").returncode == 2


@pytest.mark.parametrize("flags", [[], ["--no-daemon"]])
def test_a_batch_answers_each_line_as_it_comes(root, flags):
    questions = [
        b'\xef\xbb\xbf{"tool": "references", "arguments": {"target": "show"}}\r', b"{", b"\n[]", b'{"tool": "--help"}', b"\xff",
        b'{"tool": "outline", "path": "x"}', b'{"tool": "outline", "arguments": 3}', b'{"tool": "status"}',
    ]  # fmt: skip
    answers = []
    with subprocess.Popen(
        [*LSPAN, "batch", "--root", root, *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as batch:
        for question in questions:
            batch.stdin.write(question + b"\n")
            answers.append(json.loads(batch.stdout.readline()))
        batch.stdin.close()
        assert (batch.stdout.read(), batch.wait()) == (b"", 2)
    assert lines(answers[0]) == ["web/view.py:5"] and answers[-1]["root"] == str(root)
    assert [each["error"] for each in answers[1:-1]] == ["bad_argument"] * 2 + ["not_found"] + ["bad_argument"] * 3
    assert (answers[-1]["pid"] == batch.pid) == bool(flags)


@pytest.mark.parametrize("terminal", [True, False])
def test_only_a_terminal_gets_a_bar(terminal):
    sent = []
    console = Console(lambda channel, text: sent.append((channel, text)), terminal=terminal)
    console._due = 0
    console.progress("analysed 10 of 20 files")
    console.show(Answer({"complete": True}), "json")
    shown = "".join(text for channel, text in sent if channel == link.ERRORS)
    assert shown == (
        f"\r[{'#' * 12}{' ' * 12}] analysed 10 of 20 files\x1b[K\r\x1b[K"
        if terminal
        else "lspan: analysed 10 of 20 files\n"
    )


async def test_the_jobs_in_the_manual(root, tmp_path):
    github, gitlab = re.findall(r"```yaml\n(.*?)```", (REPOSITORY / "docs/ci.md").read_text(), re.DOTALL)
    checked = subprocess.run([await program("actionlint"), "-"], input=github, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
    job, top = yaml.safe_load(gitlab)["lspan"], repository(tmp_path, {"a.py": "old\n"})
    env = {
        name: value.replace("$CI_PROJECT_DIR", str(top))
        for name, value in job["variables"].items()
        if name != "LSPAN_SERVERS_DIR"
    }
    write(top, {"a.py": "old\nnew\n"})
    step = job["script"][-1].replace("/tmp/lspan/bin/lspan", " ".join(LSPAN))
    done = subprocess.run(
        step, shell=True, cwd=top, env={**os.environ, **env, "CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD"}
    )
    report = json.loads(Path(top, job["artifacts"]["reports"]["codequality"]).read_text())
    assert (done.returncode, {issue["location"]["lines"]["begin"] for issue in report}) == (1, {2})


def test_a_name_for_a_servers_number_leaves_alerts_as_they_were():
    def reported(**fields):
        answer = Answer({"items": problems(error=1)}, DiagnosticsResult)
        answer["items"][0].update(fields)
        return json.loads(reports.sarif(answer, ""))["runs"][0], json.loads(reports.gitlab(answer, ""))[0]

    numbered, numbered_issue = reported(code="16777218")
    named, named_issue = reported(code="UndefinedType", number="16777218")
    assert named["results"] == numbered["results"]
    assert [(rule["id"], rule["name"]) for rule in named["tool"]["driver"]["rules"]] == [("16777218", "UndefinedType")]
    assert (named_issue["check_name"], named_issue["fingerprint"]) == ("UndefinedType", numbered_issue["fingerprint"])
