"""`from m import x` takes a copy, so a name that is assigned anew must stay in one module with its bare uses."""

import re

from adapter.core.uses import Key
from adapter.edits.mover import below, joined
from adapter.edits.source import Source
from adapter.languages.python.move.modules import module_path
from adapter.languages.python.move.names import assignments, bare_uses, declared_global, is_local
from adapter.languages.python.move.paths import PathMover
from adapter.semantics.word_search import files_spelling
from adapter.syntax.declaration import Declaration

_SETS = re.compile(r"(?<![\w.])(?:set|del)attr\(\s*$")


def runs_on_load(source: Source, at: int) -> bool:
    around = source.nodes_around(at, at + 1)
    return not any(
        each.kind() == "block" and (each.parent() or each).kind() == "function_definition" for each in around
    )


class Rebinding:
    def __init__(self, mover: PathMover, moving: list[Declaration], to: str) -> None:
        self.mover, self.moving, self.to = mover, moving, to
        self.file, self.source = moving[0].file, mover.source(moving[0].file)

    def _is_moving(self, at: int) -> bool:
        return any(each.symbol.start <= at < each.symbol.end for each in self.moving)

    def _spelling(self, name: str) -> list[str]:
        return files_spelling(self.mover.query, name, self.mover.sources)

    def _qualified_assignments(self, module: str, name: str) -> list[Key]:
        """The places that assign it as in `module.name = 1`."""
        found = []
        for file in self._spelling(name):
            writes = {
                each.at for each in self.mover.source(file).occurrences if each.kind == "write" and each.qualified
            }
            ends = (end for _, end in self.mover.chains(file, joined(module_path(module), name)))
            found += [(file, end - len(name)) for end in ends if end - len(name) in writes]
        return found

    def _set_by_string(self, name: str) -> list[Key]:
        """As by `setattr(module, "name", 1)`. Any other call of that form, such as a test's patch, is a leftover."""
        argument, found = re.compile(rf"""\s*,\s*(["']){name}\1|\s*,\s*{name}\s*=(?!=)"""), []
        for file in self._spelling(name):
            content = self.mover.source(file).content
            for start, end in self.mover.chains(file, module_path(self.file)):
                before = content[max(start - 80, 0) : start]
                if (given := argument.match(content, end)) and before.rstrip().endswith("("):
                    if _SETS.search(before):
                        found.append((file, start))
                    self.mover.old_texts.add((file, content[start : given.end()]))
        return found

    def _refuse(self, name: str, places: list[Key]) -> None:
        if places:
            self.mover.refuse(
                f"{name} is assigned anew, and the move would change which code sees that. "
                "Use it through its module everywhere first",
                places,
            )

    def check_moved(self) -> None:
        mover, name = self.mover, self.moving[0].symbol.name
        if places := self._set_by_string(name):
            mover.refuse(f"{name} is set by a string, which would not follow it. Assign it plainly first", places)
        readers = [self.file, self.to] if self.to in mover.sources else [self.file]
        if any(
            not is_local(mover.source(file), name, at) and not (file == self.file and self._is_moving(at))
            for file in readers
            for at in bare_uses(mover.source(file), name)
        ):
            self._refuse(name, self._qualified_assignments(self.file, name))

    def check_needed(self, name: str) -> None:
        """Checks a name of its old module that the moving code uses."""
        mover, file, to = self.mover, self.file, self.to
        places = self._qualified_assignments(file, name) + self._set_by_string(name)
        if to in mover.sources:
            places += self._qualified_assignments(to, name) + [
                (to, at) for at in declared_global(mover.source(to), name)
            ]
        self._refuse(name, places)
        later = [(file, at) for at in assignments(self.source, name) if at > self.moving[-1].symbol.end]
        if later and any(self._is_moving(at) and runs_on_load(self.source, at) for at in bare_uses(self.source, name)):
            mover.refuse(f"The code reads {name} before it is assigned anew. Give each value its own name first", later)
        dotted = ".".join([*below(module_path(file), mover.modules.root_of(file)), name])
        for other in files_spelling(mover.query, dotted, mover.sources):
            mover.old_texts |= {(other, f"{quote}{dotted}{quote}") for quote in "\"'"}
