"""Keeps what a Go program does before `main`: which packages are initialised, and their steps' order."""

import os
from collections.abc import Callable
from functools import cache
from itertools import combinations

from adapter.edits.dialect.lookup import settled
from adapter.edits.dialect.steps import add_import
from adapter.languages.go.dialect import GO, import_code, import_path
from adapter.languages.go.move.effects import Effects, Step
from adapter.languages.go.move.packages import Packages
from adapter.syntax.declaration import Declaration

_REGISTERING = frozenset({"expvar", "image/gif", "image/jpeg", "image/png", "net/http/pprof"})
_FOR_DIRECTIVES = ("embed", "unsafe")


def _in_order(steps: list[Step], place: Callable[[Step], tuple[str, float]]) -> list[Step]:
    """Go takes the first variable that waits for no other, again and again, and then the `init` functions."""
    pending, done = sorted((each for each in steps if each.is_variable), key=place), []
    unset = {name for each in pending for name in each.names}
    while pending:
        done.append(next((each for each in pending if not each.waits_for & unset), pending[0]))
        pending.remove(done[-1])
        unset -= done[-1].names
    return done + sorted((each for each in steps if not each.is_variable), key=place)


class Startup:
    def __init__(self, mover: Packages, moving: list[Declaration], file: str, to: str, *, whole_file: bool) -> None:
        self.mover, self.moving, self.file, self.to, self.whole_file = mover, moving, file, to, whole_file
        self.old, self.new, self.effects = os.path.dirname(file), os.path.dirname(to), Effects(mover)
        self._acts, self._imports = cache(self._has_effects), cache(self._imports_of)

    def _is_moving(self, step: Step) -> bool:
        own = (each.symbol for each in self.moving if each.file == step.file)
        return step.file == self.file and (self.whole_file or any(each.start <= step.at < each.end for each in own))

    def _new_place(self, step: Step) -> tuple[str, float]:
        if not self._is_moving(step):
            return step.file, step.at
        return self.to, step.at if self.whole_file else float("inf")

    def refuse_reordering(self) -> None:
        mover = self.mover
        steps = [each for each in self.effects.steps(self.old) if mover.package(each.file) == mover.package(self.file)]
        if self.old == self.new:
            after = {each: index for index, each in enumerate(_in_order(steps, self._new_place))}
            pairs = combinations(_in_order(steps, lambda each: (each.file, each.at)), 2)
            torn = [(one, other) for one, other in pairs if after[one] > after[other] and one.clashes(other)]
        else:
            moved, staying = list(filter(self._is_moving, steps)), [each for each in steps if not self._is_moving(each)]
            own = {name for each in moved for name in each.names}
            alone = self.whole_file and mover.files_in(self.old) == [self.file] and not mover.files_in(self.new)
            if not alone and (acting := [(each.file, each.at) for each in moved if each.writes - own]):
                mover.refuse(
                    "The code has side effects at start-up, which would come at another time or never. "
                    "Put them in a function that is called first",
                    acting,
                )
            # What stays and uses the code still comes after it, as every `init` did.
            torn = [
                (one, other)
                for one in moved
                for other in staying
                if one.clashes(other) and not (one.is_variable and other.waits_for & one.names)
            ]
        if torn:
            mover.refuse(
                "Initialisers with side effects would run in another order. Put them in one init function first",
                [(each.file, each.at) for each in torn[0]],
            )

    def _files(self, folder: str, *, after: bool) -> list[str]:
        files = self.mover.files_in(folder)
        if after:
            files = [each for each in files if not (self.whole_file and each == self.file)]
            if folder == self.new:
                files.append(self.file if self.whole_file else self.to)
        return sorted({each for each in files if not each.endswith("_test.go")})

    def _imports_of(self, file: str, *, after: bool) -> dict[str, str]:
        """The names of a file's imports, by their paths."""
        source = settled(self.mover.draft, file) if after else self.mover.source(file)
        return {import_path(each): each.name for each in GO.imports(source)}

    def _folder(self, path: str) -> str | None:
        crosses = self.old != self.new
        return self.new if crosses and path == self.mover.path_of(self.new) else self.mover.folders.get(path)

    def _loaded_packages(self, files: list[str], *, after: bool) -> set[str]:
        """The paths of the packages that are initialised for the files."""
        found, pending = set[str](), list(files)
        for file in pending:
            for path in self._imports(file, after=after).keys() - found:
                found.add(path)
                if (folder := self._folder(path)) is not None:
                    pending += self._files(folder, after=after)
        return found

    def _has_effects(self, path: str) -> bool:
        """Whether initialising a package shows outside it."""
        folder = self._folder(path)
        if folder is None:
            return path in _REGISTERING
        steps = [each for each in self.effects.steps(folder, tests=False) if not self._is_moving(each)]
        own = {name for each in steps for name in each.names}
        return any(each.registers or each.writes - own for each in steps)

    def _blank_imports(self, files: list[str]) -> set[str]:
        named = (each for file in files for each in self._imports(file, after=False).items())
        return {path for path, name in named if name == "_" and path not in _FOR_DIRECTIVES}

    def keep_packages(self) -> None:
        """Adds a blank import of each package that a file needed for its effects. The imports must be settled."""
        mover = self.mover
        for file in (each for each in mover.draft.touched if each in mover.sources):
            folder, leaves = os.path.dirname(file), self.whole_file and file == self.file
            files = self._files(folder, after=True)
            if file.endswith("_test.go") and not leaves:
                files.append(file)
            dropped = set(self._imports(file, after=False))
            if not leaves:
                dropped -= self._imports(file, after=True).keys()
            if not files or (leaves and file.endswith("_test.go")):
                continue
            for path in sorted(dropped):
                home = self._folder(path)
                if home == folder or (home is not None and not self._files(home, after=True)):
                    continue
                lost = {
                    path,
                    *self._loaded_packages(self._files(home, after=True) if home is not None else [], after=True),
                }
                lost -= self._loaded_packages(files, after=True)
                holders = [
                    each
                    for one in lost
                    if (at := self._folder(one)) is not None
                    for each in self._files(at, after=False)
                ]
                if lost & self._blank_imports([file, *holders]) or any(map(self._acts, sorted(lost))):
                    add_import(mover.draft, files[0] if leaves else file, import_code(path, "_"))
                    self._imports.cache_clear()
        self._refuse_new_effects()

    def _refuse_new_effects(self) -> None:
        mover, path = self.mover, self.mover.path_of(self.new)
        acting = set(
            filter(self._acts, {path, *self._loaded_packages(self._files(self.new, after=False), after=False)})
        )
        programs = {os.path.dirname(each) for each in mover.sources if acting and mover.package(each) == "main"}
        for folder in sorted(programs):
            before, after = (
                self._loaded_packages(self._files(folder, after=each), after=each) for each in (False, True)
            )
            if gained := acting & after - before:
                mover.refuse(
                    f"The program in {folder or '.'} would come to import {min(gained)}, which has side effects at "
                    "start-up. Choose another package"
                )
