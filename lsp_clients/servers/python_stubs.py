"""The libraries whose members pyright cannot see without a package of stubs."""

import os
import re
from collections.abc import Iterable

from lsp_clients.base.files import read_or_empty

# A library's package, the distribution of its stubs, and what is falsely reported without them.
_STUBS = (
    ("django", "django-stubs", "`Model.objects` and the values of fields"),
    ("rest_framework", "djangorestframework-stubs", "requests and serializers"),
)


def advice(libraries: tuple[str, ...], sources: Iterable[str]) -> list[str]:
    """For each such library that is installed without its stubs, and that one of the sources imports."""

    def is_installed(package: str) -> bool:
        return any(os.path.isdir(f"{folder}/{package}") for folder in libraries)

    found, paths = [], list(sources)
    for package, stubs, harmed in _STUBS:
        imports = re.compile(rf"^\s*(?:from|import) {package}\b".encode(), re.MULTILINE)
        lacks_stubs = is_installed(package) and not is_installed(f"{package}-stubs")
        if lacks_stubs and any(imports.search(read_or_empty(path)) for path in paths):
            found.append(f"{package} has no types, so pyright reports false errors on {harmed}; install {stubs} there")
    return found
