"""clangd's answers, with those for the code that the preprocessor keeps from it."""

from collections.abc import Callable

from adapter.core.uses import Subject, Uses
from adapter.languages.cpp.project import Macros, source_of
from adapter.languages.cpp.sweep import CppSweep
from adapter.languages.cpp.trials import trials_for
from adapter.semantics.lookup import by_file, offset_of, place_of, word_at
from adapter.semantics.server.semantics import ServerSemantics
from adapter.semantics.server.sweep import definitions_in_trial
from lsp_clients.base.positions import Place


class CppSemantics(ServerSemantics):
    async def definitions(self, places: list[Place]) -> dict[Place, list[Place]]:
        query, found = self.query, await super().definitions(places)
        unresolved = (place for place in found if not found[place] and query.snapshot.in_project(place.file))
        for file, own in by_file(unresolved).items():
            source, macros = source_of(query, file), Macros(query, query.spec(file))
            in_code = []
            for place in own:
                at, word = offset_of(query, place), word_at(query, place)
                macro = source.macro_at(at)
                if macro and word in macro.parameters:
                    found[place] = [place_of(query, file, macro.parameters[word])]
                elif word and source.is_name_at(at) and not source.directive_at(at):
                    in_code.append(place)
            found |= await self._in_trials(file, in_code)
            rest = [place for place in in_code if not found[place]]
            found |= await self._in_trials(file, rest, lambda name: name == "assert" or bool(macros.named(name)))  # noqa: B023
        return found

    async def _in_trials(
        self, file: str, places: list[Place], is_macro: Callable[[str], bool] | None = None
    ) -> dict[Place, list[Place]]:
        query, found = self.query, {}
        by_offset = {offset_of(query, place): place for place in places}
        for trial in trials_for(source_of(query, file), list(by_offset), is_macro):
            shift = len(trial.prefix)
            asked = [(file, at + shift) for at in trial.offsets]
            for (_, at), spans in (await definitions_in_trial(query, {file: trial.content()}, asked)).items():
                keys = [(span.file, span.start - shift if span.file == file else span.start) for span in spans]
                found[by_offset[at - shift]] = [place_of(query, *key) for key in keys if key[1] >= 0]
        return found

    async def uses(self, subject: Subject, *, whole_family: bool) -> Uses:
        uses = await super().uses(subject, whole_family=whole_family)
        return await CppSweep(self.query, subject, uses, whole_family=whole_family).run()
