"""What a language does when files and declarations move. As it stands, it is one whose imports lspan cannot update."""

import os
from collections.abc import Iterable

from adapter.core.uses import Key
from adapter.edits.dialect.lookup import settled, source_of
from adapter.edits.draft import Draft
from adapter.edits.refusals import refusal_at
from adapter.edits.source import Source
from adapter.semantics.word_search import files_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import Part, language_of, part_of
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside
from lsp_clients.base.positions import Place

Pairs = dict[str, str]  # files and folders, from their old names to the new


def relocated(path: str, pairs: Pairs) -> str:
    return next((new + path[len(old) :] for old, new in pairs.items() if inside(path, old)), path)


def joined(*parts: str) -> str:
    return "/".join(filter(None, parts))


def below(path: str, folder: str) -> list[str]:
    return list(filter(None, path[len(folder) :].split("/")))


def folders_above(path: str) -> list[str]:
    """The nearest first, and the root last."""
    folder = os.path.dirname(path)
    return [folder, *folders_above(folder)] if path else []


class Mover(Part):
    module = "mover"

    language = ""
    only = ""  # what it does, where that is less than all of `move`
    names_packages = False  # a file moves to a package, which need not exist

    def __init__(self, draft: Draft, *, force: bool = False) -> None:
        self.draft, self.query, self.force = draft, draft.query, force
        self.sources = [file for file in self.query.snapshot.project if language_of(file).name == self.language]
        self.words: set[str] = set()  # whose uses it has followed
        self.renamed: dict[str, str] = {}  # words in messages about old problems
        self.old_names: set[str] = set()  # what strings and other files may still spell
        self.old_modules: dict[str, set[str]] = {}  # names of one word, which count before one of their members
        self.old_texts: set[tuple[str, str]] = set()  # files, each with code that may no longer do its job

    def source(self, file: str) -> Source:
        return source_of(self.query, file)

    def package(self, file: str) -> str:
        return self.query.index.outline(self.query.view, file).package

    def spelling(self, word: str) -> list[str]:
        self.words.add(word)
        return files_spelling(self.query, word, self.sources)

    def named(self, name: str) -> list[str]:
        """The files or folders of the module or package with a dotted name."""
        return []

    async def named_at(self, place: Place) -> list[str]:
        """The files or folders of the module or package that a word in the code names."""
        return []

    def path_for(self, name: str, origin: str) -> str | None:
        """Where a module or package of that name would lie. A folder ends in a slash."""
        return None

    def file_in(self, folder: str, declaration: Declaration) -> str:
        """Where a declaration goes that is sent to a folder."""
        return joined(folder, os.path.basename(declaration.file))

    def namesake(self, file: str) -> Declaration | None:
        """The declaration that must have the file's name."""
        return None

    async def importers(self, file: str) -> set[Key]:
        """The places that name the file itself, rather than a declaration in it."""
        return set()

    async def follow(self, pairs: Pairs) -> None:
        """Updates the code for the moves that the draft holds."""
        served = filter(self.query.catalog.serves, filter(self.query.catalog.regular_for, self.draft.moves))
        file = next(file for file in served if type(self) is part_of(file, Mover))
        if not self.force:
            raise Failure("unsupported", f"lspan cannot update the imports of {file}. Pass force to move it as it is.")

    async def move_declaration(self, declaration: Declaration, to: str) -> None:
        raise Failure("unsupported", f"lspan cannot move declarations out of {declaration.file}. Use the edit tools.")

    def own_pair(self, pairs: Pairs) -> tuple[str, str]:
        """The one pair that holds its sources. Only a package of another language lies in several folders."""
        own, *more = (old for old in pairs if any(inside(file, old) for file in self.sources))
        if more:
            raise Failure("unsupported", f"{own} and {more[0]} both hold {self.language}. Move one folder at a time.")
        return own, pairs[own]

    def text_of(self, declaration: Declaration) -> str:
        """A declaration's text with its comments, and with the draft's replacements so far."""
        file, symbol = declaration
        source = settled(self.draft, file)
        now = source.outline.symbols[self.source(file).outline.symbols.index(symbol)]
        return source.content[source.doc_start(now.start) : source.past_remark(now.end) or now.end]

    def refuse(self, message: str, places: Iterable[Key] = ()) -> None:
        """Refuses the move, unless it is forced. The message ends in its next step, with no full stop."""
        if not self.force:
            raise refusal_at(self.query, f"{message}, or pass force.", places)

    def refuse_taken(self, name: str, files: list[str]) -> None:
        for file in files:
            for symbol in self.source(file).outline.symbols:
                if symbol.path == name:
                    place = str(Declaration(file, symbol).place)
                    raise Failure(
                        "refused", f"{name} is already declared at {place}. Rename one of them first.", [place]
                    )
