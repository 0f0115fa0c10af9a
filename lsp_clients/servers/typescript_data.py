"""The JSON files that sources import or configurations extend. A change to one starts the server anew."""

import os
import re
from functools import partial

from lsp_clients.base.files import Entry, Files, Stamp, digest, read_or_empty

_IMPORTED = re.compile(r"""\b(?:from|import|require)[\s(]*["']((?:[^"'\n]*\.json)|\.[^"'\n]*)["']""")
_EXTENDED = re.compile(r'"([^"\n]+)"')
_EXTENDS = re.compile(r'"extends"\s*:\s*(\[[^\]]*\]|"[^"\n]+")')


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".json")


def _named_in(name: str, content: str) -> frozenset[str]:
    """By their last names alone, as an alias may lead anywhere. Only `require` finds a file without its ending."""
    if name.endswith(".json"):
        return frozenset(_stem(path) for listed in _EXTENDS.findall(content) for path in _EXTENDED.findall(listed))
    found = _IMPORTED.finditer(content)
    return frozenset(_stem(each[1]) for each in found if each[1].endswith(".json") or each[0].startswith("require"))


def _of_source(files: Files, name: str, entry: Entry) -> frozenset[str] | None:
    may_name = not entry.skipped and any(files.holds(name, word) for word in (b".json", b"require"))
    return (_named_in(name, files.text(name).content) or None) if may_name else None


class ImportedData:
    def __init__(self) -> None:
        self._read: dict[tuple[str, Stamp], tuple[str, frozenset[str]]] = {}

    def digests(self, files: Files) -> dict[str, str]:
        imported = files.mapped("imported data", files.sources, partial(_of_source, files))
        configs = (name for name, entry in files.build_files.items() if "sconfig" in name and not entry.skipped)
        stems = set[str]().union(*imported.values(), *(_named_in(name, files.text(name).content) for name in configs))
        data = files.mapped("data", files.everything, lambda name, entry: entry if name.endswith(".json") else None)
        unlisted = [name for name in data if name not in files.build_files]
        found: dict[str, str] = {}
        earlier, self._read = self._read, {}
        while fresh := [name for name in unlisted if name not in found and _stem(name) in stems]:
            for name in fresh:
                key = (name, data[name].stamp)
                known = earlier.get(key) or _from_disk(files.root, name)
                if data[name].stamp.is_settled():
                    self._read[key] = known
                found[name], extended = known
                stems |= extended
        return found


def _from_disk(root: str, name: str) -> tuple[str, frozenset[str]]:
    data = read_or_empty(os.path.join(root, name))
    return digest(data), _named_in(name, data.decode(errors="replace"))
