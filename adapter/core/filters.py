"""The shared arguments `paths` and `scope`."""

import os
import re
from collections.abc import Sequence

from adapter.core.paths import relative_name, unknown_path
from adapter.core.query import Query
from adapter.files.roles import role_of
from adapter.model.arguments import Filtered, InPaths
from adapter.syntax.language import grammar_of
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside, is_generated
from lsp_clients.base.turns import checkpoint

_WILDCARD = re.compile(r"\*\*/|\*\*|\*|\?|\{[^{}]*\}|\[[^\]/]+\]")


def is_glob(pattern: str) -> bool:
    return bool(_WILDCARD.search(pattern))


def glob_pattern(glob: str) -> str:
    """`*` stays within a folder and `**` crosses folders. A glob with no slash matches a name at any depth."""
    parts, at = ["(?:.*/)?" if "/" not in glob else ""], 0
    glob = re.sub(r"(?:\*\*/)+", "**/", re.sub(r"\*{3,}", "**", glob))
    for found in _WILDCARD.finditer(glob):
        mark = found[0]
        if mark[0] == "{":
            meaning = f"(?:{'|'.join(map(re.escape, mark[1:-1].split(',')))})"
        elif mark[0] == "[":
            letters = re.sub(r"(\w)-(\w)|\W", lambda part: _letter_range(part), mark[1:-1].lstrip("!^"))
            meaning = f"[^{letters}/]" if mark[1] in "!^" else f"[{letters}]"
        else:
            meaning = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}[mark]
        parts += [re.escape(glob[at : found.start()]), meaning]
        at = found.end()
    return "".join([*parts, re.escape(glob[at:])])


def _letter_range(part: re.Match[str]) -> str:
    return part[0] if part[1] and part[1] <= part[2] else re.escape(part[0])


def warnings_of(query: Query) -> dict[str, None]:
    """What an answer must say about its arguments, in order."""
    return query.memo("warnings about arguments", dict)


def _either(patterns: dict[str, str]) -> re.Pattern[str] | None:
    return re.compile("|".join(patterns.values()), re.DOTALL) if patterns else None


class Filter:
    def __init__(
        self,
        query: Query,
        arguments: Filtered,
        *,
        expect_none: bool = False,
        with_deleted: bool = False,
        past_files: Sequence[str] = (),
    ) -> None:
        """`expect_none` makes it a rule about sources. `with_deleted` admits a selection of no present file.

        A path may also name one of `past_files`, which the project need not have now.
        """
        self._query = query
        self._files = [*query.snapshot.project, *past_files] if past_files else query.snapshot.project
        self.scope = arguments.get("scope", "project")
        self.named: list[str] = []  # the paths that are no globs
        given = arguments.get("paths", ())
        included = self._patterns([path for path in given if not path.startswith("!")], must_exist=True)
        excluded = self._patterns([path[1:] for path in given if path.startswith("!")], must_exist=False)
        self._include, self._exclude = _either(included), _either(excluded)
        self._verdicts: dict[str, bool] = {}
        is_rule = query.call.is_rule or expect_none
        self._check_empty_globs(included, is_rule=is_rule)
        if (given or expect_none) and not with_deleted:
            self._check_empty_selection(only_sources=expect_none)
        for path, pattern in excluded.items():
            if is_rule and not os.path.lexists(query.view.path(path)) and not self._matches_a_file(pattern):
                warnings_of(query)[f"!{path} in paths excludes no file."] = None

    @classmethod
    def of_paths(cls, query: Query, arguments: InPaths, *, with_deleted: bool = False) -> "Filter":
        """For a tool that takes no `scope`."""
        return cls(query, {"paths": arguments.get("paths", [])}, with_deleted=with_deleted)

    def _matches_a_file(self, pattern: str) -> bool:
        checkpoint()
        return any(map(re.compile(pattern, re.DOTALL).fullmatch, self._files))

    def _check_empty_globs(self, included: dict[str, str], *, is_rule: bool) -> None:
        """A question goes on with the other paths, if there are any. A rule must not pass for want of files."""
        globs = (path for path in included if is_glob(path) and path not in self.named)
        empty = [path for path in globs if not self._matches_a_file(included[path])]
        if not empty:
            return
        said = f"No sources or other files match {', '.join(empty[:5])} in paths."
        if is_rule or len(empty) == len(included):
            advice = "Globs start at the root, and only ** crosses folders; find_file tries one."
            raise Failure("not_found", f"{said} {advice}", self._wider(empty[0]))
        warnings_of(self._query)[said] = None

    def _wider(self, glob: str) -> list[str]:
        folder, _, base = glob.rpartition("/")
        wider = (f"{folder}/**/{base}", f"**/{glob}") if folder else ()
        return [each for each in wider if self._matches_a_file(glob_pattern(each))]

    def _check_empty_selection(self, *, only_sources: bool) -> None:
        if not self.narrows or (self.scope == "all" and not self._include):
            return
        files = filter(self.by_name, self._query.snapshot.project)
        if not any(not only_sources or role_of(file) not in ("prose", "unread") for file in files):
            what = "sources" if only_sources else "sources or other files"
            raise Failure("not_found", f"No {what} match paths and scope together. Widen one of them.")

    def _patterns(self, paths: list[str], *, must_exist: bool) -> dict[str, str]:
        patterns = {}
        for path in paths:
            name = relative_name(self._query, path)
            literal = not is_glob(name) or os.path.lexists(self._query.view.path(name))
            wildcard = None if literal else _WILDCARD.search(name)
            prefix = name[: wildcard.start()].rpartition("/")[0] if wildcard else name
            if must_exist and prefix and not any(inside(file, prefix) for file in self._files):
                raise unknown_path(self._query, prefix)
            if must_exist and literal:
                self.named.append(name)
            patterns[path] = (re.escape(name) if literal else glob_pattern(name)) + "(?:/.*)?" if name else ".*"
        return patterns

    @property
    def narrows(self) -> bool:
        return bool(self._include or self._exclude) or self.scope in ("production", "tests")

    def __call__(self, file: str) -> bool:
        checkpoint()
        if file not in self._verdicts:
            self._verdicts[file] = self._admits(file)
        return self._verdicts[file]

    def _admits(self, file: str) -> bool:
        if not self._query.snapshot.in_project(file) and not is_generated(file):
            return self.scope == "all" and not self._include and not (self._exclude and self._exclude.fullmatch(file))
        return self.by_name(file)

    def by_name(self, file: str) -> bool:
        """For a file that is or was in the project."""
        if (self._exclude and self._exclude.fullmatch(file)) or (self._include and not self._include.fullmatch(file)):
            return False
        return self.scope in ("project", "all") or grammar_of(file).is_test(file) == (self.scope == "tests")

    def project_files(self) -> list[str]:
        """For a search of every file."""
        self.note_unsearched_libraries()
        for folder in self._query.snapshot.unreadable:
            self._query.gap("skipped", folder, "the folder cannot be read")
        return self.select(self._query.snapshot.project)

    def sources(self) -> list[str]:
        """The sources in scope, in order; at least one."""
        query = self._query
        named = [file for file in self.named if query.snapshot.in_project(file)]
        for file in named:
            query.spec(file)
        files = self.select([file for spec in query.catalog.active for file in query.sources(spec)] + named)
        # The few files of a language that the project is not written in, or whose server is missing.
        if not files and (self._include or not any(map(query.sources, query.catalog.active))):
            files = self.select([file for spec in query.catalog.enabled for file in query.sources(spec)])
        if not files:
            where = "match paths and scope" if self.narrows else f"are in {query.view.root}"
            endings = ", ".join(query.catalog.by_extension)
            raise Failure("not_found", f"No sources with a server ({endings}) {where}. Check paths and the root.")
        return sorted(set(files))

    def select(self, files: list[str]) -> list[str]:
        return list(filter(self, files)) if self.narrows else files

    def note_unsearched_libraries(self) -> None:
        if self.scope == "all" and not self._include:
            self._query.gap(
                "libraries", "the libraries", "this question does not look inside them; find_symbol and read do"
            )

    def drop_other_gaps(self) -> None:
        """A file outside the scope cannot change the answer."""
        query = self._query
        query.gaps.keep(lambda gap: not query.snapshot.in_project(gap.what) or self(gap.what))
