"""clangd, without its background index, which writes into the tree and says nothing of the files that it skips.

Instead the files that spell a name are parsed before a question about it. A change starts clangd anew, which takes
milliseconds, so its index holds nothing stale.
"""

import os
import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

from lsp_clients.base.errors import ServerRefused
from lsp_clients.base.files import Files, Stamp, digest, digest_of, read_or_empty, stamp
from lsp_clients.config.rows import ServerSpec
from lsp_clients.config.settings import Settings
from lsp_clients.install.installer import Provided
from lsp_clients.lsp import driver, planner
from lsp_clients.lsp.driver import RunningServer, Sources
from lsp_clients.lsp.planner import Layout
from lsp_clients.servers.clangd_includes import Includes

_DATABASES = ("compile_commands.json", "build/compile_commands.json", "compile_flags.txt")
_HEADERS = (".h", ".hh", ".hpp", ".hxx")
_ACROSS_FILES = ("references", "rename", "definition")
_LOCAL = re.compile(r"c:[^@]+@\d+@.*F@")
_GUARD = re.compile(r"#\s*ifndef\s+(\w+)\s+#\s*define\s+\1\b")
_MACRO = re.compile(r"#[ \t]*define[ \t]+(\w+)((?:\\\r?\n|.)*)")
_PREPROCESSED = re.compile(r"#\s*(?:if|define)|\btemplate\b")
# These depend on what the index holds by then, and would make an old problem look new.
_ASIDE = re.compile(r" \(fix(?:es)? available\).*|\n\n.*", re.DOTALL)
_AT_ONCE = 8


class Planner(planner.Planner):
    def __init__(self, spec: ServerSpec, settings: Settings) -> None:
        super().__init__(spec, settings)
        self._includes = Includes()

    async def layout(self, files: Files) -> Layout:
        """A database is often ignored by git, and so no part of the snapshot."""
        builds = {"", *self.marked_folders(files), *map(os.path.dirname, files.build_files)}
        names = (os.path.join(each, name) for each in sorted(builds) for name in _DATABASES)
        found = {name: _hashed(files.root, name, each) for name in names if (each := stamp(f"{files.root}/{name}"))}
        unit = replace(
            (await super().layout(files)).units[0],
            environment=", ".join(found) or "no compile_commands.json, so the compiler's flags are guessed",
            fingerprint=digest_of(found, self._includes.digests(files, list(found))),
        )
        return Layout.single(unit)


@lru_cache(maxsize=64)
def _hashed(root: str, name: str, _: Stamp) -> str:
    return digest(read_or_empty(f"{root}/{name}").replace(os.fsencode(root), b""))


def _with_macros(sources: Sources, word: str) -> re.Pattern[str]:
    """Matches a word, and the name of each macro that expands to it."""
    words, fresh = [word], [word]
    while fresh:
        spelling = _any_of(fresh)
        macros = (
            macro for name in sources.sources_with(spelling) for macro in _MACRO.findall(sources.text(name).content)
        )
        fresh = sorted({name for name, body in macros if spelling.search(body)}.difference(words))
        words += fresh
    return _any_of(words)


def _any_of(words: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(rf"{word}(?!\w)(?<!\w{word})" for word in words))


class Driver(driver.Driver):
    restart_beyond = 0
    # It refuses macros and what a macro uses, and guesses in templates.
    completes_renames = False

    def __init__(self, session: RunningServer) -> None:
        super().__init__(session)
        self._includes: list[str] = []
        self._built: dict[str, tuple[int, list[Any]]] = {}  # by path: the version, and its problems
        self._sound: dict[str, bool] = {}  # the files in the index, and whether they had no errors
        self._indexed: dict[str, str] = {}  # their texts, which a trial replaces
        self._flags = ["-ferror-limit=0"]

    async def prepare(self, files: Files, provided: Provided) -> None:
        folders = {os.path.dirname(name) for name in files.sources if name.endswith(_HEADERS)}
        # Only these are searched for <time.h> too, where a header of the project could hide the system's.
        public = {"", *(found[0] for folder in folders if (found := re.match(r"(?:.*/)?include\b", folder)))}
        quoted = sorted(folders | set(map(os.path.dirname, folders)), key=lambda folder: (len(folder), folder))
        self._includes = [f"-I{files.root}/{each}" for each in sorted(public)]
        self._includes += [f"-iquote{files.root}/{each}" for each in quoted]

        # A header would be read as C++, where its functions are others than those of the sources.
        if {os.path.splitext(name)[1] for name in files.sources} == {".c", ".h"}:
            self._flags.append("-xc")

    def options(self) -> dict[str, Any]:
        return {"fallbackFlags": [*self._flags, *self._includes[:200]]}

    def receive(self, method: str, params: Any) -> None:
        # Closing a file clears its problems, under no version.
        if method == "textDocument/publishDiagnostics" and params.get("version") is not None:
            found = [{**each, "message": _ASIDE.sub("", each["message"])} for each in params["diagnostics"]]
            self._built[self.session.path(params["uri"]) or ""] = params["version"], found

    async def diagnostics(self, name: str) -> tuple[list[Any], bool]:
        """clangd publishes once for each version, after it has indexed the file."""
        session, path = self.session, os.path.join(self.session.root, name)
        await session.server.until(lambda: self._built.get(path, (0,))[0] == session.documents.shown[name].version)
        return self._built[path][1], True

    async def request(self, sources: Sources, method: str, params: Any) -> Any:
        feature = method.removeprefix("textDocument/")
        asked = sources.source_at(params.get("textDocument", {}).get("uri", ""))
        if asked and self._indexed.get(asked) != sources.text(asked).content:
            self._indexed.pop(asked, None)
        if feature in _ACROSS_FILES:
            where = {key: params[key] for key in ("textDocument", "position")}
            symbols = await super().request(sources, "textDocument/symbolInfo", where)
            if not symbols:
                return None  # it would guess by the spelling
            for symbol in symbols:
                home = sources.source_at((symbol.get("declarationRange") or {}).get("uri", ""))
                word = re.escape(symbol["name"].lstrip("~").partition("<")[0])
                if _LOCAL.match(symbol.get("usr") or ""):
                    continue
                if feature != "definition":
                    await self._index(sources, _with_macros(sources, word))
                elif "definitionRange" not in symbol and home:
                    await self._index(
                        sources, re.compile(rf"{word}(?<!\w{word})\s*\((?:[^(){{}};]|\([^()]*\))*\)[^;{{}})]*\{{")
                    )
        try:
            return await super().request(sources, method, params)
        except ServerRefused as refusal:
            # It renames no macro or namespace, which is no objection to lspan's doing so.
            if feature == "rename" and "not a supported kind" in refusal.reason:
                return None
            raise

    async def _index(self, sources: Sources, spelling: re.Pattern[str]) -> None:
        names = [
            name for name in sources.sources_with(spelling) if self._indexed.get(name) != sources.text(name).content
        ]
        for start in range(0, len(names), _AT_ONCE):
            with sources.kept_open(batch := names[start : start + _AT_ONCE]):
                for name in batch:
                    self._sound[name] = not any(each["severity"] == 1 for each in (await self.diagnostics(name))[0])
                    self._indexed[name] = sources.text(name).content
            self.session.report(f"parsed {start + len(batch)} of {len(names)} files")

    def searches(self, files: Files, origin: str, name: str) -> bool:
        """The index has nothing of inactive branches, the bodies of macros and names that depend on a template."""
        return self._sound.get(name, False) and not _PREPROCESSED.search(_GUARD.sub("", files.text(name).content, 1))
