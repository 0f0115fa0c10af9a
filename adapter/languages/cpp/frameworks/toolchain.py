"""The names that matter outside the sources: to the compiler's flags, the system's headers and the linker."""

import os
import re
from collections.abc import Iterable

from adapter.core.ledger import Entry, Ledger
from adapter.core.spelling import Spelling
from adapter.core.uses import Subject
from adapter.edits.refusals import refusal_at
from adapter.files.roles import role_of
from adapter.languages.cpp.project import Macros, are_read_together, inclusions_of, is_c, source_of
from adapter.languages.cpp.sweep import is_member
from adapter.semantics.frameworks import Framework, Moves, likely, other
from adapter.semantics.lookup import definitions
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure

_READ_BY_SYSTEM = re.compile(r"_[A-Z_]\w*|NDEBUG|UNICODE|NOMINMAX|WINVER|WIN32_LEAN_AND_MEAN")
_BODY = re.compile(r"[\w$]+\s*\((?:[^(){};]|\([^()]*\))*\)(?:[^;{}()]*|\s*\w[^{}()]*;\s*)\{")


class Toolchain(Framework):
    def _is_macro(self, subject: Subject, ledger: Ledger) -> bool:
        defined = Macros(self.query, ledger.spec).named(subject.name) if subject.declaration else []
        return any((file, macro.at) in ledger.uses.found for file, macro in defined)

    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        strings = (entry for entry in ledger.of("possible") if self.query.catalog.for_file(entry.file) is ledger.spec)
        paths = [other(*entry[:3]) for entry in strings if self._is_in_path(entry)]
        return [*paths, *await self._in_flags(subject, ledger)] if self._is_macro(subject, ledger) else paths

    def _is_in_path(self, entry: Entry) -> bool:
        return any(at <= entry.at < at + len(path) for path, at in source_of(self.query, entry.file).includes)

    async def _in_flags(self, subject: Subject, ledger: Ledger) -> list[Entry]:
        flag = re.compile(rf"(?<![\w-])[-/][DU]({re.escape(subject.name)})\b")
        files = [file for letter in "DU" for file in await self.query.other_files(ledger.spec, letter + subject.name)]
        return [
            likely(file, found.start(1), Spelling(subject.name), "config")
            for file in dict.fromkeys(files)
            if role_of(file) in ("code", "config") or file.endswith("CMakeLists.txt")
            if not self.query.view.entry(file).skipped
            for found in flag.finditer(self.query.view.text(file).content)
        ]

    async def check_rename(self, subject: Subject, ledger: Ledger, new_name: str) -> None:
        own = subject.declaration
        if not own:
            return
        if why := await self._kept_for(subject, own, ledger):
            message = f"{subject.name} may have to keep its name: {why}. Keep it, or pass force."
            raise Failure("refused", message, [str(own.place)])
        if taken := self._taken(own, ledger, new_name):
            message = f"{new_name} is already in use at {taken.place}. Choose another name, or pass force."
            raise Failure("refused", message, [str(taken.place)])

    async def _kept_for(self, subject: Subject, own: Declaration, ledger: Ledger) -> str | None:
        query, uses = self.query, ledger.uses
        if self._is_macro(subject, ledger):
            if _READ_BY_SYSTEM.fullmatch(subject.name) and subject.name != source_of(query, own.file).guard:
                return "the compiler or the system's headers may read it"
            meant = (each for found in uses.others.values() for each in found if not is_member(each.symbol))
            # Where a library has defined it first, the project's own definition is inactive and leads there.
            homes = [place.file for place in await definitions(query, own.place)] + [each.file for each in meant]
            library = next((file for file in homes if os.path.isabs(file)), None)
            return f"it stands in for the one in {os.path.basename(library)}" if library else None
        is_linked = own.symbol.kind in ("function", "variable") and "internal" not in own.symbol.flags
        if is_linked and not any(self._defines(*key, subject.name) for key in uses.found):
            return "no source defines it, so the linker finds it elsewhere"
        return None

    def _defines(self, file: str, at: int, name: str) -> bool:
        """The outline may have missed a function."""
        if not self.query.snapshot.in_project(file):
            return False
        symbol = self.query.index.outline(self.query.view, file).symbol_at(at)
        if symbol and symbol.name == name and "stub" not in symbol.flags:
            return True
        return bool(_BODY.match(source_of(self.query, file).code, at))

    def _taken(self, own: Declaration, ledger: Ledger, new_name: str) -> Declaration | None:
        """A macro takes a name from all else, and C has no overloads. Only the linker may see the clash."""
        query = self.query
        macros = {(file, macro.at) for file, macro in Macros(query, ledger.spec).named(new_name)}
        for file in sources_spelling(query, ledger.spec, new_name):
            for symbol in query.index.outline(query.view, file).named(new_name):
                is_near = any(are_read_together(query, file, user) for user in ledger.uses.files)
                is_global = "internal" not in (*symbol.flags, *own.symbol.flags)
                is_same_scope = not symbol.container and not own.symbol.container and is_c(query, file)
                if ((file, symbol.at) in macros and is_near) or (is_same_scope and (is_near or is_global)):
                    return Declaration(file, symbol)
        return None

    async def check_file(self, file: str, moves: Moves) -> None:
        query = self.query
        source = next((name for name in query.snapshot.ending_in((".c", ".cc", ".cpp", ".cxx", ".h", ".hpp"))), None)
        spec = query.catalog.for_file(source) if source and moves[file] is None else None
        if spec and (places := [key for key in inclusions_of(query, spec, file) if key[0] not in moves]):
            raise refusal_at(query, f"{file} is included. Remove those lines first, or pass force.", places)
