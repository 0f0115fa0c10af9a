"""Findings in the formats that code hosts read. An answer that is incomplete, or none, is a finding itself."""

import hashlib
import json
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from urllib.parse import quote

from adapter.model.answers import Answer, Json
from adapter.model.declared import extends, item_type
from adapter.model.items import Hit, PossibleItem, ProblemItem
from adapter.model.tools.run import FaultItem
from lsp_clients import VERSION
from lsp_clients.base.severity import Severity
from toon import rows
from toon.views import printable, well_formed

_SARIF_LEVELS = {"error": "error", "warning": "warning"}
_GITLAB_LEVELS = {"error": "major", "warning": "minor"}
_SARIF_RESULTS = 25_000  # GitHub rejects a run with more
_ANNOTATIONS = 10  # of each level, that GitHub shows for a step
_RULES = {
    "unused": (
        "Unused declaration",
        "Nothing in the project uses this declaration.",
        "Delete it, or accept it in a baseline (lspan unused --format baseline).",
    ),
    "reference": (
        "A place that lspan was asked to find",
        "This code matches a search, or uses a symbol that a rule forbids here.",
        "Change the code, or the search or rule in the pipeline.",
    ),
}
_IN_PROPERTY = "%\r\n:,"
_PLAIN_ENTRY = re.compile(r'[^\s#"\\][^\n\\#]*\.\w+#[^\s#\\]+')
_POSITION = re.compile(r"(?<=\w:)\d+(?::\d+)?|(?<=line )\d+")


class Finding(NamedTuple):
    problem: ProblemItem
    file: str  # from the repository's top
    code: str
    fingerprint: str

    @property
    def severity(self) -> Severity:
        return self.problem["severity"]

    @property
    def rule(self) -> str:
        """Services know an alert by it, so it is the server's number where the code is only a name for that."""
        return self.problem.get("number", self.code)


def _as_problem(hit: Hit, severity: Severity, message: str) -> ProblemItem:
    return {
        "file": hit["file"], "line": hit["line"], "col": hit["col"], "text": hit["text"],
        "severity": severity, "code": "reference", "message": message,
    }  # fmt: skip


def _with_origin(fault: FaultItem) -> FaultItem:
    return {**fault, "message": "\n".join([fault["message"], *rows.origin(fault)])}


def _problems(answer: Answer) -> list[ProblemItem]:
    """A place that a search found is one too. Under a rule it is an error, as is each likely place."""
    items, listed = answer.get("items", []), item_type(answer.result_type)
    if listed and extends(listed, FaultItem):
        return list(map(_with_origin, items))
    if not listed or extends(listed, ProblemItem):
        return list(items)
    if "findings" not in answer:
        return [_as_problem(hit, "info", rows.place(hit)) for hit in items]
    likely: list[PossibleItem] = [hit for hit in answer.get("possible_items", ()) if hit.get("likely")]
    sure = [_as_problem(hit, "error", rows.place(hit)) for hit in items]
    return sure + [_as_problem(hit, "error", rows.possible(hit)) for hit in likely]


def _subject(problem: Mapping[str, Any]) -> object:
    """The id of a test or a declaration, or else the message and the source line."""
    message = _POSITION.sub("", " ".join(problem["message"].split())[:400])
    return problem.get("id") or [message, "".join(problem["text"].split())]


def _findings(answer: Answer, folder: str) -> list[Finding]:
    """A fingerprint holds no line number, so it outlives edits elsewhere in the file."""
    seen: Counter[str] = Counter()
    found = []
    for problem in _problems(answer):
        code = problem["code"] or "diagnostic"
        identity = json.dumps([problem["file"], problem.get("number", code), _subject(problem)])
        seen[identity] += 1
        fingerprint = hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:32]
        found.append(Finding(problem, posixpath.join(folder, problem["file"]), code, fingerprint))
    return found


def shortcomings(answer: Answer) -> list[str]:
    if "error" in answer:
        return [f"{answer['error']}: {answer['message']}"]
    faults = [f"incomplete: {gap['what']}: {gap['why']}" for gap in answer.get("gaps", ())]
    if "next" in answer:
        faults.append(f"incomplete: {len(answer['items'])} of {answer['total']} are listed; leave out --limit")
    return faults


def _rule(rule: str, code: str) -> Json:
    """GitHub requires all three texts. Servers give a code no description, so theirs can only point to the message."""
    name = code[:200].replace("{", "{{").replace("}", "}}")
    short, full, advice = _RULES.get(code) or (
        name,
        f"A problem that the project's language server, build or tests report as {name}.",
        f"The message says what is wrong. The documentation of the tool that reports {name} says more.",
    )
    described: Json = {
        "id": rule,
        "shortDescription": {"text": short},
        "fullDescription": {"text": full},
        "help": {"text": advice},
    }
    if code != rule:
        described["name"] = code
    return described


def sarif(answer: Answer, folder: str) -> str:
    findings, faults = _findings(answer, folder), shortcomings(answer)
    if len(findings) > _SARIF_RESULTS:
        faults.append(
            f"incomplete: the {_SARIF_RESULTS:,} most severe of {len(findings):,} findings are listed, "
            "as GitHub takes no more; --format json has all"
        )
        findings.sort(key=lambda finding: (finding.severity != "error", finding.severity != "warning"))
        del findings[_SARIF_RESULTS:]
    codes = dict(sorted({(finding.rule, finding.code) for finding in findings}))
    rules = {rule: index for index, rule in enumerate(codes)}

    def said(text: str) -> dict[str, str]:
        """Braces would be placeholders, and brackets links."""
        return {"text": re.sub(r"\[([^\[\]]*)\]\(", r"\\[\1\\](", text.replace("{", "{{").replace("}", "}}"))}

    def result(finding: Finding) -> Json:
        problem, uri = finding.problem, quote(finding.file, errors="surrogateescape")
        artifact = {"uri": f"file://{uri}"} if uri.startswith("/") else {"uri": uri, "uriBaseId": "%SRCROOT%"}
        region = {"startLine": problem["line"], "startColumn": problem["col"]}
        if "end_col" in problem:
            region.update(endLine=problem["end_line"], endColumn=problem["end_col"])
        return {
            "ruleId": finding.rule,
            "ruleIndex": rules[finding.rule],
            "level": _SARIF_LEVELS.get(finding.severity, "note"),
            "message": said(problem["message"]),
            "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
            # GitHub's upload adds a primaryLocationLineHash of its own, and objects to any other.
            "partialFingerprints": {"lspan/v1": finding.fingerprint},
        }

    notes = [{"level": "error", "message": said(fault)} for fault in dict.fromkeys(faults)]
    run = {
        "tool": {"driver": {"name": "lspan", "rules": [_rule(*rule) for rule in codes.items()], "version": VERSION}},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": not faults, "toolExecutionNotifications": notes}],
        "results": list(map(result, findings)),
    }
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    return json.dumps(well_formed({"$schema": schema, "version": "2.1.0", "runs": [run]}), indent=1)


def github(answer: Answer, folder: str) -> str:
    def escaped(text: str, special: str = "%\r\n") -> str:
        return printable("".join(f"%{ord(each):02X}" if each in special else each for each in text))

    findings, faults = _findings(answer, folder), "\n".join(shortcomings(answer))
    levels = [_SARIF_LEVELS.get(finding.severity, "notice") for finding in findings]
    # One annotation for all gaps, or they would crowd out the errors.
    lines = [f"::error title=lspan::{escaped(faults)}"] if faults else []
    counts, room = (
        Counter(levels),
        {"error": _ANNOTATIONS - len(lines), "warning": _ANNOTATIONS, "notice": _ANNOTATIONS},
    )
    if any(counts[level] > room[level] for level in room):
        room["notice"] -= 1
        hidden = sum(max(counts[level] - room[level], 0) for level in room)
        lines.append(
            f"::notice title=lspan::{hidden} of {len(findings)} findings are only in this step's log, "
            f"as GitHub shows {_ANNOTATIONS} annotations of each level."
        )
    for (problem, file, code, _), level in zip(findings, levels, strict=True):
        properties = {"file": file, "line": problem["line"], "col": problem["col"], "title": code}
        listed = ",".join(f"{key}={escaped(str(value), _IN_PROPERTY)}" for key, value in properties.items())
        lines.append(f"::{level} {listed}::{escaped(problem['message'])}")
    return "\n".join(lines)


def gitlab(answer: Answer, folder: str) -> str:
    def issue(description: str, check: str, fingerprint: str, severity: str, path: str, line: int) -> Json:
        return {
            "description": description, "check_name": check, "fingerprint": fingerprint, "severity": severity,
            "location": {"path": path, "lines": {"begin": line}},
        }  # fmt: skip

    issues = [
        issue(
            fault,
            "incomplete",
            hashlib.sha256(json.dumps(fault).encode()).hexdigest()[:32],
            "blocker",
            folder or ".",
            1,
        )
        for fault in dict.fromkeys(shortcomings(answer))
    ]
    for problem, file, code, fingerprint in _findings(answer, folder):
        severity = _GITLAB_LEVELS.get(problem["severity"], "info")
        issues.append(issue(problem["message"], code, fingerprint, severity, file, problem["line"]))
    return json.dumps(well_formed({"issues": issues})["issues"], indent=1)


def baseline(answer: Answer, folder: str) -> str:
    entries = sorted({item["id"] for item in answer.get("items", ())})
    lines = [each if _PLAIN_ENTRY.fullmatch(each) and each == printable(each) else json.dumps(each) for each in entries]
    return "\n".join([f"# lspan baseline {1 if lines == entries else 2}", *lines])


WRITERS: dict[str, Callable[[Answer, str], str]] = {
    "sarif": sarif,
    "github": github,
    "gitlab": gitlab,
    "baseline": baseline,
}
