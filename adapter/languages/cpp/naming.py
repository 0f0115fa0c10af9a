"""The names of C and C++."""

from adapter.semantics.ledger.naming import Naming, humps


class CppNaming(Naming):
    def links_to(self, name: str) -> bool:
        """The linker goes by names, and one of several words is seldom spelt by chance."""
        return len(humps(name)) > 1
