"""The one interface to whatever knows what names mean: a language server, or a compiler's index."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from adapter.core.uses import Subject, Uses
from adapter.model.items import SymbolMarks, WeighedItem
from adapter.model.tools.navigate import CallItem, DefinitionItem, InfoItem
from adapter.model.tools.read import InferredType
from adapter.syntax.declaration import Declaration
from lsp_clients.base.positions import Place


class Callees(NamedTuple):
    items: list[CallItem]
    possible: list[WeighedItem]
    unplaced: int = 0  # how many more are known only by their names
    why_unplaced: str = ""


class Semantics(ABC):
    """Bound to one query. What it cannot tell, it notes there as a gap."""

    # Whether a type can have an interface that it does not name.
    implicit_interfaces = False
    # Whether a file that it answers for may have errors, which its server reports.
    has_diagnostics = True
    # Why it cannot search the libraries, if it cannot.
    without_libraries = ""

    async def source_for(self, file: str) -> "Semantics":
        """Itself, or the other source of its language that answers for a file."""
        return self

    async def is_cacheable(self) -> bool:
        """Whether its language's answers depend on nothing but the server's inputs."""
        return True

    async def offered_as(self, parts: tuple[str, ...]) -> list[Declaration]:
        """The project's declarations that a module offers under a dotted name, though another one declares them."""
        return []

    # Places

    @abstractmethod
    async def definitions(self, places: list[Place]) -> dict[Place, list[Place]]:
        """What each place refers to. One that cannot be examined is left out."""

    @abstractmethod
    async def type_definitions(self, place: Place) -> list[Place]: ...

    async def foreign_symbol(self, place: Place) -> str | None:
        """The name of the symbol at a place, where that is all it knows of it."""
        return None

    async def foreign_definitions(self, place: Place) -> list[Place]:
        """Where another source finds a symbol that this one has no definition of."""
        return []

    @abstractmethod
    async def uses(self, subject: Subject, *, whole_family: bool) -> Uses: ...

    @abstractmethod
    async def callees(self, function: Declaration) -> Callees: ...

    # Types

    @abstractmethod
    async def declared_supertypes(self, declaration: Declaration, *, note_gaps: bool) -> list[Declaration]: ...

    async def implicit_supertypes(self, declaration: Declaration) -> list[Declaration]:
        """The interfaces that a type has by having their methods."""
        return []

    @abstractmethod
    async def subtypes(self, declaration: Declaration) -> list[Declaration]:
        """The direct subtypes, declared or implicit."""

    @abstractmethod
    async def inheritors(self, declaration: Declaration) -> list[Declaration]:
        """The direct subtypes that get its members."""

    async def linearization(self, place: Place) -> list[str] | None:
        """The names of a type's supertypes in order, where that order decides what `super` means."""
        return None

    # Members

    @abstractmethod
    async def overridden(self, member: Declaration, *, note_gaps: bool) -> list[Declaration]:
        """The members that this one overrides or implements, the nearest first."""

    @abstractmethod
    async def overriding(self, member: Declaration) -> list[Declaration]:
        """The members that may run in its place, also those that a subtype inherits from another of its supertypes."""

    async def through_inheritors(self, member: Declaration) -> list[Declaration]:
        """What it implements only in its type's subtypes, where `uses` of it alone would miss the uses of those."""
        return []

    async def dispatched_with(self, member: Declaration) -> list[Declaration]:
        """The members that a use of this one may reach, or through which it may be reached."""
        return await self.overridden(member, note_gaps=False) + await self.overriding(member)

    @abstractmethod
    async def hides(self, lower: Declaration, upper: Declaration) -> bool:
        """Whether a member takes the place of a supertype's member of the same name."""

    # Descriptions

    @abstractmethod
    async def described(self, item: DefinitionItem, place: Place, home: Place, *, detailed: bool) -> InfoItem:
        """The item of the symbol that is used at `place` and declared at `home`, with its signature and its doc."""

    async def described_foreign(self, place: Place) -> InfoItem | None:
        """Like `described`, for a foreign symbol."""
        return None

    @abstractmethod
    async def inferred_types(self, file: str, first: int, last: int) -> list[InferredType]:
        """The types that a range of lines does not write out."""

    async def symbol_fields(self, place: Place) -> SymbolMarks:
        """What a detailed answer adds to the item of a declaration."""
        return {}
