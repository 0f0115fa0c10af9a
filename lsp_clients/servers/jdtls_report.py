"""What jdtls has said of loading a project."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

NO_REASON = "run the build to see why"


@dataclass
class LoadReport:
    status: dict[str, str] = field(default_factory=dict)  # the last message of each type
    import_errors: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # what else did not load, and why

    @property
    def is_ready(self) -> bool:
        return "ServiceReady" in self.status

    @property
    def has_warning(self) -> bool:
        return self.status.get("ProjectStatus") == "WARNING"

    def first_error(self, problems: Mapping[str, list[Any]]) -> str:
        """A problem in a build file says more than the log."""
        in_builds = (problem for path, found in problems.items() if not path.endswith(".java") for problem in found)
        errors = [problem["message"] for problem in in_builds if problem["severity"] == 1]
        return str(next(iter(errors + self.import_errors), NO_REASON))[:400]
