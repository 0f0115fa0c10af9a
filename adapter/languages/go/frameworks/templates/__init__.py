"""The fields and methods that `text/template` and `html/template` reach, as in `{{ .entry.Feed.Title }}`."""

from collections.abc import Iterable

from adapter.core.ledger import MENTION, Entry, Ledger
from adapter.core.spelling import Spelling
from adapter.core.uses import Subject
from adapter.edits.refusals import refusal_at
from adapter.languages.go.frameworks.templates.files import IMPORTS
from adapter.languages.go.frameworks.templates.go_values import renders
from adapter.languages.go.frameworks.templates.inference import Inference, Meaning
from adapter.languages.go.frameworks.templates.syntax import Step
from adapter.semantics.frameworks import Framework, other, use
from adapter.semantics.word_search import any_source_holds, sources_spelling
from adapter.syntax.declaration import Declaration
from lsp_clients.base.positions import Place
from lsp_clients.config.rows import ServerSpec


class GoTemplates(Framework):
    @property
    def _spec(self) -> ServerSpec:
        return self.query.spec("main.go")

    async def is_used(self) -> bool:
        if not self.query.catalog.for_file("main.go"):
            return False
        return any(any_source_holds(self.query, self._spec, marker) for marker in (*IMPORTS, "LoadHTML"))

    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        if not subject.declaration or not subject.name[:1].isupper():
            return ()
        inference, spelling = Inference(self.query, self._spec), Spelling(subject.name)
        templates = await inference.files.spelling(subject.name)
        steps = [(file, step) for file, template in templates for step in template.steps if step.name == subject.name]
        family = {subject.declaration, *ledger.uses.family}
        entries = []
        for (file, step), meanings in zip(steps, await inference.meanings([step for _, step in steps]), strict=True):
            meant = await self._meant(inference, step, meanings)
            if meant and meant <= family:
                is_method = subject.declaration.symbol.kind == "method"
                entries.append(use(file, step.at, spelling, "call" if is_method else "read"))
            elif meant and meant.isdisjoint(family):
                entries.append(other(file, step.at, spelling))
        for file, template in templates:
            spelt = spelling.places(self.query.view.text(file).content)
            in_comments = (at for at in spelt if any(start <= at < end for start, end in template.comments))
            entries += [Entry(file, at, spelling, MENTION) for at in in_comments]
        return entries

    async def check_rename(self, subject: Subject, ledger: Ledger, new_name: str) -> None:
        reached = [
            (file, at) for file, at in ledger.framework_uses if self.query.view.text(file).content[at - 1] == "."
        ]
        if reached and not new_name[:1].isupper():
            message = f"A template reaches {subject.name}, and could not reach {new_name}. Choose an exported name."
            raise refusal_at(self.query, message, reached)

    async def declaration_at(self, file: str, at: int) -> Place | None:
        inference = Inference(self.query, self._spec)
        template = inference.files.read(file)
        if template:
            for step in template.steps:
                if step.at <= at < step.at + len(step.name):
                    meant = list(await self._meant(inference, step, (await inference.meanings([step]))[0]))
                    return meant[0].place if len(meant) == 1 and meant[0] else None
        return None

    async def _meant(self, inference: Inference, step: Step, meanings: set[Meaning]) -> set[Declaration | None]:
        """All that a name may mean; nothing where that is open. None is a key, or a field that no outline lists."""
        if "unknown" in meanings:
            return set()
        meant = {await inference.declaration_of(each) for each in meanings}
        if inference.is_of_data(step) and len(meant) == 1 and not all(map(self._may_be_data, filter(None, meant))):
            return set()
        return meant

    def _may_be_data(self, member: Declaration) -> bool:
        """Being the project's only member of its name is not enough, as the data may be a library's."""
        query, owner = self.query, member.symbol.container or member.symbol.name
        return any(renders(query.view.text(file).content) for file in sources_spelling(query, self._spec, owner))
