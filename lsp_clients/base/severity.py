"""How grave a problem is."""

from typing import Literal, get_args

Severity = Literal["error", "warning", "info", "hint"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)  # the gravest first, as LSP numbers them
