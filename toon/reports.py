"""Findings in the formats that code hosts read. An answer that is incomplete, or none, is a finding itself."""

import hashlib
import json
import posixpath
import re
from collections import Counter
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from lsp_clients import VERSION
from toon import rows
from toon.rows import Item
from toon.views import printable, well_formed

Answer = dict[str, Any]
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


def _findings(answer: Answer, folder: str) -> list[Item]:
    """A fingerprint holds no line number, so it outlives edits elsewhere in the file."""
    seen: Counter[str] = Counter()
    found = []
    likely = [each for each in answer.get("possible_items", ()) if each.get("likely") and "findings" in answer]
    for item in [*answer.get("items", ()), *likely]:
        if "severity" not in item:  # a place that a search found
            level = "error" if "findings" in answer else "info"
            item = {**item, "severity": level, "code": "reference", "message": rows.describe(item)}
        code = item["code"] or "diagnostic"
        what = item.get("id") or [
            _POSITION.sub("", " ".join(item["message"].split())[:400]),
            "".join(item["text"].split()),
        ]
        identity = json.dumps([item["file"], code, what])
        seen[identity] += 1
        fingerprint = hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:32]
        found.append({**item, "file": posixpath.join(folder, item["file"]), "code": code, "fingerprint": fingerprint})
    return found


def shortcomings(answer: Answer) -> list[str]:
    if "error" in answer:
        return [f"{answer['error']}: {answer['message']}"]
    cut = (
        [f"incomplete: {len(answer['items'])} of {answer['total']} are listed; leave out --limit"]
        if "next" in answer
        else []
    )
    return [*(f"incomplete: {gap['what']}: {gap['why']}" for gap in answer.get("gaps", ())), *cut]


def _rule(code: str) -> Item:
    """GitHub requires all three texts. Servers give a code no description, so theirs can only point to the message."""
    name = code[:200].replace("{", "{{").replace("}", "}}")
    short, full, advice = _RULES.get(code) or (
        name,
        f"A problem that the project's language server, build or tests report as {name}.",
        f"The message says what is wrong. The documentation of the tool that reports {name} says more.",
    )
    return {
        "id": code,
        "shortDescription": {"text": short},
        "fullDescription": {"text": full},
        "help": {"text": advice},
    }


def sarif(answer: Answer, folder: str) -> str:
    findings, faults = _findings(answer, folder), shortcomings(answer)
    if len(findings) > _SARIF_RESULTS:
        faults.append(
            f"incomplete: the {_SARIF_RESULTS:,} most severe of {len(findings):,} findings are listed, "
            "as GitHub takes no more; --format json has all"
        )
        findings.sort(key=lambda item: (item["severity"] != "error", item["severity"] != "warning"))
        del findings[_SARIF_RESULTS:]
    rules = {code: index for index, code in enumerate(sorted({item["code"] for item in findings}))}

    def said(text: str) -> dict[str, str]:
        """Braces would be placeholders, and brackets links."""
        return {"text": re.sub(r"\[([^\[\]]*)\]\(", r"\\[\1\\](", text.replace("{", "{{").replace("}", "}}"))}

    def result(item: Item) -> Item:
        uri = quote(item["file"], errors="surrogateescape")
        ends = {"endLine": item["end_line"], "endColumn": item["end_col"]} if "end_col" in item else {}
        place = {
            "artifactLocation": {"uri": f"file://{uri}"}
            if uri.startswith("/")
            else {"uri": uri, "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": item["line"], "startColumn": item["col"], **ends},
        }
        return {
            "ruleId": item["code"],
            "ruleIndex": rules[item["code"]],
            "level": _SARIF_LEVELS.get(item["severity"], "note"),
            "message": said(item["message"]),
            "locations": [{"physicalLocation": place}],
            # GitHub's upload adds a primaryLocationLineHash of its own, and objects to any other.
            "partialFingerprints": {"lspan/v1": item["fingerprint"]},
        }

    notes = [{"level": "error", "message": said(fault)} for fault in dict.fromkeys(faults)]
    run = {
        "tool": {"driver": {"name": "lspan", "rules": list(map(_rule, rules)), "version": VERSION}},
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
    levels = [_SARIF_LEVELS.get(item["severity"], "notice") for item in findings]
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
    for item, level in zip(findings, levels, strict=True):
        properties = {"file": item["file"], "line": item["line"], "col": item["col"], "title": item["code"]}
        listed = ",".join(f"{key}={escaped(str(value), _IN_PROPERTY)}" for key, value in properties.items())
        lines.append(f"::{level} {listed}::{escaped(item['message'])}")
    return "\n".join(lines)


def gitlab(answer: Answer, folder: str) -> str:
    def issue(description: str, check: str, fingerprint: str, severity: str, path: str, line: int) -> Item:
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
    for item in _findings(answer, folder):
        severity = _GITLAB_LEVELS.get(item["severity"], "info")
        issues.append(issue(item["message"], item["code"], item["fingerprint"], severity, item["file"], item["line"]))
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
