"""Reads the JSON output of `cargo check` into LSP's diagnostics."""

import os
import re
from collections import defaultdict
from typing import Any

from lsp_clients.base.files import inside, read_or_empty
from lsp_clients.base.positions import Text

# Cargo finds a package's targets by these files.
TARGET_FILE = re.compile(r"(?:^|/)(?:src/(?:main|lib)|(?:src/bin|tests|examples|benches)/[^/]+(?:/main)?)\.rs$")


_SEVERITIES = {"error": 1, "warning": 2}


class CargoCheck:
    """The problems and the targets of one run."""

    def __init__(self) -> None:
        self.problems: dict[str, list[Any]] = defaultdict(list)
        self._targets: set[str] = set()

    def take(self, record: dict[str, Any], top: str) -> None:
        if "target" in record:
            self._targets.add(record["target"]["src_path"])
        message = record.get("message") or {}
        if span := next((span for span in message.get("spans", ()) if span["is_primary"]), None):
            label = span["label"]
            # A problem inside another crate's macro shows where that is used.
            while span["expansion"] and not os.path.isfile(os.path.join(top, "." + os.sep + span["file_name"])):
                span = span["expansion"]["span"]
            path = os.path.normpath(os.path.join(top, span["file_name"]))
            text = Text(read_or_empty(path).decode(errors="replace"))
            self.problems[path].append({
                "range": {end: text.to_wire(span[f"line_{end}"], span[f"column_{end}"]) for end in ("start", "end")},
                "severity": _SEVERITIES.get(message["level"], 3),
                "code": (message["code"] or {}).get("code", ""),
                "message": ": ".join(filter(None, [message["message"], label])),
            })  # fmt: skip

    def reached(self, path: str) -> bool:
        """Whether a file was checked. Cargo does not check what depends on a crate with errors."""
        if TARGET_FILE.search(path):
            return path in self._targets
        return any(inside(path, os.path.dirname(each)) for each in self._targets if not each.endswith("/build.rs"))
