"""`python -m bench.ide_reference USAGE.md`: holds the ide-index profile against that server's own tool reference.

Every tool in it must be a row or be left out with a reason. Every parameter in its tables must exist with the same type
and default, and every example request must pass validation.
"""

import json
import re
import sys
from pathlib import Path

from lsp_clients.base.errors import Failure
from mcp_front.arguments import validate
from mcp_front.profiles.ide.table import PROFILE

PARAMETER = re.compile(r"^\| `(\w+)` \| (\w+)(\[\])?[^|]*\| (Yes|No|Conditional)\*? \|(.*)", re.MULTILINE)
DEFAULT = re.compile(r"[Dd]efault:? `?(\d+|true|false|all|failed|last)\b|`\"?(\w+)\"?` \(default\)")
PAGING = ("limit", "maxResults", "pageSize")  # their defaults can come from a cursor


def requests(section: str) -> list[dict[str, object]]:
    found = []
    for block in re.findall(r"```json\n(.*?)```", section, re.DOTALL):
        if '"arguments"' in block:
            request = json.loads(block)
            found.append(request.get("params", request)["arguments"])
    return found


def main(reference: str) -> int:
    sections = re.findall(
        r"^### (ide_\w+)\n(.*?)(?=^##)", Path(reference).read_text() + "\n##", re.MULTILINE | re.DOTALL
    )
    faults, parameters, examples = [], 0, 0
    for name, section in sections:
        if name not in PROFILE.by_name:
            faults += [f"{name} is missing"] * (name not in PROFILE.left_out)
            continue
        own = {argument.name: argument for argument in PROFILE.by_name[name].arguments}
        for parameter, kind, is_list, required, about in PARAMETER.findall(section):
            parameters += 1
            ours, default = own.get(parameter), DEFAULT.search(about)
            if not ours or ours.type != ("array" if is_list else kind) or (ours.required and required != "Yes"):
                faults.append(f"{name}.{parameter} is missing, or has another type")
            elif default and parameter not in PAGING and str(ours.default).lower() != (default[1] or default[2]):
                faults.append(f"{name}.{parameter} has the default {ours.default}")
        for request in requests(section):
            examples += 1
            try:
                validate(name, list(own.values()), request)
            except Failure as failure:
                faults.append(failure.message)
    print(
        *faults,
        f"{len(dict(sections))} tools, {parameters} parameters, {examples} requests: {len(faults)} faults",
        sep="\n",
    )
    return bool(faults) or not sections


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
