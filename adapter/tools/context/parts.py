"""Divides a folder into the parts that a newcomer should know, and says how they depend on one another."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from adapter.core.paging import clipped
from adapter.core.query import Query
from adapter.files.roles import ending_of
from adapter.model.tools.context import PartItem
from adapter.syntax.language import grammar_of, language_of
from adapter.tools.context.facts import Facts
from adapter.tools.context.rules import rules_of
from adapter.tools.context.usage import Named, folders_above
from lsp_clients.base.files import inside
from lsp_clients.base.turns import checkpoint

_OTHER_FILE = 3  # the lines that a file counts for which is no source
_DEEPER = 0.6  # what is left of a part's claim for each part around it
_FLAT = 0.7  # a folder that itself holds this share of the code has its files as parts
_FLAT_FILES = 8
_SMALL = 0.015  # of the code: an inner folder with less is no part
_USES_SHOWN = 4
_ABOUT_LIMIT = 110
_README = re.compile(r"readme(?:\.\w+)?", re.IGNORECASE)
_FIRST_COMMENTS = re.compile(r'\A(?:\s*(?:r?"""(?s:.*?)"""|/\*(?s:.*?)\*/|(?://|#).*))+')
_COMMENT_SIGNS = re.compile(r'^[ \t]*(?:r?"""|//!?|#|/\*+|\*+/?)|"""|\*/', re.MULTILINE)
_LINK = re.compile(r"\[([^\]]*)\](?:\([^)]*\)|\[[^\]]*\])")
_DEFINING = re.compile(r"(?:\S+ ){1,5}(?:is an?|provides|lets|helps) ")
_NO_DESCRIPTION = re.compile(r"copyright|licen[cs]e|warrant|https?://|SPDX|coding[:=]|lint[-:]", re.IGNORECASE)


def about(query: Query, folder: str, files: list[str], limit: int = _ABOUT_LIMIT) -> str:
    """The first sentence of a folder's README, or of the comment that describes it."""
    for file in files:
        name = file.removeprefix(f"{folder}/")
        if "/" in name:
            continue
        is_front = re.fullmatch(rules_of(language_of(file)).front, name)
        if not (is_front or _README.fullmatch(name)) or query.view.entry(file).skipped:
            continue
        text = query.view.text(file).content[:6000].replace("\r", "")
        if is_front:
            comments = _FIRST_COMMENTS.match(text)
            text = _COMMENT_SIGNS.sub("", comments[0]) if comments else ""
        sentences = []
        for paragraph in re.split(r"\n\s*\n", re.sub(r"(?m)^(?:#.*|.*\n[=~-]{3,})$", "", text)):
            prose = " ".join(_LINK.sub(r"\1", paragraph).replace("**", "").split())
            sentence = re.split(r"(?<=[a-z)]{2}[.!]) ", prose)[0]
            if re.match(r"[*`]?[^\W\d_]\S* \S+ \S", sentence) and not _NO_DESCRIPTION.search(sentence):
                sentences.append(sentence)
        # A README may begin with an announcement.
        defining = [sentence for sentence in sentences[:4] if _DEFINING.match(sentence)]
        if sentences:
            return clipped((defining or sentences)[0], limit)
    return ""


class Parts:
    def __init__(
        self, query: Query, top: str, files: list[str], facts: Mapping[str, Facts], users: Mapping[Named, list[str]]
    ) -> None:
        self._query, self._top = query, top
        tests = {file for file in facts if grammar_of(file).is_test(file)}
        self._inside: dict[str, list[str]] = defaultdict(list)
        self._kinds: dict[str, str] = {}
        self._code = Counter[str]()  # lines of production code, by file and by folder
        for file in files:
            checkpoint()
            own = facts.get(file)
            self._kinds[file] = (
                "tests" if grammar_of(file).is_test(file) else language_name(file) if own else ending_of(file)
            )
            for path in (file, *folders_above(file)):
                self._inside[path].append(file)
                if own and not own.is_generated and file not in tests:
                    self._code[path] += own.lines
        links = ((file, home) for (home, _), own in users.items() if home not in tests for file in own)
        self._links = Counter(link for link in links if link[0] in self._code)
        self.ranked = self._ranked()

    def _ranked(self) -> list[str]:
        """The largest first. Only production code is divided further."""
        code, top = self._code, self._top
        claims: dict[str, float] = {}
        depths = {top: -1}
        for path in sorted(self._inside.keys() - self._kinds.keys()):
            parent = os.path.dirname(path)
            if path == top or parent not in depths or os.path.basename(path).startswith("."):
                continue
            # A folder that holds little but one other stands for that, as `src` does for `src/main/java/shop`.
            if parent in claims and code[path] and code[path] >= 0.95 * code[parent]:
                claims[path], depths[path] = claims.pop(parent), depths[parent]
            elif code[path] > _SMALL * code[top] or parent == top or (code[parent] and parent not in claims):
                depths[path] = depths[parent] + 1
                claims[path] = (code[path] + _OTHER_FILE * len(self._inside[path])) * _DEEPER ** depths[path]
        folders = sorted(claims, key=lambda path: -claims[path])
        sources = sorted((file for file in self._kinds if code[file]), key=lambda file: -code[file])
        for folder in (top, *folders[:1]):
            own = [file for file in sources if os.path.dirname(file) == folder]
            if sum(code[file] for file in own) >= _FLAT * code[top]:
                return folders + own[:_FLAT_FILES]
        return folders

    @property
    def largest_folder(self) -> str:
        return next((path for path in self.ranked if self._code[path] and path not in self._kinds), "")

    def items(self, count: int) -> list[PartItem]:
        """Of so many parts, in the order of their paths."""
        parts = {self._top, *self.ranked[:count]}
        known: dict[str, str] = {}

        def part_of(path: str) -> str:
            """Outside the top, it is the folder in which the way to the file leaves the way to the top."""
            if path not in known:
                parent = os.path.dirname(path)
                is_outside = not inside(path, self._top) and inside(self._top, parent)
                known[path] = path if path in parts or is_outside else part_of(parent)
            return known[path]

        divided = {folder for part in parts for folder in folders_above(part)}

        def used_part(file: str) -> str:
            """What is left of a divided part says little, so the piece of it that holds the file is named."""
            part = part_of(file)
            if part not in divided:
                return part
            way: list[str] = [file, *folders_above(file)]
            return way[way.index(part) - 1]

        uses: dict[str, Counter[str]] = defaultdict(Counter)
        for (file, home), weight in self._links.items():
            checkpoint()
            if part_of(file) != part_of(home):
                uses[part_of(file)][used_part(home)] += weight
        named = parts.union(*uses.values())
        items: list[PartItem] = []
        for path in sorted(parts):
            others = [_short_name(other, named) for other, _ in uses[path].most_common(_USES_SHOWN)]
            files = self._inside[path]
            if path != self._top or others:
                items.append({
                    "path": path or ".", "files": len(files), "holds": self._holds(path),
                    "about": about(self._query, path, files) if path != self._top else "",
                    "uses": others,
                })  # fmt: skip
        return items

    def _holds(self, path: str) -> str:
        files = self._inside[path]
        sources = [file for file in files if self._code[file]]
        # A manual's one script does not make it code.
        is_code = 10 * len(sources) > len(files) or self._code[path] > 1000
        kinds = Counter(self._kinds[file] for file in (sources if is_code else files))
        return kinds.most_common(1)[0][0] or "other"


def language_name(file: str) -> str:
    language = language_of(file)
    return language.titles.get(f".{ending_of(file)}", language.name).lower()


def _short_name(path: str, others: set[str]) -> str:
    steps = path.split("/")
    ends = ("/".join(steps[-size:]) for size in range(1, len(steps)))
    unique = (end for end in ends if not any(f"/{other}".endswith(f"/{end}") for other in others - {path}))
    return next(unique, path or ".")
