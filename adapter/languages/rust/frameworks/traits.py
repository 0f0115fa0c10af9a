"""An item in a trait's impl has the name that the trait gives it."""

from adapter.core.ledger import Ledger
from adapter.core.uses import Subject
from adapter.languages.rust.impls import trait_of
from adapter.semantics.frameworks import Framework
from adapter.semantics.lookup import definitions, word_at
from lsp_clients.base.errors import Failure


class Traits(Framework):
    async def check_rename(self, subject: Subject, ledger: Ledger, new_name: str) -> None:
        query = self.query
        for place in (*subject.places, *(member.place for member in ledger.uses.family)):
            if trait := trait_of(query, place):
                homes = await definitions(query, trait)
                if not any(query.snapshot.in_project(home.file) for home in homes):
                    why = "which a library owns" if homes else "which cannot be resolved"
                    message = f"{subject.name} belongs to the trait {word_at(query, trait)}, {why}."
                    raise Failure("refused", f"{message} Keep the name, or pass force.", [str(trait)])
